"""The ranker on SemEval-2016 Task 3 B: systems by cross-validation, the test set over five seeds, and speed."""

import argparse
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import stk
from benchmarks.measuring import header, row
from stk.cqa.ranking import cnn
from stk.cqa.ranking.profiling import Profiler
from stk.cqa.ranking.queries import query_folds
from stk.text.encoder import Encoder
from stk.utils.examples import take

SEEDS = range(5)
MEASURES = ("MAP", "AvgRec", "MRR", "Acc", "P", "R", "F1")
TRAIN = ("train-part1", "train-part2")
SYSTEMS: dict[str, dict[str, Any]] = {
    "Defaults": {},
    "CNN": {"features": "none", "cnn_weight": 1},
    "CNN + F1 to F4": {"features": "paper", "cnn_weight": 1},
}
ABLATION: dict[str, dict[str, Any]] = {
    "Search order": {"features": "rank"},
    "F1 to F4": {"features": "paper"},
    "`meaning`": {"features": "meaning"},
    "Defaults + F1 to F4": {"features": "meaning,rank,paper"},
    "Defaults + `trees`": {"features": "meaning,rank,trees"},
    "Defaults + CNN": {"cnn_weight": 1},
}


def _read(data: Path, *names: str) -> Any:
    return stk.read_pairs(*(data / f"semeval/pairs/{name}.jsonl" for name in names))


def _scores(pairs: list[Any], relevant: np.ndarray, logits: np.ndarray) -> list[float]:
    """`MEASURES`, and then the MAP of the yes-or-no decisions, with ties in the order of the search."""
    queries = [pair.new for pair in pairs]
    scores = stk.ranking_scores(queries, relevant, logits)
    ranks = np.array([pair.rank for pair in pairs])
    of_decisions = stk.ranking_scores(queries, relevant, (logits > 0) - ranks / (ranks.max() + 1))
    return [100 * scores[name] for name in MEASURES] + [100 * of_decisions["MAP"]]


def cross_validation(data: Path, systems: dict[str, dict[str, Any]]) -> None:
    """Five folds of the new questions of train and dev. Everything is learnt anew in each."""
    pairs, relevant = _read(data, *TRAIN, "dev")
    folds = query_folds(Profiler().matches(pairs))
    header("System", "MAP", "Accuracy", "MAP as yes or no", "Log loss")
    for name, settings in systems.items():
        logits = np.zeros(len(pairs))
        for fold in folds:
            ranker = stk.QuestionRanker(**settings).fit(take(pairs, fold.train), relevant[fold.train])
            logits[fold.test] = ranker.decision_function(take(pairs, fold.test))
        scores = _scores(pairs, relevant, logits)
        loss = np.logaddexp(0, np.where(relevant, -logits, logits)).mean()
        row(name, f"{scores[0]:.2f}", f"{scores[MEASURES.index('Acc')]:.2f}", f"{scores[-1]:.2f}", f"{loss:.3f}")


def held_out_test(data: Path, systems: dict[str, dict[str, Any]]) -> None:
    """Trained on train, with the CNN's epoch chosen on dev."""
    X, y = _read(data, *TRAIN)
    dev = _read(data, "dev")
    pairs, relevant = _read(data, "test")
    header("System", *MEASURES, "MAP as yes or no")
    for name, settings in systems.items():
        rankers = (stk.QuestionRanker(**settings, random_state=seed).fit(X, y, dev=dev) for seed in SEEDS)
        runs = np.array([_scores(pairs, relevant, ranker.decision_function(pairs)) for ranker in rankers])
        row(name, *(f"{values.mean():.2f} ± {values.std(ddof=1):.2f}" for values in runs.T))


def speed(data: Path, jobs: int) -> None:
    """Training on train, and scoring 1, 100 and 10,000 pairs of train and dev."""
    header("Job", "Seconds")
    train = _read(data, *TRAIN)
    started = time.perf_counter()
    ranker = stk.QuestionRanker(n_jobs=jobs).fit(*train)
    row(f"Train on {len(train[0]):,} pairs", f"{time.perf_counter() - started:.1f}")
    pairs = _read(data, "dev", *TRAIN)[0] * 4
    ranker.decision_function(pairs[-1:])
    for count in (1, 100, 10_000):
        started = time.perf_counter()
        ranker.decision_function(pairs[:count])
        row(f"Score {count:,}", f"{time.perf_counter() - started:.4f}")


def _remembering_filters(learn_filters: Any) -> Any:
    """The systems with a CNN learn the same filters from the same threads."""
    known: dict[Any, Any] = {}

    def remembered(threads: list[Any], vectors: Any, seed: int, n_jobs: int | None) -> Any:
        key = (tuple(thread.question for thread in threads), seed)
        if key not in known:
            known[key] = learn_filters(threads, vectors, seed, n_jobs)
        return known[key]

    return remembered


def _remembering_texts(encode: Any) -> Any:
    known: dict[Any, np.ndarray] = {}

    def remembered(encoder: Encoder, texts: list[str], role: str) -> np.ndarray:
        keys = [(encoder.name, role, text) for text in texts]
        new = [key for key in dict.fromkeys(keys) if key not in known]
        known.update(zip(new, encode(encoder, [text for _, _, text in new], role), strict=True))
        return np.array([known[key] for key in keys])

    return remembered


def main() -> None:
    """Print the tables."""
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--encoder", action="append", default=[], help="also with this encoder; repeat it")
    arguments.add_argument("--test", action="store_true", help="also score the test set")
    arguments.add_argument("--jobs", type=int, default=-1)
    args = arguments.parse_args()

    def with_jobs(systems: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        return {name: settings | {"n_jobs": args.jobs} for name, settings in systems.items()}

    speed(args.data, args.jobs)
    systems = SYSTEMS | {f"Defaults + {Path(encoder).name}": {"encoder": encoder} for encoder in args.encoder}
    with (
        patch.object(cnn, "learn_filters", _remembering_filters(cnn.learn_filters)),
        patch.object(Encoder, "encode", _remembering_texts(Encoder.encode)),
    ):
        cross_validation(args.data, with_jobs(systems | ABLATION))
        if args.test:
            held_out_test(args.data, with_jobs(systems))


if __name__ == "__main__":
    main()
