"""Salience from k-nearest-neighbour distances (Eq. 2 and 3), and the similarity of Eq. 5."""

import numpy as np

from patchreid.arrays import Array

# Probabilities and similarities are uint8 in steps of 1/LEVELS.
LEVELS = 255


def salience_scores(distances: Array, usable: Array, neighbour_share: float) -> Array:
    """Eq. 2: [image, patch], the k-th smallest of `distances` [image, reference, patch].

    `usable` [image, reference] is False for references that show the image's own person.
    k is `neighbour_share` of the usable references.
    """
    scores = np.empty((len(distances), distances.shape[2]), distances.dtype)
    for image, keep in enumerate(usable):
        k = max(1, round(neighbour_share * keep.sum()))
        # NumPy's sort is vectorised for 32-bit values, not for bytes.
        scores[image] = np.sort(distances[image, keep].T.astype(np.int32, order="C"))[:, k - 1]
    return scores


def typical_distance(scores: Array) -> float:
    """The median salience score of training patches. Both bandwidths are multiples of it."""
    return max(float(np.median(scores)), 1.0)


def salience_probability(scores: Array, bandwidth: float) -> Array:
    """Eq. 3, with σ₀ = `bandwidth`."""
    return 1 - np.exp(-np.square(scores / bandwidth))


def similarity(distances: Array, bandwidth: float) -> Array:
    """Eq. 5, with σ₀ = `bandwidth`."""
    return np.exp(-np.square(distances / bandwidth) / 2)


def to_levels(values: Array) -> Array:
    return np.rint(values * LEVELS).astype(np.uint8)
