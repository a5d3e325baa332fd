"""The feature map Φ of Eq. 10 and 11, applied without ever being formed.

With s the similarity of a probe patch and its match, and p, q their salience, Eq. 11 is
(s·p·q, s·p·(1−q), s·(1−p)·q, s·(1−p)·(1−q)) and the same four without s. For one probe, p is fixed, so any
weighted sum of the eight is a weighted sum of just (s, s·q, q, 1). Without salience, Φ is s alone.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from patchreid.arrays import Array
from patchreid.kernels import kernel
from patchreid.parallel import blocks, for_blocks
from patchreid.salience import maps
from patchreid.salience.maps import LEVELS

_PROBES_PER_TASK = 64
# How the terms (s, s·q, q, 1), in rows, make up s·q, s·(1 − q), q and 1 − q, in columns.
_TERMS = np.array([[0, 1, 0, 0], [1, -1, 0, 0], [0, 0, 1, -1], [0, 0, 0, 1]])
# [factor, term, feature of Eq. 11]: p multiplies features 0, 1, 4 and 5, and 1 − p the others.
_MIXING = np.stack([_TERMS @ np.eye(8)[features] for features in ([0, 1, 4, 5], [2, 3, 6, 7])])


@dataclass(frozen=True)
class MatchingFeatures:
    """Φ for every probe against a list of gallery images. All values are uint8 levels."""

    similarity: Array  # [probe, gallery, patch]
    probe_salience: Array | None = None  # [probe, patch]
    match_salience: Array | None = None  # [probe, gallery, patch]
    beta_scale: float = 1.0  # multiplies the four features without s

    @property
    def weight_shape(self) -> tuple[int, int]:
        return 1 if self.probe_salience is None else 8, self.similarity.shape[2]

    def score(self, weights: Array) -> Array:
        """wᵀΦ as [probe, gallery] (Eq. 9)."""
        mixing, factors = self._expansion
        mixed = (mixing @ weights.reshape(self.weight_shape)).astype(np.float32)
        on_terms = np.einsum("fup,ftp->utp", factors, mixed, order="C")
        scores = np.empty(self.similarity.shape[:2])
        for_blocks(
            lambda own: _score(self.similarity[own], self._matches[own], on_terms[own], scores[own]),
            blocks(len(scores), _PROBES_PER_TASK),
        )
        return scores

    def weighted_sum(self, coefficients: Array) -> Array:
        """Σ coefficients[probe, gallery] · Φ, flattened like the weights."""
        mixing, factors = self._expansion
        sums = np.zeros((len(coefficients), mixing.shape[1], self.weight_shape[1]), np.float32)
        for_blocks(
            lambda own: _accumulate(self.similarity[own], self._matches[own], coefficients[own], sums[own]),
            blocks(len(sums), _PROBES_PER_TASK),
        )
        return np.einsum("ftk,ftp->kp", mixing, np.einsum("fup,utp->ftp", factors, sums)).ravel()

    @property
    def _matches(self) -> Array:
        return self.similarity if self.match_salience is None else self.match_salience

    @cached_property
    def _expansion(self) -> tuple[Array, Array]:
        """`mixing` [factor, term, feature] and the probes' `factors` [factor, probe, patch]."""
        if self.probe_salience is None:
            return np.full((1, 1, 1), 1 / LEVELS), np.ones((1, *self.similarity.shape[::2]), np.float32)
        units = np.array([1 / LEVELS, 1 / LEVELS**2, self.beta_scale / LEVELS, self.beta_scale])
        salient = self.probe_salience * np.float32(1 / LEVELS)
        return _MIXING * units[:, None], np.stack([salient, 1 - salient])


@dataclass(frozen=True)
class MatchedPatches:
    """What Φ is made from, before distances have become similarities."""

    distance: Array  # uint8 [probe, gallery, patch]
    probe_salience: Array | None = None
    match_salience: Array | None = None
    beta_scale: float = 1.0

    def subset(self, probes: Array, gallery: Array) -> "MatchedPatches":
        """A copy, for these masks."""
        pairs = np.ix_(probes, gallery)
        if self.probe_salience is None or self.match_salience is None:
            return MatchedPatches(self.distance[pairs])
        return MatchedPatches(
            self.distance[pairs], self.probe_salience[probes], self.match_salience[pairs], self.beta_scale
        )

    def into_features(self, bandwidth: float) -> MatchingFeatures:
        """Apply Eq. 5. The similarities overwrite the distances, which can take a gigabyte."""
        table = maps.to_levels(maps.similarity(np.arange(256), bandwidth))
        for own in self.distance:
            cv2.LUT(own, table, dst=own)
        return MatchingFeatures(self.distance, self.probe_salience, self.match_salience, self.beta_scale)


@kernel
def matched_values(per_patch: Array, window_starts: Array, index: Array) -> Array:
    """Replace each `index` [probe, gallery, patch] by the matched patch's entry in `per_patch`, in place."""
    probes, images, patches = index.shape
    for probe in range(probes):
        for image in range(images):
            for patch in range(patches):
                matched = np.uint32(window_starts[patch] + index[probe, image, patch])
                index[probe, image, patch] = per_patch[image, matched]
    return index


@kernel
def _score(similarity: Array, salience: Array, on_terms: Array, scores: Array) -> None:
    probes, images, patches = similarity.shape
    for probe in range(probes):
        weights = on_terms[probe]
        constant = np.float32(0)
        if len(weights) > 1:
            for patch in range(patches):
                constant += weights[3, patch]
        for image in range(images):
            total = constant
            if len(weights) == 1:
                for patch in range(patches):
                    total += weights[0, patch] * np.float32(similarity[probe, image, patch])
            else:
                for patch in range(patches):
                    s, q = (
                        np.float32(similarity[probe, image, patch]),
                        np.float32(salience[probe, image, patch]),
                    )
                    total += s * (weights[0, patch] + q * weights[1, patch]) + q * weights[2, patch]
            scores[probe, image] = total


@kernel
def _accumulate(similarity: Array, salience: Array, coefficients: Array, sums: Array) -> None:
    probes, images, patches = similarity.shape
    for probe in range(probes):
        total = np.float32(0)
        for image in range(images):
            share = coefficients[probe, image]
            if share == 0:
                continue
            total += share
            if sums.shape[1] == 1:
                for patch in range(patches):
                    sums[probe, 0, patch] += share * np.float32(similarity[probe, image, patch])
            else:
                for patch in range(patches):
                    s, q = (
                        np.float32(similarity[probe, image, patch]),
                        np.float32(salience[probe, image, patch]),
                    )
                    sums[probe, 0, patch] += share * s
                    sums[probe, 1, patch] += share * s * q
                    sums[probe, 2, patch] += share * q
        if sums.shape[1] > 1:
            for patch in range(patches):
                sums[probe, 3, patch] = total
