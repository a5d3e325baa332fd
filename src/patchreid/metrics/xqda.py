"""Cross-view quadratic discriminant analysis (Liao et al., CVPR 2015)."""

from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np
import scipy

from patchreid.arrays import Array, Arrays, Side
from patchreid.errors import PatchreidError
from patchreid.metrics.whole import Span, distinct_images, unit_rows, with_offsets


def fit_xqda(
    probes: Array, gallery: Array, same: Array, different: Array, *, bounds: Array, ridge: float
) -> Arrays:
    """Fit XQDA to features [U, D] and [V, D], given bool masks [U, V] of the pairs of each kind.

    Features lose the training mean, and each run between consecutive `bounds` is scaled to length 1, as
    GOG's colour spaces are. `ridge` is added to the diagonal of the same-person covariance Σ_I.
    The subspace holds the solutions of Σ_E w = λ Σ_I w with λ > 1. Both covariances are diagonal there,
    so the metric Σ_I⁻¹ − Σ_E⁻¹ is the Euclidean one after scaling each w by √(1 − 1/λ).
    """
    if not (same.any() and different.any()):
        raise PatchreidError("XQDA needs training pairs of the same person and of different people")
    images, probe_rows, gallery_rows = distinct_images(probes, gallery)
    mean = images.mean(axis=0, dtype=np.float64).astype(np.float32)
    for run, normalised in _normalised_runs(images, mean, bounds):
        images[:, run] = normalised
    # A constant feature changes no difference, and keeps the span from being empty.
    span = Span(images @ images.T + 1)
    points = span.coordinates - span.coordinates.mean(axis=0)
    x, y = points[probe_rows], points[gallery_rows]
    within = _difference_covariance(x, y, same) + ridge * np.eye(x.shape[1], dtype=np.float32)
    ratios, directions = scipy.linalg.eigh(_difference_covariance(x, y, different), within)
    kept = ratios > 1
    weights = span.combinations(directions[:, kept] * np.sqrt(1 - 1 / ratios[kept]))
    return {"mean": mean, "bounds": np.asarray(bounds), "projection": (images.T @ weights).astype(np.float16)}


def embed_xqda(learned: Arrays, features: Array, side: Side) -> Array:
    """float32 [N, k] from features [N, D]. A probe's dot a gallery image's is −½ their XQDA distance."""
    points = np.zeros((len(features), learned["projection"].shape[1]))
    for run, normalised in _normalised_runs(features, learned["mean"], learned["bounds"]):
        # Double precision keeps an image's embedding from depending on its batch.
        points += normalised.astype(np.float64) @ learned["projection"][run].astype(np.float64)
    return with_offsets(points, -0.5 * (points**2).sum(axis=1), side)


def _normalised_runs(features: Array, mean: Array, bounds: Array) -> Iterator[tuple[slice, Array]]:
    for run in starmap(slice, pairwise(bounds)):
        yield run, unit_rows(features[:, run] - mean[run])


def _difference_covariance(x: Array, y: Array, pairs: Array) -> Array:
    """The mean of (x − y)(x − y)ᵀ over the pairs in a mask, without forming the differences."""
    weights = (pairs / pairs.sum()).astype(np.float32)
    cross = x.T @ (weights @ y)
    return (x.T * weights.sum(axis=1)) @ x + (y.T * weights.sum(axis=0)) @ y - cross - cross.T
