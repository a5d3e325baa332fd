"""Exactly what is affected reruns."""

import csv
import json
import os
import shutil

import pytest
import zarr
from project_copy import copy_project, jobs_in

from patchreid.datasets.demo import write_demo

SHEN = ("no-structure", "simple-average", "no-global", "proposed")
ZHAO = ("patmatch", "salmatch")
OTHER_C = {"salmatch": {"c": 0.001}}


def trial_jobs(parts, methods, trials=("00", "01")):
    steps = [*parts, *(f"scores/{name}/0" for name in methods), *(f"ranks/{name}" for name in methods)]
    return {"cmc", *(f"trials/{trial}/{step}" for trial in trials for step in steps)}


SHEN_PARTS = ("shen_projection", "shen_metrics", "shen_structures")
ZHAO_PARTS = ("zhao_references", "zhao_salience", "patmatch_weights", "salmatch_weights")
ALL_TRIAL_JOBS = trial_jobs(SHEN_PARTS + ZHAO_PARTS, SHEN + ZHAO)
FEATURES = {f"features/{name}" for name in ("shen_descriptors", "zhao_descriptors", "zhao_matches")}
EVERYTHING = {"images", "splits"} | FEATURES | ALL_TRIAL_JOBS
SALMATCH_JOBS = trial_jobs(["salmatch_weights"], ["salmatch"])


@pytest.fixture
def forgetful(finished):
    """Without Snakemake's metadata, and with results from a machine whose clock is a day ahead."""
    shutil.rmtree(finished.folder / ".snakemake")
    for path in finished.results.rglob("*"):
        os.utime(path, ns=(0, path.stat().st_mtime_ns + 86_400 * 10**9))
    return finished


def test_nothing_reruns_after_a_dry_run_with_other_settings(finished):
    assert finished.planned(seed=1) == ALL_TRIAL_JOBS | {"splits"}
    assert "Nothing to be done" in finished.run()


def test_nothing_reruns_without_snakemakes_metadata(forgetful):
    assert "Nothing to be done" in forgetful.run()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"zhao": {"ranksvm": {"tolerance": 0.01}}}, trial_jobs(ZHAO_PARTS[2:], ZHAO)),
        ({"shen": {"boosting": {"update_rate": 0.3}}}, trial_jobs(["shen_structures"], SHEN[1:])),
        ({"colour_sift": {"bins": 16}}, FEATURES | ALL_TRIAL_JOBS),
        ({"trials": 3}, {"splits"} | trial_jobs(SHEN_PARTS + ZHAO_PARTS, SHEN + ZHAO, ["02"])),
    ],
)
def test_a_setting_reruns_only_what_reads_it(forgetful, settings, expected):
    assert forgetful.planned(**settings) == expected


def test_a_setting_changed_and_changed_back(finished, undisturbed):
    output = finished.run(zhao=OTHER_C)
    assert jobs_in(output) == SALMATCH_JOBS
    assert "salmatch_weights.zarr (settings changed)" in output
    assert finished.numbers() != undisturbed.numbers()
    shutil.rmtree(finished.folder / ".snakemake")
    assert jobs_in(finished.run()) == SALMATCH_JOBS
    assert finished.numbers() == undisturbed.numbers()


def test_a_change_is_not_hidden_by_a_new_image_table(finished):
    (finished.results / "records/images.json").unlink()
    assert finished.planned(zhao=OTHER_C) == {"images", "splits"} | SALMATCH_JOBS


def replace_with_older(images):
    image = images / "cam_a/0003.png"
    image.write_bytes((images / "cam_a/0004.png").read_bytes())
    os.utime(image, (1e9, 1e9))


def edit_in_place(images):
    with open(images / "cam_b/0001.png", "r+b") as image:
        image.write(b"edit")


def add_person(images):
    write_demo(images.parent / "more", 13)
    for camera in ("cam_a", "cam_b"):
        shutil.copy(images.parent / "more" / camera / "0012.png", images / camera)


def remove_person(images):
    for image in images.glob("*/0005.png"):
        image.unlink()


@pytest.mark.parametrize("change", [replace_with_older, edit_in_place, add_person, remove_person])
def test_a_changed_image_reruns_everything(forgetful, change):
    change(forgetful.images)
    assert forgetful.planned() == EVERYTHING


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("salience/ranksvm.py", trial_jobs(ZHAO_PARTS[2:], ZHAO)),
        ("evaluation/summary.py", {"cmc"}),
        ("report/*.py", set()),
    ],
)
def test_edited_source_reruns_only_what_imports_it(forgetful, tmp_path, pattern, expected):
    project = copy_project(tmp_path / "project")
    paths = list((project / "src/patchreid").glob(pattern))
    assert paths
    for path in paths:
        path.write_text(path.read_text() + "\nEDITED = True\n")
    assert forgetful.using(project).planned() == expected


def test_source_edited_during_a_run_is_not_stored_under_the_old_key(finished, tmp_path):
    project = copy_project(tmp_path / "project")
    source = project / "src/patchreid/evaluation/summary.py"
    with open(project / "Snakefile", "a") as snakefile:
        snakefile.write(f"\nonstart:\n    Path({str(source)!r}).write_text({source.read_text() + '#'!r})\n")
    output = finished.using(project).run("--forcerun", "cmc", succeeds=False)
    assert "source code was edited after the run began" in output


def test_fewer_trials_and_methods_give_a_table_of_only_those(finished, undisturbed):
    assert jobs_in(finished.run(trials=1, methods=["SalMatch", "Proposed"])) == {"splits", "cmc"}
    with open(finished.results / "cmc.csv") as table:
        rows = [(row["method"], row["trials"]) for row in csv.DictReader(table)]
    assert rows == [("Proposed", "1"), ("SalMatch", "1")]
    assert jobs_in(finished.run()) == {"splits", "cmc"}
    assert finished.numbers() == undisturbed.numbers()


def test_eight_cores_and_no_profile_give_the_same_numbers(fresh, undisturbed):
    output = fresh.run("--cores", "8", "--workflow-profile", "none")
    assert jobs_in(output) == EVERYTHING
    assert json.loads((fresh.results / "records/trials/00/shen_metrics.json").read_text())["threads"] == 4
    assert fresh.numbers() == undisturbed.numbers()


def test_every_store_opens_with_plain_zarr_and_says_how_it_was_made(undisturbed):
    stores = {path.stem: zarr.open(path, mode="r") for path in undisturbed.results.rglob("*.zarr")}
    for store in stores.values():
        assert {"key", "settings", "code", "data", "inputs", "versions"} <= set(store.attrs)
    projection, descriptors = stores["shen_projection"].attrs, stores["shen_descriptors"].attrs
    assert projection["settings"]["shen.projection"]["dimensions"] == 8
    assert projection["versions"]["zarr"] == zarr.__version__
    assert projection["inputs"] == {"shen_descriptors": descriptors["key"]}
