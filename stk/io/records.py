"""The rows of tables and JSON as records, in which the input and the label have been found."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from stk.io import json_rows
from stk.io.cells import Label, cell_text, read_label
from stk.io.columns import Chosen, Columns, column_key
from stk.io.tables import Row, all_rows, find_header, header_cells, is_name, with_columns
from stk.io.text import look_ahead
from stk.utils.errors import argument

BLANK = "the line is blank"
SAMPLE_LINES = 1000  # from which a file's format is judged


class Record(NamedTuple):
    """One example of a file.

    Attributes
    ----------
    line : int
        Where it is, counted from 1.
    input : str
        Its text, or its tree in brackets.
    label : str, list of str or None
    fields : dict
        The whole row by column name, as a command writes it out again. A ready `Tree` is under "tree".
    input_name : str
        The name of the input's column.
    values : mapping
        The cells that were looked for and found, by their part.
    unit : str
        What `line` counts: lines, or the items of a list.
    example : mapping, optional
        The trees and vectors of a line of SVM-Light-TK or KeLP.
    error : str, optional
        Why the line could not be read. The record then has nothing else but `line`.
    """

    line: int
    input: str
    label: Label
    fields: dict[str, Any]
    input_name: str = "text"
    values: Mapping[str, Any] = {}
    unit: str = "line"
    example: Mapping[Any, Any] | None = None
    error: str | None = None

    @classmethod
    def of_text(cls, line: int, text: str) -> "Record":
        """A text with no label."""
        return cls(line, text, None, {"text": text})

    @classmethod
    def of_error(cls, line: int, cause: str, unit: str = "line") -> "Record":
        """A line that could not be read."""
        return cls(line, "", None, {}, unit=unit, error=cause)

    def place(self, source: str) -> str:
        """Where the record is, for a message."""
        return f"{source}, {self.unit} {self.line}"

    def with_tree(self, tree: str) -> dict[str, Any]:
        """The row with a tree in place of its text."""
        others = {name: cell for name, cell in self.fields.items() if name != self.input_name}
        return with_columns(others, {"tree": tree})


def checked(records: Iterable[Record], source: str) -> Iterator[Record]:
    """The records without those of blank lines. The first that could not be read is an error."""
    for record in records:
        if record.error is None:
            yield record
        elif record.error != BLANK:
            raise ValueError(f"{record.place(source)}: {record.error}")


def require_labels(records: Sequence[Record], source: str) -> list[Any]:
    """Each record's label. There must be some records, and each must have one."""
    if not records:
        raise ValueError(f"{source} has no examples; give a file with a label and a question on each line")
    for record in records:
        if record.label is None:
            raise ValueError(
                f"{record.place(source)}: there is no label; give every row one, in a column named label "
                f"or chosen with {argument('label_column')} (the columns here are {', '.join(record.fields)})"
            )
    return [record.label for record in records]


def _object_value(cell: Any) -> Any:
    """A value of JSON or Parquet as text, unless it is a list or an object."""
    return cell if isinstance(cell, list | dict | bytes) else cell_text(cell)


def _row_record(
    line: int, fields: dict[str, Any], values: dict[str, Any], chosen: Chosen, columns: Columns, unit: str = "line"
) -> Record:
    text = values[columns.input_part]
    input_name = chosen[columns.input_part]
    if not isinstance(text, str):
        kind = "an object" if isinstance(text, dict) else f"a {type(text).__name__}"
        return Record.of_error(line, f"{input_name!r} holds {kind}, not a text; put the text itself there", unit)
    label = read_label(values["label"], columns.label_separator) if "label" in values else None
    return Record(line, text, label, fields, input_name, values, unit)


class ObjectRecords:
    """Makes records of JSON's or Parquet's rows, each of which names its own columns."""

    def __init__(self, columns: Columns, unit: str = "line") -> None:
        self._columns = columns
        self._unit = unit
        self._names: list[str] | None = None
        self._chosen: Chosen = {}

    def __call__(self, number: int, row: Any) -> Record:
        """The record of an object, or of a bare text."""
        if isinstance(row, str):
            return Record.of_text(number, row.strip())._replace(unit=self._unit)
        if not isinstance(row, dict):
            cause = f'{json.dumps(row):.40} is not a JSON object; write {{"text": ..., "label": ...}}'
            return Record.of_error(number, cause, self._unit)
        if self._names != list(row):
            try:
                self._chosen = self._columns.choose(list(row), "in this object")
            except ValueError as error:
                return Record.of_error(number, str(error).removeprefix("in this object: "), self._unit)
            self._names = list(row)
        values = {part: _object_value(row[name]) for part, name in self._chosen.items()}
        return _row_record(number, row, values, self._chosen, self._columns, self._unit)


def object_records(rows: Iterable[Any], columns: Columns, unit: str) -> Iterator[Record]:
    """The records of a list of objects. `unit` is what a message calls one."""
    make_record = ObjectRecords(columns, unit)
    return (make_record(number, row) for number, row in enumerate(rows, 1))


def json_lines_records(lines: Iterable[str], columns: Columns) -> Iterator[Record]:
    """A record for each line of JSON Lines."""
    make_record = ObjectRecords(columns)
    for number, line in enumerate(lines, 1):
        try:
            yield make_record(number, json_rows.decode(line)) if line.strip() else Record.of_error(number, BLANK)
        except ValueError as error:
            yield Record.of_error(number, str(error))


def json_records(lines: Iterable[str], source: str, columns: Columns) -> Iterator[Record]:
    """The records of any JSON file. If it turns out to be JSON Lines, it is not held in memory."""
    head, lines = look_ahead(lines, SAMPLE_LINES)
    filled = [line for line in head if line.strip()]
    if len(filled) > 1 and json_rows.is_whole_object(filled[0]):
        return json_lines_records(lines, columns)
    return object_records(json_rows.document_rows("".join(lines), source, columns), columns, "item")


def cells_record(row: Row, names: list[str], chosen: Chosen, columns: Columns) -> Record:
    """The record of a row of a table. Spreadsheets leave out empty cells at the end of a row, and add some."""
    if row.error or not any(row.cells):
        return Record.of_error(row.line, row.error or BLANK)
    if len(row.cells) > len(names) and any(row.cells[len(names) :]):
        return Record.of_error(
            row.line,
            f"{len(row.cells)} fields where {len(names)} are expected; "
            "put quotation marks round text that contains the separator",
        )
    fields = dict(zip_longest(names, row.cells[: len(names)], fillvalue=""))
    values = {part: fields[name] for part, name in chosen.items()}
    return _row_record(row.line, fields, values, chosen, columns)


def table_header(head: list[str], columns: Columns) -> tuple[int, str] | None:
    """The position and delimiter of a table's header.

    In a table without one, an example's label may be "question". Beside a sentence, that is no column's name.
    """
    header = find_header(head, columns.input_keys)
    if header is None or columns.given:
        return header
    position, delimiter = header
    cells = header_cells(head[position], delimiter)
    if len(cells) != 2 or all(is_name(cell) or column_key(cell) in columns.known_keys for cell in cells):
        return header
    # A form's header has sentences too, but there the longer cells are those under the input's name.
    rows = [header_cells(line, delimiter) for line in head[position + 1 :]]
    lengths = [sum(len(row[column]) for row in rows if len(row) == 2) for column in (0, 1)]
    input_column = 0 if column_key(cells[0]) in columns.input_keys else 1
    return header if lengths[input_column] > lengths[1 - input_column] else None


def table_records(
    lines: Iterable[str], head: list[str], header: tuple[int, str], source: str, columns: Columns
) -> Iterator[Record]:
    """The records of a table whose `header` has been found among its first lines, `head`."""
    position, delimiter = header
    without_titles = chain(["\n"] * position, islice(lines, position, None))  # and so with true line numbers
    rows = islice(all_rows(without_titles, delimiter, head[position:]), position, None)
    first = next(rows)
    if first.error:
        raise ValueError(f"{source}, line {first.line}: {first.error}")
    names = list(first.cells)
    while names and not names[-1]:
        names.pop()
    chosen = columns.choose(names, f"{source}, line {first.line}")
    widest_title = max((len(header_cells(line, delimiter)) for line in head[:position]), default=0)
    if len(chosen) == 1 and not columns.given and 1 < len(names) <= widest_title:
        raise ValueError(
            f"{source}, line {first.line} looks like a header, but the lines above it look like rows; "
            "put a header on the first line, or remove those lines"
        )
    names = _distinct_names(names)
    for row in rows:
        if row.cells != first.cells:  # joined files repeat their header
            yield cells_record(row, names, chosen, columns)


def _distinct_names(names: list[str]) -> list[str]:
    """Columns with no name, or with that of an earlier one, are told apart by their number."""
    distinct: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        distinct[name if name and name not in distinct else f"{name}_{number}"] = None
    return list(distinct)


def no_header(source: str, head: list[str], columns: Columns) -> ValueError:
    """The error for a file that needs a header and has none."""
    beginning = next((line.strip() for line in head if line.strip()), "")
    wanted = columns.given.get(columns.input_part, columns.input_keys[0])
    return ValueError(
        f"{source} has no header with the column {wanted!r} (it begins {beginning!r:.80}); "
        f"add one, or name the columns with {columns.setting}"
    )


def read_records(lines: Iterable[str], source: str, columns: Columns) -> Iterator[Record]:
    """The records of JSON, or of a table with a header. `stk.formats` knows many more formats.

    Examples
    --------
    >>> [(record.input, record.label) for record in read_records(["Text,Class", "Who?,HUM"], "a.csv", Columns())]
    [('Who?', 'HUM')]
    """
    head, lines = look_ahead(lines, SAMPLE_LINES)
    first = next((line for line in head if line.strip()), None)
    if first is None:
        return iter(())
    if json_rows.begins_json(first):
        return checked(json_records(lines, source, columns), source)
    header = table_header(head, columns)
    if header is None:
        raise no_header(source, head, columns)
    return checked(table_records(lines, head, header, source, columns), source)
