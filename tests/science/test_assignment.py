import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from patchreid.correspondence.assignment import UNMATCHED
from patchreid.correspondence.links import Links
from patchreid.correspondence.structure import Matcher
from patchreid.features.grid import Grid
from patchreid.kernels.lanes import LANES, padded


def line(patches):
    return Grid((1, patches), (1, 1), (1, 1))


def one_to_one(matcher, scores):
    """For float32 `scores` [link, pair]."""
    pairs = scores.shape[1]
    totals, chosen = matcher.one_to_one(padded(scores[None], LANES, 2), np.arange(LANES)[None] < pairs)
    return totals[0, :pairs], chosen[0, :, :pairs]


def scipy_optimum(gains, floor):
    """Each row also gets a column of its own, for staying unmatched."""
    padded = np.hstack([gains, np.where(np.eye(len(gains)), floor, -np.inf)])
    return padded[linear_sum_assignment(padded, maximize=True)].sum()


@settings(max_examples=300)
@given(
    st.integers(1, 14),
    st.integers(1, 14),
    st.floats(0.1, 1),
    st.sampled_from([-1000.0, -2.0, 0.0]),
    st.booleans(),
    st.integers(0, 2**32 - 1),
)
def test_optimum_equals_scipys_with_forbidden_links_ties_and_too_few_columns(
    rows, columns, density, floor, ties, seed
):
    rng = np.random.default_rng(seed)
    present = rng.random((rows, columns)) < density
    present[0, 0] = True
    links = Links(line(rows), line(columns), *np.ascontiguousarray(np.nonzero(present)))
    offsets = np.where(rng.random(len(links)) < 0.2, -np.inf, -rng.integers(3, size=len(links)))
    # A column that every row likes makes long augmenting paths.
    scores = rng.normal(size=(len(links), LANES)) + 2 * rng.normal(size=(columns, LANES))[links.gallery]
    scores = (scores.round() if ties else scores).astype(np.float32)
    matcher = Matcher(links, offsets, floor)
    totals, chosen = one_to_one(matcher, scores)
    local = matcher.local(scores[None])[0][0]
    for pair in range(LANES):
        gains = np.full((rows, columns), -np.inf)
        gains[present] = scores[:, pair] + offsets
        assert abs(totals[pair] - scipy_optimum(gains, floor)) < 2e-3
        assert abs(local[pair] - np.maximum(gains.max(axis=1), floor).sum()) < 2e-3
        used = chosen[chosen[:, pair] != UNMATCHED, pair]
        assert len(set(links.gallery[used])) == len(used)
        assert (
            abs((scores[used, pair] + offsets[used]).sum() + floor * (rows - len(used)) - totals[pair]) < 2e-3
        )


def test_long_bidding_wars_end_at_the_optimum():
    """Nearly equal tastes and one column too few: bidding gives up, and the augmenting paths decide."""
    rng = np.random.default_rng(0)
    links = Links(line(20), line(19), *np.ascontiguousarray(np.nonzero(np.ones((20, 19)))))
    gains = np.linspace(0, 9, 19)[:, None] + 0.05 * rng.normal(size=(20, 19, 30))
    matcher, scores = Matcher(links, np.zeros(380), -30), gains.reshape(380, 30).astype(np.float32)
    totals = one_to_one(matcher, scores)[0]
    np.testing.assert_allclose(totals, [scipy_optimum(gains[..., k], -30) for k in range(30)], atol=1e-3)
    assert [one_to_one(matcher, scores[:, [k]])[0][0] for k in range(30)] == totals.tolist()


def test_two_patches_that_want_one_target_share_by_least_loss():
    links = Links(line(2), line(2), np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]))
    scores = np.array([[5], [4], [4.5], [0]], np.float32)
    matcher = Matcher(links, np.zeros(4), -30)
    assert matcher.local(scores[None])[0] == 9.5
    totals, chosen = one_to_one(matcher, scores)
    assert (totals[0], chosen.ravel().tolist()) == (8.5, [1, 2])
