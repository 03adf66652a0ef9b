from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

import stk
from stk.cqa.ranking import contrastive
from stk.cqa.ranking.features.base import FeatureGroup, Shared
from stk.cqa.ranking.features.category import Category
from stk.cqa.ranking.features.overlap import Overlap
from stk.cqa.ranking.features.table import GROUPS, NAMED
from stk.cqa.ranking.features.trees import TreeKernels
from stk.cqa.ranking.profiling import Profiler
from stk.cqa.ranking.scaling import Scaling
from stk.cqa.ranking.word_vectors import PaperVectors
from stk.lexicon.vectors import unit_rows

SHARED = Shared(PaperVectors(), 1)


def parsed(*pairs):
    return Profiler(stk.Parser()).matches([stk.Pair(*pair) for pair in pairs])


@pytest.mark.parametrize("features", [name for name in NAMED if name != "rank"])
def test_each_group_learns_something(pairs, classifier, features):
    X, y = pairs
    types = classifier if features == "answer_types" else None
    scores = stk.QuestionRanker(features, answer_types=types).fit(X, y).decision_function(X)
    assert scores[y].mean() > scores[~y].mean()


def test_the_rank_is_learnt_where_there_is_one(pairs):
    X, y = pairs
    ranks = np.where(y, 1, 9)
    X = [replace(pair, rank=ranks[i]) if i % 2 else pair for i, pair in enumerate(X)]
    ranker = stk.QuestionRanker("rank").fit(X, y)
    first, unknown, late = ranker.decision_function([("a", "b", rank) for rank in (1, None, 9)])
    assert first > unknown > late


def test_a_new_group_is_a_class_and_a_line_in_the_table(monkeypatch):
    class Shouting(FeatureGroup):
        size = 1

        def values(self, matches, shared):
            return [[match.pair.related.title.isupper()] for match in matches]

    monkeypatch.setitem(GROUPS, "rank", Shouting)
    ranker = stk.QuestionRanker("rank").fit([("a", "BUY NOW"), ("a", "b")], [False, True])
    assert ranker.predict([("c", "d"), ("c", "FREE")]).tolist() == [True, False]


def test_overlap_by_hand():
    banks = "Where are the banks?"
    river = stk.Question("Is the bank near the river?", answers=["No idea"])
    forth, back = Overlap().values(parsed((banks, river), (river, banks)), SHARED)
    assert forth[:8] == pytest.approx([4 / 6, 1, 2 / 4, 2 / 5, 4 / 5, 1, 1 / 2, 1 / 2])
    assert forth[-4:-1] == [0, 0, 0]
    assert np.isnan(back[-4:]).all()


def test_tree_kernels_are_highest_for_the_same_question():
    question = "Where is a good dentist?"
    matches = parsed((question, question), (question, "Where is a cheap dentist?"), (question, "Sell my car."))
    same, near, far = TreeKernels().values(matches, SHARED)
    assert_allclose(same, 1)
    assert (same > near).all()
    assert (near > far).all()


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("Why does my C++ build fail?", "My C++ build fails", "My C# build fails"),
        ("The heating does not work", "Heating doesn't work", "Heating does work"),
        ("Where is a cafe?", "Any café?", "Any cave?"),
        ("Pharmacy", "<p>A <b>pharmacy</b></p>", '<p>A <a href="pharmacy.html">garage</a></p>'),
        ("My physician has left", "Looking for a new doctor", "Looking for a new bicycle"),
        ("怎么买火车票", "火车票在哪里买", "怎么做米饭"),
    ],
)
def test_the_defaults_read_what_changes_meaning(default_ranker, query, right, wrong):
    better, worse = default_ranker.decision_function([(query, right), (query, wrong)])
    assert better > worse


def test_the_contrastive_gradient_is_that_of_its_loss():
    def loss(vectors):
        first, second = np.split(unit_rows(vectors), 2)
        logits = first @ second.T / contrastive.TEMPERATURE
        return -contrastive.TEMPERATURE * sum(special.log_softmax(logits, axis).trace() for axis in (0, 1))

    vectors, direction = np.random.default_rng(0).normal(size=(2, 10, 4))
    slope = (loss(vectors + 1e-6 * direction) - loss(vectors - 1e-6 * direction)) / 2e-6
    assert (contrastive._gradient(vectors) * direction).sum() == pytest.approx(slope, rel=1e-5)


def test_the_archive_teaches_the_forums_own_words(pairs):
    threads = [
        (f"{title} {number}", description)
        for number in range(40)
        for title, description in (("zorp", "blick"), ("quax", "frum"), ("wug", "tove"))
    ]
    probes = [("zorp", "blick"), ("zorp", "frum")]
    without = stk.QuestionRanker().fit(*pairs).decision_function(probes)
    taught = stk.QuestionRanker().fit(*pairs, archive=threads).decision_function(probes)
    assert taught[0] - taught[1] > without[0] - without[1] + 0.3


def test_a_gap_gets_what_the_other_features_predict():
    values = np.random.default_rng(0).normal(size=500)
    features = np.c_[values, np.where(np.arange(500) % 3, 2 * values, np.nan), np.full(500, np.nan)]
    scaled = Scaling.fit(features).apply(np.array([[1, np.nan, np.nan], [1, 2, 99]]))
    assert_allclose(scaled[0], scaled[1], atol=0.15)


def test_a_training_pair_gets_its_category_from_an_svm_that_never_saw_its_query(pairs, monkeypatch):
    trained_on = Category.trained_on

    def recording(matches, shared):
        group = trained_on(matches, shared)
        group.seen = {match.pair.new for match in matches}
        return group

    def whether_seen(self, matches, shared):
        return np.array([[match.pair.new in self.seen] * 2 for match in matches])

    monkeypatch.setattr(Category, "trained_on", staticmethod(recording))
    monkeypatch.setattr(Category, "values", whether_seen)
    matches = Profiler().matches(pairs[0])
    fitted, held_out = Category().fit(matches, SHARED)
    assert fitted.values(matches, SHARED).all()
    assert not held_out.any()
