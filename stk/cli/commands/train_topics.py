"""stk train-topics: a classifier of forum questions by topic."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

import stk
from stk.cli import options
from stk.cli.training import FORUM_PARAMETERS, Training, add_forum_training
from stk.cqa.reading import EXAMPLE_FORUM
from stk.utils.timing import timed


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    command.add_argument("data", nargs="*", metavar="DATA", help="questions and their topics (default: an example)")
    add_forum_training(command, "such as ngrams,vectors,answer_types; or none")
    command.add_argument(
        "--architecture",
        metavar="NAME",
        help="svm (the default), maxent, hybrid, cnn, lstm, bilstm, cnn-lstm or cnn-bilstm",
    )


def run(args: Namespace) -> None:
    """Train, score and report."""
    options.check_outputs(args, args.out, args.report)
    if args.parser:
        raise ValueError("the topic classifier parses only for --answer-types, with that model's parser; omit --parser")
    model = stk.TopicClassifier(**options.given(args, *FORUM_PARAMETERS, "architecture"))
    reading = options.reading(args)
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        if args.data:
            data = model.reader.labelled(args.data, reading)
        else:
            example = model.reader.labelled([EXAMPLE_FORUM], reading)
            data = replace(example, name="the embedded example forum (model-labelled)")
        test = model.reader.labelled([args.test], reading) if args.test else None
    Training(model, data, test, seconds).run(args)
