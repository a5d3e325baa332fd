"""Regular grids of patches, and pooling over them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patchreid.arrays import Array
from patchreid.errors import PatchreidError


@dataclass(frozen=True)
class Grid:
    """Patches centred on an image and numbered row by row. Each pair is (vertical, horizontal) pixels."""

    image: tuple[int, int]
    patch: tuple[int, int]
    step: tuple[int, int]

    def __post_init__(self) -> None:
        if self.patch[0] > self.image[0] or self.patch[1] > self.image[1]:
            raise PatchreidError(f"patch_size {list(self.patch)} exceeds image_size {list(self.image)}")

    def starts(self, axis: int) -> Array:
        """The first pixel of each row (axis 0) or column (axis 1) of patches."""
        room = self.image[axis] - self.patch[axis]
        return np.arange(room % self.step[axis] // 2, room + 1, self.step[axis])

    @cached_property
    def shape(self) -> tuple[int, int]:
        return len(self.starts(0)), len(self.starts(1))

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def centres(self) -> Array:
        """[patch, 2]: (y, x) in pixels from the image's top left corner."""
        along = [self.starts(axis) + self.patch[axis] / 2 for axis in (0, 1)]
        return np.stack(np.meshgrid(*along, indexing="ij"), axis=-1).reshape(-1, 2)

    def coverage(self, axis: int, samples: int) -> Array:
        """[row or column, sample]: the share of each of `samples` equal cells that lies in the patch."""
        scale = samples / self.image[axis]
        first = self.starts(axis)[:, None] * scale
        cells = np.arange(samples)
        inside = np.minimum(cells + 1, first + self.patch[axis] * scale) - np.maximum(cells, first)
        return inside.clip(0).astype(np.float32)


def pool(values: Array, row_weights: Array, column_weights: Array) -> Array:
    """Weighted sums of values [H, W, C] under [R, H] and [K, W]: two matrix products, giving [R, K, C]."""
    height, width, channels = values.shape
    bands = row_weights @ values.reshape(height, width * channels)
    return column_weights @ bands.reshape(-1, width, channels)
