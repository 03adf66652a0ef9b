"""Rank the sentences that may answer a question, as in TrecQA.

    python examples/answers.py TRAIN.csv TEST.csv

Both files have the columns qtext (the question), atext (a sentence) and label (1 if it answers the question, or 0).
"""

import csv
import random
import sys
from pathlib import Path

from sklearn.pipeline import make_pipeline

import stk


def read_answers(path: Path) -> tuple[list[tuple[str, str]], list[bool]]:
    """The pairs and their labels, shuffled, since TrecQA lists each question's right answers first."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    random.Random(0).shuffle(rows)
    return [(row["qtext"], row["atext"]) for row in rows], [row["label"] == "1" for row in rows]


def score(pairs: list[tuple[str, str]], labels: list[bool], new_pairs: list[tuple[str, str]]) -> list[float]:
    """Learn from the labelled pairs, and score each new one. A low C suits a task with few distinct questions."""
    model = make_pipeline(stk.RelationalTrees(), stk.TreeKernelSVC(stk.PairKernel(stk.SubsetTreeKernel()), C=0.3))
    return model.fit(pairs, labels).decision_function(new_pairs).tolist()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    test_pairs, test_labels = read_answers(Path(sys.argv[2]))
    scores = score(*read_answers(Path(sys.argv[1])), test_pairs)
    measures = stk.ranking_scores([question for question, _ in test_pairs], test_labels, scores, cutoff=None)
    print(f"MAP {measures['MAP']:.3f}, MRR {measures['MRR']:.3f}")
