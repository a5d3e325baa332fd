from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patchreid.datasets.listing import Listing
from patchreid.datasets.protocol import build_dataset
from patchreid.datasets.splits import COLUMNS, all_people, check_splittable, make_trial, read_splits
from patchreid.errors import PatchreidError
from patchreid.tables import write_csv

PEOPLE = [f"{number:03d}" for number in range(12)]
GIVEN = dict.fromkeys(PEOPLE[:5], "train") | dict.fromkeys(PEOPLE[5:9], "test")
SPLITS = "trial,identity,subset\n" + "".join(f"0,{person},{subset}\n" for person, subset in GIVEN.items())


def dataset_of(people=PEOPLE, cameras="ab", shots=1, extra=(), suffix="png"):
    listing = Listing(Path("/own"))
    for person, camera in [*((person, camera) for person in people for camera in cameras), *extra]:
        for shot in range(shots):
            listing.add(f"{camera}/{person}_{shot}.{suffix}", person, camera)
    return build_dataset("own", listing)


def people_at(dataset, rows):
    return [dataset.identities[row] for row in rows]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(0, 99), st.sampled_from(["ab", "abc", [""]]), st.booleans())
def test_trials_are_disjoint_and_every_probe_has_a_match(seed, index, cameras, single_shot):
    dataset = dataset_of(cameras=cameras, shots=3)
    trial = make_trial(dataset, seed, index, single_shot=single_shot)
    assert sorted(trial.train_people + trial.test_people) == PEOPLE
    assert len(trial.test_people) == 6
    for people, *sides in (
        (trial.train_people, trial.train_probes, trial.train_gallery),
        (trial.test_people, trial.test_probes, trial.test_gallery),
    ):
        for rows in sides:
            assert set(people_at(dataset, rows)) == set(people)
            assert rows.tolist() == sorted(set(rows))
    assert not set(trial.test_probes) & set(trial.test_gallery)


def test_a_split_depends_only_on_seed_index_and_identities():
    # Pinned, because a change would alter every published table.
    expected = ("000", "004", "005", "007", "008", "009")
    assert make_trial(dataset_of(), 0, 0).test_people == expected
    assert make_trial(dataset_of(PEOPLE[::-1], "xyz", shots=2, suffix="bmp"), 0, 0).test_people == expected
    assert len({make_trial(dataset_of(), seed, k).test_people for seed in (0, 1) for k in (0, 1)}) == 4


def test_distractors_are_in_every_test_gallery_and_nowhere_else():
    for cameras in ("ab", "abc"):
        dataset = dataset_of(cameras=cameras, extra=[("stranger", "b")])
        trial = make_trial(dataset, 0, 3)
        sides = (trial.train_probes, trial.train_gallery, trial.test_probes, trial.test_gallery)
        assert [people_at(dataset, rows).count("stranger") for rows in sides] == [0, 0, 0, 1]
        assert "stranger" not in trial.test_people


def test_single_shot_keeps_one_varying_image_per_person_and_camera():
    dataset = dataset_of(shots=3)
    trial = make_trial(dataset, 0, 0, single_shot=True)
    assert (
        people_at(dataset, trial.test_probes)
        == people_at(dataset, trial.test_gallery)
        == [*trial.test_people]
    )
    assert len({dataset.paths[row][-5] for row in trial.test_probes}) > 1


def test_pooled_probes_come_from_the_other_cameras():
    dataset = dataset_of(cameras="abc", shots=2)
    trial = make_trial(dataset, 0, 0)
    gallery_camera = {dataset.identities[row]: dataset.cameras[row] for row in trial.test_gallery}
    assert (len(trial.test_gallery), len(trial.test_probes), len(trial.train_probes)) == (6, 24, 36)
    assert all(dataset.cameras[row] != gallery_camera[dataset.identities[row]] for row in trial.test_probes)
    assert trial.train_probes.tolist() == trial.train_gallery.tolist()


def test_fitting_needs_four_people_and_splitting_ten():
    dataset = dataset_of(PEOPLE[:4], extra=[("stranger", "b")])
    trial = all_people(dataset)
    assert (trial.train_probes.tolist(), trial.train_gallery.tolist()) == ([0, 1, 2, 3], [4, 5, 6, 7])
    assert (trial.test_people, trial.test_probes.size, trial.test_gallery.size) == ((), 0, 0)
    check_splittable(dataset_of(PEOPLE[:10]))
    with pytest.raises(PatchreidError, match=r"At least 10 people .* has 9"):
        make_trial(dataset_of(PEOPLE[:9]), 0, 0)
    with pytest.raises(PatchreidError, match="At least 4 people"):
        all_people(dataset_of(PEOPLE[:3]))


@pytest.mark.parametrize("test_people", [3, 9])
def test_each_side_needs_four_people(test_people):
    with pytest.raises(PatchreidError, match="from 4 to 8"):
        check_splittable(replace(dataset_of(), test_people=test_people))


def test_our_own_splits_file_gives_the_same_trials(tmp_path):
    dataset = dataset_of([*PEOPLE, "=1+1", "NA"], "abc", shots=2)
    trials = [make_trial(dataset, 5, index) for index in range(11)]
    rows = [
        (index, person, subset)
        for index, trial in enumerate(trials)
        for subset, people in (("train", trial.train_people), ("test", trial.test_people))
        for person in people
    ]
    write_csv(tmp_path / "splits.csv", COLUMNS, rows[::-1])
    splits = read_splits(tmp_path / "splits.csv", dataset)
    again = [make_trial(dataset, 5, index, given=split) for index, split in enumerate(splits)]
    assert list(map(repr, again)) == list(map(repr, trials))


def test_a_given_split_may_omit_people_and_name_those_who_cannot_be_used(tmp_path):
    dataset = dataset_of(extra=[("probe only", "a"), ("stranger", "b")])
    (tmp_path / "splits.csv").write_text(SPLITS + "0.0,probe only,TEST\n0,stranger,Train\n")
    (split,) = read_splits(tmp_path / "splits.csv", dataset)
    trial = make_trial(dataset, 0, 0, given=split)
    assert trial.train_people == tuple(PEOPLE[:5])
    assert people_at(dataset, trial.test_gallery) == [*PEOPLE[5:9], "stranger"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0,000,test", "'000' in both train and test in trial 0"),
        ("0,7,test", "'7', who is not in the dataset.*'007'"),
        ("0,011,validation", "'validation'"),
        ("1.5,011,test", "'1.5'"),
        ("1,011,test", "Trial 1 of .* has 0 training and 1 test"),
    ],
)
def test_bad_splits_are_named(tmp_path, row, message):
    (tmp_path / "splits.csv").write_text(SPLITS + row)
    with pytest.raises(PatchreidError, match=message):
        read_splits(tmp_path / "splits.csv", dataset_of())
