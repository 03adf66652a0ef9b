"""Splits delimited text into rows of cells, and finds its header. Every cell stays text."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from stk.io.columns import column_key

TITLE_LINES = 20  # a header is looked for this far down
_DELIMITERS = ("\t", ",", ";")
_LONGEST_HEADER = 100_000  # characters
_TITLES_OVER_ONE_COLUMN = 3
_QUOTED_CELL = re.compile(r'\s*"[^"]*(?:""[^"]*)*"\s*')
_SENTENCE_END = re.compile(r"[?!.？！。]$")
_BAD_QUOTES = 'put the whole field in quotation marks and write each " inside it as ""'


class Row(NamedTuple):
    """The cells of the row that begins on a line, or why they cannot be read."""

    line: int
    cells: list[str]
    error: str | None = None


class _Lines:
    """Lines for `csv.reader` that remember what it took for the present row, and can take some of that back."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._remaining = iter(lines)
        self._returned: deque[str] = deque()
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._remaining)
        self.taken.append(line)
        return line

    def keep_only_first(self) -> str:
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
        return self.taken[0]


def _csv_reader(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)  # a cell may hold a large tree
    return csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)


def all_rows(lines: Iterable[str], delimiter: str, sample: Iterable[str] = ()) -> Iterator[Row]:
    """Every row of a table, blank and faulty ones included.

    Tab-separated files are written both with CSV's quoting and with none. A quotation mark is part of the text
    wherever quoting would be malformed, or would join lines or cells that have the first row's number of tabs.

    Parameters
    ----------
    lines : iterable of str
        With their line ends.
    delimiter : str
    sample : iterable of str
        The first lines. If they show that a tab-separated file has no quoting, every mark in it is text.
    """
    if delimiter == "\t" and _has_no_quoting([line for line in sample if line.strip()]):
        for number, line in enumerate(lines, 1):
            yield Row(number, [cell.strip() for cell in line.split("\t")])
        return
    feed = _Lines(lines)
    reader = _csv_reader(feed, delimiter, strict=True)
    number = 1
    tabs = None
    while True:
        cells: list[str] = []
        error = None
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as cause:
            error = f"a quoted field is not closed properly ({cause}); {_BAD_QUOTES}"
        if tabs is None and feed.taken[0].strip():
            tabs = feed.taken[0].count("\t")
        if delimiter == "\t" and (error or _joins_whole_rows(feed.taken, cells, tabs)):
            cells = feed.keep_only_first().split("\t")
            error = None
        elif error:
            feed.keep_only_first()
        yield Row(number, [cell.strip() for cell in cells], error)
        number += len(feed.taken)
        feed.taken.clear()


def _has_no_quoting(lines: list[str]) -> bool:
    """Whether all lines have the same number of tabs, and some have a mark that no CSV writer would leave."""
    tab_counts = {line.count("\t") for line in lines}
    if len(tab_counts) != 1 or 0 in tab_counts:
        return False
    marked = (cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell)
    return not all(map(_QUOTED_CELL.fullmatch, marked))


def _joins_whole_rows(lines: list[str], cells: list[str], tabs: int | None) -> bool:
    if not tabs or (len(lines) == 1 and len(cells) == tabs + 1):
        return False
    return all(line.count("\t") == tabs for line in lines if line.strip())


def split_rows(lines: Iterable[str], delimiter: str, source: str) -> Iterator[Row]:
    """The rows that are not blank. A faulty one is an error that names `source`.

    Examples
    --------
    >>> [row.cells for row in split_rows(['a,"b, c"', "", "d,e"], ",", "a.csv")]
    [['a', 'b, c'], ['d', 'e']]
    """
    for row in all_rows(lines, delimiter):
        if row.error:
            raise ValueError(f"{source}, line {row.line}: {row.error}")
        if any(row.cells):
            yield row


def likeliest_delimiter(lines: list[str]) -> str:
    """The delimiter that most of the lines contain, or a tab."""
    return max(_DELIMITERS, key=lambda mark: sum(mark in line for line in lines))


def header_cells(line: str, delimiter: str) -> list[str]:
    """The cells, but for empty ones, of a line that may be a header."""
    if len(line) > _LONGEST_HEADER:
        return []
    cells = next(_csv_reader([line.replace("\r", " ")], delimiter, strict=False), [])
    return [cell.strip() for cell in cells if cell.strip()]


def find_header(head: list[str], keys: Collection[str]) -> tuple[int, str] | None:
    """The position and delimiter of the first line with a column of one of these keys. Titles may come before it."""
    one_column = None
    titles = 0
    for position, line in enumerate(head[:TITLE_LINES]):
        # A line that begins with a bar is a row of a Markdown table.
        delimiters = _DELIMITERS if line.startswith("|") else (*_DELIMITERS, "|")
        for delimiter in sorted(delimiters, key=line.count, reverse=True):
            cells = header_cells(line, delimiter)
            if not any(column_key(cell) in keys for cell in cells):
                continue
            if len(cells) > 1:
                return position, delimiter
            if one_column is None and titles <= _TITLES_OVER_ONE_COLUMN:
                one_column = (position, delimiter)
        titles += bool(line.strip())
    return one_column


def is_name(cell: str, most_words: int = 4) -> bool:
    """Whether a cell reads as a column's name, and not as a sentence or a tree."""
    return len(cell.split()) <= most_words and not _SENTENCE_END.search(cell) and not cell.startswith("(")


def spreadsheet_safe(cell: str) -> str:
    """Keep a spreadsheet from running text as a formula. Numbers are left as they are.

    Examples
    --------
    >>> spreadsheet_safe("=1+1"), spreadsheet_safe("-1")
    ("'=1+1", '-1')
    """
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[-+]?[\d.]+", cell)
    return "'" + cell if is_formula else cell


def with_columns(row: dict[str, Any], added: dict[str, Any]) -> dict[str, Any]:
    """`row` and then `added`, whose names give way to those that the row has.

    Examples
    --------
    >>> with_columns({"score": 1}, {"score": 2})
    {'score': 1, 'stk_score': 2}
    """
    result = dict(row)
    for name, value in added.items():
        while name in result:
            name = f"stk_{name}"
        result[name] = value
    return result
