import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patchreid import PatchreidError, evaluate, summarise
from patchreid.evaluation.ranking import best_entries


def test_a_worked_example():
    result = evaluate([[3, 9, 1, 5], [1, 2, 3, 0]], ["a", "b"], ["a", "b", "c", "b"])
    assert result.match_rank.tolist() == [2, 2]
    np.testing.assert_allclose(result.average_precision, [1 / 3, (1 / 2 + 2 / 4) / 2])
    assert result.cmc().tolist() == [0, 100, 100]
    assert result.measures()["rank50"] == 100


def test_equal_scores_rank_last():
    result = evaluate(np.zeros((6, 6)), range(6), range(6))
    assert result.match_rank.tolist() == [6] * 6
    assert result.measures()["mAP"] == pytest.approx(100 / 6)


@pytest.mark.parametrize(
    ("scores", "probes", "message"),
    [([[0, np.nan]], ["a"], "NaN"), ([[0, 1, 2]], ["a"], "1 probes × 2"), ([[0, 1]], ["z"], "'z'")],
)
def test_bad_input_is_an_error(scores, probes, message):
    with pytest.raises(PatchreidError, match=message):
        evaluate(scores, probes, ["a", "b"])


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=1, max_size=12))
def test_ranks_equal_sorting_with_the_match_last_among_ties(entries):
    people, scores = map(np.array, zip(*entries, strict=True))
    ordered = [person for person, _ in sorted(entries, key=lambda entry: (-entry[1], entry[0] == people[0]))]
    hits = [place for place, person in enumerate(ordered, 1) if person == people[0]]
    result = evaluate(scores[None], people[:1], people)
    assert result.match_rank[0] == list(dict.fromkeys(ordered)).index(people[0]) + 1
    assert result.average_precision[0] == pytest.approx(np.mean([k / hit for k, hit in enumerate(hits, 1)]))
    assert people[best_entries(scores[None], people[:1], people, 10)[0]].tolist() == list(
        dict.fromkeys(ordered)
    )


def test_summary_gives_mean_and_sample_deviation():
    right, wrong = (evaluate(sign * np.eye(2), [0, 1], [0, 1]) for sign in (1, -1))
    row = summarise([right, wrong])
    assert (row["rank1"], row["rank1_std"], row["mAP"], row["trials"]) == (50, 70.71, 75, 2)
    assert summarise([right])["rank1_std"] is None
