import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from stk.learning import svm
from stk.learning.labels import checked_labels
from stk.learning.linear import NEVER
from stk.learning.svm import ExactSolver


@pytest.fixture(scope="module")
def blobs():
    points, codes = make_blobs(400, 4, centers=20, cluster_std=3, random_state=0)
    return rbf_kernel(points, gamma=0.02), codes


@pytest.mark.parametrize("grows", [False, True])
def test_a_part_of_the_matrix_gives_the_machine_of_a_copy_of_that_part(blobs, monkeypatch, grows):
    if grows:  # from a working set that is far too small
        monkeypatch.setattr(svm, "_FEWEST_NEAREST", 1)
        monkeypatch.setattr(svm, "_NEAREST_A_MEMBER", 2)
    gram, codes = blobs
    weights = np.random.default_rng(0).choice([0.5, 1, 2], len(codes))
    rows = np.flatnonzero(np.arange(len(codes)) % 3)
    solver = ExactSolver(checked_labels(codes, len(codes), sample_weight=weights), 3.0, 2, gram)
    values = solver.decide(np.arange(len(codes)), solver.fit(rows))
    for code in range(20):
        theirs = SVC(kernel="precomputed", C=3).fit(gram[np.ix_(rows, rows)], codes[rows] == code, weights[rows])
        assert_allclose(values[:, code], theirs.decision_function(gram[:, rows]), atol=0.02)


def test_a_class_that_the_rows_lack_is_never_predicted(blobs):
    gram, codes = blobs
    solution = ExactSolver(checked_labels(codes, len(codes)), 1.0, 1, gram).fit(np.flatnonzero(codes))
    assert solution.linear.intercepts[0] == NEVER
    assert not solution.linear.coefficients[:, 0].any()


def test_a_fold_copies_no_large_part_of_the_matrix():
    points, codes = make_blobs(1500, 2, centers=3, cluster_std=3, random_state=0)
    gram = rbf_kernel(points)
    solver = ExactSolver(checked_labels(codes, len(codes)), 1.0, 1, gram)
    tracemalloc.start()
    solver.decide(np.arange(1200, 1500), solver.fit(np.arange(1200)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.2 * gram.nbytes
