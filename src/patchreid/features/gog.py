"""The Gaussian of Gaussians descriptor (Matsukawa et al., CVPR 2016)."""

from typing import Any

import cv2
import numpy as np

from patchreid.arrays import Array
from patchreid.errors import PatchreidError
from patchreid.features.gaussian import flatten_gaussians, permute_flattened
from patchreid.features.gog_strips import BANDS, STRIPS
from patchreid.kernels import kernel, lanes

HEIGHT, WIDTH = 128, 48
STEP = 2
_RADIUS = 2
_SIDE = 2 * _RADIUS + 1
_PIXELS = _SIDE**2
_STRIP_STEP = HEIGHT // BANDS
_STRIP_HEIGHT = 2 * _STRIP_STEP
_RIDGE = 1e-3
_MIN_TRACE = 1e-2
# Height and four gradient directions, then RGB, Lab, HSV or normalised RG.
_SPACES = tuple(np.array([0, 1, 2, 3, 4, *c]) for c in ((5, 6, 7), (8, 9, 10), (11, 12, 13), (14, 15)))


def _mirror_order(space: Array) -> Array:
    """How a left-right flip permutes one strip's vector: it swaps the two horizontal gradients."""
    order = np.arange(len(space))
    order[[1, 3]] = 3, 1
    return permute_flattened(permute_flattened(order))


_MIRRORS = tuple(map(_mirror_order, _SPACES))
# Where each colour space starts and ends in the whole-image vector.
SPACE_BOUNDS = np.cumsum([0, *(STRIPS * len(order) for order in _MIRRORS)])
# The length of one strip of each colour space in `fold_mirror`.
FOLDED_SIZES = tuple(int((order >= np.arange(len(order))).sum()) for order in _MIRRORS)


def describe_gog(image: Array) -> Array:
    """float32 [27622] from one uint8 RGB image [128, 48, 3], before mean removal and normalisation.

    For each of RGB, Lab, HSV and normalised RG in turn: the region Gaussians of 7 strips from the top down,
    over the Gaussians of 5×5 windows at every second pixel. Windows are cut off at the image's border.
    """
    if image.shape != (HEIGHT, WIDTH, 3) or image.dtype != np.uint8:
        raise PatchreidError(f"GOG needs a uint8 image of 128×48×3, not {image.dtype} {image.shape}")
    planes = _planes(_pixel_features(image))
    grids = [_local_gaussians(planes, space) for space in _SPACES]
    whole = []
    # Spaces of one size are embedded together, which fills the solver's lanes.
    for group in (grids[:3], grids[3:]):
        means, covariances = (np.concatenate(m, -1) for m in zip(*map(_strip_moments, group), strict=True))
        whole.append(flatten_gaussians(means, _with_ridge(covariances, 0.0)).T.ravel())
    return np.concatenate(whole)


def fold_mirror(whole: Array) -> Array:
    """The mean of a descriptor [27622] and its mirror image's, less the entries that then repeat.

    Lengths and angles are those of the mean. The order is still colour space, then strip.
    """
    folded = []
    for space, order in zip(np.split(whole, SPACE_BOUNDS[1:-1]), _MIRRORS, strict=True):
        strips = space.reshape(STRIPS, -1).astype(np.float32)
        kept = np.flatnonzero(order >= np.arange(len(order)))
        weights = np.where(order[kept] == kept, 0.5, np.sqrt(0.5)).astype(np.float32)
        folded.append(((strips[:, kept] + strips[:, order[kept]]) * weights).ravel())
    return np.concatenate(folded)


def _pixel_features(image: Array) -> Array:
    """Float32 [128, 48, 16], each about 0–1: height, gradient in 4 directions, RGB, Lab, HSV, RG."""
    rgb = image.astype(np.float32) / 255
    grey = np.pad(image @ np.array([0.299, 0.587, 0.114]) / 255, 1, mode="edge")
    across, down = grey[1:-1, 2:] - grey[1:-1, :-2], grey[2:, 1:-1] - grey[:-2, 1:-1]
    quarter_turns = np.arctan2(down, across) / (np.pi / 2)
    away = np.abs(quarter_turns % 4 - np.arange(4)[:, None, None])
    votes = np.hypot(across, down) * np.maximum(1 - np.minimum(away, 4 - away), 0)
    features = np.empty((HEIGHT, WIDTH, 16), np.float32)
    features[..., 0] = np.arange(1, HEIGHT + 1)[:, None] / HEIGHT
    features[..., 1:5] = votes.transpose(1, 2, 0)
    features[..., 5:8] = rgb
    features[..., 8:11] = (cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab) + np.array([0, 128, 128])) / (100, 255, 255)
    features[..., 11:14] = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV) / (360, 1, 1)
    features[..., 14:] = image[..., :2] / np.maximum(image.sum(-1, keepdims=True), 1)
    return features


def _planes(features: Array) -> Array:
    """[feature, x, y modulo STEP, y // STEP], with a border of zeros and a last feature of 1 inside it.

    One pixel of each window in a column of windows is then one run of values.
    """
    planes = np.zeros((features.shape[2] + 1, WIDTH + 2 * _RADIUS, HEIGHT + 2 * _RADIUS), np.float32)
    inside = planes[:, _RADIUS:-_RADIUS, _RADIUS:-_RADIUS]
    inside[:-1], inside[-1] = features.T, 1
    return np.ascontiguousarray(planes.reshape(*planes.shape[:2], -1, STEP).swapaxes(2, 3))


def _local_gaussians(planes: Array, space: Array) -> Array:
    """[value, column, row]: the embedded Gaussian of each 5×5 window."""
    shape = WIDTH // STEP, HEIGHT // STEP
    means = lanes.empty((len(space), shape[0] * shape[1]), np.float32)
    covariances = lanes.empty((len(space), *means.shape), np.float32)
    _window_moments(
        planes, space, lanes.empty((len(space), _PIXELS, lanes.LANES), np.float32), means, covariances
    )
    return flatten_gaussians(means, _with_ridge(covariances, _MIN_TRACE)).reshape(-1, *shape)


@kernel
def _window_moments(planes: Array, space: Array, centred: Array, means: Array, covariances: Array) -> None:
    """Means [d, window] and unbiased covariances [d, d, window] of the features in `space`."""

    def pixel(feature: int, first: int, k: int) -> Any:
        column, row = first // (HEIGHT // STEP), first % (HEIGHT // STEP)
        down, across = k // _SIDE, k % _SIDE
        return lanes.load(planes, (feature, column * STEP + across, down % STEP, row + down // STEP))

    for first in range(0, means.shape[1], lanes.LANES):
        count = lanes.floats(0)
        for k in range(_PIXELS):
            count = count + pixel(len(planes) - 1, first, k)
        for i in range(len(space)):
            total = lanes.floats(0)
            for k in range(_PIXELS):
                total = total + pixel(space[i], first, k)
            mean = total / count
            lanes.store(means, (i, first), mean)
            for k in range(_PIXELS):
                lanes.store(
                    centred, (i, k), pixel(space[i], first, k) - mean * pixel(len(planes) - 1, first, k)
                )
            for j in range(i + 1):
                total = lanes.floats(0)
                for k in range(_PIXELS):
                    total = total + lanes.load(centred, (i, k)) * lanes.load(centred, (j, k))
                lanes.store(covariances, (i, j, first), total / (count - 1))
                lanes.store(covariances, (j, i, first), total / (count - 1))


def _strip_moments(grid: Array) -> tuple[Array, Array]:
    """Means [d, 7] and covariances [d, d, 7] of local vectors [d, 24, 64], weighted to the middle column."""
    offsets = np.arange(0, WIDTH, STEP) - (WIDTH - 1) / 2
    weights = np.repeat(np.exp(-0.5 * (offsets / (WIDTH / 4)) ** 2), _STRIP_HEIGHT // STEP)
    weights = (weights / weights.sum()).astype(np.float32)
    means, covariances = [], []
    for top in range(0, STRIPS * _STRIP_STEP, _STRIP_STEP):
        vectors = grid[..., top // STEP : (top + _STRIP_HEIGHT) // STEP].reshape(len(grid), -1)
        means.append(vectors @ weights)
        spread = (vectors - means[-1][:, None]) * np.sqrt(weights)
        covariances.append(spread @ spread.T)
    return np.stack(means, -1), np.stack(covariances, -1)


def _with_ridge(covariances: Array, min_trace: float) -> Array:
    """Add 0.001 of the trace to the diagonals of [d, d, N], in place."""
    diagonal = np.arange(len(covariances))
    covariances[diagonal, diagonal] += _RIDGE * np.maximum(np.trace(covariances), min_trace)
    return covariances
