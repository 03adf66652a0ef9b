"""stk explain: the parts of one decision."""

import json
from argparse import ArgumentParser, Namespace

from stk.cli import options


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    options.add_model(command)
    command.add_argument("question", metavar="QUESTION", help="for a model of trees, a tree or a line of its file")
    command.add_argument("--label", help="the class to explain (default: the predicted one)")
    command.add_argument("--top", type=options.positive, default=8, metavar="K", help="fragments and examples to list")


def run(args: Namespace) -> None:
    """Print the explanation."""
    model = options.model(args, args.model, needs="explain", advice="only the classifiers of `stk train` explain")
    classes_by_name = {str(label): label for label in model.classes_.tolist()}
    reader = model.reader
    (example,) = reader.inputs(reader.argument_records([args.question]), "QUESTION")
    explanation = model.explain(example, classes_by_name.get(args.label, args.label), args.top)
    print(json.dumps(explanation.as_json(), indent=2) if args.json else explanation)
