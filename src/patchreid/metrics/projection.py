"""One PCA for the patches of both cameras, fitted on training images.

A patch may have several descriptors. They come as a list of [image, patch, value] arrays.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from patchreid.arrays import Array
from patchreid.settings import Projection

# Projected patches have unit length, and are stored as int16 in steps of 1/UNIT.
UNIT = 2**15 - 1
_SAMPLES_PER_SIDE = 8000


def summarise(
    descriptors: Sequence[Array], settings: Projection, rng: np.random.Generator
) -> tuple[Array, Array]:
    """One side's mean at each location [patch, value], and a centred sample of its patches [sample, value]."""
    images, patches = descriptors[0].shape[:2]
    picks = np.sort(rng.choice(images * patches, min(_SAMPLES_PER_SIDE, images * patches), replace=False))
    image_of, patch_of = np.divmod(picks, patches)
    means = np.zeros((patches, sum(values.shape[2] for values in descriptors)), np.float32)
    sample = []
    for image, joined in enumerate(_joined(descriptors, settings)):
        means += joined
        sample.append(joined[patch_of[image_of == image]])
    means /= images
    return means, np.concatenate(sample) - means[patch_of]


def fit_basis(sample: Array, lengths: Sequence[int], spreads: Sequence[float], settings: Projection) -> Array:
    """[value, dimension]: the whitened principal components of a centred `sample` [sample, value].

    Each descriptor, of the given length, is first scaled to the given total standard deviation.
    """
    covariance = (sample.T @ sample).astype(np.float64) / len(sample)
    variances = np.add.reduceat(covariance.diagonal(), np.cumsum(lengths) - lengths)
    scale = np.repeat(spreads / np.sqrt(variances + 1e-12), lengths)
    variances, vectors = np.linalg.eigh(covariance * scale * scale[:, None])
    variances, vectors = variances[::-1][: settings.dimensions], vectors[:, ::-1][:, : settings.dimensions]
    # The floor keeps directions without variance from being blown up.
    deviations = np.sqrt(np.maximum(variances, 1e-4 * variances[0] + 1e-12))
    basis = vectors * scale[:, None] / deviations**settings.whitening
    return np.ascontiguousarray(basis / np.abs(basis).max(), np.float32)


def project(descriptors: Sequence[Array], means: Array, basis: Array, settings: Projection) -> Array:
    """int16 [image, patch, dimension]. Each image is projected on its own, so its batch cannot matter."""
    projected = np.empty((*descriptors[0].shape[:2], basis.shape[1]), np.int16)
    origins = means @ basis
    for joined, out in zip(_joined(descriptors, settings), projected, strict=True):
        points = joined @ basis - origins
        points *= (UNIT / np.maximum(np.sqrt(np.vecdot(points, points)), 1e-4))[:, None]
        np.rint(points, out=out, casting="unsafe")
    return projected


def by_patch(projected: Array) -> Array:
    """float32 [patch, image, dimension] from int16 [image, patch, dimension]."""
    points = projected.transpose(1, 0, 2).astype(np.float32, order="C")
    points *= np.float32(1 / UNIT)
    return points


def _joined(descriptors: Sequence[Array], settings: Projection) -> Iterator[Array]:
    """Each image's float32 [patch, value]. Unsigned descriptors are histograms, which may be rooted."""
    for own in zip(*descriptors, strict=True):
        parts = [values.astype(np.float32) for values in own]
        for values, part in zip(own, parts, strict=True):
            if settings.square_root and values.dtype.kind == "u":
                np.sqrt(part, out=part)
        yield np.hstack(parts) if len(parts) > 1 else parts[0]
