"""Sums taken apart, put together, and filled in little memory."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import stk
from stk.kernels.sums import summands, weighted_sum
from stk.utils.examples import ColumnTable, example_keys, part_of

TREE, PARTIAL, RBF = stk.SubsetTreeKernel(), stk.PartialTreeKernel(), stk.VectorKernel("rbf")


def table(size):
    rng = np.random.default_rng(0)
    trees = [stk.as_tree(f"(NP (D d{first}) (N n{second}))") for first, second in rng.integers(9, size=(size, 2))]
    words = sparse.csr_matrix(rng.random((size, 30)) < 0.3, dtype=float)
    return ColumnTable({0: trees, 1: trees[::-1], "dense": rng.normal(size=(size, 4)), "sparse": words})


def test_the_summands_add_up_to_the_kernel():
    weights = [2, 6, 4, 1, 0.5]
    X = table(20)
    kernel = 2 * ((TREE + PARTIAL * 3).on(0) + 2) + stk.PairKernel(TREE) + RBF.on("dense") * 0.5 * RBF.on("sparse")
    parts = summands(kernel)
    assert [part.weight for part in parts] == weights
    matrices = [part.kernel.gram(part.select(kernel.checked(X))) for part in parts]
    assert_allclose(np.tensordot(weights, matrices, 1), kernel.gram(X))
    reweighted = weighted_sum(part._replace(weight=1) for part in parts)
    assert_allclose(reweighted.gram(X), sum(matrices))


def test_a_summand_says_whether_its_weight_was_written():
    parts = summands(TREE + 1 * PARTIAL + 2 * (TREE + PARTIAL).on(0))
    assert [part.is_weighted for part in parts] == [False, True, True, True]
    assert summands(weighted_sum(parts)) == parts


@pytest.mark.parametrize(
    "kernel",
    [
        TREE.on(0) + 0.5 * PARTIAL.on(1) + RBF.on("dense") + 2 * stk.VectorKernel().on("sparse"),
        (RBF.on("sparse") + 1) ** 2 * (TREE.on(0) + stk.PreferenceKernel(TREE)),
        stk.PairKernel(TREE + PARTIAL, combine="product", ordered=False),
    ],
    ids=["sum", "nested", "pairs"],
)
def test_a_large_combination_needs_one_matrix_and_a_quarter(kernel):
    X = table(2000)
    tracemalloc.start()
    try:
        matrix = kernel.gram(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.25 * matrix.nbytes
    rows = slice(300, 700)
    assert_allclose(matrix[rows], kernel.gram(part_of(X, rows), X), atol=1e-12)
    assert_allclose(matrix[:5], kernel.against(X)(part_of(X, slice(5))), atol=1e-12)


def test_examples_that_a_kernel_cannot_tell_apart_have_one_key():
    kernel = TREE.on("tree") + RBF.on("vector")
    rows = [("(N a)", [1, 0]), ("(N  a)", [1.0, 0.0]), ("(N a)", [0, 1]), ("(N b)", [1, 0])]
    examples = [{"id": number, "tree": tree, "vector": vector} for number, (tree, vector) in enumerate(rows)]
    keys = example_keys(kernel.checked(examples))
    assert [keys.index(key) for key in keys] == [0, 0, 2, 3]
