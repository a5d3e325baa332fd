"""Adjacency-constrained search: each patch's nearest patch in nearby rows of another image (Eq. 1)."""

import numpy as np

from patchreid.arrays import Array, Arrays
from patchreid.errors import PatchreidError
from patchreid.features.colour_sift import UNIT
from patchreid.kernels import kernel
from patchreid.parallel import blocks, for_blocks

# Distances are stored as uint8 in these steps. The largest between 12 unit blocks, √24, still fits.
DISTANCE_STEP = 0.02
_PATCHES_PER_PRODUCT = 1700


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

    def search(job: tuple[slice, slice]) -> None:
        own, other = job
        counts = (own.stop - own.start, other.stop - other.start)
        by_row = np.empty((len(names), rows, counts[0], columns, counts[1]), np.uint8)
        squares = np.empty((2, rows if reach else 1, counts[0], columns, counts[1]), np.float32)
        squares[:] = np.inf
        for row in range(rows):
            x, x_norms = _row(probes[own], row, columns)
            nearby = range(max(0, row - reach), min(rows, row + reach + 1))
            for step, other_row in enumerate(nearby):
                y, y_norms = _row(gallery[other], other_row, columns)
                forward, reverse = (
                    squares[0, row % squares.shape[1]],
                    squares[1, other_row % squares.shape[1]],
                )
                _keep_nearest(x @ y.T, x_norms, y_norms, step * columns, forward, by_row[1, row], reverse)
            if not reach:
                _quantise(squares[0].ravel(), UNIT * DISTANCE_STEP, by_row[0, row].ravel())
                _quantise(squares[1].ravel(), UNIT * DISTANCE_STEP, by_row[2, row].ravel())
        if reach:
            _quantise(squares[0].ravel(), UNIT * DISTANCE_STEP, by_row[0].ravel())
            _quantise(squares[1].ravel(), UNIT * DISTANCE_STEP, by_row[2].ravel())
        for name, values in zip(names, by_row, strict=True):
            for probe in range(counts[0]):
                found[name][own.start + probe, other] = values[:, probe].reshape(-1, counts[1]).T

    most = max(1, _PATCHES_PER_PRODUCT // columns)
    for_blocks(
        search, [(own, other) for own in blocks(len(probes), most) for other in blocks(len(gallery), most)]
    )
    return found


def window_starts(shape: tuple[int, int], reach: int) -> Array:
    """For each patch, the first patch of its search window. Add `index` to get the matched patch."""
    rows, columns = shape
    return np.repeat(np.maximum(np.arange(rows) - reach, 0) * columns, columns)


def _row(descriptors: Array, row: int, columns: int) -> tuple[Array, Array]:
    """One row of patches as float32 [column × image, value], and its squared lengths [column, image]."""
    patches = (
        descriptors[:, row * columns : (row + 1) * columns].transpose(1, 0, 2).astype(np.float32, order="C")
    )
    return patches.reshape(-1, patches.shape[-1]), np.vecdot(patches, patches)


@kernel
def _keep_nearest(
    products: Array, x_norms: Array, y_norms: Array, first: int, forward: Array, index: Array, reverse: Array
) -> None:
    """Lower the squared distances `forward` and `reverse` [probe, column, gallery image]."""
    probes, columns, images = forward.shape
    for probe in range(probes):
        for column in range(columns):
            own = x_norms[column, probe]
            best, where = forward[probe, column], index[probe, column]
            for other in range(columns):
                dots = products[column * probes + probe, other * images :]
                back, norms, place = reverse[probe, other], y_norms[other], np.uint8(first + other)
                for image in range(images):
                    square = own + norms[image] - np.float32(2) * dots[image]
                    where[image] = place if square < best[image] else where[image]
                    best[image] = square if square < best[image] else best[image]
                    back[image] = square if square < back[image] else back[image]


@kernel
def _quantise(squares: Array, step: float, distances: Array) -> None:
    """Store the root of `squares` in whole steps, and reset them for the next search."""
    for k in range(len(squares)):
        steps = np.sqrt(np.float64(squares[k])) * (1 / step) + 0.5
        distances[k] = np.int32(steps if steps < 255 else 255.0)
        squares[k] = np.inf
