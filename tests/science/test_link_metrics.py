import numpy as np
import pytest
from samples import DEFAULTS, SMALL_LINKS, changed
from scipy.optimize import linear_sum_assignment
from scipy.stats import multivariate_normal

from patchreid.correspondence.scoring import StructureScorer
from patchreid.correspondence.structure import initial_structure
from patchreid.errors import PatchreidError
from patchreid.metrics.kissme import fit_link_metrics, pair_weights
from patchreid.metrics.link_scores import LinkScorer
from patchreid.metrics.projection import UNIT, fit_basis, project, summarise
from patchreid.parallel import using_threads

LINKS, ALL = SMALL_LINKS, np.arange(len(SMALL_LINKS))


def patches(probe_people, gallery_people, size=5):
    rng = np.random.default_rng(0)
    looks = rng.normal(size=(max(*probe_people, *gallery_people) + 1, 1, size))
    sides = (
        looks[who] + rng.normal(size=(len(who), grid.size, size))
        for who, grid in ((probe_people, LINKS.probe_grid), (gallery_people, LINKS.gallery_grid))
    )
    return [
        np.rint(side / np.linalg.norm(side, axis=2, keepdims=True) * UNIT).astype(np.int16) for side in sides
    ]


def all_link_scores(metrics, x, y):
    scorer = LinkScorer(metrics, LINKS, ALL)
    found = np.empty((len(x), len(LINKS), len(y)))
    for rows, block, scores in scorer.tiles(x, y, scorer.gallery_terms(y)):
        found[rows, :, block] = scores[..., : len(y[block])]
    return found


def moments(x, y, same, link):
    """Second moments of the difference, for true pairs and for independent ones, by loops."""
    a, b = x[:, LINKS.probe[link]] / UNIT, y[:, LINKS.gallery[link]] / UNIT
    true, total = np.zeros((2, x.shape[2], x.shape[2]))
    for u, v in np.argwhere(same):
        weight = 1 / same[u].sum() / len(x)
        true += weight * np.outer(a[u] - b[v], a[u] - b[v])
        total += weight * (np.outer(a[u], a[u]) + np.outer(b[v], b[v]))
    return np.array([true, total])


@pytest.mark.parametrize("ratio", [False, True])
@pytest.mark.parametrize(("size", "extra_shots"), [(1, []), (5, []), (5, [0, 0, 5]), (64, []), (70, [])])
def test_log_similarity_equals_a_ratio_of_gaussians(ratio, size, extra_shots):
    gallery_people = [*range(12), *extra_shots]
    settings = changed(DEFAULTS.shen.metric, likelihood_ratio=ratio, shrinkage_range=2)
    x, y = patches([*range(12)], gallery_people, size)
    same = np.arange(12)[:, None] == gallery_people
    metrics = fit_link_metrics(x, y, pair_weights(same, same.any(1), same.any(0)), LINKS, settings)
    found = all_link_scores(metrics, x[:3], y[:4])
    own = np.array([moments(x, y, same, link) for link in ALL])
    for link in ALL:
        typical = own[(LINKS.probe // 2 == LINKS.probe[link] // 2) & (LINKS.distance < 2)].mean(axis=0)
        ridge = settings.ridge * np.trace(typical[1]) / size * np.eye(size)
        true, total = (1 - settings.shrinkage) * own[link] + settings.shrinkage * typical + ridge
        a, b = x[:3, None, LINKS.probe[link]] / UNIT, y[:4, LINKS.gallery[link]] / UNIT
        expected = 0
        for points, covariance in [(a - b, true), (a + b, 2 * total - true)][: 1 + ratio]:
            matched, unrelated = multivariate_normal(cov=covariance), multivariate_normal(cov=total)
            log_ratio = matched.logpdf(points) - unrelated.logpdf(points)
            at_zero = matched.logpdf(np.zeros(size)) - unrelated.logpdf(np.zeros(size))
            mean_drop = np.trace((np.linalg.inv(covariance) - np.linalg.inv(total)) @ own[link, 1]) / 2
            expected += log_ratio - at_zero + mean_drop
        # Forms are stored as int16, so the error grows with the scores of many dimensions.
        tolerance = 2e-3 if size <= 5 else 5e-4 * np.abs(expected).max()
        np.testing.assert_allclose(found[:, link], expected, atol=tolerance)


@pytest.fixture(scope="module")
def fitted():
    x, y = patches([*range(35)], [*range(600)])
    metrics = fit_link_metrics(x, y[:35], np.eye(35, dtype=bool), LINKS, DEFAULTS.shen.metric)
    return metrics, x, y, LinkScorer(metrics, LINKS, ALL).gallery_terms(y)


@pytest.mark.parametrize("one_to_one", [False, True])
def test_image_scores_equal_equations_1_to_4(fitted, one_to_one):
    metrics, x, y, terms = fitted
    structure = initial_structure(LINKS)
    scorer = StructureScorer(
        metrics, LINKS, structure, one_to_one, changed(DEFAULTS.shen.matching, threshold=0.3)
    )
    found, log_phi = scorer.score(x, y, terms), all_link_scores(metrics, x, y)
    for u, v in [(0, 0), (3, 70), (31, 599), (34, 300)]:
        correlation = np.full((6, 15), -np.inf)
        for link, (i, j) in enumerate(zip(LINKS.probe, LINKS.gallery, strict=True)):
            if structure[link] > 0.3 * structure[LINKS.probe == i].max():
                correlation[i, j] = np.log(np.exp(log_phi[u, link, v]) * structure[link])
        best = (
            linear_sum_assignment(correlation, maximize=True)
            if one_to_one
            else (range(6), correlation.argmax(1))
        )
        assert found[u, v] == pytest.approx(correlation[best].sum(), abs=1e-3)
        matched, gains = scorer.explain(x[u], y[v], terms[v])
        assert matched.tolist() == best[1].tolist()
        np.testing.assert_allclose(gains, correlation[best], atol=1e-3)


def test_pruned_search_finds_the_exact_top_and_threads_change_no_bit(fitted):
    metrics, x, y, terms = fitted
    scorer = StructureScorer(metrics, LINKS, initial_structure(LINKS), True, DEFAULTS.shen.matching)
    full, pruned = scorer.score(x, y, terms), scorer.score(x, y, terms, top=10)
    assert (pruned > full).any()
    np.testing.assert_array_equal(np.argsort(-pruned)[:, :10], np.argsort(-full)[:, :10])
    np.testing.assert_array_equal(np.sort(pruned)[:, -10:], np.sort(full)[:, -10:])
    with using_threads(3):
        np.testing.assert_array_equal(scorer.score(x, y, terms), full)


def test_a_score_does_not_depend_on_the_images_beside_it(fitted):
    metrics, x, y, terms = fitted
    scorer = StructureScorer(metrics, LINKS, initial_structure(LINKS), True, DEFAULTS.shen.matching)
    own_terms = LinkScorer(metrics, LINKS, ALL).gallery_terms(y[45:48])
    alone = scorer.score(x[33:34], y[45:48], own_terms)
    np.testing.assert_array_equal(alone, scorer.score(x, y, terms)[33:34, 45:48])


def test_a_threshold_that_leaves_no_link_is_an_error(fitted):
    settings = changed(DEFAULTS.shen.matching, threshold=0.9, relative_threshold=False)
    with pytest.raises(PatchreidError, match="excludes every link"):
        StructureScorer(fitted[0], LINKS, initial_structure(LINKS), True, settings)


def test_projection_equals_pca_by_svd():
    rng = np.random.default_rng(0)
    counts = rng.integers(30 * np.arange(1, 9), size=(30, 4, 8), dtype=np.uint8)
    settings = changed(DEFAULTS.shen.projection, dimensions=5, whitening=0.5)
    means, sample = summarise(counts, settings, rng)
    found = project(counts, means, fit_basis(sample, settings), settings).reshape(120, 5) / UNIT
    roots = np.sqrt(counts, dtype=float)
    left, singular, _ = np.linalg.svd((roots - roots.mean(axis=0)).reshape(120, 8), full_matrices=False)
    expected = left[:, :5] * singular[:5] ** 0.5
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-3)


@pytest.mark.parametrize("square_root", [False, True])
@pytest.mark.parametrize("values", [3, 671, 6528])
def test_projecting_the_largest_descriptors_does_not_overflow(square_root, values):
    settings = changed(DEFAULTS.shen.projection, square_root=square_root)
    basis = np.ones((values, 2), np.float32) * np.float32([3, -4])
    found = project(
        np.full((1, 5, values), 255, np.uint8), np.zeros((5, values), np.float32), basis, settings
    )
    np.testing.assert_allclose(found[0] / UNIT, [[0.6, -0.8]] * 5, atol=3e-3)
