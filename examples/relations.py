"""Classify the relation between two marked nouns, as in SemEval-2010 Task 8.

    python examples/relations.py TRAIN_FILE.TXT TEST_FILE_FULL.TXT

The files are the task's own, or any tables of labelled sentences that have <e1> and <e2> marks.
"""

import sys

from sklearn.metrics import classification_report
from sklearn.pipeline import make_pipeline

import stk


def classify(sentences: list[str], relations: list[str], new_sentences: list[str]) -> list[str]:
    """Learn from the labelled sentences, and give the relation of each new one."""
    model = make_pipeline(stk.PathEnclosedTrees(), stk.TreeKernelSVC())
    return model.fit(sentences, relations).predict(new_sentences).tolist()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    train = stk.read_examples(sys.argv[1])
    test = stk.read_examples(sys.argv[2])
    predicted = classify(train.inputs, train.labels, test.inputs)
    print(classification_report(test.labels, predicted, digits=3, zero_division=0))
