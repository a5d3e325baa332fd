"""One KISSME metric per link (Köstinger et al. 2012), or its full likelihood ratio."""

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.correspondence.links import Links
from patchreid.kernels import kernel
from patchreid.metrics.projection import by_patch
from patchreid.parallel import for_blocks
from patchreid.settings import LinkMetric

# What all other cameras together are worth to one pair of camera groups, in probes.
_BORROWED_PROBES = 8


def pair_weights(same: Array, own_probes: Array, own_gallery: Array) -> Array:
    """[probe, gallery]: each of a group pair's probes counts once, shared among its true matches there.

    The few probes' worth that is borrowed from all cameras carries a pair of groups with little data.
    """
    own, borrowed = (
        mask / np.maximum(mask.sum(axis=1, keepdims=True), 1).astype(np.float32)
        for mask in (same & own_probes[:, None] & own_gallery, same)
    )
    return own + borrowed * (_BORROWED_PROBES / borrowed.sum())


def fit_link_metrics(
    probes: Array, gallery: Array, pairs: Array, links: Links, settings: LinkMetric
) -> Arrays:
    """Fit log Φ(x, y) = xᵀAy − ½xᵀBx − ½yᵀBy + bias for every link.

    `probes` and `gallery` are projected patches [image, patch, dimension]; `pairs` weighs the true matches.
    With T = Cx + Cy and C = Cxy + Cxyᵀ, KISSME is A = B = M = (T − C)⁻¹ − T⁻¹. The likelihood ratio also
    uses N = (T + C)⁻¹ − T⁻¹: A = M − N and B = M + N. The bias gives unrelated patches a mean of 0.
    Returns int16 `forms` [link, 1 or 2, dimension, dimension] (A first, B last) in units of `steps` [link],
    and `bias` [link].
    """
    matched_probes, matched_gallery = pairs.any(axis=1), pairs.any(axis=0)
    x, y = by_patch(probes[matched_probes]), by_patch(gallery[matched_gallery])
    shares = (pairs[np.ix_(matched_probes, matched_gallery)] / pairs.sum()).astype(np.float32)
    x_covariance, y_covariance = (
        _second_moments(x, shares.sum(axis=1)),
        _second_moments(y, shares.sum(axis=0)),
    )
    partners = _weighted_partners(y, shares)

    dimensions = x.shape[-1]
    forms = np.empty((len(links), 1 + settings.likelihood_ratio, dimensions, dimensions), np.int16)
    steps, bias = np.empty((2, len(links)), np.float32)
    columns = links.probe_grid.shape[1]

    def fit_row(row: int) -> None:
        starts = links.starts[row * columns : (row + 1) * columns + 1]
        span = slice(starts[0], starts[-1])
        cross = np.empty((span.stop - span.start, dimensions, dimensions), np.float32)
        for column in range(columns):
            first, last = starts[column], starts[column + 1]
            # A probe patch's links reach consecutive gallery patches.
            reach = partners[links.gallery[first] : links.gallery[last - 1] + 1]
            np.matmul(x[row * columns + column].T, reach, out=cross[first - span.start : last - span.start])
        probe, target = links.probe[span], links.gallery[span]
        near = links.distance[span] < settings.shrinkage_range
        typical_total = x_covariance[probe[near]].mean(axis=0) + y_covariance[target[near]].mean(axis=0)
        typical_cross = cross[near].mean(axis=0)
        ridge = settings.ridge * max(np.trace(typical_total) / dimensions, 1e-6)
        total_prior = settings.shrinkage * typical_total + ridge * np.eye(dimensions)
        cross_prior = settings.shrinkage * (typical_cross + typical_cross.T)
        priors = np.array([total_prior, cross_prior], np.float32)
        own = np.float32(1 - settings.shrinkage)
        _solve_links(
            x_covariance,
            y_covariance,
            cross,
            probe,
            target,
            own,
            priors,
            forms[span],
            steps[span],
            bias[span],
        )

    for_blocks(fit_row, range(links.probe_grid.shape[0]))
    return {"forms": forms, "steps": steps, "bias": bias}


def _second_moments(points: Array, weights: Array) -> Array:
    return np.stack([(patch.T * weights) @ patch for patch in points])


def _weighted_partners(y: Array, shares: Array) -> Array:
    """[patch, probe, dimension]: the weighted sum of each probe's true matches in y."""
    shots = int((shares > 0).sum(axis=1).max())
    strongest = np.argpartition(-shares, shots - 1, axis=1)[:, :shots]
    weights = np.take_along_axis(shares, strongest, axis=1)
    partners = y.take(strongest[:, 0], axis=1) * weights[:, :1]
    for shot in range(1, shots):
        partners += y.take(strongest[:, shot], axis=1) * weights[:, shot, None]
    return partners


@kernel
def _solve_links(
    x_covariance: Array,
    y_covariance: Array,
    cross: Array,
    probe: Array,
    gallery: Array,
    own: np.float32,
    priors: Array,
    forms: Array,
    steps: Array,
    bias: Array,
) -> None:
    """Shrink, invert and combine each link's covariances while they are in the fastest cache.

    LAPACK takes ten times longer over thousands of matrices this small.
    """
    size, count = cross.shape[1], forms.shape[1] + 1
    padded = -(-size // 4) * 4
    inverses = np.zeros((count, padded, padded), np.float32)
    difference = np.empty((size, size), np.float32)
    symmetric = np.empty((size, size), np.float32)
    pivots = np.empty((4, padded), np.float32)
    scaled = np.empty(padded, np.float32)
    one = np.float32(1)

    def invert(matrix: Array) -> None:
        """Gauss-Jordan in place, four pivots a pass. Positive definite matrices need no row swaps."""
        for k in range(0, padded, 4):
            for a in range(4):
                for j in range(padded):
                    pivots[a, j] = matrix[k + a, j]
            for a in range(4):
                reciprocal = one / pivots[a, k + a]
                pivots[a, k + a] = one
                for j in range(padded):
                    scaled[j] = pivots[a, j] * reciprocal
                for b in range(4):
                    factor = -one if b == a else pivots[b, k + a]
                    keep = np.float32(b != a)
                    for j in range(padded):
                        pivots[b, j] = keep * pivots[b, j] - factor * scaled[j]
                    pivots[b, k + a] = -factor * reciprocal
            for a in range(4):
                pivots[a, k + a] += one
            for i in range(padded):
                f0, f1, f2, f3 = matrix[i, k], matrix[i, k + 1], matrix[i, k + 2], matrix[i, k + 3]
                for j in range(padded):
                    matrix[i, j] -= (
                        f0 * pivots[0, j] + f1 * pivots[1, j] + f2 * pivots[2, j] + f3 * pivots[3, j]
                    )
            for a in range(4):
                pivots[a, k + a] -= one
                for j in range(padded):
                    matrix[k + a, j] = pivots[a, j]

    for link in range(len(cross)):
        cx, cy = x_covariance[probe[link]], y_covariance[gallery[link]]
        for i in range(size):
            for j in range(size):
                symmetric[i, j] = own * (cross[link, i, j] + cross[link, j, i]) + priors[1, i, j]
        for which in range(count):
            sign = np.float32((0, -1, 1)[which])
            for i in range(size):
                for j in range(size):
                    inverses[which, i, j] = (
                        own * (cx[i, j] + cy[i, j]) + priors[0, i, j] + sign * symmetric[i, j]
                    )
            for i in range(size, padded):
                inverses[which, i, i] = one
            invert(inverses[which])
        expected, energy, ratio = np.float32(0), np.float32(1e-20), np.float32(count == 3)
        for i in range(size):
            for j in range(size):
                m = inverses[1, i, j] - inverses[0, i, j]
                n = ratio * (inverses[count - 1, i, j] - inverses[0, i, j])
                difference[i, j] = m - n
                symmetric[i, j] = m + n
                expected += (m + n) * (cx[i, j] + cy[i, j])
                energy += m * m + n * n
        # No entry of M ± N can exceed this bound.
        steps[link], bias[link] = np.sqrt(2 * energy) / 32767, expected / 2
        per_step = one / steps[link]
        for which in range(count - 1):
            form = symmetric if which else difference
            for i in range(size):
                for j in range(size):
                    forms[link, which, i, j] = np.int32(np.rint(form[i, j] * per_step))
