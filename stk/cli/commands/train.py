"""stk train: a kernel classifier of texts or trees."""

from argparse import ArgumentParser, Namespace
from typing import Any

import stk
from stk.classify.datasets import default_data
from stk.cli import options
from stk.cli.training import Training, add_training
from stk.formats.readers import TEXTS, read_texts_or_trees
from stk.utils.timing import timed


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    command.add_argument("data", nargs="?", metavar="DATA", help="labelled texts or trees (default: UIUC's questions)")
    add_training(command)
    command.add_argument(
        "--features", metavar="LIST", help="such as classes,wordnet,ne, which is the paper's system (default: all)"
    )
    options.add_level(command, "coarse for UIUC's labels, else fine")
    command.add_argument("-C", "--C", type=float, help="the cost of a training error")
    command.add_argument("--heads", action="store_true", help="keep only the head word of each noun chunk")
    command.add_argument("--tune", action="store_true", help="search kernel parameters, weights and C")
    command.add_argument(
        "--landmarks", type=options.positive, metavar="N", help="approximate the kernel (default: if memory is short)"
    )
    options.add_kernel(command)


def run(args: Namespace) -> None:
    """Train, score and report."""
    options.check_outputs(args, args.out, args.report)
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        reader, test = TEXTS, None
        if args.data:
            reader, data = read_texts_or_trees(args.data, options.reading(args))
        else:
            data, test = default_data()
        data = data.at_level(args.labels)
        if args.test:
            test = reader.labelled([args.test], options.reading(args))
    model = _text_model(args) if reader is TEXTS else _tree_model(args)
    training = Training(model, data, test, seconds)
    if args.tune:
        _tune(training, args.folds)
    training.run(args)


def _text_model(args: Namespace) -> Any:
    settings = options.given(args, "features", "C", "heads", "classes", "vectors", "encoder", "landmarks", "n_jobs")
    return stk.QuestionClassifier(kernel=options.kernel(args), parser=options.parser(args), **settings)


def _tree_model(args: Namespace) -> Any:
    for name in ("encoder", "heads", "parser"):
        if getattr(args, name):
            raise ValueError(f"--{name} works on text, and {args.data} holds trees; leave it out, or train on text")
    kernel = options.kernel(args, "features", "classes", "vectors")
    return stk.TreeKernelSVC(kernel, calibrate=True, **options.given(args, "C", "landmarks", "n_jobs"))


def _tune(training: Training, folds: int) -> None:
    from stk.classify.tuning import tune  # which imports scikit-learn

    with timed(training.seconds, "tune"):
        tuned = tune(training.model, training.data.inputs, training.data.labels, folds)
    training.model = tuned.classifier
    training.tuning = {"cross-validation before": tuned.untuned_accuracy, "after": tuned.accuracy}
