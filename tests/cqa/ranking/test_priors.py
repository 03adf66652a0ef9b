from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import stk
from stk.cqa.ranking.priors import Candidates, Correction
from stk.learning.ranking_scores import reciprocal_ranks

CANDIDATES = 20


def simulated(n_queries, usefulness, seed):
    """The right candidate is drawn by its prior, and by the first feature as far as that is useful."""
    rng = np.random.default_rng(seed)
    priors = rng.normal(0, 1.5, (n_queries, CANDIDATES))
    features = rng.normal(size=(n_queries, CANDIDATES, 10))
    merits = priors + usefulness * features[:, :, 0] + rng.gumbel(size=priors.shape)
    relevant = (merits == merits.max(axis=1, keepdims=True)).ravel()
    queries = np.arange(n_queries).repeat(CANDIDATES)
    return Candidates(queries, priors.ravel(), features.reshape(-1, 10), relevant, np.ones(len(queries)))


def test_a_useful_feature_corrects_the_index_on_held_out_queries():
    correction = Correction.fit(simulated(300, 1.5, seed=0), seed=0)
    queries, priors, features, relevant, _ = simulated(300, 1.5, seed=1)
    corrected = correction.apply(priors, features, np.zeros(len(priors)))
    assert correction.coefficients.argmax() == 0
    assert (
        reciprocal_ranks(queries, relevant, corrected).mean() > reciprocal_ranks(queries, relevant, priors).mean() + 0.1
    )


@pytest.mark.parametrize(("n_queries", "usefulness"), [(200, 0), (60, 0), (10, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_useless_features_or_few_links_change_nothing(n_queries, usefulness, seed):
    assert not Correction.fit(simulated(n_queries, usefulness, seed), seed).changes_scores


def test_a_ranker_trained_on_few_links_gives_the_indexs_own_scores(forum, pairs):
    queries = [
        replace(pair.new, duplicate_of=pair.related.id) for pair, relevant in zip(*pairs, strict=True) if relevant
    ]
    index = stk.QuestionIndex().fit(forum)
    X, y = index.training_pairs(queries[:8])
    ranker = stk.QuestionRanker().fit(X, y)
    assert_allclose(ranker.decision_function(X), [pair.prior for pair in X])
    assert stk.QuestionIndex(ranker).fit(forum).search(queries[-1]) == index.search(queries[-1])

    same, other = ranker.decision_function(
        [("Night buses?", "Do buses run at night?"), ("Night buses?", "Cheap flats")]
    )
    assert same > other  # a pair with no prior is scored by the features alone


def test_a_ranker_trained_on_plain_pairs_moves_the_indexs_scores_a_little(default_ranker, forum):
    plain, ranked = (stk.QuestionIndex(ranker).fit(forum) for ranker in (None, default_ranker))
    (without,), (with_ranker,) = (index.search("My landlord has kept the deposit", top=1) for index in (plain, ranked))
    assert with_ranker.question == without.question
    assert 0 < abs(with_ranker.score - without.score) < 0.1


def test_a_ranker_knows_its_own_forum_from_another(default_ranker, forum):
    languages = ["Python", "Java", "Rust", "Haskell", "C++", "Go"]
    tasks = ["sort an array", "parse JSON", "compile a regex", "catch an exception", "free a pointer"]
    programming = [stk.Question(f"How to {task} in {language}") for language in languages for task in tasks]
    assert default_ranker.knows_forum(forum)
    assert not default_ranker.knows_forum(programming)
    assert default_ranker.knows_forum(programming[:3])
