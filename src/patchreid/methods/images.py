"""A set of images as the methods see it: named arrays, read or computed when they are asked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from patchreid.arrays import Array, Arrays, Side

SIDES: tuple[Side, Side] = ("probe", "gallery")


class Source(Protocol):
    """Where arrays come from: the workflow's stores, or memory."""

    people: Array
    """[row]: a number per identity, or a negative one if it is unknown."""
    cameras: Array

    def read(self, name: str, side: Side, rows: Array) -> Array: ...

    def read_pairs(self, name: str, probe_rows: Array, gallery_rows: Array) -> Array | None:
        """None if the array is not kept."""


@dataclass(frozen=True, eq=False)
class Images:
    source: Source
    side: Side
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Array:
        return self.source.read(name, self.side, self.rows)

    def subset(self, index: Array | slice) -> "Images":
        return replace(self, rows=self.rows[index])

    @property
    def people(self) -> Array:
        return self.source.people[self.rows]

    @property
    def cameras(self) -> Array:
        return self.source.cameras[self.rows]


@dataclass(frozen=True, eq=False)
class Training:
    probes: Images
    gallery: Images

    @classmethod
    def of(cls, source: Source, probe_rows: Array, gallery_rows: Array) -> "Training":
        return cls(Images(source, "probe", probe_rows), Images(source, "gallery", gallery_rows))

    @cached_property
    def different(self) -> Array:
        """bool [probe, gallery image]."""
        return self.probes.people[:, None] != self.gallery.people

    @cached_property
    def same(self) -> Array:
        """bool [probe, gallery image]. An image that is on both sides is no pair with itself."""
        return ~self.different & (self.probes.rows[:, None] != self.gallery.rows)

    def at_most(self, images: int, rng: np.random.Generator) -> "Training":
        """A sample with no more than about `images` on each side: fewer shots first, then fewer people."""
        if max(len(self.probes), len(self.gallery)) <= images:
            return self
        people = rng.permutation(np.unique(self.probes.people))
        # Two shots keep a pair even where the same images are on both sides.
        shots = max(2, images // len(people))
        sides = [_first_shots(side, shots, rng) for side in (self.probes, self.gallery)]
        counts = [np.bincount(side.people, minlength=people.max() + 1)[people].cumsum() for side in sides]
        kept = people[: max(2, np.count_nonzero(np.maximum(*counts) <= images))]
        return Training(*(side.subset(np.isin(side.people, kept)) for side in sides))


class Held:
    """A source over arrays of one side that are already in memory."""

    def __init__(self, arrays: Arrays, cameras: Array) -> None:
        self.arrays, self.cameras = arrays, cameras
        self.people = np.full(len(cameras), -2)

    def images(self, side: Side) -> Images:
        return Images(self, side, np.arange(len(self.cameras)))

    def read(self, name: str, side: Side, rows: Array) -> Array:
        return take_rows(self.arrays[name], rows)

    def read_pairs(self, name: str, probe_rows: Array, gallery_rows: Array) -> None:
        return None


def take_rows(array: Array, rows: Array) -> Array:
    """`array[rows]`, without a copy where the rows are consecutive."""
    if len(rows) and (np.diff(rows) == 1).all():
        return array[rows[0] : rows[-1] + 1]
    return array[rows]


def _first_shots(images: Images, shots: int, rng: np.random.Generator) -> Images:
    order = np.lexsort((rng.random(len(images)), images.people))
    people = images.people[order]
    return images.subset(np.sort(order[np.arange(len(order)) - np.searchsorted(people, people) < shots]))
