"""Question classification on UIUC: 5-fold cross-validation on the training set, then TREC-10."""

import argparse
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, LinearSVC

import stk
from stk.classify.seeds import propose_seeds
from stk.formats.dataset import Dataset
from stk.formats.reading import read_examples
from stk.learning.folds import make_folds
from stk.learning.scores import SingleLabelScores
from stk.lexicon.growing import grow_classes
from stk.lexicon.vectors import english_vectors
from stk.text.encoder import Encoder
from stk.text.words import split_words
from stk.utils.lists import group_numbers

from .measuring import header, row

PAPER = "classes,wordnet,ne"
PAPER_SCORES = {
    "none": 90.0,
    "wordnet": 90.6,
    "ne": 90.4,
    "wordnet,ne": 90.8,
    "classes": 93.2,
    "classes,wordnet": 93.2,
    "classes,ne": 93.6,
    PAPER: 94.0,
}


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
    """Fit the model, and give its accuracy by cross-validation and on the test set."""
    if isinstance(model, stk.QuestionClassifier):
        held_out = model.fit_cross_validated(train.inputs, train.labels).predicted
    else:
        held_out = cross_val_predict(model, train.inputs, train.labels, cv=_folds(train))
        model.fit(train.inputs, train.labels)
    return [_percent(held_out, train), _percent(model.predict(test.inputs), test, interval=True)]


def paper(train: Dataset, test: Dataset, args: argparse.Namespace) -> None:
    """Each combination of the paper's features."""
    header("Features", "Cross-validation", "TREC-10 (95% interval)", "The paper")
    for features, published in PAPER_SCORES.items():
        row(features, *_scores(stk.QuestionClassifier(features), train.coarse(), test.coarse()), published)


def _systems(encoder_name: str | None) -> dict[str, Any]:
    models = {
        "TF-IDF, linear SVM": make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC()),
        "stk, the paper's features": stk.QuestionClassifier(PAPER),
        "stk, four kernels with fixed weights": stk.QuestionClassifier(
            f"{PAPER},ngrams,head,vectors", learn_weights=False
        ),
        "stk, defaults": stk.QuestionClassifier(),
    }
    encoder = Encoder.open(encoder_name)
    if encoder is not None:
        models["The encoder alone, RBF SVM"] = make_pipeline(FunctionTransformer(encoder.encode), SVC(C=10))
        models["stk, with the encoder"] = stk.QuestionClassifier(encoder=encoder_name)
    return models


def systems(train: Dataset, test: Dataset, args: argparse.Namespace) -> None:
    """stk's systems beside the baselines, also on the test questions in lower case and without question marks."""
    careless = [text.lower().replace("?", "").strip() for text in test.inputs]
    header("System", "Classes", "Cross-validation", "TREC-10 (95% interval)", "Careless")
    for (name, unfitted), level in product(_systems(args.encoder).items(), ("coarse", "fine")):
        data = train.at_level(level)
        scored = test.at_level(level)
        model = clone(unfitted)
        scores = _scores(model, data, scored)
        row(name, len(set(data.labels)), *scores, _percent(model.predict(careless), scored))


def word_lists(train: Dataset, test: Dataset, args: argparse.Namespace) -> None:
    """Lists are proposed from the fine labels, anew within each fold."""
    analyses = stk.Parser().analyse(train.inputs)
    coarse = np.array(train.coarse().labels)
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
    """The paper's system and the defaults on other parsers' trees."""
    header("Parser", "Features", "Cross-validation", "TREC-10 (95% interval)")
    for name, features in product(args.parser, (PAPER, None)):
        model = stk.QuestionClassifier(features, parser=name)
        row(name, features or "defaults", *_scores(model, train.coarse(), test.coarse()))


TABLES = {"paper": paper, "systems": systems, "word-lists": word_lists, "parsers": parsers}


def main() -> None:
    """Print the tables that the command line names."""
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
