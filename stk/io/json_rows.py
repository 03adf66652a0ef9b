"""Decodes JSON, and finds the rows in the shapes that exports give them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from stk.io.columns import Columns, column_key

_OBJECT_START = re.compile(r"""\s*\{\s*(?:["'][^\n]*?["']\s*:|\}|$)""")
_LIST_START = re.compile(r"""\s*\[\s*(?:[{\[]|["'][^\n]*?["']\s*[,\]]|\]|[-\d.]+\s*,|$)""")
_SPACE = re.compile(r"\s*")
_DEEPEST_WRAPPER = 4


class SpeltFloat(float):
    """A number that remembers how it was written, so that the labels 1.1 and 1.10 stay apart."""

    spelling: str

    def __new__(cls, spelling: str) -> "SpeltFloat":
        """The number with this spelling."""
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


# NaN and Infinity are not JSON, but Python writes them for missing values.
_DECODER = json.JSONDecoder(parse_float=SpeltFloat, parse_constant=lambda _: None)


def decode(line: str) -> Any:
    """The one JSON value on a line."""
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not JSON ({error}); write one object a line") from None


def is_whole_object(line: str) -> bool:
    """Whether a line is one JSON object, as every line of JSON Lines is."""
    try:
        return isinstance(decode(line), dict)
    except ValueError:
        return False


def begins_json(line: str) -> bool:
    """Whether a first line opens an object or a list, and is not a sentence that begins with one.

    Examples
    --------
    >>> begins_json('{"text": "Who'), begins_json('{"a": 1} is this valid?'), begins_json("[Solved] No sound")
    (True, False, False)
    """
    if not (_OBJECT_START.match(line) or _LIST_START.match(line)):
        return False
    try:
        _, end = _DECODER.raw_decode(line.strip())
    except (ValueError, RecursionError):
        # Broken or unfinished JSON, unless it is a question about some, or begins with a [[wiki link]].
        return not line.rstrip().endswith("?") and not re.match(r"\s*\[\[\w", line)
    return line.strip()[end:].lstrip()[:1] in ("", ",", "{", "[")


def document_rows(text: str, source: str, columns: Columns) -> list[Any]:
    """The rows of a JSON file: the items of its list, or its objects if it has several in a row."""
    values = list(_values(text, source))
    if len(values) == 1 and isinstance(values[0], dict):
        return _rows_in_object(values[0], source, columns)
    return [row for value in values for row in (value if isinstance(value, list) else [value])]


def _values(text: str, source: str) -> Iterator[Any]:
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{source} is not JSON ({error}); write a list of objects, or one object a line") from None
        yield value


def _rows_in_object(document: dict[str, Any], source: str, columns: Columns) -> list[Any]:
    lists = dict(_lists_of_rows(document, columns, ""))
    if len(lists) > 1:
        raise ValueError(f"{source} is JSON with several lists of rows ({', '.join(lists)}); save each as a file")
    if lists:
        return next(iter(lists.values()))
    cells = list(document.values())
    if _has_input(document, columns):
        return _transposed(document) or [document]
    if isinstance(document.get("columns"), list) and _all_are(document.get("data"), list):  # pandas' "split" form
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    if _all_are(cells, dict):  # rows by their ids
        return cells
    # No row has the usual names. The error that follows should list the names that the rows do have.
    others = [value for value in cells if _all_are(value, dict)]
    return others[0] if len(others) == 1 else [document]


def _lists_of_rows(wrapper: dict[str, Any], columns: Columns, path: str) -> Iterator[tuple[str, list[Any]]]:
    """Each list of objects with an input, by the keys that lead to it."""
    is_row = _has_input(wrapper, columns)
    for key, value in wrapper.items():
        if is_row and column_key(key) in columns.known_keys - set(columns.input_keys):  # as a thread's answers are
            continue
        if _all_are(value, dict) and _has_input(value[0], columns):
            yield path + key, value
        elif isinstance(value, dict) and path.count(".") < _DEEPEST_WRAPPER:
            yield from _lists_of_rows(value, columns, f"{path}{key}.")


def _transposed(document: dict[str, Any]) -> list[Any] | None:
    """The rows of an object that has a list or, as pandas writes by default, an object for each column."""
    cells = list(document.values())
    if _all_are(cells, list) and len(set(map(len, cells))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*cells, strict=True)]
    if _all_are(cells, dict) and all(column.keys() == cells[0].keys() for column in cells):
        return [{name: column[key] for name, column in document.items()} for key in cells[0]]
    return None


def _has_input(row: dict[str, Any], columns: Columns) -> bool:
    return any(column_key(name) in columns.input_keys for name in row)


def _all_are(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)
