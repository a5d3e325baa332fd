"""Correspondence structures, and the score of an image pair under one (Eq. 1 to 6).

A structure holds one probability per link: P(gallery patch | probe patch), or a joint one as in Eq. 8.
"""

from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array
from patchreid.correspondence.assignment import match_locally, resolve_collisions
from patchreid.correspondence.links import Links
from patchreid.settings import Matching


def initial_structure(links: Links) -> Array:
    """Eq. 6."""
    return links.normalised(1 / (links.distance + 1))


def colocated_structure(links: Links) -> Array:
    """No structure: each probe patch meets only the gallery patch in its own place."""
    return (links.distance == 0).astype(float)


def adjacency_structure(links: Links) -> Array:
    """Adjacency-constrained search: every link in range is equally likely."""
    return links.normalised(np.ones(len(links)))


def log_probabilities(structure: Array, links: Links, settings: Matching) -> Array:
    """log P of Eq. 1 and 2 for each link, and −∞ where λ excludes the link."""
    conditional = links.normalised(structure)
    scale = links.per_patch(np.maximum, conditional)[links.probe] if settings.relative_threshold else 1
    allowed = conditional > settings.threshold * scale
    return np.log(conditional, where=allowed, out=np.full(len(links), -np.inf))


@dataclass(frozen=True)
class Matcher:
    """Turns log Φ [link, pair] into image scores (Eq. 4) and the chosen links [probe patch, pair]."""

    links: Links
    offsets: Array  # log P per link
    unmatched_score: float

    def local(self, scores: Array) -> tuple[Array, Array]:
        """Each probe patch takes its best link."""
        totals = np.empty(scores.shape[1])
        chosen = np.empty((self.links.probe_grid.size, scores.shape[1]), np.int32)
        match_locally(scores, *self._terms(), totals, chosen)
        return totals, chosen

    def one_to_one(self, scores: Array, at_least: float = -np.inf) -> tuple[Array, Array]:
        """Eq. 3. Pairs that cannot reach `at_least` keep their local result."""
        totals, chosen = self.local(scores)
        pairs = np.flatnonzero(totals >= at_least)
        resolve_collisions(scores, *self._terms(), self.links.gallery, pairs, totals, chosen)
        return totals, chosen

    def _terms(self) -> tuple[Array, Array, np.float32]:
        return (
            self.offsets.astype(np.float32, copy=False),
            self.links.starts,
            np.float32(self.unmatched_score),
        )
