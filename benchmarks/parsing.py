"""The time from text to answer, beside another checkout's, and the bundled parser's agreement with stanza."""

import argparse
import csv
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import stk
from benchmarks.measuring import duration, header, ratio, row
from stk.parsing.texts import prepare

_PAPER = ["--features", "classes,wordnet,ne"]
_COMMAND = "import sys; from stk.cli import main; sys.exit(main(sys.argv[1:]))"
_PARSE = """
import json, sys, time, stk
texts = json.load(open(sys.argv[1]))
parser = stk.Parser(cache=False, n_jobs=1)
parser.parse(["Who likes dogs?"])
started = time.perf_counter()
parser.parse(texts)
print((time.perf_counter() - started) / len(texts))
"""
_PREDICT = """
import json, statistics, sys, time, stk
model = stk.load("model.stk")
taken = []
for text in json.load(open(sys.argv[1]))[:150]:
    started = time.perf_counter()
    model.predict([text])
    taken.append(time.perf_counter() - started)
print(statistics.median(taken))
"""


class Checkout:
    """Runs one version of stk in new processes, in a folder of its own and with a cache that starts empty."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.folder = folder
        self.environment = os.environ | {"PYTHONPATH": str(source.resolve()), "STK_CACHE_DIR": str(folder / "cache")}

    def run(self, code: str, *arguments: object) -> bytes:
        command = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.check_output(command, cwd=self.folder, env=self.environment)

    def seconds_printed(self, code: str, texts: list[str]) -> float:
        (self.folder / "texts.json").write_text(json.dumps(texts))
        return float(self.run(code, "texts.json"))

    def seconds_of_command(self, *arguments: object) -> float:
        started = time.perf_counter()
        self.run(_COMMAND, *arguments)
        return time.perf_counter() - started


def uiuc_questions(path: Path) -> list[str]:
    return [line.split(" ", 1)[1] for line in path.read_text("latin-1").splitlines()]


def descriptions(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [post["description"] for post in map(json.loads, lines) if post["description"]]


def report_speed(data: Path, baseline: Path | None, chosen: list[str]) -> None:
    training = data / "uiuc" / "train_5500.label"
    test = data / "uiuc" / "TREC_10.label"
    questions = uiuc_questions(training)[-2000:]
    unseen = [question.rstrip(" ?.") + "?" for question in uiuc_questions(test)]  # spelt so that no cache has them
    prose = descriptions(data / "topics" / "liveqa.jsonl.gz")[-200:]

    def train(checkout: Checkout) -> float:
        return checkout.seconds_of_command("train", training, "--test", test, *_PAPER, "--out", "model.stk")

    jobs: list[tuple[str, str, Callable[[Checkout], float]]] = [
        ("parse", "`Parser.parse`, one thread: a question", lambda run: run.seconds_printed(_PARSE, questions)),
        ("parse", "`Parser.parse`, one thread: a forum post", lambda run: run.seconds_printed(_PARSE, prose)),
        ("train", "`stk-train --features classes,wordnet,ne` on UIUC, cache empty", train),
        ("train", "One prediction from text", lambda run: run.seconds_printed(_PREDICT, unseen)),
        ("train", "A first `stk predict`", lambda run: run.seconds_of_command("predict", "model.stk", "Who is Pip?")),
    ]
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        header("Job", "Time", "Baseline", "Faster")
        for group, name, job in jobs:
            if group not in chosen:
                continue
            seconds = job(Checkout(Path(__file__).parents[1], Path(ours)))
            if baseline is None:
                row(name, duration(seconds), "", "")
            else:
                before = job(Checkout(baseline, Path(theirs)))
                row(name, duration(seconds), duration(before), ratio(before / seconds))


def mixed_sentences(data: Path, count: int) -> list[str]:
    """Equal shares of questions, news, and sentences from two forums."""
    with (data / "answers" / "trecqa-train.csv").open(encoding="utf-8", newline="") as file:
        news = [pair["atext"] for pair in csv.DictReader(file)]
    sources = [uiuc_questions(data / "uiuc" / "train_5500.label"), news]
    for name in ("liveqa", "stackexchange"):
        posts = descriptions(data / "topics" / f"{name}.jsonl.gz")
        sources.append([sentence for post in posts for sentence in post.replace(". ", ".\n").splitlines() if sentence])
    chosen = [text for source in sources for text in random.Random(0).sample(source, count // len(sources))]
    return [str(prepare(text, "en")) for text in chosen]


def report_agreement(data: Path, count: int) -> None:
    from scripts.bundled_parser.reference import ReferenceParser

    texts = mixed_sentences(data, count)
    ours = stk.Parser(cache=False).analyse(texts)
    theirs = ReferenceParser().analyse(texts)
    header("Equal to spaCy's and stanza's", f"Of {len(texts):,} texts")
    for part in ("words", "tags", "entities", "tree"):
        row(part, sum(getattr(a, part) == getattr(b, part) for a, b in zip(ours, theirs, strict=True)))


def main() -> None:
    options = argparse.ArgumentParser(prog="python -m benchmarks.parsing", description=__doc__)
    options.add_argument("data", type=Path, help="the folder of public corpora")
    options.add_argument("--baseline", type=Path, help="another checkout of stk, with its extensions built in place")
    options.add_argument("--jobs", nargs="+", choices=["parse", "train", "agreement"], default=["parse", "train"])
    options.add_argument("--sentences", type=int, default=10_000, help="for the agreement")
    args = options.parse_args()
    if {"parse", "train"} & set(args.jobs):
        report_speed(args.data.resolve(), args.baseline, args.jobs)
    if "agreement" in args.jobs:
        report_agreement(args.data, args.sentences)


if __name__ == "__main__":
    main()
