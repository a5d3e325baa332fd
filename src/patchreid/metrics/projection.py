"""One PCA for the patch descriptors [image, patch, value] of both cameras, fitted on training images."""

import numpy as np

from patchreid.arrays import Array
from patchreid.settings import Projection

# Projected patches have unit length, and are stored as int16 in steps of 1/UNIT.
UNIT = 2**15 - 1
_SAMPLES_PER_SIDE = 8000


def summarise(descriptors: Array, settings: Projection, rng: np.random.Generator) -> tuple[Array, Array]:
    """One side's mean at each location [patch, value], and centred patches [sample, value]."""
    images, patches = descriptors.shape[:2]
    means = np.zeros(descriptors.shape[1:], np.float32)
    for image in descriptors:
        means += _values(image, settings)
    means /= images
    picks = np.sort(rng.choice(images * patches, min(_SAMPLES_PER_SIDE, images * patches), replace=False))
    image_of, patch_of = np.divmod(picks, patches)
    return means, _values(descriptors[image_of, patch_of], settings) - means[patch_of]


def fit_basis(sample: Array, settings: Projection) -> Array:
    """[value, dimension]: the whitened principal components of a centred `sample` [sample, value]."""
    variances, vectors = np.linalg.eigh((sample.T @ sample).astype(np.float64) / len(sample))
    variances, vectors = variances[::-1][: settings.dimensions], vectors[:, ::-1][:, : settings.dimensions]
    # The floor keeps directions without variance from being blown up.
    deviations = np.sqrt(np.maximum(variances, 1e-4 * variances[0] + 1e-2))
    return np.ascontiguousarray(vectors / deviations**settings.whitening, np.float32)


def project(descriptors: Array, means: Array, basis: Array, settings: Projection) -> Array:
    """int16 [image, patch, dimension]. Each image is projected on its own, so its batch cannot matter."""
    projected = np.empty((*descriptors.shape[:2], basis.shape[1]), np.int16)
    origins = means @ basis
    for image, out in zip(descriptors, projected, strict=True):
        points = _values(image, settings) @ basis - origins
        points *= (UNIT / np.maximum(np.sqrt(np.vecdot(points, points)), 1e-2))[:, None]
        np.rint(points, out=out, casting="unsafe")
    return projected


def by_patch(projected: Array) -> Array:
    """float32 [patch, image, dimension] from int16 [image, patch, dimension]."""
    points = projected.transpose(1, 0, 2).astype(np.float32, order="C")
    points *= np.float32(1 / UNIT)
    return points


def _values(descriptors: Array, settings: Projection) -> Array:
    values = descriptors.astype(np.float32)
    return np.sqrt(values, out=values) if settings.square_root else values
