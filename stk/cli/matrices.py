"""What `stk gram` and `stk nearest` share: two files of trees, texts or source code, and a kernel."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any, NamedTuple

from stk.cli import options
from stk.formats import source_code
from stk.formats.examples import Column, columns_of, examples_with
from stk.formats.readers import EXAMPLES, TEXTS, fitting_reader, format_name
from stk.io.records import Record
from stk.report.listings import Listing, code_listing, sentence_listing, tree_listing
from stk.trees.tree import Tree


class Examples(NamedTuple):
    """A file's rows."""

    examples: list[Any]  # as the kernel reads them
    texts: list[str]  # as they were written, or empty for a tree that stands alone
    listings: list[Listing]  # for a report, if one is wanted

    def text(self, row: int) -> str:
        """What stands for a row in a table."""
        example = self.examples[row]
        return self.texts[row] or (str(example) if isinstance(example, Tree) else "")


class Comparison(NamedTuple):
    """What a command compares, and how. With one file, `others` is `rows` itself."""

    kernel: Any
    rows: Examples
    others: Examples


def add_comparison(command: ArgumentParser) -> None:
    """Add the files to compare, and the kernel's options."""
    command.add_argument("data", metavar="DATA", help="trees in any format, texts, or a file or folder of source code")
    command.add_argument("other", nargs="?", metavar="OTHER", help="what to compare them with (default: DATA)")
    command.add_argument("--features", metavar="LIST", help="from classes,wordnet; or none (default: both)")
    command.add_argument("--normalize", action=BooleanOptionalAction, help="(default: normalise)")
    command.add_argument("--strip", action="store_true", help="remove traces and function tags")
    command.add_argument("--shape", choices=["relation", "word"], default="relation", help="of CoNLL-U trees")
    group = command.add_argument_group("source code")
    group.add_argument("--unit", choices=source_code.UNITS, help="what is compared (default: function)")
    group.add_argument("--identifiers", choices=source_code.IDENTIFIERS, help="mask ignores renaming (default: keep)")
    options.add_kernel(command)
    options.add_reading(command)


def read_comparison(args: Namespace, *, with_listings: bool = False) -> Comparison:
    """The files' rows, with texts parsed, and the kernel that suits them."""
    from stk.kernels.default_combination import default_combination  # which imports scikit-learn

    tree_kernel = _tree_kernel(args)
    paths = [args.data, args.other] if args.other else [args.data]
    records = {path: _records(args, path) for path in paths}
    columns = _several_columns([record for found in records.values() for record in found or ()])
    if columns and with_listings:
        raise ValueError(f"--report shows one tree a row, and {args.data} has more; choose one with --column")
    read = []
    for path in paths:
        found = records[path]
        if columns:
            if found is None:
                raise ValueError(f"{path} holds source code, and the other file several trees or vectors a line")
            read.append(Examples(examples_with(columns, found, path), [record.input for record in found], []))
        elif found is None:
            read.append(_read_source_code(args, path, with_listings))
        else:
            read.append(_read_trees(args, path, found, with_listings))
    return Comparison(default_combination(tree_kernel, columns), read[0], read[-1])


def _tree_kernel(args: Namespace) -> Any:
    kernel = options.kernel(args, "features", "classes", "vectors", "normalize")
    if args.identifiers == "mask" and args.leaves is None and "leaves" in kernel.get_params():
        kernel.set_params(leaves=False)  # the masks all match each other, and would outweigh everything else
    kernel.gram([])  # so that a wrong option is reported before the parsing, not after it
    return kernel


def _records(args: Namespace, path: str) -> list[Record] | None:
    """None for source code, which is read with the places of its nodes."""
    reading = options.reading(args)
    is_pipe = Path(path).is_fifo()  # a look at its content would use it up
    if not is_pipe and format_name(path, reading) in ("code", *source_code.LANGUAGES):
        return None
    return list(TEXTS.records(path, reading))


def _several_columns(records: list[Record]) -> list[Column]:
    """The columns of lines that hold more than a tree each, and otherwise none."""
    return columns_of(records) if fitting_reader(records) is EXAMPLES else []


def _read_source_code(args: Namespace, path: str, with_listings: bool) -> Examples:
    name = format_name(path, options.reading(args))
    settings = options.given(args, "unit", "identifiers", "encoding")
    read = Examples([], [], [])
    for code in source_code.read_source(path, language=None if name == "code" else name, **settings):
        read.examples.append(code.tree)
        read.texts.append(code.name)
        if with_listings:
            read.listings.append(code_listing(code))
    return read


def _read_trees(args: Namespace, path: str, records: list[Record], with_listings: bool) -> Examples:
    reader = fitting_reader(records)
    trees = reader.inputs(records, path)
    listing = tree_listing
    if reader is TEXTS:
        trees = options.parser(args).parse(trees)
        listing = sentence_listing
    listings = []
    if with_listings:
        listings = [listing(f"{path}, row {number}", tree) for number, tree in enumerate(trees, 1)]
    return Examples(trees, [record.input for record in records], listings)
