import numpy as np
import pytest

from patchreid import stores
from patchreid.errors import PatchreidError
from patchreid.parallel import strides, using_threads

VALUES = np.arange(150 * 6 * 400, dtype=np.uint8).reshape(150, 6, 400)


def written(path):
    with stores.StoreWriter(path, {}) as writer:
        for rows in strides(len(VALUES), stores.BATCH):
            writer.put_rows(
                {"plain": VALUES[rows], "regular": VALUES[rows]}, rows, len(VALUES), "", ["regular"]
            )
    return stores.Store(path)


@pytest.mark.parametrize("large", [False, True])
def test_only_large_declared_arrays_are_compressed_and_all_read_back(tmp_path, monkeypatch, large):
    monkeypatch.setattr(stores, "_COMPRESSED_FROM_BYTES", VALUES.nbytes + (not large))
    store = written(tmp_path / "store")
    plain, regular = ((store.path / name / "c/0/0/0").stat().st_size for name in ("plain", "regular"))
    assert regular < plain / 10 if large else regular == plain
    rows, columns = np.array([149, 0, 70, 70, 3]), np.array([5, 1])
    with using_threads(3):
        np.testing.assert_array_equal(store.read_rows("regular", rows, columns), VALUES[rows][:, columns])


def test_a_thread_that_meets_a_lost_chunk_reports_it(tmp_path):
    store = written(tmp_path / "store")
    (store.path / "plain/c/1/0/0").unlink()
    with using_threads(3), pytest.raises(PatchreidError, match="chunk plain/c/1/0/0 is missing"):
        store.read_rows("plain", np.arange(150))
