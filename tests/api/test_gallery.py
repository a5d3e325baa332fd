import os
import shutil

import numpy as np
import pytest
from PIL import Image
from samples import QUICK, people

from patchreid import Model, PatchreidError


@pytest.fixture(scope="module")
def saved(campus, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.zarr"
    Model("Proposed", QUICK).fit(campus).save(path)
    return path


@pytest.fixture
def folder(campus, tmp_path):
    return shutil.copytree(campus / "c1", tmp_path / "gallery")


@pytest.mark.parametrize("on_disk", [False, True])
def test_only_new_content_is_described_again(saved, folder, tmp_path, on_disk):
    probe, warm = people([3], 0), Model.load(saved)

    def check(described):
        model = Model.load(saved) if on_disk else warm
        gallery = model.index(folder, cache=tmp_path / "index.zarr" if on_disk else None)
        assert gallery.described == described
        np.testing.assert_allclose(
            model.score(probe, gallery), Model.load(saved).score(probe, folder), atol=1e-3
        )

    check(48)
    check(0)
    replaced = folder / "003_0.png"
    dates = replaced.stat().st_atime_ns, replaced.stat().st_mtime_ns
    Image.fromarray(people([500], 1)[0]).save(replaced)
    os.utime(replaced, ns=dates)
    (folder / "000_0.png").unlink()
    (folder / "001_0.png").rename(folder / "zzz.png")
    check(1)
    check(0)


def test_a_damaged_cache_or_another_model_rebuilds_it(saved, campus, folder, tmp_path):
    cache = tmp_path / "index.zarr"
    first = Model.load(saved).index(folder, cache=cache)
    (cache / "shen_terms/c/0/0").unlink()
    assert Model.load(saved).index(folder, cache=cache).described == 48
    other = Model("No-structure", QUICK).fit(campus)
    assert other.index(folder, cache=cache).described == 48
    with pytest.raises(PatchreidError, match="another model"):
        other.score(people([3], 0), first)
    with pytest.raises(PatchreidError, match="did not write"):
        other.index(folder, cache=saved)


def test_arrays_and_files_score_the_same(saved, folder):
    model, files = Model.load(saved), sorted(folder.iterdir())[:4]
    stack = np.stack([np.asarray(Image.open(file)) for file in files])
    np.testing.assert_array_equal(model.score(stack / 255, stack), model.score(map(str, files), files))


def test_an_unfitted_model_and_a_reranking_are_refused():
    with pytest.raises(PatchreidError, match="not fitted"):
        Model("Proposed").score([], [])
    with pytest.raises(PatchreidError, match="all probes at once"):
        Model("Fusion-closed-set")
