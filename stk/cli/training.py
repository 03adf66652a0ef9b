"""The training commands, and stk evaluate."""

import json
from argparse import Namespace
from dataclasses import replace
from functools import partial
from typing import Any

import stk
from stk.classify.datasets import Dataset, default_data, read_dataset
from stk.classify.tuning import tune
from stk.cli import options
from stk.cqa.layouts import PAIR, TOPIC
from stk.cqa.reading import EXAMPLE_FORUM, EXAMPLE_PAIRS
from stk.io.text import check_writable
from stk.report.page import write_page
from stk.report.summary import Summary, predict_dataset
from stk.utils.timing import timed

_FORUM_SETTINGS = ("features", "vectors", "encoder", "answer_types", "C", "epochs", "random_state")


def _read(args: Namespace, kind: str, *paths: str) -> Dataset:
    """Labelled data for a model of this kind. A forum model's default is the embedded example."""
    name = ", ".join(paths) or "the embedded example forum (model-labelled)"
    if kind == "TopicClassifier":
        return Dataset(name, *stk.read_topics(*paths or [EXAMPLE_FORUM], **options.reading(args, TOPIC)), False)
    if kind != "QuestionRanker":
        return read_dataset(paths[0], options.columns(args), args.encoding)
    pairs, relevant = stk.read_pairs(*paths or [EXAMPLE_PAIRS], **options.reading(args, PAIR))
    if relevant is None:
        raise ValueError(f"{name} has no labels; add a column named relevant, or name it with --label-column")
    return Dataset(name, pairs, relevant.tolist(), False)


def _classifier(args: Namespace, has_trees: bool) -> Any:
    if not has_trees:
        return stk.QuestionClassifier(
            args.features, kernel=options.kernel(args), C=args.C, heads=args.heads, classes=args.classes,
            vectors=args.vectors, encoder=args.encoder, parser=options.parser(args), n_jobs=args.jobs,
            landmarks=args.landmarks or "auto",
        )  # fmt: skip
    if given := [name for name in ("encoder", "heads", "parser") if getattr(args, name)]:
        raise ValueError(f"--{given[0]} works on text, and {args.data} holds trees; leave it out, or train on text")
    kernel = options.kernel(args, "features", "classes", "vectors")
    return stk.TreeKernelSVC(kernel, args.C, calibrate=True, landmarks=args.landmarks or "auto", n_jobs=args.jobs)


def _finish(args: Namespace, summary: Summary) -> None:
    try:
        if args.report:
            write_page(args.report, summary)
    finally:
        print(json.dumps(summary.as_json(), indent=2) if args.json else summary)


def _check_outputs(args: Namespace, *inputs: str | None) -> None:
    for path in filter(None, (args.out, args.report)):
        check_writable(path, inputs=(*inputs, args.test))


def _fit_and_score(
    args: Namespace,
    model: Any,
    data: Dataset,
    test: Dataset | None,
    seconds: dict[str, float],
    tuning: Any = None,
    **more: Any,
) -> None:
    """`more` goes to `fit`."""
    if test:
        method = "dev set" if "dev" in more and not args.test else "test set"
        seconds |= model.fit(data.inputs, data.labels, **more).seconds_
        with timed(seconds, "predict"):
            predictions = predict_dataset(model, test)
    else:
        method = f"{args.folds}-fold cross-validation" + ", optimistic since it also chose the parameters" * bool(
            tuning
        )
        predictions = model.fit_cross_validated(data.inputs, data.labels, args.folds, **more)
        seconds |= model.seconds_
    if args.out:
        with timed(seconds, "save"):
            model.save(args.out)
    facts = {"trained_on": data.name, "training_examples": len(data.labels), **(tuning or {}), "saved_as": args.out}
    _finish(args, Summary(model, method, test or data, predictions, seconds, facts))


def train(args: Namespace) -> None:
    _check_outputs(args, args.data)
    seconds, read = dict[str, float](), partial(_read, args, "QuestionClassifier")
    with timed(seconds, "read"):
        data, test = (read(args.data), None) if args.data else default_data()
        data, test = data.at_level(args.labels), read(args.test) if args.test else test
    model, tuning = _classifier(args, data.has_trees), None
    if test:
        options.check_input_kind(model, test.has_trees, test.name)
    if args.tune:
        with timed(seconds, "tune"):
            model, _, accuracy, untuned = tune(model, data.inputs, data.labels, args.folds)
        tuning = {"tuning": {"cross-validation before": untuned, "after": accuracy}}
    _fit_and_score(args, model, data, test and test.like(data.labels), seconds, tuning)


def train_ranker(args: Namespace) -> None:
    _check_outputs(args, *args.data, args.dev, args.archive)
    seconds, more = dict[str, float](), {}
    settings = options.given(args, *_FORUM_SETTINGS, "cnn_weight")
    model = stk.QuestionRanker(**settings, parser=options.parser(args), n_jobs=args.jobs)
    with timed(seconds, "read"):
        data = _read(args, model.kind, *args.data)
        dev, test = (path and _read(args, model.kind, path) for path in (args.dev, args.test))
        if args.archive or not args.data:
            more["archive"] = stk.read_threads(args.archive or EXAMPLE_FORUM, encoding=args.encoding)
    _fit_and_score(
        args, model, data, test or dev, seconds, **more, **({"dev": (dev.inputs, dev.labels)} if dev else {})
    )


def train_topics(args: Namespace) -> None:
    _check_outputs(args, *args.data)
    seconds: dict[str, float] = {}
    if args.parser:
        raise ValueError(
            "the topic classifier parses only for --answer-types, with the bundled parser; leave --parser out"
        )
    model = stk.TopicClassifier(**options.given(args, *_FORUM_SETTINGS, "architecture"), n_jobs=args.jobs)
    with timed(seconds, "read"):
        data, test = _read(args, model.kind, *args.data), args.test and _read(args, model.kind, args.test)
    _fit_and_score(args, model, data, test, seconds)


def evaluate(args: Namespace) -> None:
    if args.report:
        check_writable(args.report, inputs=(args.model, args.data))
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        model = options.model(args, args.model)
        data = _read(args, model.kind, args.data)
        if model.kind == "QuestionRanker":
            data = replace(data, labels=[model.classes_.tolist()[relevant] for relevant in data.labels])
        else:
            data = data.at_level(args.labels) if args.labels else data.like(model.classes_)
    options.check_input_kind(model, data.has_trees, data.name)
    with timed(seconds, "predict"):
        predictions = predict_dataset(model, data)
    _finish(args, Summary(model, "test set", data, predictions, seconds, {"model": args.model}))
