"""Scores the built models from gold tokens and their own tags."""

from pathlib import Path

from stanza.models.constituency.parse_tree import Tree

from .brackets import bracket_f1
from .constituency import without_final_mark
from .reference import ReferenceParser
from .tagger import accuracy, retag
from .treebanks import Treebanks, tagged


def report(treebanks: Treebanks, folder: Path, part: str) -> None:
    model = ReferenceParser(folder)
    questions = treebanks.questions[part]
    bare = [without_final_mark(tree) for tree in questions]
    for name, gold, lower in [
        ("QuestionBank", questions, False),
        ("QuestionBank, lower case", questions, True),
        ("QuestionBank, no question mark", bare, False),
        ("QuestionBank, both", bare, True),
        ("MASC", treebanks.masc[part], False),
    ]:
        sentences = retag(model.tagger, [[w.lower() if lower else w for w in tree.leaf_labels()] for tree in gold])
        f1 = bracket_f1(gold, [tree.fold(Tree) for tree in model.parse_tagged(sentences)])
        print(f"{name:32}{len(gold):5} trees   tags {accuracy(list(map(tagged, gold)), sentences):.1f}   F1 {f1:.1f}")
