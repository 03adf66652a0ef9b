"""CSV, TSV and workbooks, with a header or without one."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from stk.formats.source import Source, share
from stk.formats.treebank import is_parse_tree, looks_like_tree
from stk.io.columns import Chosen, column_key
from stk.io.records import Record, cells_record, no_header, table_header, table_records
from stk.io.tables import Row, all_rows, find_header, header_cells, is_name, likeliest_delimiter
from stk.io.text import is_table
from stk.io.workbooks import workbook_and_sheet
from stk.utils.errors import argument

_FEWEST_TO_SHOW_LABELS = 6  # lines


def has_header(source: Source) -> bool:
    """Whether the input is a table with a header."""
    return _header(source, is_surely_table=is_table(source.name)) is not None


def _header(source: Source, *, is_surely_table: bool) -> tuple[int, str] | None:
    """The header's position and delimiter. In what may be plain text, only the first line can be a header."""
    if is_surely_table or source.columns.given:
        return table_header(source.head, source.columns)
    if not source.first_line:
        return None
    header = find_header([source.first_line], source.columns.input_keys)
    if header is None or not _is_real_header(source, header[1]):
        return None
    return source.head.index(source.first_line), header[1]


def _is_real_header(source: Source, delimiter: str) -> bool:
    """Whether the first line names columns, and is not a sentence such as "Question, why was I charged twice?"."""
    line = source.first_line.strip()
    cells = header_cells(line, delimiter)
    if len(cells) == 1:
        return bool(re.fullmatch(r"\w[\w -]*", cells[0]))  # and not "Question:" or "<questions>"
    n_known = sum(column_key(cell) in source.columns.known_keys | {"id"} for cell in cells if is_name(cell))
    is_spaced_like_prose = delimiter != "\t" and f"{delimiter} " in line
    if is_spaced_like_prose:
        return n_known > 1 and all(map(is_name, cells))
    most_words = 2 if len(cells) == 2 else 4
    return n_known > 1 or all(is_name(cell, most_words) for cell in cells)


def has_labels_and_tabs(source: Source) -> bool:
    """Whether a file that is not named as a table is one of labels and inputs, with no header.

    A tab may be part of a text. It is taken to divide the lines only if labels are needed, if one side is a tree,
    or if one side has a few words that recur, as labels do.
    """
    lines = source.glance
    # A line that lacks its tab is then an error with its own number.
    if share(lambda line: "\t" in line.strip(), lines) <= 0.5:
        return False
    has_trees = share(lambda line: any(map(is_parse_tree, line.split("\t"))), lines) > 0.5
    if source.needs_labels or source.columns.given or has_trees:
        return True
    if len(lines) < _FEWEST_TO_SHOW_LABELS or any(line.count("\t") != 1 for line in lines):
        return False
    sides = zip(*(line.split("\t") for line in lines), strict=True)
    return any(len(set(side)) <= len(lines) / 2 and all(re.fullmatch(r"\S+", cell) for cell in side) for side in sides)


def records(source: Source) -> Iterator[Record]:
    """The rows of a table."""
    if not source.first_line:
        return iter(())
    is_surely_table = is_table(source.name) or source.options.format is not None
    if header := _header(source, is_surely_table=is_surely_table):
        return table_records(source.lines(), source.head, header, source.name, source.columns)
    is_by_position = bool(source.columns.given) and all(name.isdecimal() for name in source.columns.given.values())
    if not is_by_position and (source.columns.given or not source.columns.is_plain):
        raise no_header(source.name, source.head, source.columns)
    return _headerless_records(source)


def _delimiter(source: Source) -> str:
    if workbook_and_sheet(source.name):
        return ","
    named = source.options.format or source.suffix.removeprefix(".")
    is_csv = named.lower() == "csv"
    # Labelled examples have two columns, so a file that has no tabs must have another delimiter.
    has_other_delimiter = source.needs_labels and not any("\t" in line for line in source.glance)
    return likeliest_delimiter(source.glance) if is_csv or has_other_delimiter else "\t"


def _headerless_records(source: Source) -> Iterator[Record]:
    rows = all_rows(source.lines(), _delimiter(source), source.head)
    first_rows = list(islice(rows, len(source.head)))
    sample = [row for row in first_rows if any(row.cells)]
    if not sample:
        yield from (Record.of_error(row.line, row.error) for row in first_rows if row.error)
        return
    names, chosen = _unnamed_columns(source, sample)
    for row in chain(first_rows, rows):
        if any(row.cells) and len(row.cells) < len(names):  # the first line's separator was probably part of a text
            count = "one field" if len(row.cells) == 1 else f"{len(row.cells)} fields"
            yield Record.of_error(
                row.line,
                f"{count}, where line {sample[0].line} has {len(names)}; add a header, and put quotation marks round "
                f"text that contains the separator, or read each line whole with {argument('format', 'text')}",
            )
        else:
            yield cells_record(row, names, chosen, source.columns)


def _unnamed_columns(source: Source, sample: list[Row]) -> tuple[list[str], Chosen]:
    """The columns' names and parts. One column is inputs, and two are a label and, the longer one, an input."""
    first = sample[0]
    if source.columns.given:
        names = [str(number) for number in range(1, len(first.cells) + 1)]
        return names, source.columns.choose(names, f"{source.name}, line {first.line}")
    if len(first.cells) == 1 or not any(cell for row in sample for cell in row.cells[1:]):
        return ["text"], {"text": "text"}
    lengths = [sum(len(row.cells[column]) for row in sample if column < len(row.cells)) for column in (0, 1)]
    names = ["label", "text"] if lengths[0] <= lengths[1] else ["text", "label"]
    if any(first.cells[2:]) or _may_be_header(sample, names.index("label")):
        raise ValueError(
            f"{source.name}, line {first.line}: cannot tell which of {', '.join(map(repr, first.cells)):.300} is the "
            f"text; give the columns the headers text and label, or choose them, by name or by number, with "
            f"{argument('column')} and {argument('label_column')}"
        )
    if _may_be_sentences(source, sample, names.index("label")):
        raise ValueError(
            f"{source.name}, line {first.line}: cannot tell whether the comma divides two columns; "
            f"add a header, or read each line whole with {argument('format', 'text')}"
        )
    return names, {"text": "text", "label": "label"}


def _may_be_sentences(source: Source, sample: list[Row], label_position: int) -> bool:
    """Whether the commas have a space after them, as in prose, and what would be the labels are all different."""
    if source.needs_labels or source.options.format or any(len(row.cells) != 2 for row in sample):
        return False
    are_distinct = len({row.cells[label_position] for row in sample}) == len(sample)
    return are_distinct and all(", " in line and not re.search(r'["\t;]', line) for line in source.glance)


def _may_be_header(sample: list[Row], label_position: int) -> bool:
    """Whether the first row may be a header with unusual names, such as "Message,Team"."""
    first, *others = sample
    text = first.cells[1 - label_position]
    labels = [row.cells[label_position] for row in others if label_position < len(row.cells)]
    if not others or first.cells[label_position] in labels or not is_name(text) or looks_like_tree(text):
        return False
    other_labels_recur = len(set(labels)) <= len(labels) / 2
    return " " not in text or other_labels_recur
