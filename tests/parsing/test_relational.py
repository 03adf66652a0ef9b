import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stk
from stk.trees.rewrites import leaf_nodes


def marked(first, second, mark="REL-", **settings):
    """For each text, its words whose tag has this mark."""
    (trees,) = stk.RelationalTrees(**settings).transform([(first, second)])
    return [
        [tree.labels[leaf] for leaf in leaf_nodes(tree) if tree.labels[leaf + 1].startswith(mark)] for tree in trees
    ]


def test_shared_content_lemmas_are_marked_in_both_trees():
    assert marked("The dogs were in the house.", "A dog is in the garden.") == [["dog"], ["dog"]]
    ((_, tree),) = stk.RelationalTrees().transform([("Dogs bark.", "The dog slept.")])
    assert str(tree) == "(ROOT (S (REL-NP (DT the) (REL (REL (REL-NN dog)))) (VP (VBD sleep)) (. .)))"


@pytest.mark.parametrize(
    ("question", "answer", "focus"),
    [
        ("Who wrote Emma?", "In 1815 Jane Austen wrote Emma.", [["who"], ["austen"]]),
        ("When did Austen write Emma?", "Austen wrote Emma in 1815.", [["when"], ["1815"]]),
        ("how many moons has mars", "Of 200 known moons, Mars has 2.", [["how"], ["200"]]),
        ("Which city is the capital of France?", "The capital of France is Paris.", [["which"], ["paris"]]),
        ("Why did Austen write Emma?", "Jane Austen wrote Emma in 1815.", [[], []]),
        ("Who wrote Emma?", "Did Jane Austen write Emma?", [[], []]),
        ("When he came, we left.", "We left in 1815.", [[], []]),
    ],
)
def test_a_questions_focus_is_linked_to_its_likeliest_answer(question, answer, focus):
    assert marked(question, answer, "REL-FOCUS-") == focus
    assert marked(question, answer, "REL-FOCUS-", focus=False) == [[], []]


def test_the_focus_can_be_demanded():
    assert marked("Who wrote Emma?", "Did Jane Austen write Emma?", "REL-FOCUS-", focus=True) == [["who"], ["austen"]]


def test_tables_tokens_and_empty_texts():
    pairs = [("Dogs bark .", "A dog slept ."), ("", "Who ?")]
    builder = stk.RelationalTrees()
    expected = builder.fit_transform(pairs)
    assert str(expected[1][0]) == "(ROOT)"
    tokenised = [[text.split() for text in pair] for pair in pairs]
    for examples in (np.array(pairs), pd.DataFrame(pairs), tokenised):
        assert builder.transform(examples) == expected


def test_another_languages_dependency_trees_are_marked_too(german_pipeline):
    ((tree, _),) = stk.RelationalTrees(german_pipeline).transform([("Wo liegt Bonn?", "Wer ist Bonn?")])
    assert str(tree.children[2]) == "(REL-SYNT##sb (REL (REL (REL-POS##NE LEX##bonn::n))))"
    with pytest.raises(ValueError, match="English only"):
        stk.RelationalTrees(german_pipeline, focus=True).transform([("Wo?", "Hier")])


@pytest.mark.parametrize(
    ("pair", "message"),
    [("ab", "pair 1 is str"), (("a", "b", "c"), "expected two texts"), (("a", None), "text 1 is NoneType")],
)
def test_a_bad_pair_is_named(pair, message):
    with pytest.raises(TypeError, match=message):
        stk.RelationalTrees().fit([("a", "b"), pair])


def test_the_example_script(tmp_path, monkeypatch, capsys):
    def write(name, facts):
        lines = ["qtext,label,atext"]
        for person, verb, thing in facts:
            question = f"Who {verb} the {thing}?"
            lines += [f"{question},1,{person} {verb} the {thing}.", f"{question},0,The shop sells a cheap lamp."]
        (tmp_path / name).write_text("\n".join(lines))
        return str(tmp_path / name)

    train = write("train.csv", [("Mary Smith", "built", "bridge"), ("John Brown", "painted", "ceiling")])
    test = write("test.csv", [("Ann Jones", "found", "comet"), ("Peter Hall", "wrote", "song")])
    monkeypatch.setattr(sys, "argv", ["answers.py", train, test])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "answers.py"), run_name="__main__")
    assert capsys.readouterr().out == "MAP 1.000, MRR 1.000\n"
