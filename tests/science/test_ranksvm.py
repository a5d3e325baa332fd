import itertools

import numpy as np
import pytest
from scipy.optimize import minimize

from patchreid.salience.learner import validate
from patchreid.salience.matching import MatchedPatches
from patchreid.salience.ranksvm import solve_ranksvm


def cutting_planes(phi, relevant, irrelevant, c):
    """Eq. 17 as written: one slack per probe, and its most violated partial order added each round."""
    probes, _, size = phi.shape
    constraints, point = [], np.zeros(size + probes)
    while True:
        added = 0
        for u in range(probes):
            differences = np.array(
                [a - b for a, b in itertools.product(phi[u, relevant[u]], phi[u, irrelevant[u]])]
            )
            orders = np.array(list(itertools.product([1, -1], repeat=len(differences))))
            delta_psi = (1 - orders) @ differences / len(differences)
            loss = (1 - orders).mean(axis=1) / 2
            worst = (loss - delta_psi @ point[:size]).argmax()
            if loss[worst] - delta_psi[worst] @ point[:size] > point[size + u] + 1e-7:
                constraints.append(np.r_[delta_psi[worst], np.eye(probes)[u], loss[worst]])
                added += 1
        if not added:
            return point[:size], point[:size] @ point[:size] / 2 + c * point[size:].sum()
        rows = np.array(constraints)
        point = minimize(
            lambda z: z[:size] @ z[:size] / 2 + c * z[size:].sum(),
            point,
            jac=lambda z: np.r_[z[:size], np.full(probes, c)],
            bounds=[(None, None)] * size + [(0, None)] * probes,
            constraints={
                "type": "ineq",
                "fun": lambda z, r=rows: r[:, :-1] @ z - r[:, -1],
                "jac": lambda z, r=rows: r[:, :-1],
            },
            method="SLSQP",
            options={"ftol": 1e-12, "maxiter": 500},
        ).x


def solve(phi, relevant, irrelevant, c, tolerance):
    return solve_ranksvm(
        lambda w: phi @ w, lambda a: np.tensordot(a, phi), phi.shape[2], relevant, irrelevant, c, tolerance
    )


@pytest.mark.parametrize("c", [0.05, 1, 10])
@pytest.mark.parametrize("gallery_people", [[0, 1, 2, 3, 4], [0, 1, 2, 3, 4, 0, 1]])
def test_reaches_the_cutting_plane_optimum(c, gallery_people):
    relevant = np.arange(5)[:, None] == gallery_people
    irrelevant = ~relevant
    irrelevant[0, 4] = False
    phi = np.random.default_rng(0).normal(size=(*relevant.shape, 4)) + 0.6 * relevant[..., None]
    weights, optimum = cutting_planes(phi, relevant, irrelevant, c)
    solution = solve(phi, relevant, irrelevant, c, 1e-5)
    assert solution.relative_gap <= 1e-5
    assert solution.objective == pytest.approx(optimum, rel=2e-5)
    np.testing.assert_allclose(solution.weights, weights, atol=0.02)


def test_identical_features_give_zero_weights():
    relevant = np.eye(4, dtype=bool)
    assert not solve(np.ones((4, 4, 3)), relevant, ~relevant, 1, 1e-3).weights.any()


def test_validation_prefers_the_bandwidth_that_can_tell_matches_apart():
    rng, people = np.random.default_rng(0), np.arange(20)
    same = people[:, None] == people
    distance = (rng.integers(90, 110, (20, 20, 6)) - 15 * same[..., None]).astype(np.uint8)
    before = distance.copy()
    # At a bandwidth of 5, every similarity is 0.
    assert validate(MatchedPatches(distance), people, people, same, [1.0], [5, 80], rng) == (1.0, 80)
    np.testing.assert_array_equal(distance, before)
