"""The table of commands. Each is a module of its name here, with `add_arguments(command)` and `run(args)`.

Only the chosen command's module is imported. It reaches estimators through `stk`'s lazy names, so that its --help
does not wait for scikit-learn.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "train": "train a classifier and report its accuracy",
    "predict": "label questions, pairs or trees with a saved model",
    "evaluate": "score a saved model on labelled data, or an index on its links",
    "explain": "show why a saved model labels a question as it does",
    "parse": "turn texts into trees",
    "gram": "write the kernel matrix of trees, or of texts once parsed",
    "nearest": "list the most similar trees, sentences or pieces of source code",
    "train-ranker": "train a ranker of similar forum questions",
    "train-topics": "train a classifier of forum questions by topic",
    "index": "index a forum's archive for `stk similar`",
    "similar": "find the questions that a forum has already answered",
    "classes": "grow word lists from seeds or from labelled questions",
}


def parse_arguments(arguments: Sequence[str]) -> Namespace:
    """The chosen command's arguments, with its name, its `run` and the option that sets each parameter."""
    name = _main_parser().parse_args(arguments[:1]).command
    command = command_parser(name)
    args = command.parse_intermixed_args(arguments[1:])
    args.option_names = {
        action.dest: _long_option(action.option_strings) for action in command._actions if action.option_strings
    }
    return args


def command_parser(name: str) -> ArgumentParser:
    """The parser of one command's arguments."""
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    summary = COMMANDS[name]
    command = ArgumentParser(prog=f"stk {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    command.set_defaults(command=name, run=module.run)
    module.add_arguments(command)
    group = command.add_argument_group("every command")
    group.add_argument("--json", action="store_true", help="print JSON")
    group.add_argument("--jobs", dest="n_jobs", type=int, default=-1, metavar="N", help="cores to use (default: all)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
    group.add_argument("--parser", metavar="NAME", help="bundled (the default), stanza:LANGUAGE or spacy:NAME")
    group.add_argument("--no-cache", dest="cache", action="store_false", help="keep no parses on disk")
    return command


def _main_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="stk", description="Tree kernels, and systems for question answering.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _long_option(spellings: Sequence[str]) -> str:
    return next(spelling for spelling in spellings if spelling.startswith("--"))
