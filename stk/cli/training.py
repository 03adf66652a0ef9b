"""stk train and stk evaluate."""

import json
from argparse import Namespace
from typing import Any

from stk.classify.datasets import default_data
from stk.classify.questions import QuestionClassifier
from stk.classify.stopwatch import timed
from stk.classify.svc import TreeKernelSVC
from stk.classify.tuning import tune
from stk.cli import options
from stk.io.text import check_writable
from stk.report.page import write_page
from stk.report.summary import Summary, predict_dataset


def _classifier(args: Namespace, has_trees: bool) -> Any:
    if not has_trees:
        return QuestionClassifier(
            args.features, kernel=options.kernel(args), C=args.C, heads=args.heads, classes=args.classes,
            vectors=args.vectors, encoder=args.encoder, parser=options.parser(args), n_jobs=args.jobs,
        )  # fmt: skip
    if given := [name for name in ("encoder", "heads", "parser") if getattr(args, name)]:
        raise ValueError(f"--{given[0]} works on text, and {args.data} holds trees; leave it out, or train on text")
    kernel = options.kernel(args, "features", "classes", "vectors")
    return TreeKernelSVC(kernel, args.C, calibrate=True, n_jobs=args.jobs)


def _finish(args: Namespace, summary: Summary) -> None:
    try:
        if args.report:
            write_page(args.report, summary)
    finally:
        print(json.dumps(summary.as_json(), indent=2) if args.json else summary)


def train(args: Namespace) -> None:
    for path in filter(None, (args.out, args.report)):
        check_writable(path, inputs=(args.data, args.test))
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        data, test = (options.dataset(args, args.data), None) if args.data else default_data()
        data = data.at_level(args.labels)
        test = options.dataset(args, args.test) if args.test else test
    model = _classifier(args, data.has_trees)
    if test:
        options.check_input_kind(model, test.has_trees, test.name)
    facts: dict[str, Any] = {"trained_on": data.name, "training_examples": len(data.labels)}

    if args.tune:
        with timed(seconds, "tune"):
            model, _, accuracy, untuned = tune(model, data.inputs, data.labels, args.folds)
        facts["tuning"] = {"cross-validation before": untuned, "after": accuracy}
    if test:
        test, method = test.like(data.labels), "test set"
        seconds |= model.fit(data.inputs, data.labels).seconds_
        with timed(seconds, "predict"):
            predictions = predict_dataset(model, test)
    else:
        method = f"{args.folds}-fold cross-validation" + (", optimistic since it also chose the parameters" * args.tune)
        predictions = model.fit_cross_validated(data.inputs, data.labels, args.folds)
        seconds |= model.seconds_
    if args.out:
        with timed(seconds, "save"):
            model.save(args.out)
    _finish(args, Summary(model, method, test or data, predictions, seconds, facts | {"saved_as": args.out}))


def evaluate(args: Namespace) -> None:
    if args.report:
        check_writable(args.report, inputs=(args.model, args.data))
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        model, data = options.model(args), options.dataset(args, args.data)
        data = data.at_level(args.labels) if args.labels else data.like(model.classes_)
    options.check_input_kind(model, data.has_trees, data.name)
    with timed(seconds, "predict"):
        predictions = predict_dataset(model, data)
    _finish(args, Summary(model, "test set", data, predictions, seconds, {"model": args.model}))
