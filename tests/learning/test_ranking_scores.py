import re

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import stk


def test_measures_by_hand():
    scores = stk.ranking_scores("aaabb", [0, 1, 1, 0, 0], [3, 2, -1, 1, -1])
    ranking = {"MAP": (1 / 2 + 2 / 3) / 4, "AvgRec": (0 + 0.5 + 8) / 10, "MRR": 1 / 4}
    assert scores == pytest.approx(ranking | {"Acc": 0.4, "P": 1 / 3, "R": 0.5, "F1": 0.4})


def test_the_cutoff_says_how_many_candidates_count():
    relevant = np.arange(20) == 14
    scores = -np.arange(20)
    assert stk.ranking_scores("q" * 20, relevant, scores)["MAP"] == 0
    assert stk.ranking_scores("q" * 20, relevant, scores, cutoff=15)["MAP"] == pytest.approx(1 / 15)
    assert stk.ranking_scores("q" * 20, relevant, scores, cutoff=None)["MRR"] == pytest.approx(1 / 15)


def test_map_with_no_cutoff_is_scikit_learns_for_queries_in_any_order():
    rng = np.random.default_rng(0)
    queries = rng.integers(5, size=200)
    relevant = rng.random(200) < 0.3
    scores = rng.normal(size=200)
    expected = np.mean([average_precision_score(relevant[queries == q], scores[queries == q]) for q in range(5)])
    assert stk.ranking_scores(queries, relevant, scores, cutoff=None)["MAP"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("aab", [0, 1], [1, 2]), "3 queries, 2 labels"),
        (("", [], []), "0 queries"),
        (("aa", [0, 1], [1, np.nan]), "candidate 1 is NaN"),
        (("aa", [0, 1], [1, 2], None, 0), "cutoff must be a whole number above 0"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        stk.ranking_scores(*arguments)


def test_measures_agree_with_the_official_scorer_on_every_run(data):
    def table(path):
        return [line.split() for line in path.read_text().splitlines()]

    relevant = [row[4] == "true" for row in table(next(data.glob("semeval/xml/*test*relevancy")))]
    runs = list(data.glob("semeval/runs/*/*.score"))
    assert len(runs) == 28
    for path in runs:
        queries, _, _, scores, said = zip(*table(path.with_suffix("")), strict=True)
        ours = stk.ranking_scores(queries, relevant, scores, np.array(said) == "true")
        ours["MRR"] *= 100
        official = [float(value) for value in re.search(r"ALL SCORES:(.*)", path.read_text())[1].split()]
        names = ("MAP", "AvgRec", "MRR", "P", "R", "F1", "Acc")
        assert [ours[name] for name in names] == pytest.approx(official, abs=5.1e-5), path
