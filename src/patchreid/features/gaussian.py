"""Maps Gaussians to vectors: the log-Euclidean embedding of Matsukawa et al. (CVPR 2016)."""

import functools
from typing import Any

import numpy as np

from patchreid.arrays import Array
from patchreid.kernels import kernel, lanes

_MAX_SWEEPS = 30
# Jacobi converges quadratically, so a sweep that met no squared cosine above this leaves only rounding.
_CONVERGED = 1e-5


def flatten_gaussians(means: Array, covariances: Array) -> Array:
    """Embed N Gaussians: means [d, N] and covariances [d, d, N] -> float32 [(d + 1)(d + 2) / 2, N].

    Each vector is the upper triangle, row by row and with off-diagonals × √2, of the logarithm of
    P = det(S)^(−1/(d+1)) [[S + mmᵀ, m], [mᵀ, 1]]. Only the lower triangle of S is read, and S must be
    positive definite in single precision, as a ridge of 0.001 of its trace makes it.
    """
    size, count = len(means) + 1, means.shape[1]
    if spare := -count % lanes.LANES:
        repeated = np.arange(count + spare) % count
        means, covariances = means[:, repeated], covariances[..., repeated]
    out = np.empty((size * (size + 1) // 2, means.shape[1]), np.float32)
    means, covariances = (np.ascontiguousarray(each, np.float32) for each in (means, covariances))
    factor, norms = (lanes.empty((*shape, lanes.LANES), np.float32) for shape in ((size, size), (2 * size,)))
    _flatten(means, covariances, _turns(size), factor, norms, out)
    return out[:, :count]


def permute_flattened(order: Array) -> Array:
    """The permutation of an embedded Gaussian that reordering its d variables by `order` causes."""
    order = np.append(order, len(order))
    rows, columns = np.triu_indices(len(order))
    position = np.empty((len(order), len(order)), np.intp)
    position[rows, columns] = position[columns, rows] = np.arange(len(rows))
    return position[order[rows], order[columns]]


@functools.cache
def _turns(size: int) -> Array:
    """[turn, 2]: every pair of columns. Neighbours seldom share one, so the processor overlaps them."""
    first, second = np.triu_indices(size, 1)
    return np.column_stack([first, second])[np.argsort(first + second, kind="stable")]


@kernel
def _flatten(means: Array, covariances: Array, turns: Array, factor: Array, norms: Array, out: Array) -> None:
    """One-sided Jacobi on G = [[chol(S), m], [0, 1]], for which GGᵀ is P up to its scale.

    Rotating G's columns until they are orthogonal leaves the eigenvectors times the roots of their
    values. P is never formed, so its small eigenvalues survive single precision. `factor` is room for G as
    [column, row, lane], and `norms` for its columns' squared lengths.
    """
    d, n = len(means), len(factor)

    def dot(p: int, q: int) -> Any:
        total = lanes.floats(0)
        for i in range(n):
            total = total + lanes.load(factor, (p, i)) * lanes.load(factor, (q, i))
        return total

    for start in range(0, means.shape[1], lanes.LANES):
        for j in range(d):
            lanes.store(factor, (d, j), lanes.load(means, (j, start)))
            for i in range(n):
                entry = lanes.floats(0)
                if j <= i < d:
                    entry = lanes.load(covariances, (i, j, start))
                    for k in range(j):
                        entry = entry - lanes.load(factor, (k, i)) * lanes.load(factor, (k, j))
                    entry = lanes.root(entry) if i == j else entry / lanes.load(factor, (j, j))
                lanes.store(factor, (j, i), entry)
        lanes.store(factor, (d, d), lanes.floats(1))

        unsettled = -1  # a bit per lane
        for sweep in range(_MAX_SWEEPS + 1):
            for p in range(n):
                lanes.store(norms, (p,), dot(p, p))
            if unsettled == 0 or sweep == _MAX_SWEEPS:
                break
            # A settled Gaussian rests, so that its neighbours cannot change its rounding.
            resting, unsettled = ~unsettled, 0
            for turn in range(len(turns)):
                p, q = turns[turn, 0], turns[turn, 1]
                a, b, c = lanes.load(norms, (p,)), lanes.load(norms, (q,)), dot(p, q)
                unsettled |= lanes.bits(c * c > a * b * _CONVERGED) & ~resting
                gap = (b - a) * 0.5
                root = lanes.root(gap * gap + c * c) + 1e-20
                tangent = c / lanes.where(gap < 0, gap - root, gap + root)
                tangent = lanes.where(lanes.mask(resting), 0, tangent)
                cosine = lanes.floats(1) / lanes.root(tangent * tangent + 1)
                sine = cosine * tangent
                lanes.store(norms, (p,), a - tangent * c)
                lanes.store(norms, (q,), b + tangent * c)
                for i in range(n):
                    a, b = lanes.load(factor, (p, i)), lanes.load(factor, (q, i))
                    lanes.store(factor, (p, i), cosine * a - sine * b)
                    lanes.store(factor, (q, i), sine * a + cosine * b)

        # The eigenvalues multiply to det(S), so P's scale is their geometric mean.
        log_scale = lanes.floats(0)
        for p in range(n):
            for lane in range(lanes.LANES):
                norms[n + p, lane] = np.log(norms[p, lane])
            log_scale = log_scale + lanes.load(norms, (n + p,)) / n
        for p in range(n):
            lanes.store(norms, (p,), (lanes.load(norms, (n + p,)) - log_scale) / lanes.load(norms, (p,)))
        place = 0
        for i in range(n):
            for j in range(i, n):
                entry = lanes.floats(0)
                for p in range(n):
                    entry = entry + lanes.load(norms, (p,)) * lanes.load(factor, (p, i)) * lanes.load(
                        factor, (p, j)
                    )
                lanes.store(out, (place, start), entry * (1.0 if i == j else 2**0.5))
                place += 1
