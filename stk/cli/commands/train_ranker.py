"""stk train-ranker: a ranker of similar forum questions."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

import stk
from stk.cli import options
from stk.cli.training import FORUM_PARAMETERS, Training, add_forum_training
from stk.resources import FOLDER
from stk.utils.timing import timed


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    command.add_argument("data", nargs="*", metavar="PAIRS", help="labelled pairs (default: an example)")
    add_forum_training(
        command,
        "from overlap,question_words,alignment,category (or paper),wording,trees,answer_types,rank; all; or none",
    )
    command.add_argument("--cnn-weight", type=float, metavar="X", help="the CNN's share of the score, from 0 to 1")
    command.add_argument("--dev", metavar="PAIRS", help="choose the epoch on these; with no --test, score on them")
    command.add_argument("--archive", metavar="FILE", help="more of the forum's threads, to learn its words from")


def run(args: Namespace) -> None:
    """Train, score and report."""
    options.check_outputs(args, args.out, args.report)
    model = stk.QuestionRanker(**options.given(args, *FORUM_PARAMETERS, "cnn_weight"), parser=options.parser(args))
    reading = options.reading(args)
    seconds: dict[str, float] = {}
    fit_arguments: dict[str, Any] = {}
    with timed(seconds, "read"):
        if args.data:
            data = model.reader.labelled(args.data, reading)
        else:
            example = model.reader.labelled([FOLDER / "examples" / "pairs.jsonl"], reading)
            data = replace(example, name="the embedded example forum (model-labelled)")
            fit_arguments["archive"] = stk.read_threads(FOLDER / "examples" / "forum.jsonl")
        if args.archive:
            fit_arguments["archive"] = stk.read_threads(args.archive, encoding=args.encoding)
        dev = model.reader.labelled([args.dev], reading) if args.dev else None
        test = model.reader.labelled([args.test], reading) if args.test else None
    if dev:
        fit_arguments["dev"] = (dev.inputs, dev.labels)
    Training(model, data, test or dev, seconds, fit_arguments, "test set" if test else "dev set").run(args)
