"""Chooses the probes and pairs of one trial that the report shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array
from patchreid.datasets.table import Dataset
from patchreid.report.ranking_page import Tile

_STRIPS_PER_KIND = 2


@dataclass(frozen=True)
class Ranking:
    """One method's result in one trial. Rows are the dataset's."""

    dataset: Dataset
    probe_rows: Array
    gallery_rows: Array
    match_rank: Array
    best_rows: Array
    """[probe, place]"""

    def is_right(self, probe: int, row: int) -> bool:
        return self.dataset.identities[row] == self.dataset.identities[self.probe_rows[probe]]

    def right_row(self, probe: int) -> int:
        return next(row for row in (*self.best_rows[probe], *self.gallery_rows) if self.is_right(probe, row))

    def wrong_row(self, probe: int) -> int:
        """The best-scoring image of somebody else."""
        return next(row for row in self.best_rows[probe] if not self.is_right(probe, row))

    def best_first(self) -> Array:
        return np.argsort(self.match_rank, kind="stable")


def strips(ranking: Ranking, thumbnail: Callable[[int], int]) -> dict[str, list[list[Tile]]]:
    """The best, median and worst probes. `thumbnail` gives a row's number on the page."""
    order = ranking.best_first()
    count = max(1, min(_STRIPS_PER_KIND, len(order) // 3))
    starts = {"Best": 0, "Typical": (len(order) - count) // 2, "Worst": len(order) - count}
    return {
        kind: [list(_tiles(ranking, probe, thumbnail)) for probe in order[start : start + count]]
        for kind, start in starts.items()
    }


def _tiles(ranking: Ranking, probe: int, thumbnail: Callable[[int], int]) -> Iterator[Tile]:
    names, own = ranking.dataset.identities, ranking.probe_rows[probe]
    yield Tile(thumbnail(own), names[own], "probe")
    places = dict(enumerate(ranking.best_rows[probe], 1))
    places.setdefault(int(ranking.match_rank[probe]), ranking.right_row(probe))
    for place, row in places.items():
        yield Tile(thumbnail(row), names[row], f"#{place}", ranking.is_right(probe, row))
