"""Contracts with scikit-learn, whose own estimator checks skip input that is not numeric."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.cluster import SpectralClustering
from sklearn.decomposition import KernelPCA
from sklearn.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, OneClassSVM
from strategies import DEFAULT_KERNELS

import stk
from stk.kernels.base import Column
from stk.kernels.gaussian_process import clip_negative_eigenvalues

WORDS = ["dog", "city", "stone", "song", "river", "tree", "king", "bread", "wheel", "cloud", "salt", "ship"]
SHAPES = ["(S (WH who) (VP (V saw) (NP (D the) (N {}))))", "(Q (WA where) (SQ (V is) (X (N {}) (P now))))"]
X = [stk.Tree.from_string(shape.format(word)) for word in WORDS for shape in SHAPES]
y = np.arange(len(X)) % 2
SUBSET, PARTIAL = stk.SubsetTreeKernel(), stk.PartialTreeKernel()
every_kernel = pytest.mark.parametrize("kernel", [*DEFAULT_KERNELS, (0.5 * SUBSET + PARTIAL) ** 2], ids=repr)


@every_kernel
def test_clone_pickle_and_threads(kernel):
    expected = kernel.gram(X)
    assert_allclose(pickle.loads(pickle.dumps(clone(kernel)))(X), expected)
    rows_of = kernel.against(X)
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda i: rows_of([X[i]]) if i % 2 else kernel([X[i]], X), range(len(X))))
    assert_allclose(np.vstack(rows), expected, rtol=1e-12)


@every_kernel
def test_as_a_callable_and_as_a_pipeline_step(kernel):
    direct = SVC(kernel=kernel).fit(X[:16], y[:16])
    piped = make_pipeline(stk.KernelTransformer(kernel), SVC(kernel="precomputed")).fit(X[:16], y[:16])
    assert (direct.predict(X[16:]) == y[16:]).all()
    assert_allclose(piped.decision_function(X[16:]), direct.decision_function(X[16:]), atol=1e-3)
    assert_allclose(pickle.loads(pickle.dumps(piped)).decision_function(X), piped.decision_function(X))


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (SVC(kernel=SUBSET), "kernel__lam"),
        (SVC(kernel=2 * SUBSET + PARTIAL), "kernel__k1__k2__lam"),
        (stk.TreeKernelSVC(stk.SemanticTreeKernel()), "kernel__kappa"),
        (make_pipeline(stk.KernelTransformer(PARTIAL), SVC(kernel="precomputed")), "kerneltransformer__kernel__mu"),
    ],
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, lambda trees: [str(tree) for tree in trees]])
def test_nested_cross_validation_over_kernel_parameters(model, name, container):
    search = GridSearchCV(model, {name: [0.2, 0.7]}, cv=2, error_score="raise")
    assert cross_val_score(search, container(X), y, cv=2, error_score="raise").tolist() == [1, 1]
    assert search.fit(container(X), y).best_estimator_.get_params()[name] == search.best_params_[name]


@every_kernel
def test_other_kernel_methods(kernel):
    def piped(step):
        return make_pipeline(stk.KernelTransformer(kernel), step)

    for regressor in (SVR(kernel=kernel), piped(KernelRidge(alpha=0.01, kernel="precomputed"))):
        assert regressor.fit(X[:16], y[:16] * 1.0).score(X[16:], y[16:]) > 0.8
    component = piped(KernelPCA(1, kernel="precomputed")).fit(X[:16]).transform(X[16:])[:, 0]
    assert adjusted_rand_score(y[16:], component > 0) == 1
    usual = piped(OneClassSVM(kernel="precomputed")).fit(X[:16:2]).decision_function(X[16:])
    assert usual[::2].min() > usual[1::2].max()
    clusters = make_pipeline(stk.KernelTransformer(kernel + 0.01), SpectralClustering(2, affinity="precomputed"))
    assert adjusted_rand_score(y, clusters.fit_predict(X)) == 1


@every_kernel
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_gaussian_processes(kernel):
    adapted = ConstantKernel() * stk.GaussianProcessKernel(kernel) + WhiteKernel(0.1)
    mean, spread = GaussianProcessRegressor(adapted).fit(X[:16], y[:16]).predict(X[16:], return_std=True)
    assert (mean.round() == y[16:]).all() and (spread > 0).all()
    assert GaussianProcessClassifier(stk.GaussianProcessKernel(kernel)).fit(X[:16], y[:16]).score(X[16:], y[16:]) == 1


def test_negative_eigenvalues_are_clipped():
    assert_allclose(clip_negative_eigenvalues(np.array([[1.0, 2], [2, 1]])), np.full((2, 2), 1.5))


def check_every_call(kernel, examples, expected):
    head = examples[:5]
    assert_allclose(kernel.gram(examples), expected, atol=1e-12)
    assert_allclose(kernel.gram(head, examples), expected[:5], atol=1e-12)
    assert_allclose(kernel.against(examples)(head), expected[:5], atol=1e-12)
    assert_allclose(kernel.diag(examples), expected.diagonal(), atol=1e-12)
    assert_allclose(kernel.paired(head, examples[5:10]), expected[:5, 5:10].diagonal(), atol=1e-12)


def test_arithmetic():
    a, b = SUBSET.gram(X), PARTIAL.gram(X)
    check_every_call((np.float64(2) * SUBSET + PARTIAL * SUBSET + 1) ** 3, X, (2 * a + b * a + 1) ** 3)
    check_every_call(sum([SUBSET, PARTIAL]), X, a + b)
    with pytest.raises(ValueError, match="at least 0"):
        (-1 * SUBSET).gram(X)
    with pytest.raises(OverflowError, match="not finite"):
        ((SUBSET + 9) ** 400).gram(X)


@pytest.mark.parametrize("form", ["tuples", "dictionaries", "frame"])
def test_each_part_reads_its_own_column(form):
    vectors = np.random.RandomState(0).normal(size=(len(X), 3))
    rows = [{"tree": tree, "vector": vector} for tree, vector in zip(X, vectors, strict=True)]
    examples = {"tuples": [tuple(row.values()) for row in rows], "dictionaries": rows, "frame": pd.DataFrame(rows)}[
        form
    ]
    tree, vector = (0, 1) if form == "tuples" else ("tree", "vector")
    numeric = stk.VectorKernel("rbf", gamma=0.3) * RBF(2.0) + linear_kernel
    kernel = SUBSET.on(tree) * Column(RBF(), vector) + numeric.on(vector)
    expected = (
        SUBSET.gram(X) * RBF()(vectors) + rbf_kernel(vectors, gamma=0.3) * RBF(2.0)(vectors) + vectors @ vectors.T
    )
    check_every_call(kernel, examples, expected)
    for model in (SVC(kernel=SUBSET.on(tree)), stk.TreeKernelSVC(SUBSET.on(tree) + 0.01 * numeric.on(vector))):
        assert cross_val_score(model, examples, y, cv=2, error_score="raise").tolist() == [1, 1]
    with pytest.raises(ValueError, match="column 'missing'"):
        SUBSET.on("missing").gram(examples)


def test_pair_and_preference_kernels():
    first, second = X[:12], X[:11:-1]
    ac, bd, ad, bc = SUBSET(first), SUBSET(second), SUBSET(first, second), SUBSET(second, first)
    pairs = list(zip(first, second, strict=True))
    check_every_call(stk.PairKernel(SUBSET), pairs, ac + bd)
    check_every_call(stk.PairKernel(SUBSET, ordered=False), pairs, ac + bd + ad + bc)
    check_every_call(stk.PairKernel(SUBSET, combine="product", ordered=False), pairs, ac * bd + ad * bc)
    check_every_call(stk.PreferenceKernel(SUBSET), np.array(pairs), ac + bd - ad - bc)
    assert stk.TreeKernelSVC(stk.PreferenceKernel(SUBSET)).fit(pairs[:8], y[:8]).score(pairs[8:], y[8:12]) == 1
