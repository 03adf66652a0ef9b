"""What a cell of a table, of JSON or of Parquet holds: its text, or its labels."""

import json
import math
import re
import unicodedata
from typing import Any

from stk.io import json_rows
from stk.io.workbooks import number_text

Label = str | list[str] | None
_LISTED_LABEL = re.compile(r"""\s*(?:"((?:[^"\\\x00-\x1f]|\\["\\/]|\\u[0-9a-fA-F]{4})*)"|'([^']*)'|(-?\d+))\s*""")
_LABEL_LIST = re.compile(rf"\[(?:{_LISTED_LABEL.pattern}(?:,|(?<=\s)|(?=\])))*+\s*\]")


def read_label(cell: Any, separator: str | None = None) -> Label:
    """The label in a cell, its distinct labels in order if it holds a list, or None if it is empty.

    Examples
    --------
    >>> read_label("NA"), read_label(""), read_label("['late', 'bill']"), read_label("late; bill", ";")
    ('NA', None, ['bill', 'late'], ['bill', 'late'])
    """
    if isinstance(cell, list):
        names = [_label_name(label) for label in cell]
        if None in names:
            return None
    elif not isinstance(cell, str):
        return _label_name(cell) or None
    elif cell.startswith("[") and _LABEL_LIST.fullmatch(cell):  # as pandas writes a list into a CSV file
        names = [_listed_label(*spellings) for spellings in _LISTED_LABEL.findall(cell)]
    elif separator:
        names = list(cell.split(separator))
    else:
        return unicodedata.normalize("NFC", cell) or None  # an accent has two spellings
    return sorted({unicodedata.normalize("NFC", name.strip()) for name in names if name} - {""})


def _label_name(label: Any) -> str | None:
    """Issue trackers give a label as an object with a name. Any other object is no label."""
    if isinstance(label, dict) and "name" in label:
        label = label["name"]
    return None if isinstance(label, list | dict | bytes) else cell_text(label)


def _listed_label(double_quoted: str, single_quoted: str, number: str) -> str:
    return json_rows.decode(f'"{double_quoted}"') if double_quoted else single_quoted or number


def cell_text(cell: Any) -> str:
    """A value as text. A missing one is empty, and a number is spelt as it was in the file."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, json_rows.SpeltFloat):
        return cell.spelling
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):
        return json.dumps(cell)
    return number_text(cell)
