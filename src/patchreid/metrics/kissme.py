"""One KISSME metric per link (Köstinger et al. 2012), or its full likelihood ratio."""

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.correspondence.links import Links
from patchreid.kernels import kernel, lanes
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
    # The added dimensions have no variance, so the ridge alone fills them and they cancel out of M and N.
    x, y = (
        by_patch(lanes.padded(side, lanes.LANES, 2))
        for side in (probes[matched_probes], gallery[matched_gallery])
    )
    shares = (pairs[np.ix_(matched_probes, matched_gallery)] / pairs.sum()).astype(np.float32)
    x_covariance, y_covariance = (
        _second_moments(x, shares.sum(axis=1)),
        _second_moments(y, shares.sum(axis=0)),
    )
    partners = _weighted_partners(y, shares)

    dimensions, identity = probes.shape[-1], np.eye(x.shape[-1], dtype=np.float32)
    forms = np.empty((len(links), 1 + settings.likelihood_ratio, *identity.shape), np.int16)
    steps, bias = np.empty((2, len(links)), np.float32)
    columns = links.probe_grid.shape[1]

    def fit_row(row: int) -> None:
        starts = links.starts[row * columns : (row + 1) * columns + 1]
        span = slice(starts[0], starts[-1])
        cross = np.empty((span.stop - span.start, *identity.shape), np.float32)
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
        total_prior = settings.shrinkage * typical_total + ridge * identity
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
            identity,
            lanes.empty((2 + settings.likelihood_ratio, *identity.shape), np.float32),
            forms[span],
            steps[span],
            bias[span],
        )

    for_blocks(fit_row, range(links.probe_grid.shape[0]))
    return {"forms": np.ascontiguousarray(forms[..., :dimensions, :dimensions]), "steps": steps, "bias": bias}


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
    identity: Array,
    inverses: Array,
    forms: Array,
    steps: Array,
    bias: Array,
) -> None:
    """Shrink, invert and combine each link's covariances while they are in the fastest cache.

    LAPACK takes many times longer over thousands of matrices this small. `inverses` is room for T⁻¹,
    (T − C)⁻¹ and (T + C)⁻¹, of which the last is needed only for the likelihood ratio.
    """
    size, last = cross.shape[1], len(inverses) - 1

    def invert(matrix: Array) -> None:
        """Gauss-Jordan in place, four pivots a pass. Positive definite matrices need no row swaps."""
        for k in range(0, size, 4):
            # The columns that hold the factors are overwritten last.
            after = (k | lanes.LANES - 1) + 1
            for a in range(k, k + 4):
                reciprocal = np.float32(1) / matrix[a, a]
                for shifted in range(after, after + size, lanes.LANES):
                    j = shifted if shifted < size else shifted - size
                    scaled = (lanes.load(matrix, (a, j)) + lanes.load(identity, (a, j))) * reciprocal
                    for b in range(k, k + 4):
                        lanes.store(matrix, (b, j), lanes.load(matrix, (b, j)) - scaled * matrix[b, a])
                    lanes.store(matrix, (a, j), scaled - lanes.load(identity, (a, j)))
            for shifted in range(after, after + size, lanes.LANES):
                j = shifted if shifted < size else shifted - size
                p0 = lanes.load(matrix, (k, j)) + lanes.load(identity, (k, j))
                p1 = lanes.load(matrix, (k + 1, j)) + lanes.load(identity, (k + 1, j))
                p2 = lanes.load(matrix, (k + 2, j)) + lanes.load(identity, (k + 2, j))
                p3 = lanes.load(matrix, (k + 3, j)) + lanes.load(identity, (k + 3, j))
                for i in range(size):
                    if not k <= i < k + 4:
                        row = lanes.load(matrix, (i, j)) - p0 * matrix[i, k] - p1 * matrix[i, k + 1]
                        lanes.store(matrix, (i, j), row - p2 * matrix[i, k + 2] - p3 * matrix[i, k + 3])

    for link in range(len(cross)):
        x, y = probe[link], gallery[link]
        for i in range(size):
            for j in range(size):
                inverses[0, i, j] = cross[link, j, i]
            for j in range(0, size, lanes.LANES):
                both = lanes.load(cross, (link, i, j)) + lanes.load(inverses, (0, i, j))
                total = lanes.load(x_covariance, (x, i, j)) + lanes.load(y_covariance, (y, i, j))
                both, total = (
                    both * own + lanes.load(priors, (1, i, j)),
                    total * own + lanes.load(priors, (0, i, j)),
                )
                lanes.store(inverses, (last, i, j), total + both)
                lanes.store(inverses, (1, i, j), total - both)
                lanes.store(inverses, (0, i, j), total)
        for which in range(len(inverses)):
            invert(inverses[which])
        expected = energy = lanes.floats(0)
        for i in range(size):
            for j in range(0, size, lanes.LANES):
                unrelated = lanes.load(inverses, (0, i, j))
                m = lanes.load(inverses, (1, i, j)) - unrelated
                n = (lanes.load(inverses, (last, i, j)) - unrelated) * (last - 1)
                lanes.store(inverses, (0, i, j), m - n)
                lanes.store(inverses, (1, i, j), m + n)
                total = lanes.load(x_covariance, (x, i, j)) + lanes.load(y_covariance, (y, i, j))
                expected, energy = expected + (m + n) * total, energy + (m * m + n * n)
        # No entry of M ± N can exceed this bound.
        steps[link], bias[link] = np.sqrt(2 * lanes.total(energy) + 1e-20) / 32767, lanes.total(expected) / 2
        per_step = 1 / steps[link]
        for which in range(last):
            for i in range(size):
                for j in range(0, size, lanes.LANES):
                    lanes.store(forms, (link, which, i, j), lanes.load(inverses, (which, i, j)) * per_step)
