"""A command's arguments, files and standard input, as batches of rows."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from stk.formats.options import ReadOptions
from stk.formats.readers import COMMAND_LINE, Reader, source_records
from stk.formats.source import Source
from stk.io import compression
from stk.io.records import BLANK, Record, checked
from stk.io.streams import STANDARD_INPUT, as_they_arrive, standard_input_lines
from stk.io.workbooks import workbook_and_sheet
from stk.utils.lists import in_batches

_BATCH_SIZE = 8192
_DATA_SUFFIXES = (
    *(".txt", ".text", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xml", ".label", ".dat", ".klp"),
    *(".mrg", ".ptb", ".trees", ".conll", ".conllu", ".train", ".test", ".dev"),
    *compression.SUFFIXES,
)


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


def input_batches(
    arguments: Sequence[str], reader: Reader, options: ReadOptions, *, reply_to_errors: bool = False
) -> Iterator[Batch]:
    """The rows of a command's INPUT arguments.

    Parameters
    ----------
    arguments : sequence of str
        Names of files, among which "-" is standard input; or else the inputs themselves. None at all is "-".
    reader : Reader
    options : ReadOptions
    reply_to_errors : bool, default=False
        Whether a blank or faulty line of standard input gets an error object. Otherwise the first is skipped, and
        the second ends the command.

    Examples
    --------
    >>> from stk.formats.readers import TEXTS
    >>> [batch.inputs for batch in input_batches(["Where is it?", "refund"], TEXTS, ReadOptions())]
    [['Where is it?', 'refund']]
    """
    names = arguments or ["-"]
    if not are_file_names(names, reader):
        records = reader.argument_records(names)
        yield Batch(COMMAND_LINE, records, reader.inputs(records, COMMAND_LINE), {})
        return
    for name in names:
        if name == "-":
            yield from _arriving_batches(reader, options, reply_to_errors)
        else:
            for records in in_batches(reader.records(name, options), _BATCH_SIZE):
                yield Batch(name, records, reader.inputs(records, name), {})


def are_file_names(arguments: Sequence[str], reader: Reader) -> bool:
    """Whether arguments are all files, rather than all inputs.

    A word such as "docs" is a file if there is one of that name and no other argument is an input. A name such as
    "data.csv" is one even if it is missing, so that a slip of the keyboard is an error and not a question.
    """
    texts = [text for text in arguments if not _exists(text) and not _is_path(text) and reader.may_be_input(text)]
    files = [name for name in arguments if _exists(name) and _is_path(name)]
    if texts and files:
        raise ValueError(
            f"{files[0]} is a file, but there is no file {texts[0]!r:.60}; give either files or questions, not both"
        )
    return not texts


def _exists(name: str) -> bool:
    workbook = workbook_and_sheet(name)
    # Unlike Path.exists, this takes a text that is too long to be a name.
    return name == "-" or os.path.exists(workbook[0] if workbook else name)  # noqa: PTH110


def _is_path(name: str) -> bool:
    """Whether a name has a data file's suffix or a folder, and does not read as a sentence about a file."""
    if name == "-":
        return True
    has_suffix = name.lower().endswith(_DATA_SUFFIXES) or workbook_and_sheet(name) is not None
    folder = str(Path(name).parent)
    if len(name.split()) > 1 and not _exists(name):
        return has_suffix and (len(name.split()) == 2 or (folder != "." and _exists(folder)))
    return has_suffix or name.startswith(("./", "../", "~/")) or (folder not in (".", "/") and _exists(folder))


def _arriving_batches(reader: Reader, options: ReadOptions, reply_to_errors: bool) -> Iterator[Batch]:
    if reply_to_errors:
        records = _every_line(reader, options)
    else:
        source = Source(STANDARD_INPUT, options, reader.layout, stream=standard_input_lines(options.encoding))
        records = checked(source_records(source), STANDARD_INPUT)
    for arrived in as_they_arrive(_with_inputs(records, reader, reply_to_errors), _BATCH_SIZE):
        batch = Batch(STANDARD_INPUT, [], [], {})
        for place, (record, example) in enumerate(arrived):
            if record.error is None:
                batch.records.append(record)
                batch.inputs.append(example)
            else:
                batch.errors[place] = {"line": record.line, "error": record.error}
        yield batch


def _with_inputs(records: Iterable[Record], reader: Reader, keep_errors: bool) -> Iterator[tuple[Record, Any]]:
    """Each record with its input. They are read singly, since a batch is only what happened to arrive together."""
    for record in records:
        example = None
        try:
            if record.error is None:
                (example,) = reader.inputs([record], STANDARD_INPUT)
        except ValueError as error:
            if not keep_errors:
                raise
            cause = str(error).removeprefix(record.place(STANDARD_INPUT)).lstrip(":, ")
            record = Record.of_error(record.line, cause)
        yield record, example


def _every_line(reader: Reader, options: ReadOptions) -> Iterator[Record]:
    """The records of standard input, among them one with an error for each line that is blank or faulty."""
    faults: dict[int, str] = {}  # of lines that the format will see as blank
    lines = standard_input_lines(options.encoding, faults.__setitem__)
    # The first line with text tells the format. The replies to those before it must not wait for that.
    n_blank = 0
    for line in lines:
        if line.strip():
            break
        n_blank += 1
        yield Record.of_error(n_blank, faults.pop(n_blank, BLANK))
    else:
        return
    stream = chain(["\n"] * n_blank, [line], lines)
    for record in source_records(Source(STANDARD_INPUT, options, reader.layout, stream=stream, line_by_line=True)):
        if record.error != BLANK:
            yield record
        elif record.line > n_blank:
            yield record._replace(error=faults.pop(record.line, BLANK))
    for number, fault in faults.items():  # these were within a row of several lines
        yield Record.of_error(number, fault)
