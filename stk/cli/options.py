"""Objects made from the options that several commands share."""

from argparse import Namespace
from typing import Any

import stk
from stk.classify.datasets import Dataset, read_dataset
from stk.cli.arguments import KERNEL_NUMBERS, KERNELS
from stk.io.records import Columns
from stk.parsing.models import BUNDLED


def columns(args: Namespace) -> Columns:
    return Columns(args.column, args.label_column)


def dataset(args: Namespace, path: str) -> Dataset:
    return read_dataset(path, columns(args), args.encoding)


def parser(args: Namespace) -> Any:
    return stk.Parser(args.parser or BUNDLED, n_jobs=args.jobs)


def kernel(args: Namespace, *more_options: str) -> Any:
    chosen = getattr(stk, KERNELS[args.kernel])(n_jobs=args.jobs)
    given = {
        name: value for name in (*KERNEL_NUMBERS, "leaves", *more_options) if (value := getattr(args, name)) is not None
    }
    if unknown := [name for name in given if name not in chosen.get_params()]:
        raise ValueError(
            f"the {args.kernel} kernel has no --{unknown[0].replace('_', '-')}; leave it out, or change --kernel"
        )
    return chosen.set_params(**given)


def model(args: Namespace) -> Any:
    loaded = stk.load(args.model, n_jobs=args.jobs)
    return loaded.set_params(parser=args.parser) if args.parser and not loaded.reads_trees else loaded


def check_input_kind(reader: Any, has_trees: bool, source: str) -> None:
    if has_trees != reader.reads_trees:
        advice = "give it the questions' text" if has_trees else "make trees of it with `stk parse`"
        found, needed = ("trees", "text") if has_trees else ("text", "trees")
        raise ValueError(f"{source} holds {found}, and the model reads {needed}; {advice}")
