import numpy as np
from scipy.stats import zscore

from patchreid.metrics.combining import sinkhorn, standardised


def test_standardising_equals_scipy_and_leaves_flat_rows_tied():
    scores = np.array([[1.0, 5, 2], [7, 7 + 1e-7, 7], [np.nan, 0, 1]])
    found = standardised(scores)
    np.testing.assert_allclose(found[0], zscore(scores[0]))
    assert not found[1].any()
    assert np.isnan(found[2]).all()


def test_sinkhorn_equals_alternating_normalisation():
    scores = np.random.default_rng(0).normal(size=(6, 6))
    expected = np.exp(1.5 * zscore(scores, axis=1))
    for _ in range(500):
        expected /= expected.sum(axis=1, keepdims=True)
        expected /= expected.sum(axis=0)
    np.testing.assert_allclose(np.exp(sinkhorn(scores, 1.5, 500)), expected, rtol=1e-6)


def test_a_claimed_gallery_image_goes_to_the_probe_that_needs_it():
    scores = np.array([[9.0, 0, 0], [5, 4.5, 0], [0, 0, 9]])
    assert sinkhorn(scores, 4, 200).argmax(axis=1).tolist() == [0, 1, 2]
