"""The learner of PatMatch and SalMatch: C and the bandwidth by validation, then RankSVM."""

import functools
from collections.abc import Sequence

import numpy as np

from patchreid.arrays import Array
from patchreid.evaluation.ranking import evaluate
from patchreid.salience.matching import MatchedPatches, MatchingFeatures
from patchreid.salience.ranksvm import Solution, solve_ranksvm

_VALIDATION_TOLERANCE = 1e-2


def fit_weights(
    features: MatchingFeatures, same: Array, different: Array, c: float, tolerance: float
) -> Solution:
    size = int(np.prod(features.weight_shape))
    return solve_ranksvm(features.score, features.weighted_sum, size, same, different, c, tolerance)


def validate(
    matches: MatchedPatches,
    probe_people: Array,
    gallery_people: Array,
    same: Array,
    cs: Sequence[float],
    bandwidths: Sequence[float],
    rng: np.random.Generator,
) -> tuple[float, float]:
    """The best C at the first bandwidth, and the best bandwidth at that C. The earlier of equals wins.

    Each half of the training people is ranked with weights fitted on the other, and mAP decides.
    """
    if len(cs) == len(bandwidths) == 1:
        return cs[0], bandwidths[0]
    people = np.array_split(rng.permutation(np.unique(probe_people)), 2)
    halves = [(np.isin(probe_people, half), np.isin(gallery_people, half)) for half in people]
    different = probe_people[:, None] != gallery_people

    @functools.lru_cache(maxsize=2)
    def features(half: int, bandwidth: float) -> MatchingFeatures:
        return matches.subset(*halves[half]).into_features(bandwidth)

    @functools.cache
    def precision(c: float, bandwidth: float) -> float:
        total = 0.0
        for fitted, held in ((0, 1), (1, 0)):
            inside, outside = np.ix_(*halves[fitted]), np.ix_(*halves[held])
            solution = fit_weights(
                features(fitted, bandwidth), same[inside], different[inside], c, _VALIDATION_TOLERANCE
            )
            # An image that is on both sides must not find itself.
            scores = np.where(
                (same | different)[outside], features(held, bandwidth).score(solution.weights), -np.inf
            )
            total += evaluate(
                scores, probe_people[halves[held][0]], gallery_people[halves[held][1]]
            ).measures()["mAP"]
        return total

    c = max(cs, key=lambda c: precision(c, bandwidths[0]))
    return c, max(bandwidths, key=lambda bandwidth: precision(c, bandwidth))
