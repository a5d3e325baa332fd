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
from patchreid.salience.maps import similarity, to_levels
from patchreid.salience.matching import MatchingFeatures, look_up, matched_values
from patchreid.settings import Settings

_PROBES_IN_MEMORY = 340
_GALLERY_IN_MEMORY = 680


def feature_settings(variant: str) -> tuple[str, ...]:
    return "zhao.similarity_bandwidth", f"zhao.{variant}", *MATCH_SETTINGS


@dataclass(frozen=True)
class SalienceScorer:
    """`variant` is patmatch or salmatch."""

    learned: Learned
    settings: Settings
    variant: str

    def features(self, probes: Images, gallery: Images) -> MatchingFeatures:
        zhao, grid = self.settings.zhao, grid_of(self.settings)
        bandwidth = zhao.similarity_bandwidth * self.learned["zhao_references"]["typical_distance"][0]
        table = to_levels(similarity(np.arange(256), bandwidth))
        if self.variant == "patmatch":
            (distance,) = patch_matches(probes, gallery, ("distance",), self.settings)
            return MatchingFeatures(look_up(table, distance))
        distance, index = patch_matches(probes, gallery, ("distance", "index"), self.settings)
        matched = matched_values(gallery["salience"], window_starts(grid.shape, zhao.search_height), index)
        return MatchingFeatures(
            look_up(table, distance), probes["salience"], matched, zhao.salmatch.beta_scale
        )

    def score(self, probes: Images, gallery: Images, top: int | None = None) -> Array:
        scores = np.empty((len(probes), len(gallery)))
        for own in blocks(len(probes), _PROBES_IN_MEMORY):
            for other in blocks(len(gallery), _GALLERY_IN_MEMORY):
                scores[own, other] = self.features(probes.subset(own), gallery.subset(other)).score(
                    self._weights
                )
        return scores

    def explain(self, probe: Images, image: Images) -> Explanation:
        grid = grid_of(self.settings)
        (index,) = patch_matches(probe, image, ("index",), self.settings)
        terms = self.features(probe, image).weighted_sum(np.ones((1, 1), np.float32))
        matched = window_starts(grid.shape, self.settings.zhao.search_height) + index[0, 0]
        return Explanation(
            grid, grid, matched, (terms.reshape(self._weights.shape) * self._weights).sum(axis=0)
        )

    @property
    def _weights(self) -> Array:
        return self.learned[f"{self.variant}_weights"]["weights"]
