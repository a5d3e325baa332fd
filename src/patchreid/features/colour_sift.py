"""Dense colour histograms and SIFT: 672 values per patch (Zhao et al., Section 3.1)."""

import functools

import cv2
import numpy as np

from patchreid.arrays import Array
from patchreid.features.grid import Grid, pool
from patchreid.kernels import kernel
from patchreid.settings import ColourSift

CELLS = 4
ORIENTATIONS = 8
# Values are stored in steps of 1/UNIT. Whole numbers this small make every float32 dot product
# exact, so patch distances do not depend on BLAS, blocking or the machine.
UNIT = 255
# Gradient energy, in Lab units, below which a patch is flat: rounding noise must not become texture.
FLAT = 1.0


def descriptor_length(settings: ColourSift) -> int:
    return 3 * (len(settings.scales) * settings.bins + CELLS * CELLS * ORIENTATIONS)


def describe_patches(image: Array, grid: Grid, settings: ColourSift) -> Array:
    """uint8 [patch, value] from an RGB image of the grid's size.

    Values: one histogram per scale and channel, then one SIFT block per Lab channel.
    """
    if settings.equalise:
        image = equalise_brightness(image)
    rgb = image.astype(np.float32) * np.float32(1 / 255)
    described = np.empty((grid.size, descriptor_length(settings)), np.uint8)
    offset = 0
    for scale in settings.scales:
        histograms = colour_histograms(rgb, grid, scale, settings)
        _store_blocks(histograms, settings.clamp, 0.0, settings.colour_weight, described, offset)
        offset += 3 * settings.bins
    _store_blocks(sift_histograms(rgb, grid), 1.0, FLAT, 1.0, described, offset)
    return described


def equalise_brightness(image: Array) -> Array:
    """Equalise the histogram of HSV's V channel, keeping hue and saturation."""
    red, green, blue = cv2.split(image)
    value = cv2.max(cv2.max(red, green), blue)
    gain = cv2.equalizeHist(value).astype(np.float32) / np.maximum(value, 1)
    return cv2.convertScaleAbs(image * cv2.merge([gain] * 3))


def colour_histograms(rgb: Array, grid: Grid, scale: float, settings: ColourSift) -> Array:
    """[patch, channel, bin] pixel counts, on the image blurred and shrunk by `scale`."""
    height, width = (max(1, round(length * scale)) for length in grid.image)
    blurred = cv2.GaussianBlur(rgb, (0, 0), settings.blur / scale, borderType=cv2.BORDER_REPLICATE)
    small = cv2.resize(blurred, (width, height), interpolation=cv2.INTER_LINEAR)
    if settings.colour_space == "lab":
        channels = cv2.transform(cv2.cvtColor(small, cv2.COLOR_RGB2Lab), _LAB_TO_UNIT)
    else:
        channels = cv2.transform(small, _RGB_TO_UNIT_OPPONENT)
    rows, columns = _coverage(grid, height, width)
    bands = np.zeros((len(rows), width, 3 * settings.bins), np.float32)
    _count_by_band(channels, rows, settings.bins, bands)
    return (columns @ bands).reshape(grid.size, 3, settings.bins)


def sift_histograms(rgb: Array, grid: Grid) -> Array:
    """[patch, Lab channel, cell row × cell column × orientation] of pooled gradient magnitudes."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)
    across = cv2.sepFilter2D(lab, -1, _DERIVATIVE, _GAUSSIAN, borderType=cv2.BORDER_REPLICATE)
    down = cv2.sepFilter2D(lab, -1, _GAUSSIAN, _DERIVATIVE, borderType=cv2.BORDER_REPLICATE)
    votes = np.empty((lab.size, ORIENTATIONS), np.float32)
    _vote(across.ravel(), down.ravel(), _COSINES, _SINES, votes)
    pooled = pool(votes.reshape(*grid.image, -1), _cell_weights(grid, 0), _cell_weights(grid, 1))
    rows, columns = grid.shape
    # Moving whole runs of orientations is several times faster than moving single floats.
    runs = pooled.view(f"V{4 * ORIENTATIONS}").reshape(rows, CELLS, columns, CELLS, 3)
    return runs.transpose(0, 2, 4, 1, 3).copy().view(np.float32).reshape(grid.size, 3, -1)


# Affine maps onto 0..1. The offset of 1e-4 keeps pure grey, which lies on a bin edge, in one bin.
_RGB_TO_UNIT_OPPONENT = np.array(
    [[1 / 2, -1 / 2, 0, 0.5001], [1 / 4, 1 / 4, -1 / 2, 0.5001], [3**-0.5, 3**-0.5, 3**-0.5, 0]]
) * [[1], [1], [1 / 3]]
_LAB_TO_UNIT = np.array([[1 / 100, 0, 0, 0], [0, 1 / 256, 0, 0.502], [0, 0, 1 / 256, 0.502]])
_TAPS = np.arange(-4, 5)
_GAUSSIAN = np.exp(-(_TAPS**2) / 2) / np.exp(-(_TAPS**2) / 2).sum()
_DERIVATIVE = _TAPS * _GAUSSIAN
_ANGLES = np.arange(ORIENTATIONS, dtype=np.float32) * np.float32(2 * np.pi / ORIENTATIONS)
_COSINES, _SINES = np.cos(_ANGLES), np.sin(_ANGLES)


@functools.cache
def _coverage(grid: Grid, height: int, width: int) -> tuple[Array, Array]:
    return grid.coverage(0, height), grid.coverage(1, width)


@functools.cache
def _cell_weights(grid: Grid, axis: int) -> Array:
    """[patch row or column × cell, pixel]: bilinear weights, cut off at the patch's edge."""
    cell = grid.patch[axis] / CELLS
    centres = grid.starts(axis)[:, None, None] + (np.arange(CELLS)[:, None] + 0.5) * cell
    weights = (1 - np.abs(np.arange(grid.image[axis]) + 0.5 - centres) / cell).clip(0)
    inside = grid.coverage(axis, grid.image[axis])[:, None]
    return (weights * inside).reshape(-1, grid.image[axis]).astype(np.float32)


@kernel
def _count_by_band(channels: Array, coverage: Array, bins: int, bands: Array) -> None:
    height, width, _ = channels.shape
    places = np.empty(width * 3, np.uint32)
    for y in range(height):
        for x in range(width):
            for channel in range(3):
                level = min(max(int(channels[y, x, channel] * bins), 0), bins - 1)
                places[3 * x + channel] = (3 * x + channel) * bins + level
        for band in range(len(coverage)):
            weight = coverage[band, y]
            if weight > 0:
                counts = bands[band].reshape(-1)
                for place in places:
                    counts[place] += weight


@kernel
def _vote(across: Array, down: Array, cosines: Array, sines: Array, votes: Array) -> None:
    """Each gradient gives its magnitude × max(cos, 0)⁹ to each orientation."""
    for pixel in range(len(across)):
        magnitude = np.sqrt(across[pixel] * across[pixel] + down[pixel] * down[pixel])
        inverse = np.float32(1) / (magnitude + np.float32(1e-12))
        for turn in range(ORIENTATIONS):
            cosine = (across[pixel] * cosines[turn] + down[pixel] * sines[turn]) * inverse
            # Cosines under 0.01 vote under 1e-18; dropping them avoids slow subnormal numbers.
            cosine = cosine if cosine > np.float32(0.01) else np.float32(0)
            cube = cosine * cosine * cosine
            votes[pixel, turn] = magnitude * cube * cube * cube


@kernel
def _store_blocks(blocks: Array, clamp: float, flat: float, weight: float, out: Array, offset: int) -> None:
    """Scale each block to unit length, clamp it, scale it to `weight`, and write it from column `offset`."""
    patches, count, length = blocks.shape
    for patch in range(patches):
        for index in range(count):
            block = blocks[patch, index]
            energy = np.float32(0)
            for k in range(length):
                energy += block[k] * block[k]
            norm = np.sqrt(energy)
            ceiling = np.float32(clamp) * norm
            energy = np.float32(1e-20)
            for k in range(length):
                value = block[k] if block[k] < ceiling else ceiling
                block[k] = value
                energy += value * value
            gain = np.float32(UNIT * weight * (norm / flat if norm < flat else 1.0)) / np.sqrt(energy)
            target = out[patch, offset + index * length :]
            for k in range(length):
                target[k] = np.int32(block[k] * gain + np.float32(0.5))
