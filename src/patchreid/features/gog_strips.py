"""GOG's seven overlapping strips, and where they lie in the vectors of descriptors that share them."""

from collections.abc import Sequence

import numpy as np

from patchreid.arrays import Array

# An image is cut into equal horizontal bands, and a strip is two neighbouring ones.
BANDS = 8
STRIPS = BANDS - 1


def strip_blocks(sizes: Sequence[int], rows: int) -> Array:
    """int [strip, channel, 2]: start and stop in a vector made of one [rows, size] array per channel.

    `rows` is STRIPS for a descriptor with a row per strip, and BANDS for one with a row per band.
    """
    size = np.array(sizes)
    starts = rows * (np.cumsum(size) - size) + np.arange(STRIPS)[:, None] * size
    return np.stack([starts, starts + (rows - STRIPS + 1) * size], axis=-1)
