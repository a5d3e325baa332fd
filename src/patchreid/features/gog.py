"""The Gaussian of Gaussians descriptor (Matsukawa et al., CVPR 2016)."""

import cv2
import numpy as np

from patchreid.arrays import Array
from patchreid.errors import PatchreidError
from patchreid.features.gaussian import flatten_gaussians, permute_flattened
from patchreid.features.gog_strips import BANDS, STRIPS
from patchreid.kernels import kernel

HEIGHT, WIDTH = 128, 48
STEP = 2
_RADIUS = 2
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
    means, covariances = _window_moments(_pixel_features(image))
    local = [
        flatten_gaussians(means[space], _with_ridge(covariances[np.ix_(space, space)], _MIN_TRACE))
        for space in _SPACES
    ]
    grids = [vectors.reshape(-1, HEIGHT // STEP, WIDTH // STEP) for vectors in local]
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


@kernel
def _window_moments(features: Array) -> tuple[Array, Array]:
    """Means [16, windows] and unbiased covariances [16, 16, windows] of the 5×5 windows."""
    size = features.shape[2]
    columns = WIDTH // STEP
    means = np.empty((HEIGHT // STEP * columns, size), np.float32)
    covariances = np.empty((len(means), size, size), np.float32)
    pixels = np.empty((size, (2 * _RADIUS + 1) ** 2), np.float32)
    for window in range(len(means)):
        row, column = window // columns * STEP, window % columns * STEP
        count = 0
        for y in range(max(row - _RADIUS, 0), min(row + _RADIUS + 1, HEIGHT)):
            for x in range(max(column - _RADIUS, 0), min(column + _RADIUS + 1, WIDTH)):
                for i in range(size):
                    pixels[i, count] = features[y, x, i]
                count += 1
        for i in range(size):
            total = np.float32(0)
            for k in range(count):
                total += pixels[i, k]
            means[window, i] = total / np.float32(count)
            for k in range(count):
                pixels[i, k] -= means[window, i]
            for j in range(i + 1):
                total = np.float32(0)
                for k in range(count):
                    total += pixels[i, k] * pixels[j, k]
                covariances[window, i, j] = covariances[window, j, i] = total / np.float32(count - 1)
    return means.T, covariances.transpose(1, 2, 0)


def _strip_moments(grid: Array) -> tuple[Array, Array]:
    """Means [d, 7] and covariances [d, d, 7] of local vectors [d, 64, 24], weighted to the middle column."""
    offsets = np.arange(0, WIDTH, STEP) - (WIDTH - 1) / 2
    weights = np.tile(np.exp(-0.5 * (offsets / (WIDTH / 4)) ** 2), _STRIP_HEIGHT // STEP)
    weights = (weights / weights.sum()).astype(np.float32)
    means, covariances = [], []
    for top in range(0, STRIPS * _STRIP_STEP, _STRIP_STEP):
        vectors = grid[:, top // STEP : (top + _STRIP_HEIGHT) // STEP].reshape(len(grid), -1)
        means.append(vectors @ weights)
        spread = (vectors - means[-1][:, None]) * np.sqrt(weights)
        covariances.append(spread @ spread.T)
    return np.stack(means, -1), np.stack(covariances, -1)


def _with_ridge(covariances: Array, min_trace: float) -> Array:
    """Add 0.001 of the trace to the diagonals of [d, d, N], in place."""
    diagonal = np.arange(len(covariances))
    covariances[diagonal, diagonal] += _RIDGE * np.maximum(np.trace(covariances), min_trace)
    return covariances
