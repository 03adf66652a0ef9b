"""Question classification on UIUC: 5-fold cross-validation on the training set, then TREC-10."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import stk
from stk.classify.seeds import propose_seeds
from stk.formats.dataset import Dataset
from stk.formats.reading import read_examples
from stk.learning.folds import group_numbers, make_folds
from stk.learning.scores import SingleLabelScores
from stk.lexicon.growing import grow_classes
from stk.lexicon.vectors import english_vectors
from stk.text.encoder import Encoder
from stk.text.words import split_words

from .measuring import header, row

PAPER = "classes,wordnet,ne"
PAPER_SCORES = [90.0, 90.6, 90.4, 90.8, 93.2, 93.2, 93.6, 94.0]


def _percent(predicted: Any, data: Dataset, interval: bool = False) -> str:
    scores = SingleLabelScores(data.labels, list(predicted), data.labels)
    accuracy = f"{100 * scores.accuracy:.1f}"
    if not interval:
        return accuracy
    low, high = scores.interval
    return f"{accuracy} ({100 * low:.1f} to {100 * high:.1f})"


def _folds(data: Dataset) -> Any:
    """Folds in which equal questions stay together, as in stk's own cross-validation."""
    groups = group_numbers(tuple(split_words(text.lower())) for text in data.inputs)
    return make_folds(groups, np.unique(data.labels, return_inverse=True)[1])


def _scores(model: Any, train: Dataset, test: Dataset) -> list[str]:
    held_out = model.fit_cross_validated(train.inputs, train.labels).predicted
    return [_percent(held_out, train), _percent(model.predict(test.inputs), test, interval=True)]


def paper(train: Dataset, test: Dataset, args: argparse.Namespace) -> None:
    header("Features", "Cross-validation", "TREC-10 (95% interval)", "The paper")
    for published, (classes, ne, wordnet) in zip(PAPER_SCORES, product((0, 1), repeat=3), strict=True):
        features = ["classes"] * classes + ["wordnet"] * wordnet + ["ne"] * ne
        row(
            ", ".join(features) or "none",
            *_scores(stk.QuestionClassifier(features), train.coarse(), test.coarse()),
            published,
        )


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def systems(train: Dataset, test: Dataset, args: argparse.Namespace) -> None:
    """Training is timed with the parses cached, and prediction without."""
    careless = [text.lower().replace("?", "").strip() for text in test.inputs]
    stk.Parser().parse(train.inputs)
    stk.Parser(cache=False).parse(["Is it loaded?"])
    models = {
        "TF-IDF, linear SVM": make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC()),
        "stk, the paper's features": stk.QuestionClassifier(PAPER),
        "stk, defaults": stk.QuestionClassifier(),
    }
    encoder: Any = Encoder.open(args.encoder)
    if encoder:
        models["The encoder alone, RBF SVM"] = SVC(C=10)
        models["stk, with the encoder"] = stk.QuestionClassifier(encoder=args.encoder)
        vectors, encoding = _timed(partial(encoder.encode, train.inputs))

    header(
        "System", "Classes", "Cross-validation", "TREC-10 (95% interval)", "Careless", "Training", "Questions a second"
    )
    for (name, unfitted), level in product(models.items(), ("coarse", "fine")):
        data, scored, model = train.at_level(level), test.at_level(level), clone(unfitted)
        is_encoder = isinstance(model, SVC)
        read = encoder.encode if is_encoder else list
        if isinstance(model, stk.QuestionClassifier):
            held_out = model.fit_cross_validated(data.inputs, data.labels).predicted
            training = sum(seconds for stage, seconds in model.seconds_.items() if stage != "cross-validation")
            model.set_params(parser=stk.Parser(cache=False))
        else:
            inputs = vectors if is_encoder else data.inputs
            held_out = cross_val_predict(model, inputs, data.labels, cv=_folds(data), n_jobs=-1)
            training = _timed(partial(model.fit, inputs, data.labels))[1] + (encoding if is_encoder else 0)
        started = time.perf_counter()
        predicted = model.predict(read(scored.inputs))
        rate = len(predicted) / (time.perf_counter() - started)
        scores = [
            _percent(held_out, data),
            _percent(predicted, scored, True),
            _percent(model.predict(read(careless)), scored),
        ]
        row(name, len(set(data.labels)), *scores, f"{training:.1f} s", f"{rate:,.0f}")


def word_lists(train: Dataset, test: Dataset, args: argparse.Namespace) -> None:
    """Lists are proposed from the fine labels, anew within each fold."""
    analyses, coarse = stk.Parser().analyse(train.inputs), np.array(train.coarse().labels)
    texts = np.array(train.inputs, object)

    def fitted(chosen: np.ndarray, vectors: Any) -> Any:
        seeds = propose_seeds([analyses[i] for i in chosen], [train.labels[i] for i in chosen])
        lists = {name: ["# pos: noun", *words] for name, words in grow_classes(seeds, vectors).items()}
        return stk.QuestionClassifier(PAPER, classes=lists, calibrate=False).fit(texts[chosen], coarse[chosen])

    header("Word lists", "Cross-validation", "TREC-10 (95% interval)")
    for name, vectors in (("WordNet", None), ("vectors", english_vectors())):
        held_out = np.empty_like(coarse)
        for chosen, tested in _folds(train.coarse()):
            held_out[tested] = fitted(chosen, vectors).predict(texts[tested])
        predicted = fitted(np.arange(len(texts)), vectors).predict(test.inputs)
        row(f"Proposed, grown by {name}", _percent(held_out, train.coarse()), _percent(predicted, test.coarse(), True))


def parsers(train: Dataset, test: Dataset, args: argparse.Namespace) -> None:
    header("Parser", "Features", "Cross-validation", "TREC-10 (95% interval)")
    for name, features in product(args.parser, (PAPER, None)):
        model = stk.QuestionClassifier(features, parser=name)
        row(name, features or "defaults", *_scores(model, train.coarse(), test.coarse()))


TABLES = {"paper": paper, "systems": systems, "word-lists": word_lists, "parsers": parsers}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that holds uiuc/")
    options.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    options.add_argument("--encoder", help="a sentence-transformers model, for the systems that use one")
    options.add_argument("--parser", action="append", default=[], help="a parser to score; repeat it")
    args = options.parse_args()
    train, test = (read_examples(args.data / "uiuc" / name) for name in ("train_5500.label", "TREC_10.label"))
    for name in args.tables:
        TABLES[name](train, test, args)


if __name__ == "__main__":
    main()
