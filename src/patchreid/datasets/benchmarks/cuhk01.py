"""CUHK01 (Li, Zhao and Wang, 2012): `campus/<person><shot>.png`, 971 people, two images per camera."""

import re
from functools import partial

from patchreid.datasets.benchmarks.benchmark import Benchmark, read_flat_folder

_STEM = re.compile(r"(\d{4})00([1-4])")


def _label(stem: str) -> tuple[str, str] | None:
    match = _STEM.fullmatch(stem)
    # Zhao et al. probe with shots 3 and 4, so those get the name that sorts first.
    return (match[1], "cam_a" if match[2] in "34" else "cam_b") if match else None


CUHK01 = Benchmark(
    name="cuhk01",
    title="CUHK01",
    source="Get it from http://www.ee.cuhk.edu.hk/~xgwang/CUHK_identification.html",
    people=971,
    test_people=486,
    read=partial(read_flat_folder, label=_label),
    salience_size=(160, 60),
)
