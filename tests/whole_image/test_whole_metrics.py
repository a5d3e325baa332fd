"""XQDA and the strip likelihood ratio, against their textbook forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import eigh
from scipy.stats import multivariate_normal

from patchreid.errors import PatchreidError
from patchreid.metrics.whole_ratio import StripEmbedder, fit_strip_ratio
from patchreid.metrics.xqda import embed_xqda, fit_xqda

BLOCKS = np.array([[[0, 10], [20, 30]], [[5, 20], [25, 40]]])
seeded = settings(max_examples=12, deadline=None, derandomize=True)


def people(seed, count, shots=1, pooled=False):
    """Probes, gallery and both masks. If `pooled`, both sides hold the same images."""
    rng = np.random.default_rng(seed)
    looks = rng.normal(size=(count, 40)) * (np.arange(40) % 10 < 5)
    ids = [np.repeat(np.arange(count), rng.integers(1, shots + 1, count)) for _ in range(2)]
    sides = [(looks[i] + 0.5 * rng.normal(size=(len(i), 40)) + 2).astype(np.float32) for i in ids]
    if pooled:
        ids, sides = [np.concatenate(ids)] * 2, [np.concatenate(sides)] * 2
    same = ids[0][:, None] == ids[1]
    return *sides, same & ~np.eye(*same.shape, dtype=bool) if pooled else same, ~same


def xqda(probes, gallery, same, different):
    return fit_xqda(probes, gallery, same, different, bounds=np.array([0, 15, 40]), ridge=0.01)


def ratio(probes, gallery, same, _, components=500, opposed=2):
    chosen = {"gamma": 0.5, "ridge": 0.2, "components": components, "opposed": opposed}
    return fit_strip_ratio(probes, gallery, same, blocks=BLOCKS, **chosen)


def scores(embed, learned, probes, gallery):
    return embed(learned, probes, "probe") @ embed(learned, gallery, "gallery").T


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def embed_strip_ratio(learned, features, side):
    return StripEmbedder(learned).embed(features, side)


both_metrics = pytest.mark.parametrize(("fit", "embed"), [(xqda, embed_xqda), (ratio, embed_strip_ratio)])


@seeded
@given(st.integers(0, 999), st.integers(4, 30), st.integers(1, 3), st.booleans())
def test_xqda_matches_explicit_differences(seed, count, shots, pooled):
    probes, gallery, same, different = training = people(seed, count, shots, pooled)
    mean = np.vstack([probes, gallery]).mean(0, dtype=np.float64)

    def differences(*sides):
        x, y = (np.hstack([unit((side - mean)[:, :15]), unit((side - mean)[:, 15:])]) for side in sides)
        return x[:, None] - y

    pairs = differences(probes, gallery)
    within, between = (pairs[mask].T @ pairs[mask] / mask.sum() for mask in (same, different))
    within += 0.01 * np.eye(40)
    values, vectors = eigh(between, within)
    w = vectors[:, values > 1]
    metric = w @ (np.linalg.inv(w.T @ within @ w) - np.linalg.inv(w.T @ between @ w)) @ w.T
    test = people(seed + 1, 6)[:2]
    expected = -0.5 * np.einsum("uvi,ij,uvj->uv", differences(*test), metric, differences(*test))
    np.testing.assert_allclose(scores(embed_xqda, xqda(*training), *test), expected, rtol=5e-3, atol=5e-3)


@seeded
@given(st.integers(0, 999), st.integers(4, 12), st.integers(1, 3), st.booleans())
def test_strip_score_is_a_ratio_of_gaussian_densities(seed, count, shots, pooled):
    probes, gallery, same, _ = training = people(seed, count, shots, pooled)
    images = np.unique(np.vstack([probes, gallery]), axis=0).astype(np.float64)
    test = people(seed + 1, 5)[:2]
    rows, columns = np.nonzero(same)
    weights = 1 / np.sqrt(same.sum(1)[rows] * same.sum(0)[columns])
    expected = np.zeros((5, 5))
    for channels in BLOCKS:
        kernels = []
        for side in (images, probes[rows], gallery[columns], *test):
            own, known = side - images.mean(0), images - images.mean(0)
            cosines = np.mean([unit(own[:, a:b]) @ unit(known[:, a:b]).T for a, b in channels], axis=0)
            kernels.append(np.exp(0.5 * (cosines - 1)))
        values, vectors = eigh(kernels[0])
        x, y, new_x, new_y = (kernel @ vectors / np.sqrt(values) for kernel in kernels[1:])
        n = len(images)
        joint = np.cov(np.hstack([x, y]).T, aweights=weights, bias=True)
        variance, cross = (joint[:n, :n] + joint[n:, n:]) / 2, (joint[:n, n:] + joint[n:, :n]) / 2
        variance += 0.2 * np.trace(variance) / n * np.eye(n)
        values, vectors = eigh(cross, variance)
        cross = variance @ (vectors * values.clip(0)) @ vectors.T @ variance
        new_x, new_y = new_x - np.average(x, 0, weights), new_y - np.average(y, 0, weights)
        pairs = np.array([[np.append(a, b) for b in new_y] for a in new_x])
        for sign, link in ((1, cross), (-1, 0 * cross)):
            density = multivariate_normal(cov=np.block([[variance, link], [link, variance]]))
            expected += sign * (density.logpdf(pairs) - density.logpdf(np.zeros(2 * n)))
    actual = scores(embed_strip_ratio, ratio(*training, opposed=0), *test)
    np.testing.assert_allclose(actual, expected, atol=5e-3 * np.abs(expected).max())


@pytest.mark.parametrize(("contrast", "low", "high"), [(0, 0, 0.4), (1, 0.9, 1.001)])
def test_negative_correlations_count_only_if_they_recur(contrast, low, high):
    probes, gallery, same, different = people(0, 150)
    camera = contrast * np.random.default_rng(1).choice([-1, 1], (150, 1))
    learned = ratio(probes + camera, gallery - camera, same, different, opposed=1)
    rho = learned["correlations"]
    weights = (learned["gains"] * (1 - rho**2) / rho)[rho < 0]
    assert low <= weights.max(initial=0) <= high


def test_each_strip_keeps_its_strongest_components():
    every, few = (ratio(*people(0, 30), components=k, opposed=0) for k in (500, 3))
    strips = np.split(every["correlations"], every["splits"][:-1])
    np.testing.assert_allclose(few["correlations"], np.ravel([np.sort(r)[::-1][:3] for r in strips]))


@both_metrics
def test_new_people_are_matched(fit, embed):
    result = scores(embed, fit(*people(0, 80, 2)), *people(1, 20)[:2])
    assert np.mean(result.argmax(1) == np.arange(20)) >= 0.8


@both_metrics
@pytest.mark.parametrize("side", ["probe", "gallery"])
def test_an_embedding_does_not_depend_on_its_batch(fit, embed, side):
    learned, features = fit(*people(0, 10)), people(1, 520)[0].astype(np.float16)
    together = embed(learned, features, side)
    assert together.dtype == np.float32
    for rows in (slice(0, 1), slice(509, 516), slice(0, 0)):
        np.testing.assert_array_equal(embed(learned, features[rows], side), together[rows])


@both_metrics
@pytest.mark.parametrize("distinct", [1, 2, 3])
def test_repeated_training_images_give_finite_scores(fit, embed, distinct):
    probes, _, same, different = people(0, 4)
    repeated = probes[np.arange(4) % distinct]
    learned = fit(repeated, repeated, same, different)
    assert all(isinstance(value, np.ndarray) for value in learned.values())
    assert np.isfinite(scores(embed, learned, probes, probes)).all()


@pytest.mark.parametrize("fit", [xqda, ratio])
def test_training_without_a_match_is_refused(fit):
    probes, gallery, same, different = people(0, 4)
    with pytest.raises(PatchreidError, match="same person"):
        fit(probes, gallery, same & False, different)
