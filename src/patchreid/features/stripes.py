"""The hand-crafted descriptor of Fusion: mirror-averaged GOG and max-pooled histograms, strip by strip.

The histograms follow LOMO (Liao et al., CVPR 2015), at one scale and under three kinds of lighting.
"""

import cv2
import numpy as np

from patchreid.arrays import Array
from patchreid.features.gog import FOLDED_SIZES, HEIGHT, WIDTH, fold_mirror
from patchreid.features.gog_strips import BANDS, STRIPS, strip_blocks
from patchreid.kernels import kernel

_CELL = 4
_COLOUR_BINS, _TEXTURE_BINS = 8**3, 3**4
_TEXTURE_RADII = (3, 5)
_TEXTURE_TOLERANCE = 0.3
_BAND_SIZES = (_COLOUR_BINS,) * 3 + (_TEXTURE_BINS * len(_TEXTURE_RADII),)
# Where `describe_stripes` puts each strip of its 8 channels: four of GOG, three of colour, one of texture.
BLOCKS = np.hstack(
    [strip_blocks(FOLDED_SIZES, STRIPS), strip_blocks(_BAND_SIZES, BANDS) + STRIPS * sum(FOLDED_SIZES)]
)


def describe_stripes(image: Array, gog: Array) -> Array:
    """A float32 vector laid out as `BLOCKS` says, from uint8 RGB [128, 48, 3] and its GOG vector [27622]."""
    hsv, relit = (cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL) for rgb in (image, _retinex(image)))
    equalised = np.dstack([hsv[..., :2], cv2.equalizeHist(np.ascontiguousarray(hsv[..., 2]))])
    channels = [
        _pool((colours // 32) @ np.array([64, 8, 1]), _COLOUR_BINS, BANDS)
        for colours in (hsv, equalised, relit)
    ]
    grey = image.mean(axis=-1)
    textures = [
        sum(_pool(_ternary_patterns(view, radius), _TEXTURE_BINS, BANDS) for view in (grey, grey[:, ::-1]))
        for radius in _TEXTURE_RADII
    ]
    channels.append(np.hstack(textures))
    # The root of a distribution makes the dot product the Bhattacharyya coefficient.
    roots = [np.sqrt(counts / counts.sum(axis=1, keepdims=True)).ravel() for counts in channels]
    return np.concatenate([fold_mirror(gog), *roots])


def _retinex(image: Array) -> Array:
    """Each pixel relative to its surroundings at σ = 5 and 20, stretched to a fixed contrast."""
    logs = np.log(image.astype(np.float32) + 4)
    # The wide blur runs at a quarter of the size, where it is as narrow as the other.
    small = cv2.resize(logs, (WIDTH // 4, HEIGHT // 4), interpolation=cv2.INTER_AREA)
    wide = cv2.resize(cv2.GaussianBlur(small, (0, 0), 5), (WIDTH, HEIGHT))
    detail = logs - (cv2.GaussianBlur(logs, (0, 0), 5) + wide) / 2
    # The half rounds to nearest, so that noise cannot scatter a flat image over two bins.
    return np.clip(128.5 + 50 * (detail - detail.mean()) / (detail.std() + 1e-2), 0, 255).astype(np.uint8)


def _ternary_patterns(grey: Array, radius: int) -> Array:
    """SILTP codes 0–80: whether each of four neighbours is clearly brighter, clearly darker or neither."""
    padded = np.pad(grey, radius, mode="edge")
    codes = np.zeros(grey.shape, np.int64)
    for top, left in ((0, radius), (2 * radius, radius), (radius, 0), (radius, 2 * radius)):
        excess = padded[top : top + HEIGHT, left : left + WIDTH] - grey
        codes = 3 * codes + (excess > _TEXTURE_TOLERANCE * grey) + 2 * (excess < -_TEXTURE_TOLERANCE * grey)
    return codes


@kernel
def _pool(codes: Array, bins: int, bands: int) -> Array:
    """[8 bands, bins]: each code's largest count along a row of 8×8 windows, summed over a band's 4 rows.

    Counts are weighted towards the middle column, as GOG's are.
    """
    height, width = codes.shape
    weights = np.exp(-0.5 * ((np.arange(width) - (width - 1) / 2) / (width / 4)) ** 2)
    pooled = np.zeros((bands, bins), np.float32)
    counts, largest = np.empty(bins, np.float32), np.empty(bins, np.float32)
    for row in range(0, height, _CELL):
        largest.fill(0)
        for left in range(0, width - _CELL, _CELL):
            counts.fill(0)
            for y in range(max(row - _CELL // 2, 0), min(row + 3 * _CELL // 2, height)):
                for x in range(left, left + 2 * _CELL):
                    code = codes[y, x]
                    counts[code] += weights[x]
                    largest[code] = max(largest[code], counts[code])
        for code in range(bins):
            pooled[row * bands // height, code] += largest[code]
    return pooled
