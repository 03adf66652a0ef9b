"""The topic classifier beside TF-IDF: the defaults, the paper's networks, several labels, refusals and intents."""

import argparse
import csv
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer
from sklearn.svm import LinearSVC

import stk
from benchmarks.measuring import duration, header, in_process, row
from stk.cqa.topics.network import NETWORKS
from stk.learning.folds import FOLDS, Fold, make_folds
from stk.utils.examples import take

SETS = ("liveqa", "stackexchange", "zh-medical")
METHODS: dict[str, dict[str, Any]] = {
    "default": {},
    "svm": {"features": "ngrams"},
    "maxent": {"architecture": "maxent", "features": "ngrams"},
    **{network: {"architecture": network, "features": "none"} for network in NETWORKS},
    "hybrid+features": {"architecture": "hybrid"},
}
TF_IDF = "tf-idf"


def read_set(data: Path, name: str) -> tuple[list[Any], list[Any]]:
    """A set's questions and labels, without repeats."""
    labelled = dict(zip(*stk.read_topics(data / f"topics/{name}.jsonl.gz"), strict=True))
    return list(labelled), list(labelled.values())


def _tf_idf(name: str, classifier: Any) -> Any:
    """For Chinese, the best of character n-grams up to 1, 2 and 3."""
    unit = {"analyzer": "char", "ngram_range": (1, 2)} if name.startswith("zh") else {}
    as_texts = FunctionTransformer(lambda questions: list(map(str, questions)))
    return make_pipeline(as_texts, TfidfVectorizer(sublinear_tf=True, **unit), classifier)


def _model(method: str, name: str, args: argparse.Namespace) -> Any:
    if method == TF_IDF:
        return _tf_idf(name, LinearSVC())
    return stk.TopicClassifier(**METHODS[method], encoder=args.encoder, n_jobs=args.jobs)


def _percent(value: float) -> str:
    return f"{100 * value:.1f}"


def _held_out(model: Any, questions: list[Any], labels: list[Any], folds: list[Fold]) -> tuple[list[Any], list[Any]]:
    """The true and the predicted labels of the folds' test questions."""
    truth = []
    predicted = []
    for fold in folds:
        model.fit(take(questions, fold.train), take(labels, fold.train))
        truth.extend(take(labels, fold.test))
        predicted.extend(model.predict(take(questions, fold.test)))
    return truth, predicted


def compare(args: argparse.Namespace) -> None:
    """Macro F1 over the held-out predictions of stratified folds."""
    header("Set", "Method", "Folds", "Macro F1", "CPU seconds a fold")
    for name in args.sets:
        questions, labels = read_set(args.data, name)
        codes = np.unique(labels, return_inverse=True)[1]
        folds = make_folds(np.arange(len(labels)), codes, FOLDS, args.seed)[: args.folds]
        if args.rows:
            rng = np.random.default_rng(args.seed)
            folds = [Fold(rng.permutation(fold.train)[: args.rows], fold.test) for fold in folds]
        for method in args.methods:
            started = time.process_time()
            truth, predicted = _held_out(_model(method, name, args), questions, labels, folds)
            seconds = (time.process_time() - started) / len(folds)
            row(name, method, str(len(folds)), _percent(f1_score(truth, predicted, average="macro")), f"{seconds:.1f}")


def several_labels(args: argparse.Namespace) -> None:
    """Micro and macro F1 on one fifth of the Stack Exchange questions that have several tags."""
    questions, labels = read_set(args.data, "stackexchange-several-labels")
    binarizer = MultiLabelBinarizer().fit(labels)
    folds = make_folds(np.arange(len(labels)), None, FOLDS, args.seed)[:1]
    header("Method", "Micro F1", "Macro F1")
    for method in args.methods:
        if method == TF_IDF:
            model = _tf_idf("", OneVsRestClassifier(LinearSVC(class_weight="balanced")))
            truth, predicted = _held_out(model, questions, list(binarizer.transform(labels)), folds)
        else:
            truth, predicted = map(binarizer.transform, _held_out(_model(method, "", args), questions, labels, folds))
        scores = [f1_score(truth, predicted, average=average, zero_division=0) for average in ("micro", "macro")]
        row(method, *map(_percent, scores))


def _read_intents(path: Path) -> tuple[list[str], list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [cells["text"] for cells in rows], [cells["label"] for cells in rows]


def intents(args: argparse.Namespace) -> None:
    """The default's test accuracy on short utterances, and what `in_scope` passes and refuses."""
    header("Set", "Training", "Accuracy", "In scope, passed", "Out of scope, refused", "CPU seconds")
    for training in ("train-10-shot", "train"):
        for name in ("banking77", "clinc150"):
            folder = args.data / "intents" / name
            started = time.process_time()
            model = _model("default", name, args).fit(*_read_intents(folder / f"{training}.csv"))
            seconds = time.process_time() - started
            texts, labels = _read_intents(folder / "test.csv")
            refused = ""
            if name == "clinc150":
                refused = _percent(1 - model.in_scope(_read_intents(folder / "out-of-scope-test.csv")[0]).mean())
            passed = _percent(model.in_scope(texts).mean())
            row(name, training, _percent(model.score(texts, labels)), passed, refused, f"{seconds:.1f}")


def memory(args: argparse.Namespace) -> None:
    """The time and peak memory of training the default on liveqa, repeated."""
    rows = args.rows or 200_000
    setup = (  # each copy differs, as the rows of a real file do
        "import sys, stk\nX, y = stk.read_topics(sys.argv[1])\n"
        f"positions = [n % len(X) for n in range({rows})]\n"
        "X = [(f'{X[p].title} {n // len(X)}', f'{X[p].description} ') for n, p in enumerate(positions)]\n"
        "y = [y[p] for p in positions]"
    )
    used = in_process(setup, "stk.TopicClassifier().fit(X, y)", args.data / "topics/liveqa.jsonl.gz")
    header("Training rows", "Time", "Peak memory")
    row(f"{rows:,}", duration(used.seconds), f"{used.peak / 1e9:.2f} GB")


def main() -> None:
    """Print one table."""
    parts = {"compare": compare, "several-labels": several_labels, "intents": intents, "memory": memory}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--part", choices=list(parts), default="compare")
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments.add_argument("--methods", nargs="+", choices=[TF_IDF, *METHODS], default=[TF_IDF, "default"])
    arguments.add_argument("--folds", type=int, default=FOLDS, help="how many of the five folds to run")
    arguments.add_argument("--rows", type=int, help="train on this many rows, for a learning curve")
    arguments.add_argument("--seed", type=int, default=0, help="of the folds")
    arguments.add_argument("--encoder")
    arguments.add_argument("--jobs", type=int, default=-1)
    args = arguments.parse_args()
    parts[args.part](args)


if __name__ == "__main__":
    main()
