"""GOG and its Gaussian embedding, against plain loops in double precision."""

import colorsys
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import eigh, logm
from skimage.color import rgb2lab

from patchreid.errors import PatchreidError
from patchreid.features import gog
from patchreid.features.gaussian import flatten_gaussians, permute_flattened

SPACES = [[0, 1, 2, 3, 4, *colour] for colour in ([5, 6, 7], [8, 9, 10], [11, 12, 13], [14, 15])]


def eigen_log(matrix):
    values, vectors = eigh(matrix)
    return vectors * np.log(values) @ vectors.T


def flatten(mean, covariance, log=eigen_log):
    d = len(mean)
    matrix = np.block([[covariance + np.outer(mean, mean), mean[:, None]], [mean, 1]])
    logarithm = log(matrix * np.exp(-np.linalg.slogdet(covariance)[1] / (d + 1)))
    return (logarithm * np.where(np.eye(d + 1), 1, math.sqrt(2)))[np.triu_indices(d + 1)]


def with_ridge(covariance, floor):
    return covariance + 0.001 * max(np.trace(covariance), floor) * np.eye(len(covariance))


def blocky_image(seed):
    """Flat areas, sharp edges and, in the lower half, noise."""
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 236, (8, 4, 3)).repeat(16, 0).repeat(12, 1)
    image[64:] += rng.integers(0, 20, (64, 48, 3))
    return image.astype(np.uint8)


@pytest.mark.filterwarnings("ignore:logm result may be inaccurate")
@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([1, 7, 8, 45]), st.integers(1, 140), st.sampled_from([0.01, 1]))
def test_embedding_is_the_matrix_logarithm(seed, size, count, spread):
    rng = np.random.default_rng(seed)
    means, samples = rng.random((count, size)), spread * rng.normal(size=(count, size, 5))
    covariances = np.array([with_ridge(sample @ sample.T, 0.01) for sample in samples])
    vectors = flatten_gaussians(means.T, covariances.transpose(1, 2, 0))
    for i in (0, count - 1):
        np.testing.assert_allclose(vectors[:, i], flatten(means[i], covariances[i], logm), atol=2e-3)


def test_reordering_variables_permutes_the_embedding():
    rng = np.random.default_rng(0)
    mean, covariance, order = rng.random(5), np.cov(rng.random((5, 20))), rng.permutation(5)
    expected = flatten(mean[order], covariance[np.ix_(order, order)])
    np.testing.assert_allclose(flatten(mean, covariance)[permute_flattened(order)], expected, atol=1e-9)


def test_pixel_features_match_their_definitions():
    image = blocky_image(0)
    features, lab = gog._pixel_features(image), rgb2lab(image)
    grey = image @ [0.299, 0.587, 0.114] / 255
    for y, x in np.ndindex(128, 48):
        across = grey[y, min(x + 1, 47)] - grey[y, max(x - 1, 0)]
        down = grey[min(y + 1, 127), x] - grey[max(y - 1, 0), x]
        lower, share = divmod(math.degrees(math.atan2(down, across)) / 90, 1)
        votes = np.zeros(4)
        votes[[int(lower) % 4, int(lower + 1) % 4]] = np.array([1 - share, share]) * math.hypot(across, down)
        rgb = image[y, x] / 255
        stretched = (lab[y, x] + [0, 128, 128]) / [100, 255, 255]
        expected = [(y + 1) / 128, *votes, *rgb, *stretched, *colorsys.rgb_to_hsv(*rgb), *rgb[:2] / rgb.sum()]
        # OpenCV interpolates Lab from a table.
        assert np.abs(features[y, x] - expected).max() < 3e-3


def test_descriptor_matches_plain_loops():
    image = blocky_image(1)
    pixels = gog._pixel_features(image).astype(np.float64)
    grids, strips = [], []
    for space in SPACES:
        windows = []
        for row, column in np.ndindex(64, 24):
            y, x = 2 * row, 2 * column
            window = pixels[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3, space].reshape(-1, len(space))
            windows.append(flatten(window.mean(0), with_ridge(np.cov(window.T), 0.01)))
        grids.append(np.reshape(windows, (64, 24, -1)))
        weights = [math.exp(-((2 * column - 23.5) ** 2) / (2 * 12**2)) for column in range(24)] * 16
        for top in range(0, 56, 8):
            vectors = grids[-1][top : top + 16].reshape(16 * 24, -1)
            covariance = np.cov(vectors.T, aweights=weights, bias=True)
            strips.append(flatten(np.average(vectors, 0, weights), with_ridge(covariance, 0)))

    whole = gog.describe_gog(image)
    assert whole.shape == (27622,)
    assert whole.dtype == np.float32
    np.testing.assert_allclose(whole, np.concatenate(strips), atol=2e-3)


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (90, 90, 90), (255, 0, 0)])
def test_flat_images_are_finite(colour):
    assert np.isfinite(gog.describe_gog(np.full((128, 48, 3), colour, np.uint8))).all()


def test_an_image_does_not_depend_on_the_one_before():
    first = gog.describe_gog(blocky_image(2))
    gog.describe_gog(blocky_image(3))
    np.testing.assert_array_equal(gog.describe_gog(blocky_image(2)), first)


def test_folding_equals_averaging_with_the_mirror_image(monkeypatch):
    image = blocky_image(4)
    whole = gog.describe_gog(image)
    # Flip about the same windows: only the gradients' directions change.
    mirrored_pixels = np.ascontiguousarray(gog._pixel_features(image[:, ::-1].copy())[:, ::-1])
    monkeypatch.setattr(gog, "_pixel_features", lambda _: mirrored_pixels)
    mirrored = gog.describe_gog(image)
    assert np.abs(whole - mirrored).max() > 0.1
    np.testing.assert_allclose(gog.fold_mirror(whole), gog.fold_mirror(mirrored), atol=2e-3)
    length = np.linalg.norm((whole + mirrored) / 2)
    assert np.linalg.norm(gog.fold_mirror(whole)) == pytest.approx(length, rel=1e-5)


@pytest.mark.parametrize("image", [np.zeros((160, 60, 3), np.uint8), np.zeros((128, 48, 3))])
def test_other_sizes_and_types_are_refused(image):
    with pytest.raises(PatchreidError, match="128×48×3"):
        gog.describe_gog(image)
