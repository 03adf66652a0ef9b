"""A `TreeKernelSVC` on any combination of kernels saves, loads and explains."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import stk
from scripts import convert_pickle
from stk.formats.reading import read_examples

MODELS = Path(__file__).parents[1] / "models"
SUBSET = stk.SubsetTreeKernel()
PARTIAL = stk.PartialTreeKernel()
KERNELS = {
    "sum": SUBSET.on(0) + 0.5 * PARTIAL.on(1) + stk.VectorKernel("rbf").on(2) + stk.VectorKernel().on(3) + 1,
    "power": (SUBSET.on(0) + 1) ** 2,
    "product": SUBSET.on(0) * stk.VectorKernel("rbf").on(2) * 3,
    "pair": stk.PairKernel(SUBSET + PARTIAL).on([0, 1]),
    "unordered pair": stk.PairKernel(SUBSET, combine="product", ordered=False).on([0, 1]),
    "preference": stk.PreferenceKernel(PARTIAL).on([0, 1]),
    "vectors": stk.VectorKernel("cosine").on(3),
}


@pytest.fixture(scope="module")
def rows(parsed):
    trees, labels = parsed
    random = np.random.default_rng(0)
    vectors = sparse.csr_matrix(random.random((40, 8)) < 0.3, dtype=float)
    return [(trees[at], trees[at + 40], random.normal(size=3), vectors[at]) for at in range(40)], labels[:40]


@pytest.mark.parametrize("name", KERNELS)
def test_a_combination_saves_and_its_explanation_adds_up(rows, tmp_path, name):
    X, y = rows
    fitted = stk.TreeKernelSVC(KERNELS[name]).fit(X[:36], y[:36])
    fitted.save(tmp_path / "model.stk")
    model = stk.load(tmp_path / "model.stk")
    assert_allclose(model.decision_function(X), fitted.decision_function(X), atol=1e-12)

    why = model.explain(X[37], top=100)
    total = pytest.approx(model.decision_function(X[37:38]).max() - why.intercept, abs=1e-9)
    assert sum(why.shares.values()) == total
    assert why.nodes.sum() + sum(why.kernels.values()) == total
    assert sum(neighbour.contribution for neighbour in why.neighbours) == total
    assert (why.tree is None) == (name == "vectors") == (not why.fragments)
    assert len(json.loads(json.dumps(why.as_json()))["nodes"]) == len(why.nodes)
    assert str(why).startswith("Decision value")


def test_the_factors_of_a_product_share_alike(rows):
    why = stk.TreeKernelSVC(KERNELS["product"]).fit(*rows).explain(rows[0][0])
    assert why.tree == rows[0][0][0]
    assert why.nodes.sum() == pytest.approx(why.shares["Product"] / 2)


def test_each_tree_of_an_example_has_its_own_nodes(rows):
    example = rows[0][0]
    why = stk.TreeKernelSVC(SUBSET.on(0) + PARTIAL.on(1)).fit(*rows).explain(example)
    assert [child.children[0] for child in why.tree.children] == list(example[:2])
    assert why.nodes[: example[0].n_nodes].sum() == pytest.approx(why.shares["SubsetTreeKernel.on(0)"])
    assert why.kernels == {}


def test_a_question_classifiers_tree_kernel_may_be_a_sum(questions, tmp_path):
    texts, labels = questions
    stk.QuestionClassifier("ngrams", kernel=SUBSET + PARTIAL + 1).fit(texts[:40], labels[:40]).save(tmp_path / "m.stk")
    why = stk.load(tmp_path / "m.stk").explain(texts[41])
    assert sum(why.parts.values()) == pytest.approx(why.decision)
    assert why.fragments


def test_a_model_reads_a_file_of_the_form_that_it_learnt_from(tmp_path):
    lines = [f"{at % 2} |BT| (S (N w{at})) |BT| (S (V w{at % 2})) |ET| {at + 1}:0.5 |EV|" for at in range(8)]
    (tmp_path / "lines.dat").write_text("\n".join(lines))
    data = read_examples(tmp_path / "lines.dat")
    kernel = SUBSET.on(0) + SUBSET.on(1) + 0 * stk.VectorKernel().on(2)
    stk.TreeKernelSVC(kernel).fit(data.inputs, data.labels).save(tmp_path / "model.stk")
    model = stk.load(tmp_path / "model.stk")
    assert model.score(model.reader.labelled([tmp_path / "lines.dat"]).inputs, data.labels) == 1


def test_a_pickle_of_version_0_2_converts(tmp_path):
    convert_pickle.main([str(MODELS / "columns-2.pickle"), str(tmp_path / "model.stk")])
    model = stk.load(tmp_path / "model.stk")
    expected = json.loads((MODELS / "columns-2.json").read_text())
    X = [(first, second, dense, sparse.csr_matrix([row])) for first, second, dense, row in expected["examples"]]
    assert model.predict(X).tolist() == expected["labels"]
    assert_allclose(model.decision_function(X), expected["decisions"], atol=1e-9)
    assert_allclose(model.predict_proba(X), expected["probabilities"], atol=1e-9)
    why = model.explain(X[0])
    assert sum(why.parts.values()) == pytest.approx(why.decision)


@pytest.mark.parametrize("content", [b"", b"text", pickle.dumps([1]), pickle.dumps(print)])
def test_the_converter_refuses_other_files(tmp_path, capsys, content):
    (tmp_path / "old.pickle").write_bytes(content)
    with pytest.raises(SystemExit):
        convert_pickle.main([str(tmp_path / "old.pickle"), str(tmp_path / "model.stk")])
    assert "cannot convert" in capsys.readouterr().err
    assert not (tmp_path / "model.stk").exists()
