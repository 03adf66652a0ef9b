"""Plagiarism in IR-Plag: how well a similarity to the original tells its copies from independent solutions."""

import argparse
import tempfile
import zipfile
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

import stk
from benchmarks.measuring import header, row
from examples.plagiarism import similarities
from stk.formats.source_code import read_source
from stk.trees.syntax_trees import is_comment

CHOOSING = slice(0, 3)  # tasks 1 to 3
REPORTING = slice(3, 7)
Similarity = Callable[[Path, list[Path]], Any]


class Task(NamedTuple):
    original: Path
    submissions: list[Path]
    is_copy: list[bool]


def read_tasks(folder: Path) -> list[Task]:
    tasks = []
    for case in sorted(folder.glob("*/case-*")):
        (original,) = (case / "original").glob("*.java")
        copies = sorted((case / "plagiarized").rglob("*.java"))
        submissions = copies + sorted((case / "non-plagiarized").rglob("*.java"))
        tasks.append(Task(original, submissions, [path in copies for path in submissions]))
    return tasks


@cache
def tokens(path: Path, identifiers: str, only_named: bool) -> list[str]:
    """A file's tokens without comments, and with `only_named` also without keywords, operators and punctuation."""
    (code,) = read_source(path, unit="file")
    found = []
    waiting = [code.node]
    while waiting:
        node = waiting.pop()
        waiting += reversed(node.children)
        if node.child_count or is_comment(node) or (only_named and not node.is_named):
            continue
        is_masked = identifiers == "mask" and node.type.endswith("identifier")
        found.append(node.type if is_masked else node.text.decode())
    return found


def ngram_cosines(
    original: Path, submissions: list[Path], *, n: int, identifiers: str, idf: bool = False, only_named: bool = False
) -> np.ndarray:
    def ngrams(path: Path) -> list[tuple[str, ...]]:
        words = tokens(path, identifiers, only_named)
        return [tuple(words[start : start + n]) for start in range(len(words) - n + 1)]

    vectors = TfidfVectorizer(analyzer=ngrams, use_idf=idf).fit_transform([original, *submissions])
    return (vectors[1:] @ vectors[0].T).toarray().ravel()


def kernel_values(original: Path, submissions: list[Path], *, kernel: stk.Kernel, identifiers: str) -> np.ndarray:
    trees = [stk.read_trees(path, unit="file", identifiers=identifiers)[0] for path in [original, *submissions]]
    return kernel.gram(trees[:1], trees[1:])[0]


def aucs(similarity: Similarity, tasks: list[Task]) -> list[float]:
    """Similarities are rounded, so that equal programs tie."""
    return [roc_auc_score(task.is_copy, np.round(similarity(task.original, task.submissions), 10)) for task in tasks]


def best_ngrams(tasks: list[Task], idf: bool) -> Any:
    settings = product((1, 2, 3, 4, 6, 10), ("keep", "mask"))
    candidates = [partial(ngram_cosines, n=n, identifiers=identifiers, idf=idf) for n, identifiers in settings]
    return max(candidates, key=lambda candidate: np.mean(aucs(candidate, tasks)))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    args = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(args.data / "code/IR-Plag-Dataset.zip") as archive:
        archive.extractall(folder)
        tasks = read_tasks(Path(folder))
        baselines = [best_ngrams(tasks[CHOOSING], idf) for idf in (False, True)]
        systems: dict[str, Similarity] = {
            "`examples/plagiarism.py`: `SubtreeKernel(lam=0.01)`, masked": similarities,
            "`SemanticTreeKernel()`, masked": partial(
                kernel_values, kernel=stk.SemanticTreeKernel(), identifiers="mask"
            ),
            **{f"Token n-grams, {baseline.keywords}": baseline for baseline in baselines},
            "Counts of literals and masked names": partial(ngram_cosines, n=1, identifiers="mask", only_named=True),
        }
        header("AUC", "Tasks 1 to 3", "Task 4", "5", "6", "7", "Tasks 4 to 7")
        for name, similarity in systems.items():
            scores = aucs(similarity, tasks)
            figures = [np.mean(scores[CHOOSING]), *scores[REPORTING], np.mean(scores[REPORTING])]
            row(name, *(f"{figure:.3f}" for figure in figures))


if __name__ == "__main__":
    main()
