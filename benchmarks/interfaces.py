"""Every command and public call on 1, 100 and 10,000 inputs, and the time to start."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import stk
from benchmarks.corpora import distinct_trees, forum, sentences
from benchmarks.measuring import best_seconds, duration, header, in_process, row
from stk.classify.datasets import example_set
from stk.cqa.reading import EXAMPLE_PAIRS


def _stk(*arguments: Any) -> None:
    subprocess.run([sys.executable, "-m", "stk", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def _write(name: str, **columns: Any) -> None:
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def _jobs(data: Path, size: int) -> dict[str, Callable[[], Any]]:
    """Nothing was tuned on these inputs: titles of Yahoo! Answers, MASC's long sentences, and recombined threads."""
    copies = size // 4000 + 1
    posts, labels = stk.read_topics(*[data / "topics/liveqa.jsonl.gz"] * copies)
    posts = posts[:size]
    labels = labels[:size]
    texts = [f"{post.title} ({size + i})" for i, post in enumerate(posts)]  # no text is in the cache yet
    trees = distinct_trees(sentences(data), size)
    threads = forum(data, size)
    pairs = [stk.Pair(threads[i // 10], thread) for i, thread in enumerate(reversed(threads))]
    relevant = [i % 3 == 0 for i in range(size)]

    _write("texts.csv", text=texts, label=labels)
    _write("trees.csv", tree=trees, label=labels)
    _write("posts.csv", title=[p.title for p in posts], description=[p.description for p in posts], label=labels)
    _write("pairs.csv", new=[p.new for p in pairs], related=[p.related for p in pairs], label=relevant)

    kernel = stk.SemanticTreeKernel()
    questions = stk.load("questions.stk")
    ranker = stk.load("ranker.stk")
    router = stk.load("topics.stk")
    nystroem = stk.TreeNystroem().fit(trees)
    jobs: dict[str, Callable[[], Any]] = {
        "`Parser().parse`, not cached": partial(stk.Parser().parse, texts),
        "`read_trees`": partial(stk.read_trees, "trees.csv"),
        "`write_trees`": partial(stk.write_trees, "trees.mrg", trees),
        "`read_pairs`": partial(stk.read_pairs, "pairs.csv"),
        "`gram`": partial(kernel.gram, trees),
        "`paired`": partial(kernel.paired, trees, trees[::-1]),
        "`nearest`": partial(kernel.nearest, trees),
        "`TreeNystroem.transform`": partial(nystroem.transform, trees),
        "`QuestionClassifier.predict`": partial(questions.predict, texts),
        "`QuestionRanker.predict`": partial(ranker.predict, pairs),
        "`TopicClassifier.predict`": partial(router.predict, posts),
        "`QuestionIndex.fit`": partial(stk.QuestionIndex().fit, threads),
    }
    commands = [
        "parse texts.csv",
        "gram trees.csv --out K.npy",
        "gram trees.csv --out K.tsv",
        "nearest trees.csv",
        "predict questions.stk texts.csv",
        "predict ranker.stk pairs.csv",
        "predict topics.stk posts.csv",
        "evaluate questions.stk texts.csv --report r.html",
        "index posts.csv",
        "similar posts.index.stk fever",
    ]
    if size > 1:
        jobs["`TreeKernelSVC.fit`"] = partial(stk.TreeKernelSVC().fit, trees, labels)
        jobs["`QuestionClassifier.fit`"] = partial(stk.QuestionClassifier().fit, texts, labels)
        jobs["`QuestionRanker.fit`"] = partial(stk.QuestionRanker().fit, pairs, relevant)
        jobs["`TopicClassifier.fit`"] = partial(stk.TopicClassifier().fit, posts, labels)
        commands += ["train texts.csv", "train-ranker pairs.csv", "train-topics posts.csv"]
    else:
        commands.append("explain questions.stk Why?")
    return jobs | {f"`stk {command}`": partial(_stk, *command.split()) for command in commands}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--sizes", type=int, nargs="+", default=[1, 100, 10_000])
    arguments.add_argument("--skip", nargs="+", default=[], help="leave out jobs with one of these in their names")
    args = arguments.parse_args()
    data = args.data.resolve()
    times: dict[str, dict[int, str]] = {}
    print(f"`stk --help`: {duration(best_seconds(partial(_stk, '--help')))}")
    imports = min(in_process("import sklearn", "from stk import SemanticTreeKernel").seconds for _ in range(5))
    print(f"Importing the kernels after scikit-learn: {duration(imports)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["STK_CACHE_DIR"] = folder
        stk.QuestionClassifier().fit(example_set().inputs, example_set().labels).save("questions.stk")
        stk.QuestionRanker().fit(*stk.read_pairs(EXAMPLE_PAIRS)).save("ranker.stk")
        stk.TopicClassifier().fit(*stk.read_topics(data / "topics/liveqa.jsonl.gz")).save("topics.stk")
        for size in args.sizes:
            for name, job in _jobs(data, size).items():
                if not any(part in name for part in args.skip):
                    runs = 1 if "cached" in name else 3
                    times.setdefault(name, {})[size] = duration(best_seconds(job, runs, budget=0.5))
                    print(size, name, times[name][size], file=sys.stderr)
    header("Job", *(f"{size:,}" for size in args.sizes))
    for name, taken in times.items():
        row(name, *(taken.get(size, "") for size in args.sizes))


if __name__ == "__main__":
    main()
