"""What `stk gram` and `stk nearest` share: two files of trees, texts or source code, and a kernel."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any, NamedTuple

from stk.cli import options
from stk.formats import source_code
from stk.formats.readers import TEXTS, fitting_reader
from stk.io.text import format_suffix
from stk.report.pairs import Listing, code_listing, sentence_listing, tree_listing


class Examples(NamedTuple):
    """A file's rows."""

    examples: list[Any]  # as the kernel reads them
    texts: list[str]  # as they were written, or empty for a tree that stands alone
    listings: list[Listing]  # for a report, if one is wanted

    def text(self, row: int) -> str:
        """What stands for a row in a table."""
        return self.texts[row] or str(self.examples[row])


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


def kernel(args: Namespace) -> Any:
    """The kernel that the options describe."""
    chosen = options.kernel(args, "features", "classes", "vectors", "normalize")
    if args.identifiers == "mask" and args.leaves is None and "leaves" in chosen.get_params():
        chosen.set_params(leaves=False)  # the masks all match each other, and would outweigh everything else
    return chosen


def _is_source_code(args: Namespace, path: str) -> bool:
    if args.format:
        return args.format in source_code.LANGUAGES
    return Path(path).is_dir() or format_suffix(path) in source_code.SUFFIXES


def _read_source_code(args: Namespace, path: str, with_listings: bool) -> Examples:
    read = Examples([], [], [])
    settings = options.given(args, "unit", "identifiers", "encoding")
    for code in source_code.read_source(path, language=args.format, **settings):
        read.examples.append(code.tree)
        read.texts.append(code.name)
        if with_listings:
            read.listings.append(code_listing(code))
    return read


def read_examples(args: Namespace, path: str, *, with_listings: bool = False) -> Examples:
    """A file's rows. Texts are parsed."""
    if _is_source_code(args, path):
        return _read_source_code(args, path, with_listings)
    records = list(TEXTS.records(path, options.reading(args)))
    reader = fitting_reader(records)
    trees = reader.inputs(records, path) if records else []
    listing = tree_listing
    if reader is TEXTS:
        trees = options.parser(args).parse(trees)
        listing = sentence_listing
    listings = []
    if with_listings:
        listings = [listing(f"{path}, row {number}", tree) for number, tree in enumerate(trees, 1)]
    return Examples(trees, [record.input for record in records], listings)
