"""Inputs that break other tools, limits, and the light install."""

import subprocess
import sys

import numpy as np
import pytest
from fuzzing import fuzz_brackets, fuzz_texts

import stk

TEXTS = ["Is f(x) the same as g(x)?", "Who owns (555) 010-0199 :-)"]


def test_brackets_in_a_text_write_and_read_back(tmp_path):
    trees = stk.Parser().parse(TEXTS)
    stk.write_trees(tmp_path / "a.mrg", trees)
    assert stk.read_trees(tmp_path / "a.mrg") == trees
    assert ["".join(tree.leaves()) for tree in trees] == [text.replace(" ", "") for text in TEXTS]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("( (S (NP (NN rain))))", "(ROOT (S (NP (NN rain))))"),
        ("(S(NP(NN rain)))", "(S (NP (NN rain)))"),
        ("(S (NP the cat) (HYPH ) (VP sat))", "(S (NP the cat) HYPH (VP sat))"),
        ("(S\xa0(NN\xa0rain))", "(S (NN rain))"),
        ("(S\xa0(CD 1\xa0000) (NN rain))", "(S (CD 1-U00A0-000) (NN rain))"),
    ],
)
def test_brackets_as_other_tools_write_them(text, expected):
    assert str(stk.Tree.from_string(text)) == expected


def test_childless_nodes_are_leaves():
    """docs/kernels.md works these out."""
    trees = ["(a (b) (c (d)))", "(a (b) (c (d (e))))"]
    assert stk.SubsetTreeKernel(0.4, normalize=False).gram(trees) == pytest.approx(
        np.array([[0.96, 0.4], [0.4, 1.584]])
    )


@pytest.mark.parametrize("kernel", [stk.SubsetTreeKernel(), stk.SemanticTreeKernel(), stk.PartialTreeKernel()])
def test_one_leaf_and_no_trees(kernel):
    assert kernel.gram(["(a)"], ["(a)", "(b)"]) == pytest.approx(np.array([[1, 0]]))
    assert kernel.gram([]).shape == kernel.nearest([]).positions.shape == (0, 0)


def test_the_bracket_reader_survives_random_text():
    fuzz_brackets(range(4000))


def test_odd_texts_are_parsed_and_indexed():
    fuzz_texts(range(100))


def test_limits_are_refused_by_name(monkeypatch, tmp_path):
    monkeypatch.setattr("stk._core.engine.LARGEST_TREE", 4)
    monkeypatch.setattr("stk.io.text.LONGEST_LINE", 20)
    with pytest.raises(ValueError, match="tree 1 has 5 nodes and the limit is 4"):
        stk.SubsetTreeKernel().gram(["(a b c)", "(a b c d e)"])
    with pytest.raises(ValueError, match=r"question 1: the description has 100,001 characters"):
        stk.TopicClassifier().fit(["a", ("b", "c" * 100_001)], [0, 1])
    (tmp_path / "a.mrg").write_text("(a b)\n(a" + " b" * 20 + ")")
    with pytest.raises(ValueError, match="line 2 reaches the limit"):
        stk.read_trees(tmp_path / "a.mrg")


def test_two_runs_share_the_parse_cache(tmp_path, questions, parsed, monkeypatch):
    monkeypatch.setenv("STK_CACHE_DIR", str(tmp_path))
    (tmp_path / "a.txt").write_text("\n".join(questions[0]), "utf-8")
    command = [sys.executable, "-m", "stk", "parse", tmp_path / "a.txt", "--jobs", "1"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") for _ in "ab"]
    for run in runs:
        trees, complaints = run.communicate()
        assert trees.splitlines() == list(map(str, parsed[0])) and not complaints


LIGHT = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in "torch stanza spacy nltk gensim bm25s regex dask jinja2 platformdirs orjson tqdm filelock".split():
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import stk
trees = stk.read_trees("(S (N dog)) (S (N cat)) (Q (V run))")
assert stk.SemanticTreeKernel().nearest(trees, k=1).positions[0] == 1
assert stk.TreeNystroem().fit_transform(trees).shape == (3, 3)
stk.TreeKernelSVC().fit(trees, [0, 0, 1]).save("m.stk")
assert stk.load("m.stk").predict(trees[2:]) == 1
"""


def test_the_kernels_need_no_parser_and_no_torch(tmp_path):
    assert subprocess.run([sys.executable, "-c", LIGHT], cwd=tmp_path).returncode == 0
