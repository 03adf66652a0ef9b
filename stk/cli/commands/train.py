"""stk train: a kernel machine on texts or trees."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import replace
from typing import Any

import stk
from stk.classify.datasets import default_data
from stk.cli import options
from stk.cli.training import Training, add_training
from stk.formats.dataset import Dataset
from stk.formats.readers import TEXTS, Reader, read_texts_or_trees
from stk.utils.timing import timed

_CLASSIFIER_OPTIONS = ("C", "learn_weights", "landmarks", "n_jobs")
_CLASSES_ONLY = ("learn_weights", "landmarks", "tune", "labels")
_TEXT_OPTIONS = ("encoder", "heads", "parser", "weights")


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
    command.add_argument(
        "--learn-weights", action=BooleanOptionalAction, help="learn the kernels' weights and C (default: for text)"
    )
    command.add_argument("--weights", type=_named_weights, metavar="NAME=X,...", help="fix these, as in tree=1")
    group = command.add_argument_group("files of trees with numbers as targets")
    group.add_argument("--regression", action="store_true", help="fit the targets as real values, not as classes")
    group.add_argument("--epsilon", type=float, metavar="X", help="the error that is free, in standard deviations")
    group.add_argument("--no-ranking", dest="ranking", action="store_false", help="learn classes, and ignore qid")
    options.add_kernel(command)


def _named_weights(text: str) -> dict[str, float]:
    try:
        return {name: float(weight) for name, weight in options.named_values(text).items()}
    except ValueError:
        raise ArgumentTypeError(f"expected NAME=NUMBER, as in tree=1,head=0.5, not {text!r}") from None


def run(args: Namespace) -> None:
    """Train, score and report."""
    options.check_outputs(args, args.out, args.report)
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        reader: Reader = TEXTS
        test = None
        if args.data:
            reader, data = read_texts_or_trees(args.data, options.reading(args))
        else:
            data, test = default_data()
        data = data.at_level(args.labels)
        if args.test:
            test = reader.labelled([args.test], options.reading(args))
    if reader is TEXTS:
        training = Training(_text_classifier(args), data, test, seconds)
    elif args.regression:
        training = Training(_regressor(args, data), replace(data, labels=data.targets()), test, seconds)
    elif data.groups is not None and args.ranking:
        numeric = replace(data, labels=data.targets())
        training = Training(_ranker(args, data), numeric, test, seconds, {"groups": data.groups})
    else:
        training = Training(_tree_classifier(args, data), data, test, seconds)
    if args.tune:
        _tune(training, args.folds)
    training.run(args)


def _refuse(args: Namespace, names: tuple[str, ...], advice: str) -> None:
    for name in names:
        value = getattr(args, name)
        if value is not None and value is not False:
            raise ValueError(f"{args.option_names[name]} {advice}")


def _text_classifier(args: Namespace) -> Any:
    _refuse(args, ("regression", "epsilon"), "works on trees; make them of the texts with `stk parse`")
    settings = options.given(
        args, "features", "heads", "classes", "vectors", "encoder", "weights", *_CLASSIFIER_OPTIONS
    )
    return stk.QuestionClassifier(kernel=options.kernel(args), parser=options.parser(args), **settings)


def _kernel(args: Namespace, data: Dataset) -> Any:
    from stk.kernels.default_combination import default_combination  # which imports scikit-learn

    _refuse(args, _TEXT_OPTIONS, f"works on text, and {data.name} holds trees; leave it out, or train on text")
    if not args.regression:
        _refuse(args, ("epsilon",), "belongs to --regression; add that, or leave it out")
    return default_combination(options.kernel(args, "features", "classes", "vectors"), data.columns)


def _tree_classifier(args: Namespace, data: Dataset) -> Any:
    return stk.TreeKernelSVC(_kernel(args, data), calibrate=True, **options.given(args, *_CLASSIFIER_OPTIONS))


def _regressor(args: Namespace, data: Dataset) -> Any:
    _refuse(args, _CLASSES_ONLY, "is for classes, not for --regression; leave it out")
    return stk.TreeKernelSVR(_kernel(args, data), **options.given(args, "C", "epsilon", "n_jobs"))


def _ranker(args: Namespace, data: Dataset) -> Any:
    _refuse(args, _CLASSES_ONLY, f"is for classes, and {data.name} has queries; leave it out, or add --no-ranking")
    return stk.TreeKernelRanker(_kernel(args, data), **options.given(args, "C", "n_jobs"))


def _tune(training: Training, folds: int) -> None:
    from stk.classify.tuning import tune  # which imports scikit-learn

    with timed(training.seconds, "tune"):
        tuned = tune(training.model, training.data.inputs, training.data.labels, folds)
    training.model = tuned.classifier
    training.tuning = {"cross-validation before": tuned.untuned_accuracy, "after": tuned.accuracy}
