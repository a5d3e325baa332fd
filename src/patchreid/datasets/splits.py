"""Identity-disjoint trials, drawn from a seed or given in a file."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from patchreid.arrays import Array
from patchreid.datasets.listing import clean_label
from patchreid.datasets.table import Dataset
from patchreid.errors import PatchreidError
from patchreid.tables import read_csv

COLUMNS = ("trial", "identity", "subset")
MIN_PEOPLE = 10
MIN_PEOPLE_PER_SIDE = 4
# Spreadsheets and data frames also write 3 as 3.0, 3,00 or 3E+00.
_WHOLE_NUMBER = re.compile(r"\d{1,9}([.,]0+)?([eE]\+?0?\d)?")


@dataclass(frozen=True, eq=False)
class Trial:
    """Sorted identities, and ascending rows of the table. Distractors are in `test_gallery` only."""

    train_people: tuple[str, ...]
    test_people: tuple[str, ...]
    train_probes: Array
    train_gallery: Array
    test_probes: Array
    test_gallery: Array


def check_splittable(dataset: Dataset) -> None:
    """Stop unless random splits of this dataset leave enough people on both sides."""
    people = _paired_people(dataset, MIN_PEOPLE)
    if not MIN_PEOPLE_PER_SIDE <= dataset.test_people <= len(people) - MIN_PEOPLE_PER_SIDE:
        raise PatchreidError(
            f"test_people is {dataset.test_people}, but {dataset.name} has {len(people)} people seen by both "
            f"sides, so it must be from {MIN_PEOPLE_PER_SIDE} to {len(people) - MIN_PEOPLE_PER_SIDE}."
        )


def make_trial(
    dataset: Dataset,
    seed: int,
    index: int,
    *,
    single_shot: bool = False,
    given: Mapping[str, str] | None = None,
) -> Trial:
    """Trial `index`. Who trains and who is tested depends only on `seed`, `index` and the identities."""
    if given is None:
        check_splittable(dataset)
        people = sorted(dataset.paired_people(), key=lambda person: _draw(seed, index, "split", person))
        train, test = people[dataset.test_people :], people[: dataset.test_people]
    else:
        train, test = _given_sides(given, _paired_people(dataset, MIN_PEOPLE), f"Trial {index}")
    shots = _shots_by_person(dataset, seed, index, single_shot)
    distractors = shots.keys() - set(dataset.paired_people())
    train_probes, train_gallery = _sides(dataset, shots, train)
    if dataset.pooled:
        test_probes, test_gallery = _pooled_sides(dataset, shots, [*test, *distractors], seed, index)
    else:
        test_probes, test_gallery = _sides(dataset, shots, [*test, *distractors])
    return Trial(
        tuple(sorted(train)), tuple(sorted(test)), train_probes, train_gallery, test_probes, test_gallery
    )


def all_people(dataset: Dataset, *, single_shot: bool = False) -> Trial:
    """Train on everyone who is seen by both sides, and test nobody."""
    people = _paired_people(dataset, MIN_PEOPLE_PER_SIDE)
    probes, gallery = _sides(dataset, _shots_by_person(dataset, 0, 0, single_shot), people)
    return Trial(people, (), probes, gallery, _ascending([]), _ascending([]))


def read_splits(path: Path, dataset: Dataset) -> list[dict[str, str]]:
    """One mapping from identity to "train" or "test" per trial, in the order of the trials' numbers."""
    paired = _paired_people(dataset, MIN_PEOPLE)
    known = {*dataset.identities, *dataset.left_out_people}
    trials: dict[int, dict[str, str]] = {}
    for row in read_csv(path, COLUMNS):
        number, person, subset = _parse_row(path, row, known)
        if trials.setdefault(number, {}).setdefault(person, subset) != subset:
            raise PatchreidError(f"{path} puts {person!r} in both train and test in trial {number}.")
    if not trials:
        raise PatchreidError(f"{path} lists no trials.")
    for number, given in trials.items():
        _given_sides(given, paired, f"Trial {number} of {path}")
    return [trials[number] for number in sorted(trials)]


def _parse_row(path: Path, row: Mapping[str, str], known: set[str]) -> tuple[int, str, str]:
    number, person, subset = row["trial"], clean_label(row["identity"]), row["subset"].lower()
    if not _WHOLE_NUMBER.fullmatch(number):
        raise PatchreidError(f"{path} has the trial {number!r}; trials are whole numbers from 0.")
    if subset not in ("train", "test"):
        raise PatchreidError(f"{path} has the subset {subset!r} for {person!r}; it must be train or test.")
    if person not in known:
        padded = sorted(other for other in known if person and other.lstrip("0") == person.lstrip("0"))
        hint = f" Did a spreadsheet change the zeros of {padded[0]!r}?" if padded else ""
        raise PatchreidError(f"{path} names {person!r}, who is not in the dataset.{hint}")
    return int(float(number.replace(",", "."))), person, subset


def _paired_people(dataset: Dataset, minimum: int) -> tuple[str, ...]:
    people = dataset.paired_people()
    if len(people) < minimum:
        raise PatchreidError(
            f"At least {minimum} people must be seen by both sides, but {dataset.root} has {len(people)}: "
            f"{', '.join(map(repr, people))}."
        )
    return people


def _given_sides(
    given: Mapping[str, str], paired: tuple[str, ...], label: str
) -> tuple[list[str], list[str]]:
    train = [person for person in paired if given.get(person) == "train"]
    test = [person for person in paired if given.get(person) == "test"]
    if min(len(train), len(test)) < MIN_PEOPLE_PER_SIDE:
        raise PatchreidError(
            f"{label} has {len(train)} training and {len(test)} test people seen by both sides; "
            f"each needs at least {MIN_PEOPLE_PER_SIDE}."
        )
    return train, test


def _draw(seed: int, index: int, *purpose: str) -> int:
    """A random number from a hash, so that splits are the same under every NumPy and on every machine."""
    key = "\0".join((str(seed), str(index), *purpose))
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:8])


def _pick(rows: list[int], seed: int, index: int, *purpose: str) -> int:
    return rows[_draw(seed, index, *purpose) % len(rows)]


def _shots_by_person(dataset: Dataset, seed: int, index: int, single_shot: bool) -> dict[str, list[int]]:
    """Each person's rows, ordered by camera and path so that the table's order does not matter."""
    shots: dict[str, list[int]] = {}
    for row in sorted(range(len(dataset.paths)), key=lambda row: (dataset.cameras[row], dataset.paths[row])):
        shots.setdefault(dataset.identities[row], []).append(row)
    if single_shot:
        return {person: _single_shots(dataset, rows, seed, index, person) for person, rows in shots.items()}
    return shots


def _single_shots(dataset: Dataset, rows: list[int], seed: int, index: int, person: str) -> list[int]:
    """One of a person's rows per camera."""
    by_camera = [list(group) for _, group in groupby(rows, key=lambda row: dataset.cameras[row])]
    kept = [_pick(group, seed, index, "shot", person, str(number)) for number, group in enumerate(by_camera)]
    if dataset.pooled and len(kept) == 1:
        # Where a pair may lie within one camera, or an unknown one, it still takes two images.
        partners = [row for row in rows if dataset.view(row) != dataset.view(kept[0])]
        kept += [_pick(partners, seed, index, "partner", person)] if partners else []
    return kept


def _sides(dataset: Dataset, shots: Mapping[str, list[int]], people: Iterable[str]) -> tuple[Array, Array]:
    rows = _ascending([row for person in people for row in shots[person]])
    return np.intersect1d(rows, dataset.probe_rows), np.intersect1d(rows, dataset.gallery_rows)


def _pooled_sides(
    dataset: Dataset, shots: Mapping[str, list[int]], people: Iterable[str], seed: int, index: int
) -> tuple[Array, Array]:
    probes, gallery = [], []
    for person in people:
        chosen = _pick(shots[person], seed, index, "gallery", person)
        gallery.append(chosen)
        probes += [row for row in shots[person] if dataset.view(row) != dataset.view(chosen)]
    return _ascending(probes), _ascending(gallery)


def _ascending(rows: list[int]) -> Array:
    return np.array(sorted(rows), dtype=np.int64)
