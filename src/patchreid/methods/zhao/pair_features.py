"""Φ of Eq. 11 for images, and the scorer that applies learned weights to it."""

from dataclasses import dataclass

import numpy as np

from patchreid.arrays import Array
from patchreid.methods.contract import Explanation, Learned
from patchreid.methods.images import Images
from patchreid.methods.zhao.descriptors import grid_of
from patchreid.methods.zhao.matches import MATCH_SETTINGS, patch_matches
from patchreid.parallel import blocks
from patchreid.salience.adjacency import window_starts
from patchreid.salience.matching import MatchedPatches, MatchingFeatures, matched_values
from patchreid.settings import Settings

# Of each side. Descriptors are read again for each block, so blocks are as large as memory allows.
IMAGES_IN_MEMORY = 864


def feature_settings(variant: str) -> tuple[str, ...]:
    return f"zhao.{variant}", *MATCH_SETTINGS


def matched_patches(probes: Images, gallery: Images, settings: Settings, variant: str) -> MatchedPatches:
    """`variant` is patmatch or salmatch."""
    if variant == "patmatch":
        return MatchedPatches(patch_matches(probes, gallery, ("distance",), settings)[0])
    distance, index = patch_matches(probes, gallery, ("distance", "index"), settings)
    starts = window_starts(grid_of(settings).shape, settings.zhao.search_height)
    matched = matched_values(gallery["salience"], starts, index)
    return MatchedPatches(distance, probes["salience"], matched, settings.zhao.salmatch.beta_scale)


@dataclass(frozen=True)
class SalienceScorer:
    learned: Learned
    settings: Settings
    variant: str

    def score(self, probes: Images, gallery: Images, top: int | None = None) -> Array:
        scores = np.empty((len(probes), len(gallery)))
        for own in blocks(len(probes), IMAGES_IN_MEMORY):
            for other in blocks(len(gallery), IMAGES_IN_MEMORY):
                sides = probes.subset(own), gallery.subset(other)
                scores[own, other] = self._features(*sides).score(self._fitted("weights"))
        return scores

    def explain(self, probe: Images, image: Images) -> Explanation:
        grid, weights = grid_of(self.settings), self._fitted("weights")
        (index,) = patch_matches(probe, image, ("index",), self.settings)
        terms = self._features(probe, image).weighted_sum(np.ones((1, 1), np.float32))
        matched = window_starts(grid.shape, self.settings.zhao.search_height) + index[0, 0]
        return Explanation(grid, grid, matched, (terms.reshape(weights.shape) * weights).sum(axis=0))

    def _features(self, probes: Images, gallery: Images) -> MatchingFeatures:
        return matched_patches(probes, gallery, self.settings, self.variant).into_features(
            self._fitted("bandwidth")[0]
        )

    def _fitted(self, name: str) -> Array:
        return self.learned[f"{self.variant}_weights"][name]
