"""What a method is made of. The workflow and the Python API both run these declarations.

Each names the settings it reads, as dotted paths, and the features and parts it needs. It is given
nothing else, so a cache key built from the declaration cannot miss anything.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, Literal, Protocol, cast

import numpy as np

from patchreid.arrays import Array, Arrays, Side
from patchreid.features.grid import Grid
from patchreid.methods.images import Images, Training
from patchreid.settings import Settings

Learned = Mapping[str, Arrays]
"""The arrays of each fitted part, by the part's name."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Node:
    name: str
    module: str
    """Its source, and all that it imports, is part of the cache key."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    """Whatever another module chose for it, which the key must hold too."""
    settings: tuple[str, ...] = ()
    needs: tuple["Node", ...] = ()
    arrays: tuple[str, ...] = ()
    """The per-image or per-pair arrays that it provides."""
    compressed: tuple[str, ...] = ()
    """Those worth compressing on disk when they are large: very regular, or seldom read."""

    def lineage(self) -> list["Node"]:
        """Everything that it needs, directly or not, in an order that can be run; itself last."""
        return list(dict.fromkeys([*(node for need in self.needs for node in need.lineage()), self]))

    def declared_settings(self, settings: Settings) -> dict[str, Any]:
        return {path: attrgetter(path)(settings) for path in self.settings}

    def view(self, settings: Settings) -> Settings:
        """`settings` with only the declared paths."""
        root = SimpleNamespace()
        for path, value in self.declared_settings(settings).items():
            *sections, key = path.split(".")
            place = root
            for section in sections:
                place = vars(place).setdefault(section, SimpleNamespace())
            setattr(place, key, value)
        return cast(Settings, root)


@dataclass(frozen=True, kw_only=True, eq=False)
class Feature(Node):
    """Per-image arrays that no split changes."""

    describe: Callable[[Iterable[Array], Side, Settings], Arrays]
    """From RGB images of any size to arrays whose first axis is the image."""
    check: Callable[[Settings], object] = lambda settings: None
    """Raises, before any work, if the feature cannot be computed."""
    outside_data: Callable[[Settings], dict[str, Any]] = lambda settings: {}
    """Identifies files that it reads besides the images, for the cache key."""
    batch: int = 64


@dataclass(frozen=True, kw_only=True, eq=False)
class PairFeature(Node):
    """Arrays [probe, gallery image, ...] that no split changes. Only small datasets keep them."""

    compare: Callable[[Images, Images, Settings], Arrays]
    bytes_per_pair: Callable[[Settings], int]


@dataclass(frozen=True, kw_only=True, eq=False)
class Part(Node):
    """Something learned from training people alone."""

    fit: Callable[[Training, Learned, Settings], Arrays] = lambda training, learned, settings: {}
    encoder: Callable[[Learned, Settings], Callable[[Images], Arrays]] | None = None
    """Makes the function that gives images their `arrays`. `Learned` includes this part's own."""
    sides: tuple[Side, ...] = ("probe", "gallery")
    encodes: Literal["test", "all"] = "all"
    """Whether a later part reads the training images' `arrays` too."""
    batch: int = 320
    """Images encoded at a time: a multiple of 64, which is what stores are written in."""
    export: Callable[[Training, Learned], Arrays] = lambda training, learned: {}
    """What a saved model must add, because it will not have the dataset."""


@dataclass(frozen=True)
class Explanation:
    """The patches that one pair's score is made of."""

    probe_grid: Grid
    gallery_grid: Grid
    matched: Array
    """[probe patch]: its gallery patch, or −1."""
    contribution: Array
    """[probe patch]: what it adds to the patch score."""


class Scorer(Protocol):
    def score(self, probes: Images, gallery: Images, top: int | None = None) -> Array:
        """[probe, gallery image], higher is better. With `top`, only that many per probe need be exact."""

    def explain(self, probe: Images, image: Images) -> Explanation | None:
        """For one image on each side. None if the method matches no patches."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Method(Node):
    """Scores each probe on its own."""

    scorer: Callable[[Learned, Settings], Scorer]
    gallery_arrays: tuple[str, ...]
    """All that the scorer reads of a gallery image, and so what a search index keeps."""
    note: str = ""
    """Shown beside its row in every table."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Reranking(Node):
    """Rescores a method's whole matrix, assuming that probes and gallery images pair up one to one."""

    base: Method
    rerank: Callable[[Array, Settings], Array]
    note: str = ""


def parts_of(node: Node) -> Iterator[Part]:
    return (need for need in node.lineage() if isinstance(need, Part))


def check_features(node: Node, settings: Settings) -> None:
    for feature in node.lineage():
        if isinstance(feature, Feature):
            feature.check(feature.view(settings))


def generator(settings: Settings, purpose: str) -> np.random.Generator:
    """Randomness that depends on the seed but not on the trial, so `fit` can repeat a trial exactly."""
    return np.random.default_rng([settings.seed, zlib.crc32(purpose.encode())])
