"""Classify the relation between two marked nouns, as in SemEval-2010 Task 8.

    python examples/relations.py TRAIN_FILE.TXT TEST_FILE_FULL.TXT

Each example is a line with a number and a sentence that has <e1> and <e2> marks, and then a line with its relation.
"""

import re
import sys
from pathlib import Path

from sklearn.metrics import classification_report
from sklearn.pipeline import make_pipeline

import stk


def read_relations(path: Path) -> tuple[list[str], list[str]]:
    """The marked sentences and their relations."""
    examples = re.findall(r'^\d+\t"(.*)"\s*\n(\S+)', path.read_text(encoding="utf-8"), re.MULTILINE)
    return [sentence for sentence, _ in examples], [relation for _, relation in examples]


def classify(sentences: list[str], relations: list[str], new_sentences: list[str]) -> list[str]:
    """Learn from the labelled sentences, and give the relation of each new one."""
    model = make_pipeline(stk.PathEnclosedTrees(), stk.TreeKernelSVC())
    return model.fit(sentences, relations).predict(new_sentences).tolist()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    test_sentences, test_relations = read_relations(Path(sys.argv[2]))
    predicted = classify(*read_relations(Path(sys.argv[1])), test_sentences)
    print(classification_report(test_relations, predicted, digits=3, zero_division=0))
