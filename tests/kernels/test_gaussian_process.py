"""Gradients for scikit-learn's Gaussian processes."""

import numpy as np
import pytest
import twins
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, WhiteKernel

import stk

WORDS = np.random.default_rng(0).integers(3, size=(60, 4))
TREES = [
    stk.as_tree(f"(S (NP (D d{a}) (NN {['dog', 'cat', 'city'][b]})) (VP (V v{c}) (R r{d})))") for a, b, c, d in WORDS
]


def twin_gradient(kernel, name, trees):
    """A central difference of the slow twin, which has no bounds to keep within."""
    value = kernel.get_params()[name]
    above, below = (clone(kernel).set_params(**{name: value * np.exp(step)}) for step in (1e-4, -1e-4))
    return (twins.gram(above, trees, trees) - twins.gram(below, trees, trees)) / 2e-4


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(
    ("kernel", "learn"),
    [
        (stk.SemanticTreeKernel(), ("lam", "mu", "sigma", "kappa")),
        (stk.SemanticTreeKernel(lam=1, sigma=1), ("sigma", "lam")),
        (stk.PartialTreeKernel(), ("lam", "mu", "terminal_factor")),
        (stk.SubsetTreeKernel(leaves=True), ("lam",)),
    ],
    ids=str,
)
def test_gradients_are_those_of_the_twins(kernel, learn, normalize):
    kernel = clone(kernel).set_params(normalize=normalize)
    matrix, gradient = stk.GaussianProcessKernel(kernel, learn=learn)(TREES[:4], eval_gradient=True)
    assert_allclose(matrix, twins.gram(kernel, TREES[:4], TREES[:4]))
    for position, name in enumerate(learn):
        assert_allclose(gradient[:, :, position], twin_gradient(kernel, name, TREES[:4]), rtol=1e-5, atol=1e-7)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_process_finds_the_decay_that_made_its_data():
    covariance = stk.SubsetTreeKernel(lam=0.2, normalize=False).gram(TREES) + 0.01 * np.eye(len(TREES))
    targets = np.random.default_rng(0).multivariate_normal(np.zeros(len(TREES)), covariance, 40).T
    start = stk.SubsetTreeKernel(lam=0.9, normalize=False)
    process = GaussianProcessRegressor(stk.GaussianProcessKernel(start, learn=["lam"]) + WhiteKernel(0.1))
    assert process.fit(TREES, targets).kernel_.k1.kernel.lam == pytest.approx(0.2, abs=0.02)
    assert start.lam == 0.9
    adapted = ConstantKernel() * stk.GaussianProcessKernel(stk.SemanticTreeKernel(), learn=("lam", "mu", "sigma"))
    classifier = GaussianProcessClassifier(adapted).fit(TREES[:20], WORDS[:20, 0] == 0)
    assert classifier.log_marginal_likelihood_value_ > classifier.log_marginal_likelihood(adapted.theta)


def test_the_parameters_of_a_combination():
    kernel = 2.0 * stk.SubsetTreeKernel(0.3) + stk.PartialTreeKernel()
    adapted = stk.GaussianProcessKernel(kernel, learn={"lam": (0.1, 2), "k1__k1": (1, 5)})
    assert_allclose(np.exp(adapted.theta), [0.3, 0.4, 2])
    assert_allclose(np.exp(adapted.bounds), [[0.1, 2], [0.1, 2], [1, 5]])
    assert adapted.clone_with_theta(np.log([0.5, 0.6, 3])).kernel.k2.lam == pytest.approx(0.6)
    assert_allclose(adapted(TREES[:3], eval_gradient=True)[1][:, :, 2], kernel.k1.gram(TREES[:3]), rtol=1e-8)


def test_what_cannot_be_learnt_is_named():
    with pytest.raises(ValueError, match=r"'sigma'.* choices are lam"):
        stk.GaussianProcessKernel(stk.SubsetTreeKernel(), learn=["sigma"])(TREES)
    with pytest.raises(ValueError, match="sigma, whose logarithm is learnt, must be a number above 0"):
        stk.GaussianProcessKernel(stk.SemanticTreeKernel(sigma=0), learn=["sigma"])(TREES)
