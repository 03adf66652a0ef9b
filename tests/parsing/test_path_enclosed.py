import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest

import stk
from stk.parsing.mentions import marked_text

FIRE = "Sadly, the <e1>Fire</e1> came from a <e2>spark</e2> last night."
FIRE_TREE = "(S (NP (E1 (NN fire))) (VP (VBD came) (PP (IN from) (NP (DT a) (E2 (NN spark))))))"


def subtree(example, **settings):
    (tree,) = stk.PathEnclosedTrees(sequence=False, hypernyms=False, **settings).transform([example])
    return tree


def test_the_smallest_subtree_without_the_words_outside():
    assert str(subtree("The <e1>fire</e1> came from a <e2>spark</e2>.")) == FIRE_TREE
    assert subtree(FIRE).leaves() == ["fire", "came", "from", "a", "spark"]
    assert subtree("We saw the <e1>roof</e1> of a <e2>house</e2>.").label == "NP"


def test_marks_character_spans_token_spans_and_a_table_agree():
    text = "The fire came from a spark."
    tokens = ["The", "fire", "came", "from", "a", "spark", "."]
    rows = [(text, (4, 8), (21, 26)), [tokens, [1, 2], [5, 6]]]
    for examples in (rows, pd.DataFrame(rows)):
        assert [str(tree) for tree in stk.PathEnclosedTrees(sequence=False, hypernyms=False).transform(examples)] == [
            FIRE_TREE
        ] * 2


def test_the_sequence_has_the_heads_and_the_pairs_of_words_between():
    (tree,) = stk.PathEnclosedTrees(hypernyms=False).transform(["The <e2>fires</e2> came from a tiny <e1>spark</e1>."])
    assert [str(child) for child in tree.children[1:]] == [
        "(BETWEEN (E2 came) (came from) (from E1))",
        "(E1 (NN spark))",
        "(E2 (NN fire))",
    ]


@pytest.mark.parametrize(
    ("example", "heads"),
    [
        ("A <e1>bottle of water</e1> is in the <e2>kitchen sink</e2>.", ["bottle", "sink"]),
        ("An anti-<e1>war</e1> <e2>film</e2>maker spoke.", ["war", "film"]),
        ("I have a <e1>car</e1>. Its <e2>door</e2> is red.", ["car", "door"]),
        ("The <e1>old <e2>city</e2> wall</e1> fell.", ["wall", "city"]),
        ("The <e1><e2>wall</e2></e1> fell.", ["wall", "wall"]),
        ("  The\u200b <E1>cafe\u0301</E1>，by the <e2>sea</e2>。", ["café", "sea"]),
    ],
)
def test_each_span_has_one_head(example, heads):
    (tree,) = stk.PathEnclosedTrees(hypernyms=False).transform([example])
    enclosed, _, first, second = tree.children
    assert first.leaves() + second.leaves() == heads
    assert (enclosed.labels.count("E1"), enclosed.labels.count("E2")) == (1, 1)


def test_like_heads_share_hypernyms():
    examples = ["A <e1>dog</e1> bit the <e2>qwzx</e2>.", "A <e1>horse</e1> ate the <e2>idea</e2>."]
    dog, horse = stk.PathEnclosedTrees(sequence=False).transform(examples)
    assert [child.label for child in dog.children[1:]] == ["E1-TYPE"]
    assert [child.label for child in horse.children[1:]] == ["E1-TYPE", "E2-TYPE"]
    shared = set(dog.children[1].leaves()) & set(horse.children[1].leaves())
    assert len(shared) == 3
    assert all(leaf.startswith("E1:") for leaf in shared)


def test_the_parts_of_an_example():
    assert marked_text("A <e2>spark</e2> lit the <e1>dry grass</e1>.").parts() == ("dry grass", "lit the", "spark")


def test_the_dependency_path(german_pipeline):
    example = "Das <e1>Feuer</e1> kam heute von einem <e2>Funken</e2>."
    assert len(subtree(example, parser=german_pipeline).leaves()) == 6
    assert str(subtree(example, parser=german_pipeline, path="dependency")) == (
        "(SYNT##root (SYNT##nsubj (E1 (POS##NN LEX##feuer::n))) (POS##VVFIN LEX##kam::v) "
        "(SYNT##obl (SYNT##case (POS##APPR LEX##von::a)) (E2 (POS##NN LEX##funken::n))))"
    )
    path = subtree("<e1>Das Feuer</e1> <e2>kam</e2> heute von einem Funken.", parser=german_pipeline, path="dependency")
    assert path.leaves() == ["LEX##feuer::n", "LEX##kam::v"]
    with pytest.raises(ValueError, match="needs a dependency parser"):
        subtree(FIRE, path="dependency")


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ("No marks here.", "example 1 has no marks"),
        ("A <e1>b</e1> <e1>c</e1>.", "once each"),
        ("A <e1> </e1> <e2>c</e2>.", "span without a word"),
        ("A </e1>b<e1> <e2>c</e2>.", "span without a word"),
        (("A b", (0, 1), (2, 9)), "<= 3, its number of characters"),
        ((["A", "b"], (0, 1), 1), "its number of tokens"),
        (None, "example 1 is NoneType"),
    ],
)
def test_a_bad_example_is_named(example, message):
    with pytest.raises((TypeError, ValueError), match=message):
        stk.PathEnclosedTrees().fit([FIRE, example])


def test_the_example_script(tmp_path, monkeypatch, capsys):
    def write(name, causes, contents):
        examples = [(f"The <e1>{a}</e1> was caused by a <e2>{b}</e2>.", "Cause-Effect(e2,e1)") for a, b in causes]
        examples += [(f"The <e1>{a}</e1> was inside a <e2>{b}</e2>.", "Content-Container(e1,e2)") for a, b in contents]
        entries = [f'{n}\t"{text}"\r\n{label}\r\nComment:\r\n\r\n' for n, (text, label) in enumerate(examples, 1)]
        (tmp_path / name).write_bytes("".join(entries).encode())
        return str(tmp_path / name)

    train = write("train.txt", [("fire", "spark"), ("flood", "storm")], [("key", "box"), ("coin", "jar")])
    test = write("test.txt", [("delay", "strike")], [("letter", "drawer")])
    monkeypatch.setattr(sys, "argv", ["relations.py", train, test])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "relations.py"), run_name="__main__")
    assert "accuracy 1.000 2" in " ".join(capsys.readouterr().out.split())
