"""The time and memory of the ranker, the index and the topic classifier."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import stk
from benchmarks.corpora import forum
from benchmarks.measuring import best_seconds, duration, header, in_process, ratio, row
from stk.cqa.topics.inputs import DESCRIPTION_TOKENS, TITLE_TOKENS, TopicInputs
from stk.lexicon.word_table import english_table
from stk.neural.inputs import Inputs
from stk.neural.networks import TopicNetwork
from stk.neural.training import Targets, class_logits, train

PARTS = ("index", "padding", "memory")


def index(data: Path) -> None:
    pairs = stk.read_pairs(*sorted(data.glob("semeval/pairs/train-*.jsonl")))
    queries = list(dict.fromkeys(pair.new for pair in stk.read_pairs(data / "semeval/pairs/dev.jsonl")[0]))
    archive, new = forum(data, 100_000), forum(data, 100, seed=1)
    header("100,000 questions", "Train", "Index", "File", "Load", "Query: median", "Slowest of 50", "Add 100")
    for name, features in (("No ranker", ""), ("Default ranker", None), ("Ranker with all groups", "all")):
        with tempfile.TemporaryDirectory() as folder:
            started, parser = time.perf_counter(), stk.Parser(cache=folder)
            ranker = stk.QuestionRanker(features, parser=parser).fit(*pairs) if features != "" else None
            trained, path = time.perf_counter(), Path(folder, "index.stk")
            stk.QuestionIndex(ranker).fit(archive).save(path)
            built, loaded = time.perf_counter(), stk.load(path)
            times = [trained - started, built - trained, time.perf_counter() - built]
            if ranker:
                loaded.ranker_.parser = parser  # whose cache has none of the queries
            loaded.search("A first question loads what is needed")
            taken = [best_seconds(partial(loaded.search, query), runs=1) for query in queries]
            added = best_seconds(lambda loaded=loaded: loaded.add(new).search(queries[0]), runs=1)  # type: ignore[misc]
            cells = [*map(duration, (*times, float(np.median(taken)), max(taken), added))]
            row(name, cells[0] if ranker else "", cells[1], f"{path.stat().st_size / 1e6:.0f} MB", *cells[2:])


def padding(data: Path) -> None:
    questions, labels = stk.read_topics(data / "topics/liveqa.jsonl.gz")
    texts = TopicInputs.of(questions, None, None, False).texts(english_table(), apart=True)
    codes, rows = np.unique(labels, return_inverse=True)[1], len(labels)
    build, targets = partial(TopicNetwork, 128, codes.max() + 1), Targets(codes, np.ones(rows), np.zeros(rows, bool))
    header("Hybrid network, rows a second", "Batches by length", "Padded to 32 and 256", "Faster by")
    for name, job in (
        ("Training", partial(train, build, targets=targets, epochs=1, seed=0, n_jobs=-1)),
        ("Prediction", partial(class_logits, build(), n_jobs=-1)),
    ):
        inputs = (Inputs(texts, np.empty((rows, 0)), widths) for widths in (None, (TITLE_TOKENS, DESCRIPTION_TOKENS)))
        ours, padded = (best_seconds(partial(job, given), runs=2, budget=15) for given in inputs)
        row(name, f"{rows / ours:,.0f}", f"{rows / padded:,.0f}", ratio(padded / ours))


def memory(data: Path) -> None:
    header("Training on 200,000 rows", "Time", "Peak memory")
    setup = (  # each copy gets strings of its own, as from a file
        "import sys, stk\nX, y = stk.read_topics(sys.argv[1])\n"
        "X, y = [(f'{q.title} ', f'{q.description} ') for q in (X * 44)[:200_000]], (y * 44)[:200_000]"
    )
    for name, settings in (("Defaults", ""), ("Hybrid with the default features, one epoch", "'hybrid', epochs=1")):
        used = in_process(setup, f"stk.TopicClassifier({settings}).fit(X, y)", data / "topics/liveqa.jsonl.gz")
        row(name, duration(used.seconds), f"{used.peak / 1e9:.2f} GB")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--only", choices=PARTS, action="append")
    args = arguments.parse_args()
    for part in args.only or PARTS:
        globals()[part](args.data)


if __name__ == "__main__":
    main()
