"""The vector operations against NumPy, and on a processor with none of this one's extensions."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patchreid.kernels import kernel, lanes
from patchreid.kernels.lanes import LANES
from patchreid.kernels.products import IntegerColumns
from patchreid.project import PACKAGE


@kernel
def combine(a, b, out):
    x, y = lanes.load(a, (0,)), lanes.load(b, (0,))
    lanes.store(out, (0,), (x + y) * 2 - y / 4)
    lanes.store(out, (1,), min(x, y) - max(x, 0.5))
    lanes.store(out, (2,), lanes.where(lanes.mask(lanes.bits(x > y)), 7, lanes.root(x * x)))
    lanes.store(out, (3,), lanes.floats((lanes.integers(x) << 3 >> 1) & 0xFF))
    smaller = lanes.bits(x < y)
    return lanes.total(x), lanes.count_bits(smaller), lanes.lowest_bit(smaller)


@settings(max_examples=40)
@given(st.integers(1, 9), st.integers(1, 70), st.integers(1, 40), st.integers(0, 2**32 - 1))
def test_tiles_multiply_exactly(rows, columns, length, seed):
    rng = np.random.default_rng(seed)
    most = min(32767, int((2**31 / length) ** 0.5))
    a, b = rng.integers(-most, most + 1, (rows, length)), rng.choice([-most, 1, most], (columns, length))
    np.testing.assert_array_equal(IntegerColumns(b).dot(a), (a @ b.T).astype(np.float32))


def test_operations_equal_numpys():
    x, y = np.random.default_rng(0).normal(0, 9, (2, LANES)).astype(np.float32)
    x[:3], y[:3] = (0.5, 1.5, -2.5), (0.5, -9, -9)
    out = np.empty((4, LANES), np.float32)
    assert combine(x, y, out) == (pytest.approx(x.sum(), abs=1e-4), (x < y).sum(), (x < y).argmax())
    expected = [
        (x + y) * 2 - y / 4,
        np.minimum(x, y) - np.maximum(x, 0.5),
        np.where(x > y, 7, abs(x)),
        np.rint(x).astype(int) * 4 & 0xFF,
    ]
    np.testing.assert_allclose(out, expected, atol=1e-5)


def test_kernels_are_right_without_this_processors_extensions(tmp_path):
    tests = [f"{__file__}::test_tiles_multiply_exactly", f"{__file__}::test_operations_equal_numpys"]
    tests.append(
        f"{Path(__file__).with_name('test_assignment.py')}::test_long_bidding_wars_end_at_the_optimum"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *tests], env=environment, capture_output=True, text=True
    )
    assert "3 passed" in done.stdout, done.stdout


def run_edited(folder, program, file, old, new):
    """What `program` prints with a copy of the package, before and after an edit to it."""
    shutil.copytree(PACKAGE, folder / "patchreid", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "use.py").write_text(program)
    before = subprocess.check_output([sys.executable, folder / "use.py"], text=True)
    path = folder / "patchreid/kernels" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return before.strip(), subprocess.check_output([sys.executable, folder / "use.py"], text=True).strip()


def test_an_edit_to_the_vector_operations_recompiles_kernels(tmp_path):
    program = """
from patchreid.kernels import kernel, lanes
@kernel
def f(): return lanes.total(lanes.floats(3) + 1) / lanes.LANES
print(f())
"""
    assert run_edited(tmp_path, program, "lane_type.py", '("fadd", "add")', '("fsub", "sub")') == (
        "4.0",
        "2.0",
    )


def test_the_products_for_x86_and_for_other_processors_agree(tmp_path):
    program = """
import numpy as np
from patchreid.kernels.products import IntegerColumns
a = np.random.default_rng(0).integers(-600, 600, (37, 41))
print((IntegerColumns(a).dot(a[:9]) == a[:9] @ a.T).all())
"""
    condition = "if builder.module.triple"
    assert run_edited(tmp_path, program, "lane_operations.py", condition, "if not builder.module.triple") == (
        "True",
        "True",
    )
