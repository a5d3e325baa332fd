"""Structural RankSVM with the AUC loss (Eq. 17), solved to a certified duality gap.

The most violated partial order swaps exactly the pairs with 2wᵀδΦ < 1, so the slack of probe u is
the mean of max(0, 1 − 2wᵀδΦ) over its (relevant, irrelevant) pairs. We minimise that directly: L-BFGS
on a rounded hinge, whose slopes are a feasible dual point of the exact problem and bound its optimum.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from patchreid.arrays import Array
from patchreid.errors import PatchreidError
from patchreid.kernels import kernel

_ROUNDINGS = 0.25 ** np.arange(1, 12)
_STEPS_PER_ROUNDING = 500


@dataclass(frozen=True)
class Solution:
    weights: Array
    objective: float
    relative_gap: float
    passes: int


def solve_ranksvm(
    score: Callable[[Array], Array],
    weighted_sum: Callable[[Array], Array],
    size: int,
    relevant: Array,
    irrelevant: Array,
    c: float,
    tolerance: float,
) -> Solution:
    """Find weights [size] whose objective is within `tolerance` (relative) of the optimum.

    Φ is never formed: `score(w)` gives wᵀΦ as [probe, gallery], and `weighted_sum(a)` gives Σ a·Φ.
    `relevant` and `irrelevant` are bool [probe, gallery].
    """
    best, objective, bound, passes = np.zeros(size), np.inf, 0.0, 0

    def rounded(weights: Array, rounding: float) -> tuple[float, Array]:
        nonlocal best, objective, bound, passes
        coefficients = np.zeros(relevant.shape, np.float32)
        exact, smooth, slopes = _hinge(score(weights), relevant, irrelevant, rounding, coefficients)
        dual_weights = c * weighted_sum(coefficients)
        passes += 1
        bound = max(bound, float(c * slopes - dual_weights @ dual_weights / 2))
        if (value := weights @ weights / 2 + c * exact) < objective:
            best, objective = weights.copy(), value
        if objective - bound <= tolerance * objective:
            raise _Solved
        gradient = weights - dual_weights
        # Past this point the rounding, not the search, holds the gap open.
        if gradient @ gradient / 2 < 0.1 * c * (exact - slopes + weights @ dual_weights / c):
            raise _RoundingTooWide
        return weights @ weights / 2 + c * smooth, gradient

    options = {"maxfun": _STEPS_PER_ROUNDING, "ftol": 0, "gtol": 0, "maxcor": 20}
    for rounding in _ROUNDINGS:
        try:
            scipy.optimize.minimize(
                rounded, best, args=(rounding,), jac=True, method="L-BFGS-B", options=options
            )
        except _RoundingTooWide:
            continue
        except _Solved:
            return Solution(best, objective, (objective - bound) / max(objective, 1e-300), passes)
    gap = (objective - bound) / objective
    raise PatchreidError(
        f"RankSVM stopped at a relative gap of {gap:.1e}: raise ranksvm.tolerance or lower C"
    )


class _Solved(Exception):
    pass


class _RoundingTooWide(Exception):
    pass


@kernel
def _hinge(
    scores: Array, relevant: Array, irrelevant: Array, rounding: float, coefficients: Array
) -> tuple[float, float, float]:
    """Sums over probes of the mean hinge, rounded hinge and slope; adds −∂loss/∂score to `coefficients`."""
    exact = smooth = slopes = 0.0
    for probe in range(len(scores)):
        right = wrong = 0
        for image in range(scores.shape[1]):
            right += relevant[probe, image]
            wrong += irrelevant[probe, image]
        share = 1 / max(right * wrong, 1)
        for match in range(scores.shape[1]):
            if not relevant[probe, match]:
                continue
            pull = 0.0
            for image in range(scores.shape[1]):
                shortfall = (1 - 2 * (scores[probe, match] - scores[probe, image])) * irrelevant[probe, image]
                slope = min(max(shortfall / rounding + 0.5, 0.0), 1.0) * irrelevant[probe, image]
                exact += share * max(shortfall, 0.0)
                smooth += share * slope * (shortfall + rounding * (1 - slope) / 2)
                pull += share * slope
                coefficients[probe, image] -= 2 * share * slope
            slopes += pull
            coefficients[probe, match] += 2 * pull
    return exact, smooth, slopes
