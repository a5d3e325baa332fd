import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import zarr

from patchreid import Model, PatchreidError

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture
def saved(tmp_path):
    return Path(shutil.copytree(FORMAT_1 / "proposed.zarr", tmp_path / "model.zarr"))


@pytest.mark.parametrize("name", ["proposed", "salmatch", "fusion"])
def test_format_1_models_open_and_score_as_they_did(name):
    """Never regenerate these files: they stand for what users have stored."""
    images = np.load(FORMAT_1 / "images.npy")
    expected = json.loads((FORMAT_1 / "scores.json").read_text())[name]
    scores = Model.load(FORMAT_1 / f"{name}.zarr").score(images[:2], images[2:])
    np.testing.assert_allclose(scores, expected, atol=0.02 * np.ptp(expected))


def test_a_model_is_plain_zarr_with_numbers_only(saved):
    arrays = [
        member for _, member in zarr.open(saved, mode="r").members(None) if isinstance(member, zarr.Array)
    ]
    assert {array.dtype.kind for array in arrays} == {"b", "i", "f"}


def edit_attributes(path, change):
    metadata = json.loads((path / "zarr.json").read_text())
    change(metadata["attributes"])
    (path / "zarr.json").write_text(json.dumps(metadata))


def chunk(path):
    return path / "shen_metrics/bias/c/0"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: chunk(path).unlink(), "damaged .chunk shen_metrics/bias/c/0 is missing"),
        (lambda path: chunk(path).write_bytes(chunk(path).read_bytes()[::-1]), "damaged"),
        (lambda path: chunk(path).write_bytes(b""), "damaged"),
        (lambda path: shutil.rmtree(path / "shen_structures"), "damaged"),
        (lambda path: (path / "zarr.json").write_text("{"), "not a patchreid model"),
        (lambda path: edit_attributes(path, lambda own: own["settings"].update(seed=5)), "checksum"),
        (lambda path: edit_attributes(path, lambda own: own.update(format_version=2)), "newer format 2"),
        (shutil.rmtree, "does not exist"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(saved, damage, message):
    damage(saved)
    with pytest.raises(PatchreidError, match=message):
        Model.load(saved)


def test_saving_replaces_only_a_model(saved, tmp_path):
    model = Model.load(FORMAT_1 / "salmatch.zarr")
    model.save(saved)
    assert Model.load(saved).method == "SalMatch"
    assert [path.name for path in tmp_path.iterdir()] == ["model.zarr"]

    (saved / "notes.txt").write_text("mine")
    zarr.open_group(tmp_path / "other.zarr")
    for path in (saved, saved / "notes.txt", tmp_path / "other.zarr", tmp_path):
        with pytest.raises(PatchreidError, match="did not write"):
            model.save(path)
    assert (saved / "notes.txt").read_text() == "mine"


def test_a_failed_save_keeps_the_earlier_model(saved, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    model = Model.load(FORMAT_1 / "salmatch.zarr")
    monkeypatch.setattr("patchreid.stores.StoreWriter.put", full_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(saved)
    assert Model.load(saved).method == "Proposed"
    assert [path.name for path in saved.parent.iterdir()] == ["model.zarr"]
