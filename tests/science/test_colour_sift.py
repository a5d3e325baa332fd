import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import DEFAULTS, changed
from scipy import ndimage
from skimage import color, transform

from patchreid.errors import PatchreidError
from patchreid.features.colour_sift import (
    UNIT,
    colour_histograms,
    describe_patches,
    equalise_brightness,
    sift_histograms,
)
from patchreid.features.grid import Grid

SETTINGS = DEFAULTS.colour_sift
GRID = Grid((24, 16), (12, 8), (4, 4))


@pytest.fixture
def rgb():
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(24, 16, 3)), (1, 1, 0))
    return (0.5 + 0.7 * noise).clip(0, 1).astype(np.float32)


def corners(grid):
    return [(top, left) for top in grid.starts(0) for left in grid.starts(1)]


@pytest.mark.parametrize(
    ("patch", "step", "shape"),
    [((24, 18), (8, 6), (14, 6)), ((24, 18), (4, 3), (27, 11)), ((10, 10), (4, 4), (30, 10))],
)
def test_the_papers_grids_have_672_values_per_patch(patch, step, shape):
    grid = Grid((128, 48), patch, step)
    assert grid.shape == shape
    assert describe_patches(np.zeros((128, 48, 3), np.uint8), grid, SETTINGS).shape == (grid.size, 672)


def test_a_patch_larger_than_the_image_is_refused():
    with pytest.raises(PatchreidError, match="patch_size"):
        Grid((10, 10), (11, 4), (1, 1))


@pytest.mark.parametrize("space", ["opponent", "lab"])
@pytest.mark.parametrize("scale", [1.0, 0.75, 0.5])
def test_colour_histograms_equal_numpy_on_a_scikit_image_pyramid(rgb, scale, space):
    blurred = ndimage.gaussian_filter(rgb, (0.6 / scale, 0.6 / scale, 0), mode="nearest")
    small = transform.rescale(blurred, scale, order=1, channel_axis=2, anti_aliasing=False, mode="edge")
    red, green, blue = small.transpose(2, 0, 1)
    if space == "lab":
        channels, ranges = color.rgb2lab(small).transpose(2, 0, 1), [(0, 100), *[(-128.5, 127.5)] * 2]
    else:
        channels = [(red - green) / 2**0.5, (red + green - 2 * blue) / 6**0.5, (red + green + blue) / 3**0.5]
        ranges = [(-(0.5**0.5), 0.5**0.5), (-2 / 6**0.5, 2 / 6**0.5), (0, 3)]
    expected = []
    for top, left in corners(GRID):
        window = np.s_[
            int(top * scale) : int((top + 12) * scale), int(left * scale) : int((left + 8) * scale)
        ]
        expected.append([np.histogram(c[window], 32, r)[0] for c, r in zip(channels, ranges, strict=True)])
    found = colour_histograms(rgb, GRID, scale, changed(SETTINGS, colour_space=space))
    # A few pixels lie on the edge of a bin.
    assert np.abs(found - expected).sum() / np.sum(expected) < 0.05
    np.testing.assert_allclose(found.sum(axis=2), 96 * scale**2, rtol=1e-5)


def test_sift_equals_plain_loops(rgb):
    lab = color.rgb2lab(rgb)
    expected = np.zeros((GRID.size, 3, 4, 4, 8))
    for channel in range(3):
        down, across = (
            ndimage.gaussian_filter(lab[..., channel], 1, order=order, mode="nearest")
            for order in ((1, 0), (0, 1))
        )
        angle = np.arctan2(down, across)[..., None] - np.arange(8) * np.pi / 4
        votes = np.hypot(down, across)[..., None] * np.cos(angle).clip(0) ** 9
        for patch, (top, left) in enumerate(corners(GRID)):
            for y, x, row, column in np.ndindex(12, 8, 4, 4):
                weight = max(0, 1 - abs((y + 0.5) / 3 - row - 0.5)) * max(
                    0, 1 - abs((x + 0.5) / 2 - column - 0.5)
                )
                expected[patch, channel, row, column] += weight * votes[top + y, left + x]
    found = sift_histograms(rgb, GRID).reshape(expected.shape)
    np.testing.assert_allclose(found, expected, atol=0.01 * expected.max())


def test_blocks_are_normalised_clamped_and_weighted(rgb):
    image = np.rint(rgb * 255).astype(np.uint8)
    settings = changed(SETTINGS, equalise=False)
    pixels = image.astype(np.float32) * np.float32(1 / 255)

    def unit(blocks):
        return blocks / np.linalg.norm(blocks, axis=-1, keepdims=True)

    colour = [unit(unit(colour_histograms(pixels, GRID, s, settings)).clip(max=0.2)) for s in settings.scales]
    blocks = [*(settings.colour_weight * block for block in colour), unit(sift_histograms(pixels, GRID))]
    expected = np.hstack([block.reshape(GRID.size, -1) for block in blocks]) * UNIT
    np.testing.assert_allclose(describe_patches(image, GRID, settings), expected, atol=0.501)


def test_equalising_flattens_value_and_keeps_saturation(rgb):
    image = np.rint(40 + rgb * 90).astype(np.uint8)
    before, after = color.rgb2hsv(image), color.rgb2hsv(equalise_brightness(image))
    cumulative = (before[..., 2, None] >= before[..., 2].ravel()).mean(axis=-1)
    np.testing.assert_allclose(after[..., 2], cumulative, atol=0.01)
    bright = after[..., 2] > 0.3
    np.testing.assert_allclose(after[bright, 1], before[bright, 1], atol=0.02)


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_a_flat_image_has_no_texture(colour):
    described = describe_patches(np.full((24, 16, 3), colour, np.uint8), GRID, SETTINGS)
    assert not described[:, 288:].any()
    assert described[:, :288].any(axis=1).all()
