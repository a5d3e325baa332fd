"""One PCA for the patch descriptors [image, patch, value] of both cameras, fitted on training images."""

import cv2
import numpy as np

from patchreid.arrays import Array
from patchreid.kernels.products import IntegerColumns
from patchreid.settings import Projection

# Projected patches have unit length, and are stored as int16 in steps of 1/UNIT.
UNIT = 2**15 - 1
_SAMPLES_PER_SIDE = 8000


def summarise(descriptors: Array, settings: Projection, rng: np.random.Generator) -> tuple[Array, Array]:
    """One side's mean at each location [patch, value], and centred patches [sample, value]."""
    images, patches = descriptors.shape[:2]
    means, levels = np.zeros(descriptors.shape[1:], np.float32), _levels(settings)
    for image in descriptors:
        means += cv2.LUT(image, levels)
    means /= images
    picks = np.sort(rng.choice(images * patches, min(_SAMPLES_PER_SIDE, images * patches), replace=False))
    image_of, patch_of = np.divmod(picks, patches)
    return means, cv2.LUT(descriptors[image_of, patch_of], levels) - means[patch_of]


def fit_basis(sample: Array, settings: Projection) -> Array:
    """[value, dimension]: the whitened principal components of a centred `sample` [sample, value]."""
    variances, vectors = np.linalg.eigh((sample.T @ sample).astype(np.float64) / len(sample))
    variances, vectors = variances[::-1][: settings.dimensions], vectors[:, ::-1][:, : settings.dimensions]
    # The floor keeps directions without variance from being blown up.
    deviations = np.sqrt(np.maximum(variances, 1e-4 * variances[0] + 1e-2))
    return np.ascontiguousarray(vectors / deviations**settings.whitening, np.float32)


def project(descriptors: Array, means: Array, basis: Array, settings: Projection) -> Array:
    """int16 [image, patch, dimension]. Products are taken in integers, so no image's batch can matter."""
    projected = np.empty((*descriptors.shape[:2], basis.shape[1]), np.int16)
    # Both sides are scaled as far as their products still fit in int32.
    levels = _levels(settings)
    gain = UNIT / (levels[-1] * max(1, len(basis) ** 0.5 / 1.9))
    table, steps = np.rint(levels * gain).astype(np.int16), np.linalg.norm(basis, axis=0) / UNIT
    whole = np.rint(basis / steps)
    columns, origins = IntegerColumns(whole.T), means @ whole * gain
    for image, out in zip(descriptors, projected, strict=True):
        points = (columns.dot(cv2.LUT(image, table)) - origins) * (steps / gain)
        points *= (UNIT / np.maximum(np.sqrt(np.vecdot(points, points)), 1e-2))[:, None]
        np.rint(points, out=out, casting="unsafe")
    return projected


def by_patch(projected: Array) -> Array:
    """float32 [patch, image, dimension] from int16 [image, patch, dimension]."""
    points = projected.transpose(1, 0, 2).astype(np.float32, order="C")
    points *= np.float32(1 / UNIT)
    return points


def _levels(settings: Projection) -> Array:
    """What each uint8 of a descriptor stands for."""
    return np.arange(256, dtype=np.float32) ** (0.5 if settings.square_root else 1)
