"""Any finite parameters give the right values, although their products leave the range of a double."""

from decimal import Decimal
from itertools import product

import numpy as np
import pytest
import twins
from numpy.testing import assert_allclose

import stk

TREES = [
    stk.as_tree(text)
    for text in ("(S (NP (D a) (N dog)) (V ran))", "(S (NP (D a) (N cat)) (V ran))", "(NP (D a) dog (N dog))", "(dog)")
]
EXTREMES = [1e-300, 1e-30, 1e30, 1e300]


def same_label(a, b):
    return int(a.label == b.label)


def normalised(raw):
    values = [[raw(a, b) / (raw(a, a) * raw(b, b)).sqrt() for b in TREES] for a in TREES]
    return np.array(values, float)


def check(kernel, expected):
    assert_allclose(kernel.gram(TREES), expected, rtol=1e-12, atol=1e-150)
    assert_allclose(kernel.gram(TREES[:2], TREES), expected[:2], rtol=1e-12, atol=1e-150)
    assert_allclose(kernel.paired(TREES, TREES[::-1]), expected[:, ::-1].diagonal(), rtol=1e-12, atol=1e-150)


@pytest.mark.parametrize("features", [(), ("classes",)])
@pytest.mark.parametrize("lam", EXTREMES)
def test_semantic_kernel(lam, features):
    for mu, sigma, gamma in product(EXTREMES, [1e-300, 1e30], [1e-30, 1e300]):
        kernel = stk.SemanticTreeKernel(lam, mu, sigma=sigma, gamma=gamma, features=features, kappa=0)
        exact = [Decimal(value) for value in (lam, mu, sigma, gamma)]
        check(kernel, normalised(lambda a, b, exact=exact: twins.semantic(a, b, *exact, leaf=1, sim=same_label)))


@pytest.mark.parametrize("lam", EXTREMES)
def test_partial_tree_kernel(lam):
    for mu, terminal in product(EXTREMES, repeat=2):
        exact = [Decimal(value) for value in (lam, mu, terminal)]
        expected = normalised(lambda a, b, exact=exact: twins.partial(a, b, *exact, sim=same_label))
        check(stk.PartialTreeKernel(lam, mu, terminal_factor=terminal), expected)


def test_raw_values_past_the_range_are_refused():
    with pytest.raises(OverflowError, match="lower lam"):
        stk.SemanticTreeKernel(lam=1e30, gamma=1e300, sigma=1e30, mu=1e-30, normalize=False).gram(TREES)
