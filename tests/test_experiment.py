import csv

import numpy as np
import pytest
import zarr
from project_copy import Workspace
from samples import QUICK, write_cameras

from patchreid import Model, PatchreidError, experiment, load_trials
from patchreid.config import load_config
from patchreid.datasets.demo import write_demo
from patchreid.workflow import plan as planning


def test_too_many_pairs_are_refused_before_any_work(tmp_path, monkeypatch):
    write_demo(tmp_path, 10)
    monkeypatch.setattr(experiment, "MAX_TEST_PAIRS", 24)
    with pytest.raises(PatchreidError, match="25 pairs"):
        load_trials(tmp_path)


def test_settings_for_a_misspelt_dataset_are_not_ignored(tmp_path):
    write_demo(tmp_path / "site1", 10)
    settings = {"datasets": {"site2": {"test_people": 4}}}
    with pytest.raises(PatchreidError, match="Did you mean 'site1'"):
        load_trials(tmp_path / "site1", settings)
    (tmp_path / "site2").mkdir()
    assert len(load_trials(tmp_path / "site1", settings)[0].probes.paths) == 5


def test_large_sets_are_scored_in_blocks_and_keep_no_matches(tmp_path):
    def needs(people):
        plan = planning.Plan(
            load_config({"data_dir": tmp_path, "demo": {"people": people}, "trials": 1}), "demo"
        )
        return plan.blocks("00"), plan.score("00", "patmatch", "0").needs

    blocks, inputs = needs(632)
    assert (blocks, "zhao_matches" in inputs) == ([slice(0, 316)], True)
    blocks, inputs = needs(6320)
    assert (len(blocks), "zhao_matches" in inputs) == (4, False)
    assert [row for block in blocks for row in range(3160)[block]] == list(range(3160))


def test_own_splits_distractors_and_ten_people_through_the_workflow(tmp_path):
    workspace = Workspace.create(tmp_path, people=13)
    for gone in ("cam_a/0010.png", "cam_a/0011.png", "cam_b/0012.png"):
        (workspace.images / gone).unlink()
    lines = [f"0;{k:04d};{'train' if k < 4 else 'test'}" for k in range(10)]
    (tmp_path / "mine.csv").write_text("\r\n".join(["Trial;Identity;Subset", *lines]), encoding="utf-8-sig")
    methods = [*load_config().run.methods, "Fusion"]
    printed = workspace.run(
        trials=None, methods=methods, datasets={workspace.images.name: {"splits": "mine.csv"}}
    )
    assert "probe camera" in printed
    with open(workspace.results / "cmc.csv") as file:
        rows = list(csv.DictReader(file))
    assert [(row["method"], row["trials"], row["rank10"]) for row in rows] == [
        (m, "1", "100.0") for m in methods
    ]
    assert rows[0]["protocol"].startswith("4 training and 6 test people; 2 distractors")


def test_camera_groups_give_the_same_scores_in_the_workflow_and_the_api(tmp_path):
    workspace = Workspace(tmp_path)
    write_cameras(workspace.images, range(16), (0, 4, -4))
    groups = {"camera_groups": {"level": ["c0", "c1"], "high": ["c2"]}}
    settings = {
        "shen": QUICK["shen"] | {"boosting": {"max_rounds": 3}},
        "trials": 1,
        "methods": ["Proposed"],
        "datasets": {workspace.images.name: groups},
    }
    workspace.run(**settings)
    (trial,) = load_trials(workspace.images, settings)
    model = Model("Proposed", settings).fit(workspace.images, trial.train_people)
    gallery = model.index(trial.gallery.paths, cameras=trial.gallery.cameras)
    stored = zarr.open(workspace.results / "trials/00/scores/proposed/0.zarr")["scores"][:]
    np.testing.assert_array_equal(
        model.score(trial.probes.paths, gallery, cameras=trial.probes.cameras), stored
    )
    assert "2 camera groups" in (workspace.results / "cmc.csv").read_text()
