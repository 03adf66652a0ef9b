"""The one reader of delimited text and JSON Lines. Every cell stays text."""

import csv
import json
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

TITLE_LINES = 20  # a header is looked for this far down
DELIMITERS = ("\t", ",", ";")


class Row(NamedTuple):
    line: int
    cells: list[str]


def column_key(name: str) -> str:
    """The same for "Question text", "question_text" and " QUESTION-TEXT "."""
    return re.sub(r"[\W_]+", "", name.casefold())


def split_rows(lines: Iterable[str], delimiter: str, source: str) -> Iterator[Row]:
    """The rows that are not blank. `lines` keep their line ends."""
    csv.field_size_limit(2**31 - 1)
    remaining = iter(lines)
    returned: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := returned.popleft() if returned else next(remaining, None)) is not None:
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=True):
                if any(cell.strip() for cell in cells):
                    yield Row(number, [cell.strip() for cell in cells])
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if delimiter != "\t":
                raise ValueError(
                    f"{source}, line {number}: a quoted field is not closed properly ({error}); "
                    'put the whole field in quotation marks and write each " inside it as ""'
                ) from None
        # Tab-separated files are often written with no quoting, so the mark was part of the text.
        yield Row(number, [cell.strip() for cell in taken[0].split("\t")])
        number += 1
        returned.extendleft(reversed(taken[1:]))
        taken.clear()


def likeliest_delimiter(lines: list[str]) -> str:
    return max(DELIMITERS, key=lambda mark: sum(mark in line for line in lines))


def find_header(head: list[str], names: Collection[str]) -> tuple[int, str] | None:
    """The position and delimiter of the first line with one of `names` as a column. Titles may come before it."""
    lone = None
    for position, line in enumerate(head[:TITLE_LINES]):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if any(column_key(cell) in names for cell in cells):
                if sum(bool(cell.strip()) for cell in cells) > 1:
                    return position, delimiter
                lone = lone or (position, delimiter)
    return lone


def json_list_lines(lines: Iterable[str], source: str) -> Iterator[str]:
    """A JSON list as JSON Lines."""
    try:
        return map(json.dumps, json.loads("".join(lines)))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{source} is not JSON ({error}); write a list of objects, or one object a line") from None


def json_rows(lines: Iterable[str], source: str) -> Iterator[tuple[int, dict[str, Any], dict[str, str]]]:
    """Each object's line, its fields, and its fields as text, in which numbers keep their spelling."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields, original = json.loads(line, parse_int=str, parse_float=str), json.loads(line)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{source}, line {number}: not JSON ({error}); write one object a line") from None
        if not isinstance(fields, dict):
            raise ValueError(f'{source}, line {number}: not an object; write {{"text": ..., "label": ...}}')
        yield (
            number,
            original,
            {
                key: value.strip() if isinstance(value, str) else "" if value is None else json.dumps(original[key])
                for key, value in fields.items()
            },
        )


def spreadsheet_safe(cell: str) -> str:
    """Keep a spreadsheet from running text as a formula. Numbers are left as they are."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[-+]?[\d.]+", cell)
    return "'" + cell if is_formula else cell


def with_columns(row: dict[str, Any], added: dict[str, Any]) -> dict[str, Any]:
    """`row` and then `added`, whose names give way to those that the row has."""
    result = dict(row)
    for name, value in added.items():
        while name in result:
            name = f"stk_{name}"
        result[name] = value
    return result
