"""The topic classifier: the paper's comparison, the defaults, and a learning curve, by stratified cross-validation."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import stk
from benchmarks.measuring import header, row
from stk.learning.previous_labels import FOLDS, deal_folds

SETS = ("liveqa", "zh-medical")
PAPER = {"SVM": "svm", "Maximum entropy": "maxent", "CNN": "cnn", "LSTM": "lstm", "BiLSTM": "bilstm"} | {
    "CNN-LSTM": "cnn-lstm",
    "CNN-BiLSTM": "cnn-bilstm",
    "Hybrid": "hybrid",
}
WITH_FEATURES = {"SVM, default features": "svm", "Hybrid, default features": "hybrid"}
ON_CURVE = (*WITH_FEATURES, "TF-IDF, linear SVM", "Hybrid")
SIZES = (50, 200, 800)


def read_set(data: Path, name: str) -> tuple[list[Any], np.ndarray]:
    """Without repeats."""
    labelled = dict(zip(*stk.read_topics(data / f"topics/{name}.jsonl.gz"), strict=True))
    return list(labelled), np.array(list(labelled.values()))


def _tf_idf(name: str) -> Any:
    """For Chinese, the best of character n-grams up to 1, 2 and 3."""
    unit = {"analyzer": "char", "ngram_range": (1, 2)} if name.startswith("zh") else {}
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, **unit), LinearSVC())


def _cross_validate(model: Any, questions: list[Any], labels: np.ndarray, size: int | None = None) -> list[float]:
    """Macro precision, recall and F1 of all the held-out predictions. Each fold trains on at most `size` rows."""
    is_ours = isinstance(model, stk.TopicClassifier)
    if is_ours and model.encoder:  # which then encodes once
        model = clone(model)
        predicted = model._cross_validate(*model._prepare(questions, labels)[:2], FOLDS).predicted
    else:
        folds, rng = deal_folds(np.unique(labels, return_inverse=True)[1]), np.random.default_rng(0)
        splits = [(rng.permutation((folds != f).nonzero()[0])[:size], (folds == f).nonzero()[0]) for f in range(FOLDS)]
        predicted = cross_val_predict(model, questions if is_ours else list(map(str, questions)), labels, cv=splits)
    return [
        100 * value
        for value in precision_recall_fscore_support(labels, predicted, average="macro", zero_division=0)[:3]
    ]


def _table(models: dict[str, Any], questions: list[Any], labels: np.ndarray) -> dict[str, list[float]]:
    header("Method", "Precision", "Recall", "F1")
    scores = {}
    for method, model in models.items():
        scores[method] = _cross_validate(model, questions, labels)
        row(method, *(f"{value:.1f}" for value in scores[method]))
    return scores


def _curve(models: dict[str, Any], questions: list[Any], labels: np.ndarray, whole: Any) -> dict[str, dict[int, float]]:
    most = len(labels) - len(labels) // FOLDS
    header("Macro F1 by training rows", *map(str, (*SIZES, most)))
    scores = {}
    for method in ON_CURVE:
        scores[method] = {size: _cross_validate(models[method], questions, labels, size)[2] for size in SIZES}
        scores[method][most] = whole[method][2]
        row(method, *(f"{value:.1f}" for value in scores[method].values()))
    return scores


def plot(results: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((12, 3.6 * len(results)), layout="constrained")
    for (bars, lines), (name, (methods, curve)) in zip(
        figure.subplots(len(results), 2, squeeze=False, width_ratios=(2, 1)), results.items(), strict=True
    ):
        for place, measure in enumerate(("Precision", "Recall", "F1")):
            bars.bar(np.arange(len(PAPER)) + (place - 1) / 4, [methods[m][place] for m in PAPER], 0.25, label=measure)
        bars.set_xticks(range(len(PAPER)), [method.replace(" ", "\n") for method in PAPER])
        bars.set(title=f"{name}: the paper's methods", ylabel="macro average, %", ylim=(0, 112))
        bars.legend(ncols=3, loc="upper right", frameon=False)
        for method, scores in curve.items():
            lines.semilogx(list(scores), list(scores.values()), marker="o", label=method)
        lines.set_xticks(list(scores), list(map(str, scores)))
        lines.set(title=f"{name}: learning curve", xlabel="training rows", ylabel="macro F1, %")
        lines.minorticks_off()
        lines.legend(frameon=False)
    figure.savefig(path, dpi=80)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--encoder", help="measure only this encoder, on the English set")
    arguments.add_argument("--architecture", action="append", help="with --encoder (default: svm); repeat it")
    arguments.add_argument("--plot", type=Path, default=Path("topics.png"))
    arguments.add_argument("--jobs", type=int, default=-1)
    args = arguments.parse_args()
    if args.encoder:
        names = args.architecture or ["svm"]
        models = {name: stk.TopicClassifier(name, encoder=args.encoder, n_jobs=args.jobs) for name in names}
        _table(models, *read_set(args.data, SETS[0]))
        return
    results = {}
    for name in SETS:
        print(f"\n{name}")
        models = {"TF-IDF, linear SVM": _tf_idf(name)}
        for method, architecture in WITH_FEATURES.items():
            models[method] = stk.TopicClassifier(architecture, n_jobs=args.jobs)
        for method, architecture in PAPER.items():
            features = "ngrams" if architecture in ("svm", "maxent") else "none"
            models[method] = stk.TopicClassifier(architecture, features=features, n_jobs=args.jobs)
        questions, labels = read_set(args.data, name)
        whole = _table(models, questions, labels)
        results[name] = whole, _curve(models, questions, labels, whole)
    plot(results, args.plot)


if __name__ == "__main__":
    main()
