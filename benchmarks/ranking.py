"""The ranker on SemEval-2016 Task 3 B: an ablation by cross-validation, and the test set over five seeds."""

import argparse
from pathlib import Path
from typing import Any
from unittest.mock import patch

import joblib
import numpy as np
from sklearn.linear_model import LogisticRegression

import stk
from benchmarks.measuring import header, row
from stk.cqa.ranking import profiles
from stk.cqa.ranking.pair_features import GROUPS, PAPER, query_folds
from stk.cqa.ranking.ranker import DEFAULT_FEATURES
from stk.cqa.ranking.scaling import Scaling
from stk.lexicon.word_table import WordTable
from stk.neural.training import class_logits

SEEDS = range(5)
MEASURES = ("MAP", "AvgRec", "MRR", "Acc", "P", "R", "F1")


def _scores(pairs: list[Any], relevant: np.ndarray, logits: Any) -> dict[str, float]:
    return {name: 100 * v for name, v in stk.ranking_scores([pair.new for pair in pairs], relevant, logits).items()}


def ablation(pairs: list[Any], relevant: np.ndarray, encoder: str | None, jobs: int) -> None:
    """Each fold's features are fitted once, without that fold, and every combination is made from them."""
    others = [group for group in GROUPS if group not in DEFAULT_FEATURES]
    choices: dict[str, tuple[str, ...]] = {
        "Search order": ("rank",),
        "F1 to F4": PAPER,
        "F1 to F4 + `trees`": (*PAPER, "trees"),
        "`trees` + `rank`": ("trees", "rank"),
        "`wording`": ("wording",),
        "Defaults: `wording` + `rank`": DEFAULT_FEATURES,
        **{f"Defaults + `{group}`": (*DEFAULT_FEATURES, group) for group in others},
        "All groups": GROUPS,
        **({"Defaults + encoder": (*DEFAULT_FEATURES, "encoder")} if encoder else {}),
    }
    folds, logits = query_folds(pairs), {name: np.zeros(len(pairs)) for name in [*choices, "CNN"]}
    for fold in np.unique(folds):
        learnt, tested = ([pairs[i] for i in rows.nonzero()[0]] for rows in (folds != fold, folds == fold))
        ranker = stk.QuestionRanker("all", cnn_weight=0 if encoder else 1, encoder=encoder, n_jobs=jobs)
        known, matches = relevant[folds != fold], ranker.fit(learnt, relevant[folds != fold])._matches(tested)
        sides = ranker.features_.fit_columns(ranker._matches(learnt), jobs), ranker.features_.columns(matches, jobs)
        for name, groups in choices.items():
            train, test = (np.hstack([columns[group] for group in groups]) for columns in sides)
            scale = Scaling.fit(train).apply
            logits[name][folds == fold] = (
                LogisticRegression(C=ranker.C).fit(scale(train), known).decision_function(scale(test))
            )
        if not encoder:
            inputs = ranker._cnn_inputs(matches, ranker._scaled(matches))
            logits["CNN"][folds == fold] = class_logits(ranker.cnn_, inputs, jobs)[:, 1]
    cnn = logits.pop("CNN")
    for weight in () if encoder else (0.25, 0.5, 1):
        logits[f"All groups, `cnn_weight={weight}`"] = (1 - weight) * logits["All groups"] + weight * cnn
    header("Features", "MAP", "Accuracy", "Log loss")
    for name, values in logits.items():
        scores, loss = _scores(pairs, relevant, values), np.logaddexp(0, np.where(relevant, -values, values)).mean()
        row(name, f"{scores['MAP']:.2f}", f"{scores['Acc']:.2f}", f"{loss:.3f}")


def test_set(train: tuple[Any, Any], dev: Any, test: tuple[Any, Any], encoder: str | None, jobs: int) -> None:
    systems: dict[str, dict[str, Any]] = {
        "Defaults": {},
        "CNN": {"features": "none", "cnn_weight": 1},
        "CNN + rank": {"features": "rank", "cnn_weight": 1},
        "CNN + F1 to F4": {"features": "paper", "cnn_weight": 1},
        "CNN + F1 to F4 + rank": {"features": "paper,rank", "cnn_weight": 1},
    }
    header("System", *MEASURES)
    for name, settings in ({f"Defaults + {encoder}": {"encoder": encoder}} if encoder else systems).items():
        rankers = (
            stk.QuestionRanker(**settings, random_state=seed, n_jobs=jobs).fit(*train, dev=dev) for seed in SEEDS
        )
        runs = np.array([[*map(_scores(*test, r.decision_function(test[0])).get, MEASURES)] for r in rankers])
        row(
            name,
            *(f"{mean:.2f} ± {spread:.2f}" for mean, spread in zip(runs.mean(0), runs.std(0, ddof=1), strict=True)),
        )


def _remembering(function: Any) -> Any:
    results: dict[str, Any] = {}

    def remembered(*arguments: Any, **options: Any) -> Any:
        if (key := joblib.hash(repr((arguments, options)))) not in results:
            results[key] = function(*arguments, **options)
        return results[key]

    return remembered


def _remembering_texts(encode: Any) -> Any:
    vectors: dict[str, np.ndarray] = {}

    def remembered(name: str, texts: list[str]) -> np.ndarray:
        if new := list({*texts} - vectors.keys()):
            vectors.update(zip(new, encode(name, new), strict=True))
        return np.array([vectors[text] for text in texts])

    return remembered


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--encoder", action="append", default=[], help="also with this encoder; repeat it")
    arguments.add_argument("--test", action="store_true", help="also score the test set")
    arguments.add_argument("--jobs", type=int, default=-1)
    args = arguments.parse_args()

    def read(*names: str) -> Any:
        return stk.read_pairs(*(args.data / f"semeval/pairs/{name}.jsonl" for name in names))

    train = ("train-part1", "train-part2")
    with patch.object(WordTable, "learn", _remembering(WordTable.learn)):  # the systems share their word vectors
        for encoder in (None, *args.encoder):
            with patch.object(profiles, "encode", _remembering_texts(profiles.encode)):
                pairs, relevant = read(*train, "dev")
                ablation(pairs, relevant, encoder, args.jobs)
                if args.test:
                    test_set(read(*train), read("dev"), read("test"), encoder, args.jobs)


if __name__ == "__main__":
    main()
