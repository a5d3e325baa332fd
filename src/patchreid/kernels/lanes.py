"""Vectors of LANES numbers that a kernel keeps in registers, and arrays laid out for them.

Numba vectorises only an innermost loop over memory, which cannot hold a tile of a matrix product, or a
running maximum per image. The operations are in `lane_operations`, which loads when one is first used.
"""

import math
from typing import Any

import cv2
import numpy as np

from patchreid.arrays import Array

LANES = 32
# A tile of a matrix product is this many vectors: enough to keep the multipliers busy.
ROWS = 4
_CACHE_LINE = 64


def empty(shape: tuple[int, ...], dtype: type[np.generic]) -> Array:
    """`np.empty`, starting on a cache line, so that no load has to fetch two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.empty(size + _CACHE_LINE, np.uint8)
    start = -space.ctypes.data % _CACHE_LINE
    return space[start : start + size].view(dtype).reshape(shape)


def padded(array: Array, multiple: int, *axes: int) -> Array:
    """A contiguous `array`, with zeros added until the length of each of `axes` is a multiple."""
    shape = list(array.shape)
    for axis in axes:
        shape[axis] += -shape[axis] % multiple
    if tuple(shape) == array.shape:
        return np.ascontiguousarray(array)
    longer = np.zeros(shape, array.dtype)
    longer[tuple(map(slice, array.shape))] = array
    return longer


def paired(values: Array) -> Array:
    """Integers [..., value] as int32 [..., pair] for `add_products`, padded to whole ROWS of values."""
    return padded(values.astype(np.int16, order="C", copy=False), ROWS, -1).view(np.int32)


def across(images: Array) -> Array:
    """`images` [image, ...] as [block, ..., lane]. The spare lanes hold zeros."""
    blocks = empty((-(-len(images) // LANES), *images.shape[1:], LANES), images.dtype.type)
    for number, block in enumerate(blocks):
        own = padded(images[number * LANES :][:LANES], LANES, 0)
        cv2.transpose(own.reshape(LANES, -1), dst=block.reshape(-1, LANES))
    return blocks


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    import patchreid.kernels.lane_operations as operations  # Numba is slow to import.

    return getattr(operations, name)
