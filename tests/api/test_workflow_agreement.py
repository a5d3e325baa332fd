"""The workflow and the API are one implementation, and neither learns from test people."""

import csv
import importlib.util
import shutil

import numpy as np
import pytest
import zarr
from PIL import Image
from project_copy import Workspace
from samples import QUICK, people, write_cameras

from patchreid import Model, evaluate, load_trials
from patchreid.methods.contract import Method
from patchreid.methods.registry import METHODS
from patchreid.tables import write_csv

HAS_TORCH = importlib.util.find_spec("torch") is not None
NAMES = [
    each.name for each in METHODS if isinstance(each, Method) and (HAS_TORCH or each.name != "Fusion-deep")
]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    own = {"shen": QUICK["shen"] | {"boosting": {"max_rounds": 3}}, "trials": 1, "methods": NAMES}
    if HAS_TORCH:
        from transformers import Dinov2Config, Dinov2Model

        folder = tmp_path_factory.mktemp("backbone")
        Dinov2Model(Dinov2Config(hidden_size=16, num_hidden_layers=2, num_attention_heads=2)).save_pretrained(
            folder
        )
        own["deep"] = {"backbone": str(folder), "layers": [1, 2]}
    return own


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, settings):
    workspace = Workspace(tmp_path_factory.mktemp("agreement"))
    write_cameras(workspace.images, range(20), (0, 6), shots=2)
    workspace.run(**settings)
    return workspace


@pytest.mark.parametrize("method", NAMES)
def test_a_model_of_a_trials_training_people_gives_its_rankings(workspace, settings, method, tmp_path):
    (trial,) = load_trials(workspace.images, settings)
    rows = [
        (str(path), identity, camera)
        for side in (trial.train_probes, trial.train_gallery)
        for path, identity, camera in zip(side.paths, side.identities, side.cameras, strict=True)
    ]
    write_csv(tmp_path / "images.csv", ("path", "identity", "camera"), rows)
    Model(method, settings).fit(tmp_path).save(tmp_path / "model.zarr")
    scores = Model.load(tmp_path / "model.zarr").score(trial.probes.paths, trial.gallery.paths)

    folder = workspace.results / "trials/00"
    np.testing.assert_array_equal(scores, zarr.open(folder / f"scores/{method.lower()}/0.zarr")["scores"][:])
    with open(folder / f"rankings/{method.lower()}.csv") as file:
        ranking = list(csv.DictReader(file))
    result = evaluate(scores, trial.probes.identities, trial.gallery.identities)
    assert [int(row["match_rank"]) for row in ranking] == result.match_rank.tolist()
    best = [trial.gallery.paths[place] for place in scores.argmax(axis=1)]
    assert [workspace.images / row["gallery_1"] for row in ranking] == best


def test_changing_test_images_changes_nothing_that_was_learned(workspace, settings, tmp_path):
    changed = Workspace(tmp_path)
    shutil.copytree(workspace.images, changed.images)
    (trial,) = load_trials(changed.images, settings)
    for number, path in enumerate([*trial.probes.paths, *trial.gallery.paths]):
        Image.fromarray(255 - people([500 + number], 0)[0]).save(path)
    changed.run(**settings)

    def learned(results):
        stores = {path.name: zarr.open(path) for path in results.glob("trials/00/*.zarr")}
        return {
            (name, key): array[:].tobytes() for name, store in stores.items() for key, array in store.arrays()
        }

    before = learned(workspace.results)
    assert len({store for store, _ in before}) >= 10
    assert learned(changed.results) == before
    assert changed.numbers()["cmc.csv"] != workspace.numbers()["cmc.csv"]


def test_the_closed_set_is_refused_for_several_shots_and_labelled_otherwise(workspace, settings, tmp_path):
    own, closed = workspace.copy(tmp_path / "copy"), settings | {"methods": ["Fusion", "Fusion-closed-set"]}
    assert "one to one" in own.run(succeeds=False, **closed)
    own.run(**closed, datasets={own.images.name: {"shots": "single"}})
    with open(own.results / "cmc.csv") as file:
        fusion, reranked = csv.DictReader(file)
    assert "single-shot" in fusion["protocol"]
    assert (fusion["note"], reranked["note"].split(":")[0]) == ("", "another protocol")
