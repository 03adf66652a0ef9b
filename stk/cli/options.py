"""Objects made from the options that several commands share."""

from argparse import Namespace
from typing import Any

import stk
from stk.cli.arguments import KERNEL_NUMBERS, KERNELS
from stk.io.columns import PLAIN, Columns, Layout
from stk.io.text import format_suffix
from stk.parsing.models import BUNDLED


def columns(args: Namespace, layout: Layout = PLAIN) -> Columns:
    return Columns(args.column, args.label_column, args.parts, layout)


def reading(args: Namespace, layout: Layout) -> dict[str, Any]:
    """The arguments of `read_pairs` and its relatives."""
    return {"columns": columns(args, layout).given, "encoding": args.encoding}


def delimiter(args: Namespace, like: str | None) -> str | None:
    """That of a file named `like`; None for JSON."""
    suffix = format_suffix(like or "")
    return None if args.json or suffix in (".jsonl", ".ndjson", ".json") else "," if suffix == ".csv" else "\t"


def given(args: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def parser(args: Namespace) -> Any:
    return stk.Parser(args.parser or BUNDLED, n_jobs=args.jobs)


def kernel(args: Namespace, *more_options: str) -> Any:
    chosen = getattr(stk, KERNELS[args.kernel])(n_jobs=args.jobs)
    settings = given(args, *KERNEL_NUMBERS, "leaves", *more_options)
    if unknown := [name for name in settings if name not in chosen.get_params()]:
        raise ValueError(
            f"the {args.kernel} kernel has no --{unknown[0].replace('_', '-')}; leave it out, or change --kernel"
        )
    return chosen.set_params(**settings)


def model(args: Namespace, path: str, *, index: bool = False) -> Any:
    loaded = stk.load(path, n_jobs=args.jobs)
    if index != (loaded.kind == "QuestionIndex"):
        advice = "make an index with `stk index`" if index else "search it with `stk similar`"
        raise ValueError(f"{path} holds a {loaded.kind}, which this command cannot use; {advice}")
    return loaded.set_params(parser=args.parser) if args.parser and hasattr(loaded, "parser") else loaded


def check_input_kind(reader: Any, has_trees: bool, source: str) -> None:
    if has_trees != reader.reads_trees:
        advice = "give it the questions' text" if has_trees else "make trees of it with `stk parse`"
        found, needed = ("trees", "text") if has_trees else ("text", "trees")
        raise ValueError(f"{source} holds {found}, and the model reads {needed}; {advice}")
