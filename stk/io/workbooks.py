"""A spreadsheet's sheet as CSV, so that the one table reader serves it too."""

import csv
import io
import os
import re
from collections.abc import Collection, Iterator

from stk.io.tables import TITLE_LINES, column_key

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_NAME = re.compile(rf"(.*(?:{'|'.join(map(re.escape, SUFFIXES))}))(?:#([^/\\]+))?", re.IGNORECASE)


def workbook_and_sheet(name: str | os.PathLike[str]) -> tuple[str, str | None] | None:
    """The parts of a name such as "forum.xlsx#Questions", or None for any other kind of file."""
    match = _NAME.fullmatch(os.fspath(name))
    return (match[1], match[2]) if match else None


def _as_text(cell: object) -> str:
    """Spreadsheets store 7 as 7.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16 else str(cell)


def sheet_lines(path: str, sheet: str | None, headers: Collection[str]) -> Iterator[str]:
    """Of several sheets with cells, the one to read is named, or is the only one with one of `headers`."""
    import python_calamine

    with open(path, "rb") as file:  # noqa: PTH123
        try:
            book = python_calamine.load_workbook(file)
            names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
            found = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            sheets = {cells.name: cells.to_python(skip_empty_area=False) for cells in found}
        except python_calamine.CalamineError as error:
            raise ValueError(f"{path} is not a readable workbook ({error}); save it again, or as CSV") from None
    filled = [name for name, rows in sheets.items() if rows]
    headed = [n for n in filled if any(column_key(str(c)) in headers for row in sheets[n][:TITLE_LINES] for c in row)]
    filled = headed or filled
    if len(filled) > 1 or not sheets:
        choices = filled or book.sheet_names
        raise ValueError(f"{path} has the sheets {', '.join(choices)}; choose one, as in '{path}#{choices[0]}'")
    text = io.StringIO()
    for name in filled:
        csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in sheets[name])
    return io.StringIO(text.getvalue(), newline=None)
