"""stk evaluate: the scores of a saved model."""

from argparse import ArgumentParser, Namespace

from stk.cli import options
from stk.cli.training import add_report, report
from stk.report.summary import Summary
from stk.utils.timing import timed


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    options.add_model(command)
    command.add_argument("data", nargs="*", metavar="DATA", help="labelled examples; an index needs none")
    options.add_level(command, "as the model's")
    options.add_cutoff(command)
    add_report(command)
    options.add_reading(command)


def run(args: Namespace) -> None:
    """Score and report."""
    options.check_outputs(args, args.report)
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        model = options.model(args, args.model, needs="evaluation", advice="give a model or an index")
        model = options.with_cutoff(args, model)
    with timed(seconds, "predict"):
        evaluation = model.evaluation(args.data, options.reading(args), args.labels)
    report(args, Summary(evaluation, {"model": args.model} | model.describe(), seconds))
