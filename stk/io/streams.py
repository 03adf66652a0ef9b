"""Rows that arrive, and leave, a batch at a time."""

import csv
import io
import json
import queue
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any, TextIO, TypeVar

from stk.io.compression import compressing
from stk.io.tables import spreadsheet_safe
from stk.io.text import BYTE_ORDER_MARK, LONGEST_LINE, StrPath, format_suffix, replacing
from stk.utils.errors import argument

Item = TypeVar("Item")
STANDARD_INPUT = "standard input"
_PAUSE_SECONDS = 0.02
_UNDECODED = re.compile("[\udc80-\udcff]|\0[^\0]\0")  # what surrogateescape leaves of a bad byte; and UTF-16
_UNWRITTEN_SUFFIXES = (".parquet", ".npy", ".npz", ".zarr", ".xml")


def standard_input_lines(encoding: str | None, on_bad_line: Callable[[int, str], None] | None = None) -> Iterator[str]:
    """The lines of standard input, each as soon as it arrives.

    Parameters
    ----------
    encoding : str, optional
        By default UTF-8.
    on_bad_line : callable, optional
        Is told the number and the fault of each line that is too long or cannot be decoded, which then counts as
        blank. Only a line feed then ends a line, so that a program can count on one reply to each that it sends.
        Without this, such a line is an error.
    """
    encoding = encoding or "UTF-8"
    not_decoded = f"it is not {encoding} text; name its encoding with {argument('encoding')}"
    newline = "\n" if on_bad_line else None
    try:
        with open(
            sys.stdin.fileno(), encoding=encoding, errors="surrogateescape", newline=newline, closefd=False
        ) as stream:
            for number in count(1):
                line = stream.readline(LONGEST_LINE)
                if not line:
                    return
                if len(line) == LONGEST_LINE:
                    fault = f"it reaches the limit of {LONGEST_LINE:,} characters; split it"
                elif _UNDECODED.search(line):
                    fault = not_decoded
                else:
                    yield line.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n")
                    continue
                if on_bad_line is None:
                    raise ValueError(f"{STANDARD_INPUT}, line {number}: {fault}")
                while line and not line.endswith("\n"):
                    line = stream.readline(LONGEST_LINE)
                on_bad_line(number, fault)
                yield "\n"
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"{STANDARD_INPUT}: {not_decoded} ({error})") from None


def in_batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items, and then of those that are left.

    Examples
    --------
    >>> list(in_batches("abc", 2))
    [['a', 'b'], ['c']]
    """
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class _End:
    """The end of a source, with the error that brought it about, if any."""

    def __init__(self, error: Exception | None = None) -> None:
        self.error = error


def as_they_arrive(items: Iterable[Item], largest: int) -> Iterator[list[Item]]:
    """Batches that end when the source pauses, so that a pipe gets each answer without sending more."""
    waiting: queue.Queue[Item | _End] = queue.Queue(largest)

    def read() -> None:
        try:
            for item in items:
                waiting.put(item)
            waiting.put(_End())
        except Exception as error:
            waiting.put(_End(error))

    threading.Thread(target=read, daemon=True).start()
    batch: list[Item] = []
    while True:
        try:
            arrived = waiting.get(timeout=_PAUSE_SECONDS if batch else None)
        except queue.Empty:
            yield batch
            batch = []
            continue
        if isinstance(arrived, _End):
            break
        batch.append(arrived)
        if len(batch) == largest:
            yield batch
            batch = []
    if batch:
        yield batch
    if arrived.error is not None:
        raise arrived.error


@contextmanager
def text_output(path: StrPath | None) -> Iterator[TextIO]:
    """Standard output for None, or else a UTF-8 file that appears once it is whole, compressed if its name says so."""
    if path is None:
        yield sys.stdout
        return
    if format_suffix(path) in _UNWRITTEN_SUFFIXES:
        raise ValueError(f"cannot write {path}: this output is text; name a .tsv, .csv or .jsonl file")
    with (
        replacing(path) as file,
        compressing(file, Path(path)) as compressed,
    ):
        stream = io.TextIOWrapper(compressed, "utf-8", "replace", newline="")
        try:
            yield stream
        finally:
            stream.detach()  # which flushes it, and leaves the file open for `replacing` to finish


def output_delimiter(name: StrPath | None) -> str | None:
    """The delimiter of a table with this name, or None if the name is that of JSON.

    Examples
    --------
    >>> output_delimiter("a.csv.gz"), output_delimiter("a.jsonl")
    (',', None)
    """
    suffix = format_suffix(name or "")
    if suffix in (".jsonl", ".ndjson", ".json"):
        return None
    return "," if suffix == ".csv" else "\t"


def _cell_text(cell: Any) -> str:
    if cell is None or isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, int | float):
        return str(cell)
    return spreadsheet_safe(str(cell))


class RowWriter:
    """Writes rows as a table, whose header comes from the first row, or as JSON Lines.

    Parameters
    ----------
    stream : text file
    delimiter : str or None
        None for JSON Lines.

    Examples
    --------
    >>> RowWriter(sys.stdout, ",").write([{"text": "=1+1", "score": 0.5}])
    text,score
    '=1+1,0.5
    """

    def __init__(self, stream: TextIO, delimiter: str | None) -> None:
        self.stream = stream
        self.delimiter = delimiter
        self._names: list[str] = []
        self._table = csv.writer(stream, delimiter=delimiter or ",", lineterminator="\n")

    def write(self, rows: Iterable[dict[str, Any]]) -> None:
        """Write some rows, and send them on at once."""
        for row in rows:
            if self.delimiter is None:
                self.stream.write(json.dumps(row, ensure_ascii=False, default=str) + "\n")
            else:
                self._write_cells(row)
        self.stream.flush()

    def write_header(self, names: Iterable[str]) -> None:
        """Write a table's header, unless it has one."""
        if self.delimiter is not None and not self._names:
            self._names = list(names)
            if self._names:
                self._table.writerow(map(spreadsheet_safe, self._names))

    def _write_cells(self, row: dict[str, Any]) -> None:
        self.write_header(row)
        if extra := row.keys() - self._names:
            raise ValueError(
                f"only some rows have the column {min(extra)!r}, which a table cannot hold; write JSON Lines"
            )
        self._table.writerow(_cell_text(row.get(name, "")) for name in self._names)


@contextmanager
def row_output(
    path: StrPath | None, *, as_json: bool = False, like: StrPath | None = None, names: Iterable[str] = ()
) -> Iterator[RowWriter]:
    """A writer of rows.

    Parameters
    ----------
    path : path or None
        None is standard output. The name chooses between TSV, CSV and JSON Lines.
    as_json : bool, default=False
        Whether to write JSON Lines, whatever the name.
    like : path, optional
        The name that chooses the format if `path` has no suffix.
    names : iterable of str
        The header of a table that gets no rows.
    """
    model = path if format_suffix(path or "") else like
    with text_output(path) as stream:
        writer = RowWriter(stream, None if as_json else output_delimiter(model))
        yield writer
        writer.write_header(names)
