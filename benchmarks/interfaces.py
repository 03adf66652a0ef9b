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


def _write(name: str, names: tuple[str, ...], *columns: Any) -> None:
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([names, *zip(*columns, strict=True)])


def _jobs(data: Path, size: int) -> dict[str, Callable[[], Any]]:
    """Nothing was tuned on these inputs: titles of Yahoo! Answers, MASC's long sentences, and recombined threads."""
    posts, topics = stk.read_topics(*[data / "topics/liveqa.jsonl.gz"] * (size // 4000 + 1))
    texts = [f"{post.title} ({size + i})" for i, post in enumerate(posts[:size])]  # no text is in the cache yet
    trees, threads, labels = distinct_trees(sentences(data), size), forum(data, size), topics[:size]
    pairs = [stk.Pair(threads[i // 10], thread) for i, thread in enumerate(threads[::-1])]
    posts, relevant, kernel = posts[:size], [i % 3 == 0 for i in range(size)], stk.SemanticTreeKernel()
    _write("texts.csv", ("text", "label"), texts, labels)
    _write("trees.csv", ("tree", "label"), trees, labels)
    _write(
        "posts.csv",
        ("title", "description", "label"),
        *zip(*((p.title, p.description) for p in posts), strict=True),
        labels,
    )
    _write("pairs.csv", ("new", "related", "label"), [p.new for p in pairs], [p.related for p in pairs], relevant)
    questions, ranker, router = map(stk.load, ("questions.stk", "ranker.stk", "topics.stk"))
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
        "`QuestionIndex.fit`": partial(stk.QuestionIndex(ranker).fit, threads),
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
        "index posts.csv --ranker ranker.stk",
        "similar posts.index.stk fever",
    ]
    if size > 1:
        jobs["`TreeKernelSVC.fit`"] = partial(stk.TreeKernelSVC().fit, trees, labels)
        jobs["`QuestionClassifier.fit`"] = partial(stk.QuestionClassifier().fit, texts, labels)
        jobs["`QuestionRanker.fit`"] = partial(stk.QuestionRanker().fit, pairs, relevant)
        jobs["`TopicClassifier.fit`"] = partial(stk.TopicClassifier().fit, posts, labels)
        commands += ["train texts.csv", "train-ranker pairs.csv", "train-topics posts.csv"]
        commands += [f"classes texts.csv --out lists{size}"] * (size > 100)
    else:
        commands.append("explain questions.stk Why?")
    return jobs | {f"`stk {c.removesuffix(str(size))}`": partial(_stk, *c.split()) for c in commands}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--sizes", type=int, nargs="+", default=[1, 100, 10_000])
    arguments.add_argument("--skip", nargs="+", default=[], help="leave out jobs with one of these in their names")
    args = arguments.parse_args()
    data, times = args.data.resolve(), dict[str, dict[int, str]]()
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
