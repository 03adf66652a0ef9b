"""Vector, normalised, RBF and document kernels, and a kernel of the user's own."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import kernel_metrics, pairwise_kernels

import stk
from stk.kernels import documents
from stk.kernels.example_packing import pack_examples, unpack_examples
from stk.kernels.packing import pack_kernel, unpack_kernel
from stk.kernels.table import kernel_classes, short_names

RANDOM = np.random.default_rng(0)
TREES = [stk.as_tree(f"(NP (D d{a}) (A a{b}) (N n{c}))") for a, b, c in RANDOM.integers(3, size=(80, 3))]
RAW = stk.SubsetTreeKernel(normalize=False)


def check_every_call(kernel, X, expected):
    assert_allclose(kernel.gram(X), expected, atol=1e-12)
    assert_allclose(kernel.gram(X[:3], X), expected[:3], atol=1e-12)
    assert_allclose(kernel.gram(X, out=np.empty(expected.shape)), expected, atol=1e-12)
    assert_allclose((1 + kernel + kernel).gram(X), 1 + 2 * expected, atol=1e-12)
    assert_allclose(kernel.diag(X), expected.diagonal(), atol=1e-12)
    assert_allclose(kernel.paired(X[:3], X[3:6]), expected[:3, 3:6].diagonal(), atol=1e-12)
    assert_allclose(kernel.nearest(X[:3], X, k=1).similarities[:, 0], expected[:3].max(axis=1), atol=1e-12)
    assert kernel.gram([], X).shape == (0, len(expected))
    assert (kernel + kernel).gram([]).shape == (0, 0)


def check_stored(kernel, X):
    stored = unpack_kernel(pack_kernel(kernel), 1)
    assert_allclose(stored.gram(X, unpack_examples(pack_examples(kernel.checked(X)))), kernel.gram(X), atol=1e-12)


@pytest.mark.parametrize("metric", sorted(kernel_metrics()))
def test_vector_kernels_are_scikit_learns(metric):
    dense = RANDOM.random((70, 20)) * (RANDOM.random((70, 20)) < np.linspace(0, 0.5, 20))
    dense[4] = 0
    expected = pairwise_kernels(dense, metric=metric)
    check_every_call(stk.VectorKernel(metric), dense, expected)
    if "chi2" not in metric:
        rows = sparse.csr_array(dense)
        check_every_call(stk.VectorKernel(metric), rows, expected)
        if metric != "laplacian":  # for which scikit-learn takes only 32-bit indices
            rows.indices = rows.indices.astype(np.int64)
            rows.indptr = rows.indptr.astype(np.int64)
        for other in (dense, sparse.coo_matrix(dense), list(sparse.csr_matrix(dense))):
            assert_allclose(stk.VectorKernel(metric).gram(rows, other), expected, atol=1e-12)
            assert_allclose(stk.VectorKernel(metric).gram(other, rows), expected, atol=1e-12)


@pytest.mark.parametrize("width", [2000, 2**62])
def test_sparse_vectors_may_have_any_width(width):
    dense = RANDOM.random((70, 6)) * (RANDOM.random((70, 6)) < [0.05, 0.05, 0.1, 0.5, 0.5, 0.05])
    narrow = sparse.csr_matrix(dense)
    indices = narrow.indices.astype(np.int64) * (width // 6)
    wide = sparse.csr_matrix((narrow.data, indices, narrow.indptr.astype(np.int64)), shape=(70, width))
    kernel = stk.VectorKernel("rbf", gamma=0.5)
    expected = kernel.gram(dense)
    check_every_call(kernel, list(wide), expected)
    check_stored(kernel, list(wide))
    for columns in ([0], [1, 2, 3], np.flatnonzero(~dense.any(axis=1))):
        assert_allclose(kernel.gram(wide, wide[columns]), expected[:, columns])
    if width == 2000:
        assert_allclose(kernel.gram(wide.toarray(), wide), expected)
    else:
        assert_allclose(stk.VectorKernel("rbf").gram(wide), expected**2)


def test_bad_vectors_are_named():
    kernel = stk.VectorKernel()
    with pytest.raises(ValueError, match="column 'v': vector 1 holds NaN"):
        kernel.on("v").gram([{"v": [1, 2]}, {"v": [np.nan, 0]}])
    with pytest.raises(ValueError, match=r"length 2 .* length 3"):
        kernel.gram([[1, 2]], [[1, 2, 3]])
    with pytest.raises(TypeError, match="rows of numbers"):
        kernel.gram(TREES)
    with pytest.raises(ValueError, match="did you mean 'rbf'"):
        stk.VectorKernel("RBF").gram([[1]])


def test_normalised_and_rbf_kernels():
    inner = (RAW + 1) ** 2
    values = inner.gram(TREES)
    own = values.diagonal()
    check_every_call(stk.NormalizedKernel(inner), TREES, values / np.sqrt(np.outer(own, own)))
    check_every_call(stk.RBFKernel(inner, 0.1), TREES, np.exp(-0.1 * (own + own[:, None] - 2 * values)))
    check_stored(stk.RBFKernel(stk.NormalizedKernel(stk.PairKernel(RAW))), list(zip(TREES, TREES[::-1], strict=True)))
    assert stk.NormalizedKernel(RAW).gram(["(leaf)", "(N a)"]).tolist() == [[0, 0], [0, pytest.approx(1)]]


def best_alignment(values):
    short = values if len(values) <= len(values.T) else values.T
    orders = permutations(range(short.shape[1]), len(short))
    return max(short[range(len(short)), list(order)].sum() for order in orders) if len(short) else 0


@pytest.mark.parametrize(("combine", "twin"), [("sum", np.sum), ("alignment", best_alignment)])
@pytest.mark.parametrize("in_pieces", [False, True])
def test_documents(combine, twin, in_pieces, monkeypatch):
    if in_pieces:
        monkeypatch.setattr(documents, "_SMALLEST_BLOCK", 7)
        monkeypatch.setattr(documents, "_VALUES_AT_ONCE", 100)
    values = RAW.gram(TREES)
    members = [RANDOM.integers(len(TREES), size=length) for length in [0, 1, 2, 3, 4] * 6]
    expected = np.array([[twin(values[np.ix_(a, b)]) for b in members] for a in members])
    X = [[TREES[position] for position in positions] for positions in members]
    kernel = stk.DocumentKernel(RAW, combine=combine)
    check_every_call(kernel, X, expected)
    check_stored(kernel, X)
    check_stored(kernel, X[2::5])
    check_stored(kernel.on("trees"), pd.DataFrame({"trees": X}))


def test_bad_documents_are_named():
    with pytest.raises(TypeError, match="document 1: expected a list of trees, not one str"):
        stk.DocumentKernel(RAW).gram([["(N a)"], "(N b)"])
    with pytest.raises(TypeError, match="kernel on single trees"):
        stk.DocumentKernel(stk.VectorKernel()).gram([["(N a)"]])


class SharedWords(stk.Kernel):
    input_type = "trees"

    def __init__(self, weight=1.0):
        self.weight = weight

    def compute(self, X, Y):
        return [[self.weight * len(set(x.leaves()) & set(y.leaves())) for y in Y] for x in X]


def test_a_kernel_of_ones_own_needs_one_method(tmp_path):
    X = [str(tree) for tree in TREES[:30]]
    expected = np.array(SharedWords(2).compute(TREES[:30], TREES[:30]))
    check_every_call(SharedWords(2), X, expected)
    assert_allclose(SharedWords(2).gram(X, out=tmp_path / "K.npy"), expected)
    labels = ["n0" in tree for tree in X]
    model = stk.TreeKernelSVC(SharedWords() + RAW).set_params(kernel__k1__weight=2).fit(X, labels)
    assert model.score(X, labels) == 1
    with pytest.raises(TypeError, match=r"SharedWords.*pickle"):
        model.save(tmp_path / "m.stk")


def test_mistakes_in_a_kernel_of_ones_own_are_named():
    class Empty(stk.Kernel):
        pass

    class Returns(stk.Kernel):
        def __init__(self, values):
            self.values = values

        def compute(self, X, Y):
            return self.values

    with pytest.raises(NotImplementedError, match="Empty must define compute"):
        Empty().gram([1])
    with pytest.raises(ValueError, match=r"shape \(2, 2\), not \(2,\)"):
        Returns([1, 2]).gram(["a", "b"])
    with pytest.raises(ValueError, match="gives nan"):
        Returns([[np.nan]]).gram([1])
    kept = np.ones((1, 1))
    assert (3 * Returns(kept)).gram([1]) == 3 * kept


def test_the_table_of_public_names_is_the_table_of_kernels():
    assert kernel_classes()["DocumentKernel"] is stk.DocumentKernel
    assert short_names().keys() == {"semantic", "subset", "subtree", "partial", "smoothed"}
