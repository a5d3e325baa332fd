"""What a stage is given, and how it reads the stores of earlier stages."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from patchreid.arrays import Array, Side
from patchreid.datasets.splits import Trial
from patchreid.datasets.table import Dataset
from patchreid.methods.contract import Learned, Node, Part
from patchreid.methods.images import Images
from patchreid.stores import Store, StoreWriter


@dataclass(frozen=True)
class Task:
    inputs: dict[str, Path]
    """Each needed job's first output, by its label."""
    outputs: tuple[Path, ...]
    provenance: dict[str, Any]

    def writer(self) -> StoreWriter:
        return StoreWriter(self.outputs[0], self.provenance)


class StoredSource:
    """A dataset's arrays, from the stores of the features and parts that `node` needs."""

    def __init__(self, dataset: Dataset, node: Node, inputs: dict[str, Path]) -> None:
        self.dataset = dataset
        self.people = np.unique(dataset.identities, return_inverse=True)[1]
        self.cameras = np.array(dataset.cameras)
        self._stores = {need: Store(inputs[need.name]) for need in node.needs if need.name in inputs}
        self._store_of = {array: store for need, store in self._stores.items() for array in need.arrays}
        self._rows: dict[tuple[Store, Side], Array] = {}

    @cached_property
    def learned(self) -> Learned:
        return {
            need.name: store.read_group() for need, store in self._stores.items() if isinstance(need, Part)
        }

    def all_images(self, side: Side) -> Images:
        return Images(self, side, self.dataset.probe_rows if side == "probe" else self.dataset.gallery_rows)

    def test_images(self, side: Side, trial: Trial) -> Images:
        return Images(self, side, trial.test_probes if side == "probe" else trial.test_gallery)

    def read(self, name: str, side: Side, rows: Array) -> Array:
        store = self._store_of[name]
        return store.read_rows(f"{side}/{name}", self._places(store, side, rows))

    def read_pairs(self, name: str, probe_rows: Array, gallery_rows: Array) -> Array | None:
        if (store := self._store_of.get(name)) is None:
            return None
        places = self._places(store, "probe", probe_rows), self._places(store, "gallery", gallery_rows)
        return store.read_rows(name, *places)

    def _places(self, store: Store, side: Side, rows: Array) -> Array:
        if (store, side) not in self._rows:
            self._rows[store, side] = store.read(f"{side}/rows")
        stored = self._rows[store, side]
        assert np.isin(rows, stored).all(), f"{store.path} does not hold these images"
        return np.searchsorted(stored, rows)
