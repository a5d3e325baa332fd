"""Maps Gaussians to vectors: the log-Euclidean embedding of Matsukawa et al. (CVPR 2016)."""

import numpy as np

from patchreid.arrays import Array
from patchreid.kernels import kernel

# Gaussians are solved side by side, so that the innermost loops compile to vector instructions.
_MAX_LANES, _VECTOR = 128, 32
_MAX_SWEEPS = 30
# Jacobi converges quadratically, so a sweep that met no squared cosine above this leaves only rounding.
_CONVERGED = 1e-5


def flatten_gaussians(means: Array, covariances: Array) -> Array:
    """Embed N Gaussians: means [d, N] and covariances [d, d, N] -> float32 [(d + 1)(d + 2) / 2, N].

    Each vector is the upper triangle, row by row and with off-diagonals × √2, of the logarithm of
    P = det(S)^(−1/(d+1)) [[S + mmᵀ, m], [mᵀ, 1]]. Only the lower triangle of S is read, and S must be
    positive definite in single precision, as a ridge of 0.001 of its trace makes it.
    """
    return _flatten(np.ascontiguousarray(means, np.float32), np.ascontiguousarray(covariances, np.float32))


def permute_flattened(order: Array) -> Array:
    """The permutation of an embedded Gaussian that reordering its d variables by `order` causes."""
    order = np.append(order, len(order))
    rows, columns = np.triu_indices(len(order))
    position = np.empty((len(order), len(order)), np.intp)
    position[rows, columns] = position[columns, rows] = np.arange(len(rows))
    return position[order[rows], order[columns]]


@kernel
def _flatten(means: Array, covariances: Array) -> Array:
    """One-sided Jacobi on G = [[chol(S), m], [0, 1]], for which GGᵀ is P up to its scale.

    Rotating G's columns until they are orthogonal leaves the eigenvectors times the roots of their
    values. P is never formed, so its small eigenvalues survive single precision.
    """
    d, count = means.shape
    n = d + 1
    lanes = min((count // _VECTOR + 1) * _VECTOR, _MAX_LANES)
    out = np.empty((n * (n + 1) // 2, count), np.float32)
    factor = np.empty((n, n, lanes), np.float32)  # column, row, lane
    norms = np.empty((n, lanes), np.float32)
    total = np.empty(lanes, np.float32)
    cosine = np.empty(lanes, np.float32)
    sine = np.empty(lanes, np.float32)
    log_scale = np.empty(lanes, np.float32)
    zero, one, two = np.float32(0), np.float32(1), np.float32(2)

    def dot(p: int, q: int) -> None:
        for k in range(lanes):
            total[k] = zero
        for i in range(n):
            for k in range(lanes):
                total[k] += factor[p, i, k] * factor[q, i, k]

    for start in range(0, count, lanes):
        used = min(lanes, count - start)
        factor.fill(0)
        for j in range(n):
            for k in range(lanes):
                factor[j, j, k] = one
        for j in range(d):
            for k in range(used):
                factor[d, j, k] = means[j, start + k]
            for i in range(j, d):
                for k in range(used):
                    factor[j, i, k] = covariances[i, j, start + k]

        log_scale.fill(0)
        for j in range(d):
            for k in range(lanes):
                log_scale[k] -= np.log(factor[j, j, k]) / np.float32(n)
            for k in range(lanes):
                total[k] = one / np.sqrt(factor[j, j, k])
            for i in range(j, d):
                for k in range(lanes):
                    factor[j, i, k] *= total[k]
            for q in range(j + 1, d):
                for i in range(q, d):
                    for k in range(lanes):
                        factor[q, i, k] -= factor[j, i, k] * factor[j, q, k]

        unsettled = 1
        for sweep in range(_MAX_SWEEPS + 1):
            for p in range(n):
                dot(p, p)
                for k in range(lanes):
                    norms[p, k] = total[k]
            if unsettled == 0 or sweep == _MAX_SWEEPS:
                break
            unsettled = 0
            for p in range(d):
                for q in range(p + 1, n):
                    dot(p, q)
                    for k in range(lanes):
                        a, b, c = norms[p, k], norms[q, k], total[k]
                        unsettled += c * c > np.float32(_CONVERGED) * a * b
                        root = np.sqrt((b - a) * (b - a) + two * two * c * c) + np.float32(1e-20)
                        tangent = two * c / (b - a + np.copysign(root, b - a))
                        cosine[k] = one / np.sqrt(one + tangent * tangent)
                        sine[k] = cosine[k] * tangent
                        total[k] = tangent * c
                    for k in range(lanes):
                        norms[p, k] -= total[k]
                    for k in range(lanes):
                        norms[q, k] += total[k]
                    for i in range(n):
                        for k in range(lanes):
                            a, b = factor[p, i, k], factor[q, i, k]
                            factor[p, i, k] = cosine[k] * a - sine[k] * b
                            factor[q, i, k] = sine[k] * a + cosine[k] * b

        for p in range(n):
            for k in range(lanes):
                norms[p, k] = (np.log(norms[p, k]) + log_scale[k]) / norms[p, k]
        entry = 0
        for i in range(n):
            for j in range(i, n):
                total.fill(0)
                for p in range(n):
                    for k in range(lanes):
                        total[k] += norms[p, k] * factor[p, i, k] * factor[p, j, k]
                weight = one if i == j else np.sqrt(two)
                for k in range(used):
                    out[entry, start + k] = weight * total[k]
                entry += 1
    return out
