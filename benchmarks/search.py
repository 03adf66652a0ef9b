"""The index: how well it finds linked questions, what its scores mean, and its speed."""

import argparse
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.model_selection import RepeatedKFold

import stk
from benchmarks.corpora import forum
from benchmarks.measuring import best_seconds, duration, header, row
from stk import Question, QuestionIndex
from stk.cqa.search import features, scoring
from stk.formats.options import ReadOptions
from stk.formats.readers import TEXTS

Task = tuple[list[Question], list[Question]]  # an archive, and queries that link to its questions
THRESHOLDS = (0.1, 0.3, 0.5, 0.8)


def stack_exchange(data: Path) -> Task:
    """A site's dump, searched for the questions that its own link to."""
    threads = stk.read_threads(data / "stackexchange/quantumcomputing")
    return threads, threads


def qatar_living(data: Path) -> Task:
    """SemEval's training and dev threads. One that was not judged for a query counts as wrong."""
    pairs, relevant = stk.read_pairs(
        *(data / f"semeval/pairs/{name}.jsonl" for name in ("train-part1", "train-part2", "dev"))
    )
    threads: dict[str, Question] = {}
    links = defaultdict(list)
    for pair, is_relevant in zip(pairs, relevant, strict=True):
        known = threads.setdefault(str(pair.related), pair.related)
        threads[str(known)] = replace(known, answers=known.answers or pair.related.answers)
        if is_relevant:
            links[pair.new].append(known.id)
    return list(threads.values()), [replace(query, linked_to=tuple(ids)) for query, ids in links.items()]


def titles_and_descriptions(name: str, data: Path) -> Task:
    """The descriptions of 2,000 questions, searched for 300 of their titles."""
    questions, _ = stk.read_topics(data / "topics" / name)
    texts = {(question.title, question.description) for question in questions}
    usable = sorted((title, body) for title, body in texts if len(body) > 20 and title not in body)
    random.Random(0).shuffle(usable)
    archive = [Question("", body, id=str(number)) for number, (_, body) in enumerate(usable[:2000])]
    return archive, [Question(title, linked_to=(str(number),)) for number, (title, _) in enumerate(usable[:300])]


def short_questions(data: Path) -> Task:
    """One dev question of each intent of Banking77 and CLINC150, searched for two others."""
    examples = TEXTS.labelled([data / "intents/banking77/dev.csv", data / "intents/clinc150/dev.csv"], ReadOptions())
    by_intent = defaultdict(list)
    for text, intent in zip(examples.inputs, examples.labels, strict=True):
        by_intent[intent].append(text)
    archive = []
    queries = []
    for intent, texts in by_intent.items():
        original, *repeats = random.Random(0).sample(texts, 3)
        archive.append(Question(original, id=intent))
        queries += [Question(text, linked_to=(intent,)) for text in repeats]
    return archive, queries


TASKS: dict[str, Callable[[Path], Task]] = {
    "Stack Exchange": stack_exchange,
    "Qatar Living": qatar_living,
    "Short questions": short_questions,
    "Chinese, titles": partial(titles_and_descriptions, "zh-medical.jsonl.gz"),
    "Yahoo! Answers, titles": partial(titles_and_descriptions, "liveqa.jsonl.gz"),
}


def quality(args: argparse.Namespace) -> None:
    """MRR and recall beside BM25, and beside the encoder if there is one."""
    for name in args.task or TASKS:
        archive, queries = TASKS[name](args.data)
        scores = QuestionIndex(encoder=args.encoder).fit(archive).evaluate(queries)
        print(f"\n{name}: {len(archive):,} threads\n{scores}")
        for measure, value in scores.headline().items():
            print(f"{measure}: {value}")


def thresholds(args: argparse.Namespace) -> None:
    """Of the queries whose best match reaches a score: their share, and the share of them whose match is right."""
    header("Queries", *(f"From {threshold}: shown, right" for threshold in THRESHOLDS))
    tasks = {name: TASKS[name](args.data) for name in args.task or TASKS}
    for name, (archive, queries) in tasks.items():
        index = QuestionIndex(encoder=args.encoder, candidates=1).fit(archive)
        titles = [replace(query, description="") for query in queries]
        kinds = {name: queries} if titles == queries or queries is archive else {name: queries, "  titles": titles}
        for kind, asked in kinds.items():
            pairs, is_right = index.training_pairs(asked)
            scores = 1 / (1 + np.exp([-(pair.prior or 0) for pair in pairs]))
            shown = [scores >= threshold for threshold in THRESHOLDS]
            row(kind, *(f"{rows.mean():.0%}, {is_right[rows].sum()} of {rows.sum()}" for rows in shown))
        other = qatar_living if name == "Stack Exchange" else stack_exchange
        best = np.array([similar.score for query in other(args.data)[1][:200] for similar in index.search(query, 1)])
        row("  from another forum", *(f"{(best >= threshold).sum() / 200:.1%}" for threshold in THRESHOLDS))


def weights(args: argparse.Namespace) -> None:
    """The three weights, chosen on four fifths of the dump's queries and scored on the rest."""
    archive, _ = stack_exchange(args.data)
    reciprocal_ranks = {}
    for title, answer in product((1, 3, 6), (0.01, 1 / 3, 1)):
        with patch.multiple(features, _TITLE_WEIGHT=title, _ANSWER_WEIGHT=answer):
            index = QuestionIndex().fit(archive)
            for share in (0.15, 0.3, 0.5):
                with patch.object(scoring, "_SUBWORD_SHARE", share):
                    reciprocal_ranks[title, round(answer, 2), share] = 1 / index.evaluate().ranks["index"]
    table = np.array(list(reciprocal_ranks.values()))
    folds = RepeatedKFold(n_splits=5, n_repeats=20, random_state=0).split(table.T)
    held_out = [table[table[:, chosen_on].mean(axis=1).argmax(), tested].mean() for chosen_on, tested in folds]
    header("MRR@20 of 27 settings", "Worst", "Median", "Best", "Cross-validated choice")
    row("", *(f"{100 * mrr:.1f}" for mrr in (*np.percentile(table.mean(axis=1), [0, 50, 100]), np.mean(held_out))))
    without_answers = QuestionIndex().fit([replace(thread, answers=()) for thread in archive])
    print(f"\nWith no answers in the archive: {without_answers.evaluate().headline()}")


def speed(args: argparse.Namespace) -> None:
    """On 100,000 threads, without a ranker and with the default one."""
    archive = forum(args.data, 100_000)
    threads, queries = qatar_living(args.data)
    ranker = stk.QuestionRanker().fit(*stk.read_pairs(*sorted(args.data.glob("semeval/pairs/train-*.jsonl"))))
    header("100,000 threads", "Index", "File", "Load", "Query: median", "Slowest of 50", "Add 100", "Remove 100")
    for name, own_ranker in (("No ranker", None), ("Default ranker", ranker)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "index.stk")
            started = time.perf_counter()
            QuestionIndex(own_ranker).fit(archive).save(path)
            built = duration(time.perf_counter() - started)
            size = f"{path.stat().st_size / 1e6:.0f} MB"
            loaded = best_seconds(partial(stk.load, path), runs=2)
            row(
                name,
                built,
                size,
                *map(duration, [loaded, *_use_seconds(stk.load(path, n_jobs=1), queries[-50:], threads[:100])]),
            )


def _use_seconds(index: QuestionIndex, queries: list[Question], new: list[Question]) -> list[float]:
    """The median and the slowest query; then adding and removing, each with the next query."""
    index.search("A first question loads what is needed")
    searched = [best_seconds(partial(index.search, query), runs=1) for query in queries]
    added = best_seconds(lambda: index.add(new).search(queries[0]), runs=1)
    ids = [question.id for question in index.questions()][:100_000:1000]
    removed = best_seconds(lambda: index.remove(ids).search(queries[0]), runs=1)
    return [float(np.median(searched)), max(searched), added, removed]


PARTS = {"quality": quality, "thresholds": thresholds, "weights": weights, "speed": speed}


def main() -> None:
    """Print the chosen tables."""
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--only", choices=PARTS, action="append")
    arguments.add_argument("--task", choices=TASKS, action="append")
    arguments.add_argument("--encoder")
    args = arguments.parse_args()
    for part in args.only or PARTS:
        PARTS[part](args)


if __name__ == "__main__":
    main()
