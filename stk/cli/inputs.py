"""A command's arguments, files and standard input, as batches of rows."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from stk.formats.options import ReadOptions
from stk.formats.readers import Reader
from stk.io.records import Record, read_records
from stk.io.streams import STANDARD_INPUT, as_they_arrive, in_batches, standard_input_lines
from stk.io.workbooks import workbook_and_sheet

_BATCH_SIZE = 8192
_FILE_NAME = re.compile(r"[^\s?？]*|[^?]*\.[A-Za-z]{2,6}")


class Batch(NamedTuple):
    """Rows that are answered together.

    Attributes
    ----------
    source : str
        Where they come from.
    records : list of Record
        The rows that could be read. There may be none.
    inputs : list
        The input in each of them.
    errors : dict of int to dict
        An error object for each line that could not be read, by its place among the replies.
    """

    source: str
    records: list[Record]
    inputs: list[Any]
    errors: dict[int, dict[str, Any]]

    def replies(self, rows: Iterable[Any]) -> list[Any]:
        """`rows`, one for each record, with the error objects in their places."""
        replies = list(rows)
        for place, error in self.errors.items():
            replies.insert(place, error)
        return replies


def _is_file_name(name: str) -> bool:
    is_words = not name.isascii() and not re.search(r"[./\\]", name)  # Chinese has no spaces
    return os.path.exists(name) or bool(workbook_and_sheet(name) or (_FILE_NAME.fullmatch(name) and not is_words))  # noqa: PTH110


def input_batches(
    arguments: Sequence[str], reader: Reader, options: ReadOptions, *, reply_to_errors: bool = False
) -> Iterator[Batch]:
    """The rows of a command's INPUT arguments: files, the inputs themselves, or by default standard input."""
    names = arguments or ["-"]
    if not any(map(_is_file_name, names)):
        records = reader.argument_records(names)
        yield Batch("the command line", records, reader.inputs(records, "the command line"), {})
        return
    for name in names:
        if name == "-":
            name = STANDARD_INPUT
            rows = read_records(standard_input_lines(options.encoding), name, options.columns_in(reader.layout), 1)
            batches = as_they_arrive(rows, _BATCH_SIZE)
        else:
            batches = in_batches(reader.records(name, options), _BATCH_SIZE)
        for records in batches:
            yield Batch(name, records, reader.inputs(records, name), {})
