"""Regression and preference ranking."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC, SVR

import stk
from stk.learning.preferences import Preferences

KERNEL = stk.SubsetTreeKernel()


@pytest.fixture(scope="module")
def trees(parsed):
    return parsed[0][:90]


@pytest.fixture(scope="module")
def sizes(trees):
    return np.array([tree.n_nodes for tree in trees], float)


def test_regression_is_an_svr_on_standardised_targets(trees, sizes):
    mean, deviation = sizes[:60].mean(), sizes[:60].std()
    plain = SVR(kernel=KERNEL, C=2).fit(trees[:60], (sizes[:60] - mean) / deviation)
    model = stk.TreeKernelSVR(KERNEL, 2).fit(trees[:60], sizes[:60])
    assert_allclose(model.predict(trees[60:]), mean + deviation * plain.predict(trees[60:]), atol=0.05)


def test_an_example_with_no_weight_is_left_out_of_a_regression(trees, sizes):
    weighted = stk.TreeKernelSVR(KERNEL).fit(trees, sizes, sample_weight=np.arange(90) % 3 > 0)
    rows = np.flatnonzero(np.arange(90) % 3)
    without = stk.TreeKernelSVR(KERNEL).fit([trees[row] for row in rows], sizes[rows])
    assert_allclose(weighted.predict(trees), without.predict(trees), atol=1e-9)


def test_repeated_examples_with_random_targets_cannot_be_predicted(trees):
    targets = np.tile(np.random.default_rng(0).normal(size=90), 3)
    predicted = stk.TreeKernelSVR(KERNEL).fit_cross_validated(trees * 3, targets).predicted
    assert np.corrcoef(predicted, targets)[0, 1] < 0.3


def test_equal_targets_are_predicted(trees, tmp_path):
    stk.TreeKernelSVR().fit(trees[:5], [7] * 5).save(tmp_path / "m.stk")
    assert_allclose(stk.load(tmp_path / "m.stk").predict(trees[5:8]), 7)


@pytest.mark.parametrize("target", ["high", "inf", ["1"]])
def test_a_target_must_be_a_number(trees, target):
    with pytest.raises(ValueError, match="example 1 has the target"):
        stk.TreeKernelSVR().fit(trees[:2], ["0.5", target])


def test_ranking_is_an_svm_on_the_preference_kernel(trees, sizes):
    queries = np.arange(40) // 4
    ranker = stk.TreeKernelRanker(KERNEL, C=1).fit(trees[:40], sizes[:40], queries)
    same_query = [(a, b) for a in range(40) for b in range(40) if queries[a] == queries[b] and sizes[a] != sizes[b]]
    pairs = [(trees[a], trees[b]) for a, b in same_query]
    # Each pair is there in both orders, which halves its cost and makes the intercept 0.
    kernel = stk.PreferenceKernel(KERNEL)
    plain = SVC(kernel="precomputed", C=0.5).fit(kernel.gram(pairs), [sizes[a] > sizes[b] for a, b in same_query])
    expected = plain.decision_function(kernel.gram(list(zip(trees[40:60], trees[60:80], strict=True)), pairs))
    assert_allclose(ranker.predict(trees[40:60]) - ranker.predict(trees[60:80]), expected, atol=0.02)


def test_a_large_query_is_sampled_and_its_pairs_keep_their_total_weight():
    targets = np.random.default_rng(0).permutation(1000)
    pairs = Preferences.of(np.zeros(1000, int), targets)
    assert len(set(zip(pairs.better, pairs.worse, strict=True))) == 100_000
    assert (targets[pairs.better] > targets[pairs.worse]).all()
    assert pairs.multiplicity.sum() == pytest.approx(1000 * 999 / 2)


def test_tied_scores_do_not_gain_from_the_order_of_the_file():
    ranker = stk.TreeKernelRanker().fit(["(A a)", "(B b)"], [1, -1])
    unknown = ["(C c)", "(D d)"]
    assert ranker.scores(unknown, [1, -1], ranker.predictions(unknown)).ranking["MAP"] == 0.5


def test_queries_with_no_order_are_refused(trees):
    with pytest.raises(ValueError, match="no order"):
        stk.TreeKernelRanker().fit(trees[:4], [1, 1, 0, 0], groups="aabb")
