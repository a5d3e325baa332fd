"""What the whole-image metrics share: they work in the span of the training images."""

import numpy as np
import scipy

from patchreid.arrays import Array, Side

# An image this close to the span of the others, in squared relative length, adds only rounding noise.
_DEPENDENT = 1e-5


def distinct_images(probes: Array, gallery: Array) -> tuple[Array, Array, Array]:
    """The distinct rows of both sides, float32 [N, D], and the index among them of each side's rows.

    Where both sides hold the same images, this halves the size of every matrix that follows.
    """
    seen: dict[bytes, int] = {}
    rows = (row.astype(np.float32).tobytes() for side in (probes, gallery) for row in side)
    index = np.array([seen.setdefault(row, len(seen)) for row in rows])
    images = np.frombuffer(bytearray().join(seen), np.float32).reshape(len(seen), -1)
    return images, index[: len(probes)], index[len(probes) :]


class Span:
    """Orthonormal `coordinates`, float32 [N, rank], of N points with a given Gram matrix [N, N]."""

    def __init__(self, gram: Array) -> None:
        tolerance = _DEPENDENT * gram.diagonal().max()
        factor, pivots, rank, _ = scipy.linalg.lapack.dpstrf(
            gram.astype(np.float64), tol=tolerance, lower=True
        )
        factor = np.tril(factor[:, :rank])
        self._independent, self._triangle = pivots[:rank] - 1, factor[:rank]
        self.coordinates = factor[np.argsort(pivots)].astype(np.float32)

    def combinations(self, directions: Array) -> Array:
        """Directions [rank, k] as weighted sums of the points, float32 [N, k]."""
        weights = np.zeros((len(self.coordinates), directions.shape[1]), np.float32)
        weights[self._independent] = scipy.linalg.solve_triangular(
            self._triangle, directions, lower=True, trans="T"
        )
        return weights


def unit_rows(vectors: Array) -> Array:
    """Scale each row to length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.sqrt(np.einsum("nd,nd->n", vectors, vectors)), 1e-12)[:, None]


def with_offsets(points: Array, offsets: Array, side: Side) -> Array:
    """Append two columns to points [N, k], so that a dot product also adds both images' offsets [N]."""
    ones = np.ones_like(offsets)
    extra = {"probe": (offsets, ones), "gallery": (ones, offsets)}[side]
    return np.column_stack([points, *extra]).astype(np.float32)
