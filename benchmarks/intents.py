"""Intent classification on Banking77 and CLINC150: stk beside TF-IDF and an encoder alone, and refusing."""

import argparse
import time
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

import stk
from stk.formats.dataset import Dataset
from stk.formats.options import ReadOptions
from stk.formats.readers import TEXTS
from stk.formats.reading import read_examples
from stk.learning.scores import SingleLabelScores
from stk.text.encoder import Encoder

from .measuring import header, row

SETS = ("banking77", "clinc150")
SIZES = {"10-shot": "train-10-shot.csv", "full": "train.csv"}
SYSTEMS = ("tfidf", "topics", "stk", "encoder", "stk+encoder")


def _tuned(estimators: list[Any], features: Any, train: Dataset, dev: Dataset) -> Any:
    """The features, and after them the estimator that does best on the dev set."""
    train_features = features.fit_transform(train.inputs)
    dev_features = features.transform(dev.inputs)
    fitted = [estimator.fit(train_features, train.labels) for estimator in estimators]
    return make_pipeline(features, max(fitted, key=lambda estimator: estimator.score(dev_features, dev.labels)))


def _fitted(system: str, train: Dataset, dev: Dataset, encoder: str) -> Any:
    if system == "tfidf":
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        return _tuned([LinearSVC(C=C) for C in (0.5, 1, 2)], make_union(words, characters), train, dev)
    if system == "encoder":
        opened: Any = Encoder.open(encoder)
        regressions = [LogisticRegression(C=C, max_iter=300) for C in (10, 30, 100, 300)]
        return _tuned(regressions, FunctionTransformer(opened.encode), train, dev)
    if system == "topics":
        return stk.TopicClassifier().fit(train.inputs, train.labels)
    model = stk.QuestionClassifier(encoder=encoder if system == "stk+encoder" else None)
    return model.fit(train.inputs, train.labels)


def _accuracy(predicted: Any, data: Dataset) -> str:
    scores = SingleLabelScores(data.labels, list(predicted), data.labels)
    low, high = scores.interval
    return f"{100 * scores.accuracy:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def _refusals(model: Any, scope: np.ndarray, out_of_scope: Path) -> list[str]:
    """The shares of real questions that pass and of others that are refused, and the latter if just 95% passed."""
    threshold = model.calibration_.scope_threshold(0.95)
    passed = f"{100 * np.mean(scope >= threshold):.1f}"
    if not out_of_scope.exists():
        return [passed, "", ""]
    texts = TEXTS.inputs(list(TEXTS.records(out_of_scope, ReadOptions())), str(out_of_scope))
    others = model.predictions(texts).scope
    return [
        passed,
        f"{100 * np.mean(others < threshold):.1f}",
        f"{100 * np.mean(others < np.quantile(scope, 0.05)):.1f}",
    ]


def _run(folder: Path, size: str, system: str, args: argparse.Namespace) -> None:
    train = read_examples(folder / SIZES[size])
    scored = read_examples(folder / f"{args.split}.csv")
    started = time.process_time()
    model = _fitted(system, train, read_examples(folder / "dev.csv"), args.encoder)
    seconds = f"{time.process_time() - started:.0f}"
    if not isinstance(model, stk.QuestionClassifier):
        row(folder.name, size, system, _accuracy(model.predict(scored.inputs), scored), seconds, "", "", "", "")
        return
    predictions = model.predictions(scored.inputs)
    refusals = _refusals(model, predictions.scope, folder / f"out-of-scope-{args.split}.csv")
    weights = ", ".join(f"{name} {weight:.2f}" for name, weight in model.weights_.items() if weight)
    accuracy = _accuracy(predictions.predicted, scored)
    row(folder.name, size, system, accuracy, seconds, *refusals, f"{weights}; C {model.C_:.0f}")


def main() -> None:
    """Print a row for each set, size and system."""
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that holds intents/")
    options.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    options.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    options.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    options.add_argument("--split", choices=("dev", "test"), default="test")
    options.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    args = options.parse_args()
    header("Set", "Size", "System", "Accuracy", "CPU seconds", "Passed", "Refused", "Refused at 95% passed", "Weights")
    for name, size, system in product(args.sets, args.sizes, args.systems):
        _run(args.data / "intents" / name, size, system, args)


if __name__ == "__main__":
    main()
