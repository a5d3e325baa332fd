"""A kernel likelihood ratio for each horizontal strip, summed over the strips.

Matching images x and y are taken to be jointly Gaussian in the kernel's feature space. With T = Cx + Cy
and C = Cxy + Cxyᵀ, the solutions of C v = ρ T v are independent components of unit variance, in which
matches have correlation ρ. Each adds (ρxy − ½ρ²(x² + y²)) / (1 − ρ²) to the log ratio, up to a constant.
"""

from itertools import permutations, product

import numpy as np
import scipy

from patchreid.arrays import Array, Arrays, Side
from patchreid.errors import PatchreidError
from patchreid.kernels.products import IntegerColumns
from patchreid.metrics.whole import Span, distinct_images, unit_rows, with_offsets
from patchreid.parallel import map_blocks

# Keeps T invertible when the training images do not differ at all.
_MIN_VARIANCE = 1e-6
# Strips are whole numbers of this length, so that an image's embedding cannot depend on its batch.
_UNIT = 4000


def fit_strip_ratio(
    probes: Array,
    gallery: Array,
    same: Array,
    *,
    blocks: Array,
    gamma: float,
    ridge: float,
    components: int,
    opposed: int,
) -> Arrays:
    """Fit every strip to features [U, D] and [V, D], given the bool mask [U, V] of true matches.

    Args:
        blocks: int [strip, channel, 2], where each channel of each strip starts and stops in a feature.
        gamma: The kernel is exp(γ(c − 1)), for c the channels' mean cosine about the training mean.
        ridge: Added to T's diagonal, as a fraction of its mean.
        components: How many of the largest positive correlations each strip keeps.
        opposed: How many of the most negative it may keep. They are real where a match is always seen under
            the other of two conditions, as when the sides do not follow the physical cameras. Noise also
            yields negative ρ, so these count only as far as they recur on held-out training people.
    """
    if not same.any():
        raise PatchreidError("The strip metric needs training pairs of the same person")
    images, probe_rows, gallery_rows = distinct_images(probes, gallery)
    mean = images.mean(axis=0, dtype=np.float64).astype(np.float32)
    # The fit sees the images as they are stored, so that rounding cannot part it from `StripEmbedder`.
    landmarks = (images - mean).astype(np.float16)
    pairs = np.zeros((len(images), len(images)), np.float32)
    rows, columns = np.nonzero(same)
    # A person counts in proportion to their images, not to their pairs.
    shares = (same.sum(axis=1)[rows] * same.sum(axis=0)[columns]) ** -0.5
    pairs[probe_rows[rows], gallery_rows[columns]] = shares

    def gram_of(channels: Array) -> Array:
        points = _strip(landmarks, channels)
        return _kernel(points, IntegerColumns(points), gamma)

    def fit_strip(gram: Array) -> tuple[Array, ...]:
        correlations, combinations = _correlate(gram, pairs, ridge, opposed, components)
        kept = trust * correlations != 0
        centres = np.stack([pairs.sum(axis=1), pairs.sum(axis=0)]) / pairs.sum() @ gram @ combinations
        return correlations[kept], trust[kept], combinations[:, kept], centres[:, kept]

    grams = list(map_blocks(gram_of, blocks))
    trust = np.append(_trust(grams, pairs, ridge, opposed), np.ones(components))
    strips = list(map_blocks(fit_strip, grams))
    correlations, weights, combinations, centres = (
        np.concatenate(part, axis=-1) for part in zip(*strips, strict=True)
    )
    return {
        "mean": mean,
        "landmarks": landmarks,
        "blocks": np.asarray(blocks),
        "gamma": np.array([gamma]),
        "splits": np.cumsum([len(strip[0]) for strip in strips]),
        "combinations": combinations,
        "probe_centre": centres[0],
        "gallery_centre": centres[1],
        "correlations": correlations,
        "gains": weights * correlations / (1 - correlations**2),
    }


class StripEmbedder:
    """Embeds images so that a probe's embedding dot a gallery image's is their log likelihood ratio."""

    def __init__(self, learned: Arrays) -> None:
        self._learned = learned
        self._landmarks = list(
            map_blocks(lambda own: IntegerColumns(_strip(learned["landmarks"], own)), learned["blocks"])
        )
        self._combinations = np.split(
            learned["combinations"].astype(np.float64), learned["splits"][:-1], axis=1
        )

    def embed(self, features: Array, side: Side) -> Array:
        """float32 [N, k] from features [N, D]."""
        learned = self._learned
        centred, gamma = features - learned["mean"], learned["gamma"][0]
        strips = zip(learned["blocks"], self._landmarks, self._combinations, strict=True)
        points = np.hstack(
            [_kernel(_strip(centred, own), known, gamma) @ weights for own, known, weights in strips]
        )
        points -= learned[f"{side}_centre"]
        offsets = -0.5 * points**2 @ (learned["gains"] * learned["correlations"])
        return with_offsets(points * learned["gains"] if side == "probe" else points, offsets, side)


def _strip(centred: Array, channels: Array) -> Array:
    """A strip's channels side by side, scaled so that a dot product is _UNIT² times their mean cosine."""
    strip = np.hstack([unit_rows(centred[:, start:stop].astype(np.float32)) for start, stop in channels])
    strip *= _UNIT / len(channels) ** 0.5
    return np.rint(strip, out=strip).astype(np.int16)


def _kernel(first: Array, second: IntegerColumns, gamma: float) -> Array:
    return np.exp(gamma * (second.dot(first) / _UNIT**2 - 1))


def _moments(points: Array, pairs: Array) -> tuple[Array, Array]:
    """T and C, each [k, k], of points [N, k] whose probe-gallery pairs have the weights [N, N]."""
    rows, columns = np.flatnonzero(pairs.any(axis=1)), np.flatnonzero(pairs.any(axis=0))
    shares = pairs[np.ix_(rows, columns)] / pairs.sum()
    x_weights, y_weights = shares.sum(axis=1), shares.sum(axis=0)
    x, y = points[rows] - x_weights @ points[rows], points[columns] - y_weights @ points[columns]
    spread = np.vstack([x * np.sqrt(x_weights)[:, None], y * np.sqrt(y_weights)[:, None]])
    cross = x.T @ (shares @ y)
    return spread.T @ spread, cross + cross.T


def _correlate(gram: Array, pairs: Array, ridge: float, negative: int, positive: int) -> tuple[Array, Array]:
    """The most negative ρ and then the most positive, with their directions as sums of images [N, k].

    Each group starts at its extreme, and is filled up with zeros if there are too few of that sign.
    """
    span = Span(gram)
    total, cross = _moments(span.coordinates, pairs)
    total[np.diag_indices_from(total)] += ridge * max(total.diagonal().mean(), _MIN_VARIANCE)
    correlations, directions = scipy.linalg.eigh(cross, total)
    signs = np.repeat([-1, 1], [negative, positive])
    ranks = np.append(np.arange(negative), np.arange(positive))
    chosen = np.clip(np.where(signs < 0, ranks, len(total) - 1 - ranks), 0, len(total) - 1)
    found = (ranks < len(total)) & (signs * correlations[chosen] > 0)
    # T is the sum of two covariances, so unit variance on each side takes √2.
    return correlations[chosen] * found, span.combinations(directions[:, chosen] * found * 2**0.5)


def _trust(grams: list[Array], pairs: Array, ridge: float, opposed: int) -> Array:
    """Weights 0–1 [opposed]: how much of the k-th most negative ρ is left on people outside the fit.

    Each half of the training people is held out in turn. One strip is too noisy, so all are pooled.
    """
    _, people = scipy.sparse.csgraph.connected_components(pairs, directed=False)
    halves = [np.flatnonzero(people % 2 == half) for half in (0, 1)]
    if not all(pairs[half].any() for half in halves):
        return np.zeros(opposed)

    def hold_out(task: tuple[Array, tuple[Array, ...]]) -> tuple[Array, Array]:
        gram, (fitted, held) = task
        within = np.ix_(fitted, fitted)
        correlations, combinations = _correlate(gram[within], pairs[within], ridge, opposed, 0)
        total, cross = _moments(gram[np.ix_(held, fitted)] @ combinations, pairs[np.ix_(held, held)])
        return correlations, cross.diagonal() / np.maximum(total.diagonal(), _MIN_VARIANCE)

    claimed, seen = np.sum(
        list(map_blocks(hold_out, product(grams, permutations(halves)))), axis=0, dtype=float
    )
    # The root makes up for these fits having had only half of the people.
    return np.sqrt(np.clip(seen / np.minimum(claimed, -_MIN_VARIANCE), 0, 1))
