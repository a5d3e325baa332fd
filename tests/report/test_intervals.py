import numpy as np
import pytest
from report.interval_simulation import WORLDS, coverage
from scipy import stats

from patchreid.evaluation.intervals import Interval, paired_interval
from patchreid.report.ablations import verdict


@pytest.mark.parametrize("name", [name for name in WORLDS if name != "1 trial"])
def test_the_interval_covers_the_truth(name):
    # Two standard errors of 400 repeats below 95%.
    assert coverage(WORLDS[name], 400)["patchreid"][0] >= 92.8


def test_the_naive_interval_does_not():
    assert coverage(WORLDS["632 people, 10 trials"], 200)["naive"][0] < 75


def test_trials_that_disagree_get_the_corrected_resampled_t():
    differences = [(np.arange(100) < wins).astype(float) for wins in (10, 30, 20, 40)]
    interval = paired_interval(differences, [np.arange(100)] * 4, training_people=200)
    width = stats.t.ppf(0.975, 3) * np.sqrt(1 / 4 + 100 / 200) * np.std([0.1, 0.3, 0.2, 0.4], ddof=1)
    assert (interval.low, interval.mean, interval.high) == pytest.approx((0.25 - width, 0.25, 0.25 + width))


def test_repeating_the_same_people_adds_no_certainty():
    values, people = np.resize([1.0, 0, 0, -1, 1], 50), np.arange(50)
    once = paired_interval([values], [people], 50)
    repeated = paired_interval([np.repeat(values, 3)] * 10, [np.repeat(people, 3)] * 10, 50)
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_a_few_people_who_all_agree_leave_doubt():
    interval = paired_interval([np.zeros(5)] * 3, [np.arange(5)] * 3, 5)
    assert interval.low < -0.3 < 0.3 < interval.high


def test_verdicts():
    intervals = Interval(2, 1, 3), Interval(1, 0, 2), Interval(-2, -3, -1)
    assert [verdict(each) for each in intervals] == ["holds", "inconclusive", "contradicted"]
