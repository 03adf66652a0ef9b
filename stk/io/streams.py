"""Rows that arrive, and leave, a batch at a time."""

import csv
import io
import json
import queue
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TextIO, TypeVar

from stk.io.tables import spreadsheet_safe
from stk.io.text import StrPath, format_suffix, replacing

Item = TypeVar("Item")
STANDARD_INPUT = "standard input"
_PAUSE_SECONDS = 0.02


def standard_input_lines(encoding: str | None) -> Iterator[str]:
    try:
        with open(sys.stdin.fileno(), encoding=encoding or "utf-8-sig", closefd=False) as stream:
            yield from stream
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"{STANDARD_INPUT} is not {encoding or 'UTF-8'} ({error}); name it with --encoding") from None


def in_batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def as_they_arrive(items: Iterable[Item], largest: int) -> Iterator[list[Item]]:
    """Batches that end when the source pauses, so that a pipe gets each answer without sending more."""
    waiting: queue.Queue[list[Item] | Exception | None] = queue.Queue(largest)

    def read() -> None:
        try:
            for item in items:
                waiting.put([item])
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    batch: list[Item] = []
    while True:
        try:
            arrived = waiting.get(timeout=_PAUSE_SECONDS if batch else None)
        except queue.Empty:
            arrived = []
        batch += arrived if isinstance(arrived, list) else []
        if batch and (not arrived or isinstance(arrived, Exception) or len(batch) == largest):
            yield batch
            batch = []
        if isinstance(arrived, Exception):
            raise arrived
        if arrived is None:
            return


@contextmanager
def text_output(path: StrPath | None) -> Iterator[TextIO]:
    """Standard output, or a file that appears only once it is whole."""
    if path is None:
        yield sys.stdout
        return
    with replacing(path) as file:
        stream = io.TextIOWrapper(file, "utf-8", "replace", newline="")
        yield stream
        stream.detach()


def _cell_text(cell: Any) -> str:
    if type(cell) in (int, float):
        return repr(cell)
    is_json = cell is None or isinstance(cell, bool | list | dict)
    return json.dumps(cell, ensure_ascii=False) if is_json else spreadsheet_safe(str(cell))


class RowWriter:
    """Writes JSON Lines if `delimiter` is None, and otherwise a table whose header comes from the first row."""

    def __init__(self, stream: TextIO, delimiter: str | None) -> None:
        self.stream, self._names = stream, list[str]()
        self.delimiter = delimiter
        self._table = delimiter and csv.writer(stream, delimiter=delimiter, lineterminator="\n")

    def write(self, rows: Iterable[dict[str, Any]]) -> None:
        for row in rows:
            if not self._table:
                print(json.dumps(row, ensure_ascii=False, default=str), file=self.stream)
                continue
            if not self._names:
                self._names = list(row)
                self._table.writerow(map(spreadsheet_safe, row))
            if extra := row.keys() - self._names:
                raise ValueError(
                    f"only some rows have the column {min(extra)!r}, which a table cannot hold; use --json"
                )
            cells = (row.get(name, "") for name in self._names)
            self._table.writerow(map(_cell_text, cells))
        self.stream.flush()


@contextmanager
def row_output(
    path: StrPath | None, *, as_json: bool = False, like: StrPath | None = None, names: Iterable[str] = ()
) -> Iterator[RowWriter]:
    """A writer of rows to a file, or for None to standard output."""
    with text_output(path) as stream:
        yield RowWriter(stream, None if as_json else output_delimiter(path or like))


def output_delimiter(name: StrPath | None) -> str | None:
    """The delimiter of a table with this name, or None if the name is that of JSON."""
    suffix = format_suffix(name or "")
    if suffix in (".jsonl", ".ndjson", ".json"):
        return None
    return "," if suffix == ".csv" else "\t"
