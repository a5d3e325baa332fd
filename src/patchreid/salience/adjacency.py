"""Adjacency-constrained search: each patch's nearest patch in nearby rows of another image (Eq. 1)."""

import cv2
import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.errors import PatchreidError
from patchreid.features.colour_sift import UNIT
from patchreid.kernels import kernel, lanes
from patchreid.parallel import blocks, for_blocks, strides

# Distances are stored as uint8 in these steps. The largest between 12 unit blocks, √24, still fits.
DISTANCE_STEP = 0.02
_PROBES_PER_TASK, _GALLERY_PER_TASK = 64, 1024


def match_patches(probes: Array, gallery: Array, shape: tuple[int, int], reach: int) -> Arrays:
    """Search both ways between uint8 descriptors [image, patch, value] on a grid of `shape`.

    `reach` is the paper's l. Returns uint8 arrays [probe, gallery image, patch]:
    `distance` from each probe patch to its match, `index` of that match within its search window
    (see `window_starts`), and `reverse_distance` from each gallery patch to its match in the probe.
    """
    rows, columns = shape
    if min(2 * reach + 1, rows) * columns > 256:
        raise PatchreidError(f"zhao.search_height {reach} makes a search window of more than 256 patches.")
    names = ("distance", "index", "reverse_distance")
    found = {name: np.empty((len(probes), len(gallery), rows * columns), np.uint8) for name in names}

    def search(task: tuple[slice, slice]) -> None:
        own, span = task
        count = own.stop - own.start
        by_row = probes[own].reshape(count, rows, columns, -1).swapaxes(0, 1)
        x = lanes.padded(lanes.paired(by_row).reshape(rows, count * columns, -1), lanes.ROWS, 1)
        norms = _squared_lengths(x.view(np.int16))
        nearest = lanes.empty((len(names), count, rows * columns, lanes.LANES), np.int32)
        steps = np.empty(nearest.shape, np.uint8)
        for block in strides(span.stop - span.start, lanes.LANES):
            images = gallery[span][block]
            nearest[:] = np.iinfo(np.int32).max
            for row in range(rows):
                y = lanes.across(lanes.paired(images[:, row * columns : (row + 1) * columns]))[0]
                _keep_nearest(x, norms, y, row, reach, nearest)
            _quantise(nearest.reshape(len(names), -1), UNIT * DISTANCE_STEP, steps.reshape(len(names), -1))
            for name, values in zip(names, steps, strict=True):
                for target, source in zip(found[name][own, span][:, block], values, strict=True):
                    cv2.transpose(source[:, : len(images)], dst=target)

    spans = strides(len(gallery), _GALLERY_PER_TASK)
    for_blocks(search, [(own, span) for own in blocks(len(probes), _PROBES_PER_TASK) for span in spans])
    return found


def window_starts(shape: tuple[int, int], reach: int) -> Array:
    """For each patch, the first patch of its search window. Add `index` to get the matched patch."""
    rows, columns = shape
    return np.repeat(np.maximum(np.arange(rows) - reach, 0) * columns, columns)


@kernel
def _squared_lengths(x: Array) -> Array:
    lengths = np.empty(x.shape[:2], np.int32)
    for row in range(len(x)):
        for patch in range(x.shape[1]):
            total = np.int32(0)
            for k in range(x.shape[2]):
                total = np.int32(total + x[row, patch, k] * x[row, patch, k])
            lengths[row, patch] = total
    return lengths


@kernel
def _keep_nearest(x: Array, norms: Array, y: Array, gallery_row: int, reach: int, nearest: Array) -> None:
    """Compare one row of the gallery's patches, `y` [column, pair, lane], with the probes' rows near it.

    `x` is [row, probe × column, pair]. `nearest` is as the result of `match_patches`, but with squares.
    """
    columns = len(y)
    for other in range(columns):
        length, target = lanes.integers(0), gallery_row * columns + other
        for pair in range(y.shape[1]):
            length = lanes.add_squares(length, lanes.load(y, (other, pair)))
        for row in range(max(0, gallery_row - reach), min(len(x), gallery_row + reach + 1)):
            place = target - max(0, row - reach) * columns
            probe = column = 0
            for first in range(0, x.shape[1], lanes.ROWS):
                dots = lanes.tile(x, (row, first), y, (other,))
                for k in range(lanes.ROWS):
                    if probe < nearest.shape[1]:
                        square, patch = length + norms[row, first + k] - dots[k] * 2, row * columns + column
                        best = lanes.load(nearest, (0, probe, patch))
                        index = lanes.where(square < best, place, lanes.load(nearest, (1, probe, patch)))
                        back = lanes.load(nearest, (2, probe, target))
                        lanes.store(nearest, (0, probe, patch), min(square, best))
                        lanes.store(nearest, (1, probe, patch), index)
                        lanes.store(nearest, (2, probe, target), min(square, back))
                    probe, column = (probe, column + 1) if column + 1 < columns else (probe + 1, 0)


@kernel
def _quantise(nearest: Array, step: float, steps: Array) -> None:
    """The squares' roots in whole steps, and the index between them as it is."""
    for which in (0, 2):
        for k in range(nearest.shape[1]):
            distance = np.sqrt(np.float64(nearest[which, k])) * (1 / step) + 0.5
            steps[which, k] = np.int32(distance if distance < 255 else 255.0)
    for k in range(nearest.shape[1]):
        steps[1, k] = nearest[1, k]
