"""Writing rows as a table or as JSON Lines, to a file or to standard output."""

import csv
import io
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from stk.io.compression import compressing
from stk.io.tables import spreadsheet_safe
from stk.io.text import StrPath, format_suffix
from stk.io.writing import replacing

_UNWRITTEN_SUFFIXES = (".parquet", ".npy", ".npz", ".zarr", ".xml")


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
