"""The layout and the histograms of Fusion's hand-crafted descriptor."""

import numpy as np
import pytest

from patchreid.features import stripes
from patchreid.features.gog import describe_gog
from patchreid.features.gog_strips import BANDS, STRIPS, strip_blocks


def describe(image):
    return stripes.describe_stripes(image, describe_gog(image))


def noise():
    return np.random.default_rng(0).integers(0, 256, (128, 48, 3), np.uint8)


def test_strips_of_bands_overlap_and_others_do_not():
    assert strip_blocks([2, 3], BANDS)[[0, 6]].tolist() == [[[0, 4], [16, 22]], [[12, 16], [34, 40]]]
    assert strip_blocks([2, 3], STRIPS)[[0, 6]].tolist() == [[[0, 2], [14, 17]], [[12, 14], [32, 35]]]


def test_pooling_takes_the_largest_window_histogram():
    codes = np.random.default_rng(0).integers(0, 20, (128, 48))
    votes = np.eye(20)[codes] * np.exp(-((np.arange(48) - 23.5) ** 2) / 288)[:, None]
    rows = [
        np.max([votes[max(y - 2, 0) : y + 6, x : x + 8].sum((0, 1)) for x in range(0, 41, 4)], axis=0)
        for y in range(0, 128, 4)
    ]
    np.testing.assert_allclose(stripes._pool(codes, 20, 8), np.reshape(rows, (8, 4, 20)).sum(1), rtol=1e-5)


def test_ternary_patterns_mark_brighter_and_darker_neighbours():
    grey = np.full((128, 48), 100.0)
    grey[7, 10], grey[13, 10], grey[10, 7], grey[10, 13] = 131, 129, 71, 69
    for scale in (1, 0.5):
        assert stripes._ternary_patterns(scale * grey, 3)[10, 10] == int("1002", 3)


def test_blocks_point_at_their_own_strip():
    image, changed = noise(), noise()
    changed[120:] = (200, 0, 0)
    difference = describe(image) - describe(changed)
    assert stripes.BLOCKS.max() == len(difference)
    moved = np.array([[difference[a:b].any() for a, b in strip] for strip in stripes.BLOCKS])
    assert moved[6].all()
    # Equalisation and Retinex, channels 5 and 6, look at the whole image.
    assert not moved[:6, [0, 1, 2, 3, 4, 7]].any()


def test_histograms_ignore_mirroring():
    start = stripes.BLOCKS[0, 4, 0]
    original, mirrored = describe(noise())[start:], describe(noise()[:, ::-1].copy())[start:]
    assert np.linalg.norm(original - mirrored) < 0.01 * np.linalg.norm(original)


@pytest.mark.parametrize("level", [0, 128, 255])
def test_flat_images_fill_one_bin_per_histogram(level):
    features = describe(np.full((128, 48, 3), level, np.uint8))
    assert features.dtype == np.float32 and np.isfinite(features).all()
    assert np.count_nonzero(features[stripes.BLOCKS[0, 4, 0] :]) == 5 * BANDS
