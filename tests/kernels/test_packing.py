"""Kernels, parameters and examples in a model file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.gaussian_process.kernels import RBF, Matern
from sklearn.metrics.pairwise import rbf_kernel

import stk
from stk.io.archive import open_archive, write_archive
from stk.kernels.example_packing import pack_examples, unpack_examples
from stk.kernels.packing import pack_kernel, pack_value, unpack_kernel, unpack_value

TREES = [stk.as_tree(f"(NP (D a) (N {word}))") for word in ("dog", "cat", "city", "dog")]
DENSE = np.arange(12.0).reshape(4, 3) % 5
SPARSE = sparse.csr_matrix(DENSE > 1, dtype=int)
TREE, VECTOR = stk.SubsetTreeKernel(), stk.VectorKernel("rbf", gamma=0.1)
ROWS = [{"tree": str(TREES[i]), "dense": DENSE[i], "sparse": SPARSE[i], "size": i} for i in range(4)]
BY_NAME = TREE.on("tree") * VECTOR.on("dense") + VECTOR.on("sparse") + VECTOR.on(["size"])
CASES = {
    "trees": (TREE, TREES),
    "dense": (VECTOR, DENSE.tolist()),
    "sparse": (VECTOR, SPARSE),
    "pairs": (stk.PairKernel(TREE, ordered=False), list(zip(TREES, TREES[::-1], strict=True))),
    "tuples": (
        TREE.on(0) + VECTOR.on(1) + VECTOR.on(2) + VECTOR.on(slice(3, None)),
        [tuple(row.values()) for row in ROWS],
    ),
    "dictionaries": (BY_NAME, ROWS),
    "frame": (BY_NAME, pd.DataFrame(ROWS)),
    "objects": (stk.PairKernel(TREE).on([1, 0]), np.array([TREES, TREES[::-1]], object).T),
    "whole and part": (VECTOR + VECTOR.on(slice(0, 2)), DENSE),
    "whole and part of a frame": (VECTOR + VECTOR.on("b"), pd.DataFrame(DENSE, columns=["a", "b", "c"])),
}


@pytest.fixture
def through_a_file(tmp_path):
    def store(state):
        write_archive(tmp_path / "m.stk", "test", {"value": state})
        with open_archive(tmp_path / "m.stk") as (_, stored):
            return stored["value"]

    return store


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("is_checked", [False, True])
def test_stored_examples_give_the_same_values(case, is_checked, through_a_file):
    kernel, examples = CASES[case]
    kept = kernel.checked(examples) if is_checked else examples
    stored_kernel = unpack_kernel(through_a_file(pack_kernel(kernel)), 1)
    stored = unpack_examples(through_a_file(pack_examples(kept)))
    assert_allclose(stored_kernel.against(stored)(examples), kernel.gram(examples), atol=1e-12)


def test_a_column_that_no_kernel_reads_is_not_stored():
    examples = [{"tree": tree, "note": "private"} for tree in TREES]
    assert "private" not in repr(pack_examples(TREE.on("tree").checked(examples)))


@pytest.mark.parametrize(
    "value",
    [None, 2, "a", float("inf"), Path("no/file"), ("a", ["b"]), {1: 2.0, "c": {"d"}}, slice(1, None), rbf_kernel],
    ids=str,
)
def test_a_parameter_is_stored_as_it_was_given(value, through_a_file):
    assert unpack_value(through_a_file(pack_value(value))) == value


def test_a_kernel_is_stored_as_it_was_given(through_a_file):
    semantic = stk.SemanticTreeKernel(features="classes", classes="no/folder", vectors=Path("no/file"), n_jobs=3)
    kernel = 2 * semantic.on(0) + (VECTOR * (RBF(2.0) + Matern()) + rbf_kernel).on(slice(1, 3))
    stored = unpack_value(through_a_file(pack_value(kernel)))
    assert repr(stored) == repr(kernel)
    assert stored.k1.k2.kernel.get_params() == semantic.get_params()


@pytest.mark.parametrize("name", ["classes", "vectors"])
def test_a_fitted_kernel_may_not_name_a_file(name):
    state = pack_value(1 + stk.SemanticTreeKernel(**{name: "some/file"}).on(0))
    with pytest.raises(ValueError, match=f"{name} are missing"):
        unpack_kernel(state, 1)


def test_code_is_refused():
    with pytest.raises(TypeError, match=r"cannot hold <function .*pickle"):
        pack_kernel(stk.VectorKernel(lambda X, Y: X))


def test_sparse_indices_are_checked():
    state = pack_examples(SPARSE)
    state["sparse"]["width"] = 1
    with pytest.raises(ValueError, match=r"indices|index values"):
        unpack_examples(state)
