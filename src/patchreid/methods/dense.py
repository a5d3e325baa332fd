"""Dense colour + SIFT for a batch of images of any size."""

from collections.abc import Iterable

import numpy as np

from patchreid.arrays import Array
from patchreid.datasets.images import resize
from patchreid.features.colour_sift import describe_patches
from patchreid.features.grid import Grid
from patchreid.settings import ColourSift


def describe_on_grid(images: Iterable[Array], grid: Grid, settings: ColourSift) -> Array:
    return np.stack([describe_patches(resize(image, grid.image), grid, settings) for image in images])
