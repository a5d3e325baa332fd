import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from patchreid.features.colour_sift import UNIT
from patchreid.salience.adjacency import DISTANCE_STEP, match_patches, window_starts
from patchreid.salience.maps import salience_probability, salience_scores, similarity
from patchreid.salience.matching import MatchingFeatures, matched_values


def check_search(probes, gallery, shape, reach):
    found = match_patches(probes, gallery, shape, reach)
    rows = np.arange(probes.shape[1]) // shape[1]
    for u, v in {(0, 0), (len(probes) - 1, len(gallery) - 1), (len(probes) // 2, len(gallery) // 3)}:
        distances = np.where(abs(rows[:, None] - rows) <= reach, cdist(probes[u], gallery[v]), np.inf)
        assert (window_starts(shape, reach) + found["index"][u, v]).tolist() == distances.argmin(
            axis=1
        ).tolist()
        for name, axis in (("distance", 1), ("reverse_distance", 0)):
            np.testing.assert_allclose(
                found[name][u, v], distances.min(axis) / UNIT / DISTANCE_STEP, atol=0.5001
            )


@given(st.integers(1, 5), st.integers(1, 4), st.integers(0, 3), st.integers(0, 999))
def test_adjacency_search_equals_scipy_both_ways(rows, columns, reach, seed):
    rng = np.random.default_rng(seed)
    probes, gallery = (rng.integers(60, size=(count, rows * columns, 40), dtype=np.uint8) for count in (3, 5))
    check_search(probes, gallery, (rows, columns), reach)


def test_adjacency_search_across_blocks():
    rng = np.random.default_rng(0)
    check_search(
        *(rng.integers(60, size=(count, 40, 16), dtype=np.uint8) for count in (100, 190)), (2, 20), 1
    )


def test_equations_2_3_and_5():
    distances = np.array([[[9, 1], [3, 7], [0, 0], [5, 4], [8, 2]]], np.uint8)
    own_person = np.arange(5) == 2
    scores = salience_scores(distances, ~own_person[None], 0.5)
    assert scores.tolist() == [[5, 2]]
    np.testing.assert_allclose(salience_probability(scores, 4), [[1 - np.exp(-25 / 16), 1 - np.exp(-4 / 16)]])
    np.testing.assert_allclose(similarity(np.array([0, 3]), 2), [1, np.exp(-9 / 8)])


def test_matched_values_follow_the_index():
    salience = np.array([[10, 11, 12, 13], [20, 21, 22, 23]], np.uint8)
    index = np.array([[[1, 0, 0, 1], [0, 0, 1, 1]]], np.uint8)
    assert matched_values(salience, window_starts((2, 2), 0), index).tolist() == [
        [[11, 10, 12, 13], [20, 20, 23, 23]]
    ]


@pytest.mark.parametrize("with_salience", [False, True])
def test_scores_and_gradients_equal_equation_11(with_salience):
    rng = np.random.default_rng(0)
    s, p, q = (rng.integers(256, size=size, dtype=np.uint8) for size in ((70, 4, 5), (70, 5), (70, 4, 5)))
    features = MatchingFeatures(s, p, q, 0.3) if with_salience else MatchingFeatures(s)
    phi = np.zeros((70, 4, *features.weight_shape))
    for u, v, i in np.ndindex(s.shape):
        a, b, alike = p[u, i] / 255, q[u, v, i] / 255, s[u, v, i] / 255
        costs = np.array([a * b, a * (1 - b), (1 - a) * b, (1 - a) * (1 - b)])
        phi[u, v, :, i] = [*(alike * costs), *(0.3 * costs)] if with_salience else alike
    phi = phi.reshape(70, 4, -1)
    weights, coefficients = rng.normal(size=phi.shape[2]), rng.normal(size=(70, 4)).astype(np.float32)
    np.testing.assert_allclose(features.score(weights), phi @ weights, atol=1e-4)
    np.testing.assert_allclose(
        features.weighted_sum(coefficients), np.tensordot(coefficients, phi), atol=1e-4
    )
