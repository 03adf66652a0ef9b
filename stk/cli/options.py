"""The options that several commands share, each group beside the object that is made from it."""

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import Any

import stk
from stk.formats.options import ReadOptions
from stk.formats.stack_exchange import dump_files, is_dump
from stk.io import outputs
from stk.utils.checks import check_choice

_KERNEL_NUMBERS = {
    "lam": "decay with a fragment's size",
    "mu": "decay with depth",
    "sigma": "weight of ending a fragment early",
    "gamma": "weight of word similarity",
    "kappa": "similarity within a semantic class",
    "alpha": "similarity of WordNet synonyms",
    "beta": "similarity of a word and its hypernym",
    "terminal_factor": "weight of a pair of leaves in the partial-tree kernels",
}


def positive(text: str) -> int:
    """An option's value as a whole number above 0."""
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def cutoff(text: str) -> int | str:
    """An option's value as a depth of a ranking, or "none"."""
    return "none" if text.lower() == "none" else positive(text)


def add_cutoff(command: ArgumentParser) -> None:
    """Add the option that `with_cutoff` uses."""
    command.add_argument("--cutoff", type=cutoff, metavar="K", help="candidates of a query that MAP counts, or none")


def with_cutoff(args: Namespace, model: Any) -> Any:
    """The model, with the cut-off of its ranking measures if the user gave one."""
    if args.cutoff is None:
        return model
    if "cutoff" not in model.get_params(deep=False):
        raise ValueError(f"--cutoff is for a ranker of questions, not a {model.kind}; leave it out")
    return model.set_params(cutoff=None if args.cutoff == "none" else args.cutoff)


def given(args: Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that the user gave, so that the library's defaults hold for the rest."""
    values = {name: getattr(args, name, None) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def named_values(text: str) -> dict[str, str]:
    """An option's value of the form NAME=VALUE,NAME=VALUE."""
    values = {}
    for item in re.split(r",(?=\s*\w+\s*=)", text):
        name, _, value = item.partition("=")
        if not (name.strip() and value.strip()):
            raise ArgumentTypeError(f"expected NAME=VALUE, or several with commas between them, not {text!r}")
        values[name.strip().lower()] = value.strip()
    return values


def add_reading(command: ArgumentParser) -> None:
    """Add the options that `reading` uses."""
    group = command.add_argument_group("reading files")
    group.add_argument("--format", metavar="NAME", help="such as csv, jsonl, text, penn or svmlight, if not evident")
    group.add_argument("--column", metavar="NAME", help="the column of texts or trees, or one tree of a KeLP line")
    group.add_argument("--label-column", metavar="NAME", help="the column of labels")
    group.add_argument("--label-separator", metavar="TEXT", help="what stands between the labels of one cell")
    group.add_argument("--columns", type=named_values, metavar="PART=NAME,...", help="others, as in title=Subject")
    group.add_argument("--encoding", metavar="NAME", help="if not UTF-8, UTF-16, Windows-1252 or GB18030")


def reading(args: Namespace) -> ReadOptions:
    """How to read the command's files. Each setting comes from the option of its name."""
    return ReadOptions(**given(args, *(field.name for field in fields(ReadOptions))))


def add_level(command: ArgumentParser, default: str) -> None:
    """Add --labels."""
    command.add_argument(
        "--labels", choices=["coarse", "fine"], help=f"cut labels at the colon, or keep them whole (default: {default})"
    )


def add_rows(command: ArgumentParser) -> None:
    """Add the inputs and the output of a command that answers each row."""
    command.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="a file, or questions in quotation marks (default: standard input)"
    )
    command.add_argument("--out", metavar="FILE", help="write .tsv, .csv or .jsonl, not to standard output")
    add_reading(command)


def parser(args: Namespace) -> Any:
    """The `Parser` that --parser, --no-cache and --jobs describe."""
    chosen = stk.Parser(cache=args.cache, n_jobs=args.n_jobs)
    return chosen.set_params(model=args.parser) if args.parser else chosen


def add_kernel(command: ArgumentParser) -> None:
    """Add the options that `kernel` uses."""
    group = command.add_argument_group("the tree kernel")
    group.add_argument(
        "--kernel",
        default="semantic",
        metavar="NAME",
        help="semantic (default), subset, subtree, partial, smoothed",
    )
    for name, meaning in _KERNEL_NUMBERS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="X", help=meaning)
    group.add_argument("--leaves", action=BooleanOptionalAction, help="count pairs of leaves by themselves")
    group.add_argument("--classes", metavar="FOLDER", help="word lists of your own")
    group.add_argument("--vectors", metavar="FILE", help="word vectors of your own")


def kernel(args: Namespace, *more_options: str) -> Any:
    """The tree kernel that the options describe. `more_options` are further ones to pass to it."""
    from stk.kernels.table import short_names  # which imports scikit-learn

    classes = short_names()
    check_choice("kernel", args.kernel, list(classes))
    chosen = classes[args.kernel](n_jobs=args.n_jobs)
    settings = given(args, *_KERNEL_NUMBERS, "leaves", *more_options)
    for name in settings:
        if name not in chosen.get_params():
            raise ValueError(
                f"the {args.kernel} kernel has no {args.option_names[name]}; leave it out, or change --kernel"
            )
    return chosen.set_params(**settings)


def add_model(command: ArgumentParser, metavar: str = "MODEL") -> None:
    """Add the saved model that `model` loads."""
    command.add_argument("model", metavar=metavar)
    command.add_argument("--encoder", metavar="FOLDER", help="where the model's encoder is now, if it has moved")


def model(args: Namespace, path: str, needs: str, advice: str) -> Any:
    """The saved model, if it has the method that the command `needs`. `advice` says what to do if it has not."""
    loaded = stk.load(path, args.n_jobs, parser=parser(args) if args.parser else None, **given(args, "encoder"))
    if not hasattr(loaded, needs):
        raise ValueError(f"{path} holds a {loaded.kind}, which this command cannot use; {advice}")
    return loaded


def check_outputs(args: Namespace, *paths: str | None, folders: bool = False) -> None:
    """Refuse outputs that cannot be written, or that would replace any file that the command reads."""
    inputs: list[Any] = []
    for name in ("model", "data", "other", "inputs", "test", "dev", "archive"):
        value = getattr(args, name, None)
        inputs += value if isinstance(value, list) else [value]
    dumps = [path for path in inputs if isinstance(path, str) and is_dump(path)]
    inputs += [file for dump in dumps for file in dump_files(dump)]
    inputs += given(args, "classes", "vectors", "encoder", "answer_types", "ranker").values()
    if getattr(args, "inputs", None) == []:
        inputs.append("-")  # standard input may be redirected from a file
    if args.parser:
        inputs.append(args.parser.partition(":")[2])
    outputs.check_outputs(paths, inputs, folders=folders)
