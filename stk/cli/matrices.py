"""What `stk gram` and `stk nearest` share: two files of trees or texts, and a kernel."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from stk.cli import options
from stk.formats.readers import TEXTS, fitting_reader
from stk.io.records import Record


def add_comparison(command: ArgumentParser) -> None:
    """Add the files to compare, and the kernel's options."""
    command.add_argument("data", metavar="DATA", help="trees in any format, texts, or a Python file or folder")
    command.add_argument("other", nargs="?", metavar="OTHER", help="what to compare them with (default: DATA)")
    command.add_argument("--features", metavar="LIST", help="from classes,wordnet; or none (default: both)")
    command.add_argument("--normalize", action=BooleanOptionalAction, help="(default: normalise)")
    command.add_argument("--strip", action="store_true", help="remove traces and function tags")
    command.add_argument("--shape", choices=["relation", "word"], default="relation", help="of CoNLL-U trees")
    options.add_kernel(command)
    options.add_reading(command)


def kernel(args: Namespace) -> Any:
    """The kernel that the options describe."""
    return options.kernel(args, "features", "classes", "vectors", "normalize")


def read_examples(args: Namespace, path: str) -> tuple[list[Record], list[Any]]:
    """A file's rows and their trees. Texts are parsed."""
    records = list(TEXTS.records(path, options.reading(args)))
    reader = fitting_reader(records)
    inputs = reader.inputs(records, path) if records else []
    if reader is TEXTS:
        return records, options.parser(args).parse(inputs)
    return records, inputs
