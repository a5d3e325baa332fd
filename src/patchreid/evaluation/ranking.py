"""From a score matrix to ranks, CMC and mAP. Higher scores are better, and ties count against the probe."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from patchreid.arrays import Array
from patchreid.errors import PatchreidError

RANKS = (1, 5, 10, 15, 20, 30, 50)
MEASURES = (*(f"rank{rank}" for rank in RANKS), "mAP")


@dataclass(frozen=True)
class Evaluation:
    match_rank: Array
    """[probe], from 1, among gallery people. A person's score is the best over their images."""
    average_precision: Array
    """[probe], over gallery images."""
    gallery_people: int

    def cmc(self) -> Array:
        """[rank − 1]: the percentage of probes whose match is at that rank or better."""
        counts = np.bincount(self.match_rank - 1, minlength=self.gallery_people)
        return 100 * counts.cumsum() / len(self.match_rank)

    def measures(self) -> dict[str, float]:
        """rank1 to rank50 and mAP, in percent."""
        values = [*(np.mean(self.match_rank <= rank) for rank in RANKS), self.average_precision.mean()]
        return {name: 100 * float(value) for name, value in zip(MEASURES, values, strict=True)}


def evaluate(scores: ArrayLike, probe_identities: ArrayLike, gallery_identities: ArrayLike) -> Evaluation:
    """Evaluate `scores` [probe, gallery image]. Negate distances first."""
    probes, gallery = np.asarray(probe_identities), np.asarray(gallery_identities)
    matrix = checked_scores(scores, (len(probes), len(gallery)))
    people, person_of = np.unique(gallery, return_inverse=True)
    match_rank, average_precision = np.empty(len(probes), np.int64), np.empty(len(probes))
    for probe, (row, identity) in enumerate(zip(matrix, probes, strict=True)):
        right = gallery == identity
        if not right.any():
            raise PatchreidError(f"Probe {probe} shows {str(identity)!r}, who is not in the gallery.")
        own = np.sort(row[right])[::-1]
        ahead = (row >= own[:, None]) & ~right
        match_rank[probe] = 1 + np.count_nonzero(np.bincount(person_of[ahead[0]]))
        found = np.arange(1, len(own) + 1)
        average_precision[probe] = np.mean(found / (found + ahead.sum(axis=1)))
    return Evaluation(match_rank, average_precision, len(people))


def best_entries(scores: Array, probe_people: Array, gallery_people: Array, count: int) -> Array:
    """[probe, place]: the best image of each of the `count` best gallery people, in `match_rank`'s order."""
    best = np.empty((len(scores), min(count, len(np.unique(gallery_people)))), np.int64)
    for probe, row in enumerate(scores):
        order = np.lexsort((gallery_people == probe_people[probe], -row))
        firsts = np.sort(np.unique(gallery_people[order], return_index=True)[1])
        best[probe] = order[firsts[:count]]
    return best


def checked_scores(scores: ArrayLike, shape: tuple[int, int]) -> Array:
    matrix = np.asarray(scores, dtype=np.float64)
    if matrix.shape != shape or not matrix.size:
        raise PatchreidError(
            f"Expected scores for {shape[0]} probes × {shape[1]} images, not {matrix.shape}."
        )
    if np.isnan(matrix).any():
        probe, image = np.argwhere(np.isnan(matrix))[0]
        raise PatchreidError(f"The score of probe {probe} against gallery image {image} is NaN.")
    return matrix
