"""The pairs of patch locations that a correspondence structure may join."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patchreid.arrays import Array
from patchreid.features.grid import Grid


@dataclass(frozen=True)
class Links:
    """Links sorted by probe patch, then gallery patch. Structures and metrics hold one entry per link."""

    probe_grid: Grid
    gallery_grid: Grid
    probe: Array
    gallery: Array

    @classmethod
    def within(cls, probe_grid: Grid, gallery_grid: Grid, search_range: int) -> "Links":
        """Every link with d < `search_range` (T_d of Eq. 6)."""
        distance = np.abs(np.arange(gallery_grid.size) - colocated(probe_grid, gallery_grid)[:, None])
        return cls(probe_grid, gallery_grid, *np.ascontiguousarray(np.nonzero(distance < search_range)))

    def __len__(self) -> int:
        return len(self.probe)

    def subset(self, chosen: Array) -> "Links":
        return Links(self.probe_grid, self.gallery_grid, self.probe[chosen], self.gallery[chosen])

    @cached_property
    def distance(self) -> Array:
        """d of Eq. 6: steps in scan order from the co-located gallery patch."""
        return np.abs(self.gallery - colocated(self.probe_grid, self.gallery_grid)[self.probe])

    @cached_property
    def starts(self) -> Array:
        """Probe patch i owns links starts[i]:starts[i + 1]."""
        return np.searchsorted(self.probe, np.arange(self.probe_grid.size + 1))

    def per_patch(self, operation: np.ufunc, values: Array) -> Array:
        """Reduce values [..., link] over each probe patch's links, giving [..., probe patch]."""
        return operation.reduceat(values, self.starts[:-1], axis=-1)

    def normalised(self, values: Array) -> Array:
        """values [..., link], scaled to add up to 1 over each probe patch's links."""
        return values / np.maximum(self.per_patch(np.add, values), 1e-300)[..., self.probe]

    def as_matrix(self, values: Array) -> Array:
        """[probe patch, gallery patch], with 0 where there is no link."""
        matrix = np.zeros((self.probe_grid.size, self.gallery_grid.size), values.dtype)
        matrix[self.probe, self.gallery] = values
        return matrix


def colocated(probe_grid: Grid, gallery_grid: Grid) -> Array:
    """For each probe patch, the gallery patch nearest to its place."""
    offsets = probe_grid.centres()[:, None] - gallery_grid.centres()
    return np.square(offsets).sum(axis=-1).argmin(axis=1)
