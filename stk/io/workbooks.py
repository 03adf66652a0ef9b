"""A spreadsheet's sheet as CSV, so that the one table reader serves it too."""

import csv
import io
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from stk.io.columns import column_key
from stk.io.tables import TITLE_LINES

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_NAME = re.compile(rf"(.*(?:{'|'.join(map(re.escape, SUFFIXES))}))(?:#([^/\\]+))?", re.IGNORECASE)
_Cells = list[list[Any]]


def workbook_and_sheet(name: str | os.PathLike[str]) -> tuple[str, str | None] | None:
    """The file and the sheet in a workbook's name, or None for any other kind of file.

    Examples
    --------
    >>> workbook_and_sheet("forum.xlsx#Questions")
    ('forum.xlsx', 'Questions')
    """
    match = _NAME.fullmatch(os.fspath(name))
    return (match[1], match[2]) if match else None


def number_text(cell: object) -> str:
    """A cell as text. Spreadsheets and data frames store 7 as 7.0, which is written as 7."""
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16
    return f"{cell:.0f}" if is_whole else str(cell)


def sheet_lines(path: str, sheet: str | None, headers: Collection[str]) -> Iterator[str]:
    """The lines of the sheet that is named, or else of the only one with cells, or with one of `headers`."""
    sheets = _read_sheets(path, sheet)
    filled = [name for name, rows in sheets.items() if rows]
    headed = [name for name in filled if _has_header(sheets[name], headers)]
    candidates = headed or filled
    if len(candidates) > 1:
        raise _choice_needed(path, candidates)
    text = io.StringIO()
    if candidates:
        csv.writer(text, lineterminator="\n").writerows(map(number_text, row) for row in sheets[candidates[0]])
    return io.StringIO(text.getvalue(), newline=None)


def _read_sheets(path: str, wanted: str | None) -> dict[str, _Cells]:
    import python_calamine  # not part of the light install

    with Path(path).open("rb") as file:
        try:
            book = python_calamine.load_workbook(file)
            names = [name for name in book.sheet_names if wanted is None or name.casefold() == wanted.casefold()]
            if wanted and not names:
                raise _choice_needed(path, book.sheet_names)
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
            return {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}
        except python_calamine.CalamineError as error:
            raise ValueError(f"{path} is not a readable workbook ({error}); save it again, or as CSV") from None


def _has_header(rows: _Cells, headers: Collection[str]) -> bool:
    return any(column_key(str(cell)) in headers for row in rows[:TITLE_LINES] for cell in row)


def _choice_needed(path: str, sheets: list[str]) -> ValueError:
    return ValueError(f"{path} has the sheets {', '.join(sheets)}; choose one, as in '{path}#{sheets[0]}'")
