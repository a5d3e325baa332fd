"""Correspondence structures, and the score of an image pair under one (Eq. 1 to 6).

A structure holds one probability per link: P(gallery patch | probe patch), or a joint one as in Eq. 8.
"""

from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array
from patchreid.correspondence.assignment import match_locally, match_one_to_one
from patchreid.correspondence.links import Links
from patchreid.kernels import lanes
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
    """Turns log Φ [batch, link, pair] into image scores (Eq. 4) and the chosen links [batch, patch, pair]."""

    links: Links
    offsets: Array  # log P per link
    unmatched_score: float

    def local(self, scores: Array) -> tuple[Array, Array]:
        """Each probe patch takes its best link."""
        totals, chosen = match_locally(lanes.padded(scores, lanes.LANES, 2), *self._terms())
        return totals[:, : scores.shape[2]], chosen[..., : scores.shape[2]]

    def one_to_one(self, scores: Array, wanted: Array) -> tuple[Array, Array]:
        """Eq. 3, for one vector of pairs. Only the `wanted` ones [batch, pair] get a result."""
        assert scores.shape[2] == wanted.shape[1] == lanes.LANES
        return match_one_to_one(scores, *self._terms(), self.links.gallery, wanted)

    def _terms(self) -> tuple[Array, Array, np.float32]:
        return (
            self.offsets.astype(np.float32, copy=False),
            self.links.starts,
            np.float32(self.unmatched_score),
        )
