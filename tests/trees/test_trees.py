import ast
import copy
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import stk
from stk import Tree
from stk.trees.rewrites import Entity, keep_heads, replace_entities, strip_annotations

labels = st.text(max_size=4) | st.lists(st.sampled_from(["-", "LRB", "RRB", "U", "0020", "(", ")", " ", "\\"])).map(
    "".join
)
any_trees = st.recursive(labels.map(Tree), lambda below: st.builds(Tree, labels, st.lists(below, max_size=3)))


@given(any_trees)
@example(Tree("-LRB(", ["-U", "-U-", "a-LRB-b", "", "x y", ":-)"]))
def test_any_label_survives_writing_and_reading(tree):
    assert Tree.from_string(str(tree)) == tree
    assert Tree(tree.label, tree.children) == tree
    assert len(str(tree).splitlines()) == 1 or any(c in str(tree) for c in "\x1c\x1d\x1e")


@given(st.text("() ab\n-", max_size=30))
def test_any_text_is_read_whole_or_refused(text):
    try:
        tree = Tree.from_string(text)
    except ValueError as error:
        assert "column" in str(error) or "found" in str(error)
    else:
        assert sum(label.count("a") for label in tree.labels) == text.count("a")


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("( (S (NP (NN rain))))", "(ROOT (S (NP (NN rain))))"),
        ("(S(NP(NN rain)))", "(S (NP (NN rain)))"),
        ("(S\n\t(NP the   cat)\r\n (HYPH ) (V sat))", "(S (NP the cat) HYPH (V sat))"),
        ("(a (b) (c (d)))", "(a b (c d))"),
        (r"(NP (CD 1\/2) (SYM \) (-LRB- -LRB-))", r"(NP (CD 1\/2) (SYM \) (-LRB- -LRB-))"),
    ],
)
def test_spellings_of_brackets(text, written):
    assert str(Tree.from_string(text)) == written


def test_depth_is_no_limit():
    text = "(A " * 100_000 + "x" + ")" * 100_000
    tree = Tree.from_string(text)
    assert str(tree) == text
    assert pickle.loads(pickle.dumps(tree)) == copy.deepcopy(tree) == strip_annotations(tree) == tree
    assert tree.children[0].n_nodes == 100_000


def test_numpy_sees_one_example_a_tree():
    assert np.asarray([Tree.from_string("(a b c)")] * 3).shape == (3,)


@pytest.mark.parametrize("arities", [[0, 0], [0, 2], [1, 0], [0, -1], [0]])
def test_impossible_arities_are_refused(arities):
    with pytest.raises(ValueError, match="one tree"):
        Tree.from_postorder("ab", arities)


def test_nltk_and_stanza_trees_equal_their_brackets():
    import nltk
    from stanza.models.constituency.tree_reader import read_trees

    text = "( (S (NP (-LRB- -LRB-) (NN rain)) (SYM :--RRB-)))"
    assert stk.as_tree(nltk.Tree.fromstring(text)) == stk.as_tree(read_trees(text)[0]) == Tree.from_string(text)
    assert stk.as_tree(nltk.Tree("NP", [("New York", "NNP")])) == Tree("NP", [Tree("NNP", ["New York"])])
    with pytest.raises(TypeError, match=r"pass \[tree\]"):
        stk.SubsetTreeKernel().gram(nltk.Tree.fromstring(text))


def test_python_syntax_trees():
    tree = stk.as_tree(ast.parse("if a:\n  f('x y', None)\nelse:\n  pass").body[0])
    call = "(Call (Name f) (args (Constant 'x-U0020-y') (Constant None)))"
    assert str(tree) == f"(If (Name a) (body (Expr {call})) (orelse Pass))"


CONLLU = """# text = Dogs don't
1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tVERB\tVBP\t_\t0\troot\t_\t_
3\tn't\tnot\tPART\tRB\t_\t2\tadvmod\t_\t_
"""
SHAPES = {
    "relation": "(SYNT##root (SYNT##nsubj (POS##NNS LEX##dog::n)) (POS##VBP LEX##do::v) "
    "(SYNT##advmod (POS##RB LEX##not::r)))",
    "word": "(LEX##do::v (LEX##dog::n POS##NNS SYNT##nsubj) (LEX##not::r POS##RB SYNT##advmod) POS##VBP SYNT##root)",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_conllu_and_spacy_give_the_same_dependency_tree(tmp_path, shape):
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    (tmp_path / "a.txt").write_text(CONLLU + "\n" + CONLLU)
    assert [str(tree) for tree in stk.read_trees(tmp_path / "a.txt", shape=shape)] == [SHAPES[shape]] * 2
    doc = Doc(
        Vocab(), ["Dogs", "do", "n't"], lemmas=["dog", "do", "not"], tags=["NNS", "VBP", "RB"],
        pos=["NOUN", "VERB", "PART"], heads=[1, 1, 1], deps=["nsubj", "ROOT", "advmod"],
    )  # fmt: skip
    assert str(stk.as_tree(doc, shape)) == SHAPES[shape]
    assert stk.SubsetTreeKernel().gram([doc], [SHAPES["relation"]])[0, 0] == pytest.approx(1)


def test_a_cycle_of_heads_is_refused(tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU.replace("\t0\troot", "\t3\troot"))
    with pytest.raises(ValueError, match=r"line 5: .*cycle"):
        stk.read_trees(tmp_path / "a.conllu")


def test_traces_and_function_tags_can_be_stripped():
    text = "( (S-TPC=2 (NP-SBJ-1 (-NONE- *)) (VP (VB re-run) (-LRB- -LRB-) (NP-TMP (PRP$ its)))))"
    assert str(stk.read_trees(text, strip=True)[0]) == "(ROOT (S (VP (VB re-run) (-LRB- -LRB-) (NP (PRP$ its)))))"


def test_the_papers_example_of_entities_and_heads():
    tree = Tree.from_string(
        "(SBARQ (WHNP (WP What)) (SQ (VBZ is) (NP (NP (DT the) (JJ only) (NN color)) "
        "(S (NP (NNP Johnny) (NNP Cash)) (VP (VBZ wears) (PP (IN on) (NP (NN stage))))))))"
    )
    reduced = keep_heads(replace_entities(tree, [Entity(5, 7, "PERSON")]))
    assert " ".join(reduced.leaves()) == "What is color NE_PERSON wears on stage"
    how_many = Tree.from_string("(WHNP (WRB How) (JJ many) (JJ red) (NNS cars))")
    assert keep_heads(how_many).leaves() == ["How", "many", "cars"]


def test_a_tree_draws_itself_and_its_labels_stay_text():
    drawing = ElementTree.fromstring(Tree("NP", [Tree("N", ["<script>"])])._repr_svg_())
    assert {"NP", "N", "<script>"} <= set(drawing.itertext())
