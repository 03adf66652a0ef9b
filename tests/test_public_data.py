"""Checks against public corpora and other programs' results. They run when STK_DATA names the folder."""

import gzip
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg

import stk


@pytest.fixture(scope="module")
def uiuc(data):
    return stk.read_trees(data / "uiuc/trees/constituency_train.tsv")


@pytest.mark.parametrize(
    ("kernel", "trees", "matrix", "precision"),
    [
        (stk.SubsetTreeKernel(), "trees", "sst", 1e-12),
        (stk.SubsetTreeKernel(leaves=True), "trees", "sst_leaves", 1e-12),
        (stk.SubsetTreeKernel(), "lct_trees", "lct_sst", 1e-12),
        (stk.SemanticTreeKernel(0.4, 1, sigma=1, leaves=False, features=()), "trees", "sst", 1e-12),
        (stk.SubtreeKernel(), "trees", "st", 1e-12),
        (stk.PartialTreeKernel(), "trees", "ptk", 5e-6),
        (stk.PartialTreeKernel(), "lct_trees", "lct_ptk", 5e-6),
        (stk.SmoothedPartialTreeKernel(kappa=0, alpha=0, beta=0), "trees", "ptk", 5e-6),
    ],
)
def test_reference_matrices(data, kernel, trees, matrix, precision):
    gram = kernel.set_params(normalize=False).gram(stk.read_trees(data / f"reference/{trees}.txt"))
    assert_allclose(gram, np.loadtxt(data / f"reference/{matrix}.tsv"), rtol=precision)


@pytest.mark.parametrize(
    ("kernel", "checksum"), [(stk.SubsetTreeKernel(), 2318125.671001), (stk.SubtreeKernel(), 2746828.802939)]
)
def test_checksums(uiuc, kernel, checksum):
    gram = kernel.gram(uiuc)
    upper = np.concatenate([row[i:] for i, row in enumerate(gram)])
    # The checksums were added up one value at a time, and carry that order's rounding.
    assert math.isclose(upper.cumsum()[-1], checksum, rel_tol=1e-12)


def test_the_default_semantic_matrix_is_definite_enough(uiuc):
    gram = stk.SemanticTreeKernel().gram(uiuc)
    at_most_largest = gram.sum() / len(gram)
    gram[np.diag_indices_from(gram)] += 1e-6 * at_most_largest
    assert np.isfinite(linalg.cholesky(gram, overwrite_a=True)).all()


def test_uiuc_labels(data):
    questions = stk.read_examples(data / "uiuc/train_5500.label")
    assert len(questions.inputs) == 5452
    assert [len(set(questions.at_level(level).labels)) for level in (None, "coarse", "fine")] == [6, 6, 50]


def test_peer_formats(data):
    folder = data / "uiuc/peer-formats"
    trees, labels = stk.read_labelled_trees(folder / "train_500.coarse.klp.gz", column="lct")
    assert trees[0] == stk.read_trees(data / "uiuc/trees/lct_train.tsv")[0]
    assert (len(trees), len(set(labels))) == (500, 6)
    trees, labels = stk.read_labelled_trees(folder / "NUM_train_500.dat")
    assert len(trees) == 500 and trees[0].label == "ROOT" and labels[0] == "-1"


def test_treebanks(data):
    path = data / "treebanks/en_ewt-ud-dev.conllu.gz"
    words = sum(line.partition("\t")[0].isdigit() for line in gzip.decompress(path.read_bytes()).decode().split("\n"))
    trees = stk.read_trees(path)
    assert (len(trees), sum(len(tree.leaves()) for tree in trees)) == (2001, words)
    questions = stk.read_trees(data / "treebanks/questionbank.mrg")
    assert len(questions) == 3490
    assert all(stk.Tree.from_string(str(tree)) == tree for tree in trees + questions)


def test_the_papers_system_by_cross_validation(data):
    questions = stk.read_examples(data / "uiuc/train_5500.label").coarse()
    result = stk.QuestionClassifier(("classes", "wordnet", "ne")).fit_cross_validated(
        questions.inputs, questions.labels
    )
    assert (result.predicted == questions.labels).mean() > 0.91
