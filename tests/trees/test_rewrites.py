import pytest

from stk import Tree
from stk.trees.dependencies import Arc, Token, ancestors, dependency_tree, leaf_arcs, leaf_order
from stk.trees.rewrites import drop_end_marks, mark_words


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(S (NP (NNP Yahoo) (NNP !)) (: ...) (. ?))", "(S (NP (NNP Yahoo) (NNP !)) (: ...))"),
        ("(sentence (PUNCT ¿) (sn (PRON Quién)) (PUNCT ,) (f (PUNCT ?)))", "(sentence (sn (PRON Quién)) (PUNCT ,))"),
        ("(IP (NP (PN 谁)) (PU ？))", "(IP (NP (PN 谁)))"),
        ("(ROOT (X (. ?)))", "(ROOT)"),
    ],
)
def test_end_marks_are_dropped_under_any_treebanks_labels(tree, expected):
    assert str(drop_end_marks(Tree.from_string(tree))) == expected


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(S (NP (DT the) (NN dog)) (VBZ barks))", "(S (REL-NP (DT the) (REL-NN dog)) (REL-VBZ barks))"),
        ("(S (sn (DET el) (NOUN perro)) (VERB ladra))", "(S (REL-sn (DET el) (REL-NOUN perro)) (REL-VERB ladra))"),
    ],
)
def test_marks_go_on_the_tag_and_its_phrase(tree, expected):
    assert str(mark_words(Tree.from_string(tree), ["", "REL-", "REL-"])) == expected


def test_the_arcs_of_a_tree_are_those_that_it_was_built_from():
    heads = [2, -1, 1, 0, -1]  # the arc from 0 to 3 crosses that from 1 to 2
    tokens = [Token(f"w{position}", "NN", "", head, f"r{position}") for position, head in enumerate(heads)]
    order = leaf_order(tokens)
    assert order == [1, 0, 3, 2, 4]
    arcs = leaf_arcs(dependency_tree(tokens))
    assert arcs == {0: Arc(-1, "r1"), 1: Arc(3, "r0"), 2: Arc(1, "r3"), 3: Arc(0, "r2"), 4: Arc(-1, "r4")}
    assert [order[leaf] for leaf in ancestors(arcs, 2)] == [3, 0, 2, 1]
