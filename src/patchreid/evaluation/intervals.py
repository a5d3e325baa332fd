"""A 95% interval for the difference between two methods, from trials that share people.

More trials reuse the same people, so the spread over trials divided by √trials is far too narrow. This is
the wider of two intervals that allow for that: Nadeau and Bengio's corrected resampled t, and one that is
clustered by test person, which still works where there is one trial or the trials happen to agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from patchreid.arrays import Array

_QUANTILE = 0.975


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float


def paired_interval(differences: Sequence[Array], people: Sequence[Array], training_people: int) -> Interval:
    """For each trial, `differences` [probe] between −1 and 1, and `people` [probe], who each probe shows.

    One trial says nothing about other training sets, so its interval holds for that training set only.
    """
    means = np.array([values.mean() for values in differences])
    mean = float(means.mean())
    shares = [(values - mean) / len(values) / len(means) for values in differences]
    width = _clustered_width(np.concatenate(shares), np.concatenate(people))
    if len(means) > 1:
        test_people = float(np.mean([len(np.unique(shown)) for shown in people]))
        width = max(width, _resampled_width(means, test_people / training_people))
    return Interval(mean, max(mean - width, -1.0), min(mean + width, 1.0))


def _resampled_width(means: Array, test_to_training: float) -> float:
    variance = (1 / len(means) + test_to_training) * means.var(ddof=1)
    return float(stdtrit(len(means) - 1, _QUANTILE) * np.sqrt(variance))


def _clustered_width(residuals: Array, people: Array) -> float:
    by_person = np.bincount(np.unique(people, return_inverse=True)[1], residuals)
    count = len(by_person)
    # Half an imagined person at each extreme: a few people who all agree do not prove a difference exact.
    variance = np.square(by_person).sum() * count / (count - 1) + 1 / count**2
    return float(stdtrit(count - 1, _QUANTILE) * np.sqrt(variance))
