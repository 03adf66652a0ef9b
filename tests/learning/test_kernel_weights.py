import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel

import stk
from stk.kernels.sums import summands
from stk.learning import kernel_weights
from stk.learning.kernel_weights import draw_sample, learn_weights
from stk.learning.labels import checked_labels

SIGNAL = stk.VectorKernel("rbf", gamma=0.5).on([0, 1])
NOISE = stk.VectorKernel("rbf", gamma=0.5).on([2, 3])


def points(n_examples=200, seed=0):
    """Only the first two of four columns bear on the label."""
    X = np.random.default_rng(seed).normal(size=(n_examples, 4))
    return X, (X[:, 0] > 0) + 2 * (X[:, 1] > 0)


def regression(labels):
    X, _ = points(len(labels))
    grams = np.array([rbf_kernel(X[:, :2]), rbf_kernel(X[:, 2:])], np.float32)
    checked = checked_labels(labels, len(labels), sample_weight=1 + np.arange(len(labels)) % 2)
    return kernel_weights._LeaveOneOut(grams, checked, np.array([0.5, 0.5])), grams


@pytest.mark.parametrize("several", [False, True])
def test_the_gradient_is_that_of_the_loss(several):
    _, codes = points(40)
    loss, _ = regression([[code, 7] if code % 2 else [code] for code in codes] if several else codes)
    point = loss.start + np.array([0.3, -0.2, 0.5, -0.4, 0.1])
    steps = 0.01 * np.eye(len(point))
    slopes = [
        (loss.loss_and_gradient(point + step)[0] - loss.loss_and_gradient(point - step)[0]) / 0.02 for step in steps
    ]
    assert_allclose(loss.loss_and_gradient(point)[1], slopes, atol=2e-3)


def test_the_residuals_are_those_of_refitting_without_each_example():
    _, codes = points(20)
    loss, grams = regression(codes)
    gram = grams.mean(axis=0) + kernel_weights._INTERCEPT_VARIANCE
    targets = np.eye(4)[codes]
    residuals = loss._predict(np.array([0.5, 0.5]), loss.start).residuals
    for left_out in range(20):
        rest = np.arange(20) != left_out
        coefficients = np.linalg.solve(gram[np.ix_(rest, rest)] + 0.1 * np.eye(19), targets[rest])
        assert_allclose(residuals[left_out], targets[left_out] - gram[left_out, rest] @ coefficients, atol=1e-4)


def test_a_useless_kernel_is_dropped_and_its_column_is_not_read():
    X, y = points()
    kernel = stk.VectorKernel("rbf", gamma=0.5).on("signal") + stk.VectorKernel("rbf", gamma=2).on("noise")
    model = stk.TreeKernelSVC(kernel, learn_weights=True).fit([{"signal": x[:2], "noise": x[2:]} for x in X], y)
    assert model.weights_ == pytest.approx({"VectorKernel.on('signal')": 1, "VectorKernel.on('noise')": 0})
    X, y = points(seed=1)
    assert model.score([{"signal": x[:2]} for x in X], y) > 0.9


def test_weights_are_learnt_from_several_labels_too():
    X, codes = points()
    labels = [[code, "far"] if abs(x[0]) > 1 else [code] for x, code in zip(X, codes.astype(str), strict=True)]
    signal, _ = stk.TreeKernelSVC(SIGNAL + NOISE, learn_weights=True).fit(X, labels).weights_.values()
    assert signal > 0.85


def test_named_weights_and_a_named_c_stay():
    X, y = points()
    model = stk.TreeKernelSVC(0.5 * NOISE + SIGNAL + 2, C=3, learn_weights=True).fit(X, y)
    noise, signal, constant = model.weights_.values()
    assert (noise, constant, model.C_) == (0.5, 2, 3)
    assert signal > 2 * noise
    model = stk.TreeKernelSVC(1 * NOISE + 2 * SIGNAL, learn_weights=True).fit(X, y)
    assert list(model.weights_.values()) == [1, 2]
    assert model.C_ != 10


def test_nothing_is_learnt_unless_it_is_asked_for():
    model = stk.TreeKernelSVC(SIGNAL + NOISE).fit(*points())
    assert (list(model.weights_.values()), model.C_) == ([1, 1], 10)


def test_the_scale_of_a_kernel_does_not_matter():
    X, y = points()
    model = stk.TreeKernelSVC(stk.VectorKernel().on([0, 1]) + NOISE, learn_weights=True)
    moved = X * [1000, 1000, 1, 1] + [5000, 5000, 0, 0]
    assert_allclose(clone(model).fit(moved, y).decision_function(moved), model.fit(X, y).decision_function(X), atol=0.1)


def test_wrong_labels_lower_c(parsed):
    trees, labels = parsed[0][:300], np.array(parsed[1][:300])
    shuffled = np.where(np.arange(300) % 2, labels, labels[::-1])
    model = stk.TreeKernelSVC(learn_weights=True)
    assert clone(model).fit(trees, shuffled).C_ < model.fit(trees, labels).C_ / 3


def test_an_easy_task_gets_a_high_c():
    assert stk.TreeKernelSVC(SIGNAL, learn_weights=True).fit(*points()).C_ > 10


def test_repeated_examples_do_not_reward_a_kernel_that_only_memorises():
    X, y = points(100)
    memory = stk.VectorKernel("rbf", gamma=1000).on([2, 3])
    noisy = np.where(np.arange(len(y)) % 4, y, y[::-1])
    model = stk.TreeKernelSVC(SIGNAL + memory, learn_weights=True)
    once = clone(model).fit(X, noisy).weights_
    assert model.fit(np.tile(X, (3, 1)), np.tile(noisy, 3)).weights_ == pytest.approx(once, abs=0.02)


def test_a_kernel_that_is_not_positive_definite_or_is_constant_does_no_harm():
    X, y = points()
    X[:, 3] = 1
    kernel = SIGNAL + stk.VectorKernel("sigmoid", gamma=5).on([0, 2]) + stk.VectorKernel().on([3])
    model = stk.TreeKernelSVC(kernel, learn_weights=True).fit(X, y)
    assert model.score(X, y) > 0.9
    assert model.weights_["VectorKernel.on([3])"] == 0
    assert stk.TreeKernelSVC(kernel, learn_weights=True).fit(np.ones((4, 4)), list("abab")).C_ == 10


def test_costly_kernels_go_together_unless_they_are_worth_it():
    X, y = points()
    parts = summands(SIGNAL + SIGNAL)
    parts[1] = parts[1]._replace(weight=0.1)
    arguments = (parts, X, checked_labels(y, len(y)), np.arange(len(y)))
    assert learn_weights(*arguments).weights[1] > 0
    assert learn_weights(*arguments, costly=[1]).weights[1] == 0
    assert learn_weights(summands(NOISE + SIGNAL), *arguments[1:], costly=[1]).weights[1] > 0.9


def test_a_sample_of_many_classes_has_several_examples_of_each():
    labels = checked_labels(np.arange(20_000) % 2000, 20_000)
    rows = draw_sample(labels, np.arange(20_000))
    assert len(rows) == 2000
    assert set(np.bincount(labels.codes[rows])) == {0, 10}
