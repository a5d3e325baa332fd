"""Section 4.2 of Shen et al., against its equations as plain loops."""

import numpy as np
import pytest
from samples import DEFAULTS, SMALL_LINKS, changed

from patchreid.correspondence import boosting
from patchreid.correspondence.held_out import GALLERY, STEPS, HeldOut, View, score_held_out
from patchreid.correspondence.links import Links
from patchreid.correspondence.structure import initial_structure
from patchreid.features.grid import Grid
from patchreid.metrics.projection import UNIT

LINKS, PROBES = SMALL_LINKS, 12
SETTINGS = changed(DEFAULTS.shen.boosting, binary_ranges=(2, 4))


@pytest.fixture(scope="module")
def held_out():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(PROBES, len(LINKS), GALLERY))
    scores[np.arange(PROBES), :, np.arange(PROBES)] += 0.4
    rivals = (np.arange(GALLERY) != np.arange(PROBES)[:, None]) & (np.arange(GALLERY) < 50)
    return HeldOut(np.rint(scores * STEPS).astype(np.int16), np.arange(PROBES), rivals, np.zeros((PROBES, 2)))


def rank_under(held_out, probe, links):
    totals = [sum(int(held_out.scores[probe, link, place]) for link in links) for place in range(GALLERY)]
    return 1 + sum(totals[place] >= totals[probe] for place in range(50) if place != probe)


def cmc_under(held_out, links):
    return np.mean([rank_under(held_out, probe, links) <= 5 for probe in range(PROBES)])


def test_equation_6_on_the_papers_grids():
    links = Links.within(Grid((128, 48), (24, 18), (8, 6)), Grid((128, 48), (24, 18), (4, 3)), 32)
    expected = np.zeros((84, 297))
    for i, j in np.ndindex(84, 297):
        distance = abs(j - (2 * (i // 6) * 11 + 2 * (i % 6)))
        expected[i, j] = 1 / (distance + 1) if distance < 32 else 0
    np.testing.assert_allclose(
        links.as_matrix(initial_structure(links)), expected / expected.sum(1, keepdims=True)
    )
    assert np.diff(links.starts).max() == 63


def test_each_probe_gets_the_binary_structure_that_ranks_its_match_best(held_out):
    found = boosting.binary_structures(held_out, LINKS, (2, 4))
    for probe in range(PROBES):
        own = held_out.scores[probe, :, probe] - 1e-3 * LINKS.distance
        candidates = [
            [np.where((LINKS.probe == i) & (LINKS.distance < reach), own, -np.inf).argmax() for i in range(6)]
            for reach in (2, 3, 4)
        ]
        assert found[probe].tolist() == min(candidates, key=lambda links: rank_under(held_out, probe, links))
    average = boosting.simple_average(found, LINKS)
    assert average.tolist() == [np.mean([link in own for own in found]) for link in range(len(LINKS))]


@pytest.mark.parametrize("mean", ["geometric", "arithmetic"])
def test_one_round_equals_equations_7_to_12(held_out, mean):
    settings = changed(SETTINGS, max_rounds=1, keep="last", mean_similarity=mean)
    binary = boosting.binary_structures(held_out, LINKS, (2, 4))
    result = boosting.boost(
        held_out, binary, LINKS, 4, settings, DEFAULTS.shen.matching, np.random.default_rng(0)
    )

    phi = np.exp(held_out.true_scores().astype(float) / settings.temperature)
    mean_phi = phi.mean(axis=0) if mean == "arithmetic" else phi.prod(axis=0) ** (1 / PROBES)
    # 20 structures a round takes all 12.
    priors = np.array([cmc_under(held_out, links) for links in binary])
    update = np.zeros(len(LINKS))
    for links, prior in zip(binary, priors / priors.sum(), strict=True):
        link_weights = np.array([cmc_under(held_out, [link]) for link in links])
        importance = np.zeros(6)
        for s in range(6):
            impact = np.array([1 / (abs(i - s) + 1) if abs(i - s) < 4 else 0 for i in range(6)])
            importance += impact / impact.sum() * link_weights[s] / link_weights.sum()
        for i in range(6):
            own = np.flatnonzero(LINKS.probe == i)
            conditional = np.array(
                [1 if link == links[i] else mean_phi[link] / mean_phi[links[i]] for link in own]
            )
            update[own] += conditional / conditional.sum() * importance[i] * prior
    np.testing.assert_allclose(result.structure, 0.8 * initial_structure(LINKS) / 6 + 0.2 * update, rtol=1e-5)


def test_selection_takes_half_from_each_half():
    ranks = np.random.default_rng(0).permutation(100)
    chosen = boosting.select_structures(ranks, 20, np.random.default_rng(1))
    assert len(set(chosen)) == 20
    assert (ranks[chosen] < 50).sum() == 10


def test_the_round_with_the_lowest_equation_5_is_kept(held_out):
    matching, binary = DEFAULTS.shen.matching, boosting.binary_structures(held_out, LINKS, (2, 4))
    settings = changed(SETTINGS, patience=None)
    result = boosting.boost(held_out, binary, LINKS, 4, settings, matching, np.random.default_rng(0))
    kept = held_out.ranks(boosting.held_out_totals(held_out, result.structure, LINKS, matching)).mean()
    assert kept == result.history[:, 0].min() == result.history[result.kept_round, 0]
    assert result.history[-1, 2] < settings.tolerance < result.history[-2, 2]


@pytest.mark.parametrize(("folds", "low", "high"), [(2, 22, 42), (1, 1, 3)])
def test_unrelated_pairs_rank_at_chance_only_when_held_out(folds, low, high):
    rng = np.random.default_rng(0)
    probes, gallery = (
        View(
            (rng.normal(size=(128, grid.size, 32)) * UNIT / 6).astype(np.int16),
            np.arange(128),
            np.zeros(128, int),
        )
        for grid in (LINKS.probe_grid, LINKS.gallery_grid)
    )
    same, settings = np.eye(128, dtype=bool), changed(SETTINGS, folds=folds)
    scored = score_held_out(probes, gallery, same, LINKS, DEFAULTS.shen.metric, settings, rng)
    totals = boosting.held_out_totals(scored, initial_structure(LINKS), LINKS, DEFAULTS.shen.matching)
    assert low <= scored.ranks(totals).mean() <= high
