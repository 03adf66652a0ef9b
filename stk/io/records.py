"""Finds the input and the label in each row of a file, whichever of the line-based formats it has."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from stk.io.columns import Chosen, Columns
from stk.io.tables import Row, find_header, json_list_lines, json_rows, likeliest_delimiter, split_rows, with_columns
from stk.io.text import format_suffix, is_table, look_ahead
from stk.io.workbooks import workbook_and_sheet

UIUC_LABEL = re.compile(r"(?:ABBR|DESC|ENTY|HUM|LOC|NUM)(?::\w+)?")
_UIUC_LINE = re.compile(rf"\s*{UIUC_LABEL.pattern}\s+\S")
_PEER_TREE = re.compile(r"\|BT(?::([^|]*))?\|(.*?)(?=\|BT[:|]|\|ET\||$)")
_JSON_LIST = re.compile(r"\s*\[\s*\{")
_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')


class Record(NamedTuple):
    line: int
    input: str
    label: str | None
    fields: dict[str, Any]  # the whole row, by column name
    input_name: str = "text"
    values: Mapping[str, str] = {}  # of the columns that were looked for and found, by their part

    @classmethod
    def of(cls, line: int, cells: dict[str, str], fields: dict[str, Any], chosen: Chosen) -> "Record":
        values, input_name = {part: cells[name] for part, name in chosen.items()}, next(iter(chosen.values()))
        label = unicodedata.normalize("NFC", values.get("label", ""))  # an accent has two spellings
        return cls(line, cells[input_name], label or None, fields, input_name, values)

    def with_tree(self, tree: str) -> dict[str, Any]:
        """The row with a tree in place of its text."""
        return with_columns({name: v for name, v in self.fields.items() if name != self.input_name}, {"tree": tree})


def read_records(lines: Iterable[str], source: str, columns: Columns, sample: int = 200) -> Iterator[Record]:
    """The format is judged from the name `source` and the first `sample` lines."""
    (head, lines), suffix = look_ahead(lines, sample), format_suffix(source)
    filled = [line for line in head if line.strip()]
    if not filled:
        return iter(())
    if _JSON_LIST.match("".join(filled[:2])) or (suffix == ".json" and filled[0].lstrip().startswith("[")):
        return _json_records(json_list_lines(lines, source), f"the items of {source}", columns)
    if _JSON_OBJECT.match(filled[0]) or suffix in (".jsonl", ".ndjson"):
        return _json_records(lines, source, columns)
    if _PEER_TREE.search(next((line for line in filled if not line.startswith("#")), "")):
        return _peer_records(lines, source, columns.input)

    has_cells = is_table(source) or all("\t" in line.strip() for line in filled)
    may_have_title = is_table(source) or columns.given
    if header := find_header(head if may_have_title else head[: head.index(filled[0]) + 1], columns.input_keys):
        return _table_records(lines, source, columns, *header)
    if columns.given or (has_cells and not columns.is_plain):
        raise ValueError(
            f"{source} has no header with the column {columns.input_keys[0]!r} (it begins {filled[0].strip()!r:.80}); "
            f"add one, or name the columns with {columns.option}"
        )
    if has_cells:
        return _headerless_records(lines, head, source)
    if suffix == ".label" or sum(bool(_UIUC_LINE.match(line)) for line in filled) > 0.9 * len(filled):
        return _uiuc_records(lines, source)
    return (Record(n, line.strip(), None, {"text": line.strip()}) for n, line in enumerate(lines, 1) if line.strip())


def require_labels(records: list[Record], source: str) -> list[str]:
    if not records:
        raise ValueError(f"{source} has no examples; give a file with a label and a question on each line")
    for record in records:
        if record.label is None:
            raise ValueError(
                f"{source}, line {record.line}: there is no label; give every row one, in a column named label "
                f"or chosen with --label-column (the columns here are {', '.join(record.fields)})"
            )
    return [str(record.label) for record in records]


def _json_records(lines: Iterable[str], source: str, columns: Columns) -> Iterator[Record]:
    names: list[str] | None = None
    for line, original, cells in json_rows(lines, source):
        if names != list(cells):
            names = list(cells)
            chosen = columns.choose(names, f"{source}, line {line}")
        yield Record.of(line, cells, original, chosen)


def _row_record(row: Row, names: list[str], chosen: Chosen, source: str) -> Record:
    if any(row.cells[len(names) :]):
        raise ValueError(
            f"{source}, line {row.line}: {len(row.cells)} fields where {len(names)} are expected; "
            "put quotation marks round text that contains the separator"
        )
    fields = dict(zip(names, row.cells + [""] * len(names), strict=False))
    return Record.of(row.line, fields, fields, chosen)


def _table_records(
    lines: Iterator[str], source: str, columns: Columns, header: int, delimiter: str
) -> Iterator[Record]:
    titles = [[cell for cell in line.split(delimiter) if cell.strip()] for line in islice(lines, header)]
    rows = split_rows(chain(["\n"] * header, lines), delimiter, source)
    first = next(rows)
    names = first.cells[: max(i for i, name in enumerate(first.cells) if name) + 1]
    chosen = columns.choose(names, f"{source}, line {first.line}")
    if len(chosen) == 1 and not columns.given and 1 < len(names) <= max(map(len, titles), default=0):
        raise ValueError(
            f"{source}, line {first.line} looks like a header, but the lines above it look like rows; "
            "put a header on the first line, or remove those lines"
        )
    names = [name if name and name not in names[:i] else f"{name}_{i + 1}" for i, name in enumerate(names)]
    for row in rows:
        if row.cells != first.cells:  # joined files repeat their header
            yield _row_record(row, names, chosen, source)


def _headerless_records(lines: Iterable[str], head: list[str], source: str) -> Iterator[Record]:
    """Two columns are a label and, the longer one, an input. One column is inputs."""
    filled = [line for line in head if line.strip()]
    rows = split_rows(lines, "," if workbook_and_sheet(source) else likeliest_delimiter(filled), source)
    sample = list(islice(rows, len(filled)))
    if not sample:
        return
    names = ["text"]
    if len(sample[0].cells) > 1:
        first, second = (sum(len(cell) for row in sample for cell in row.cells[i : i + 1]) for i in (0, 1))
        names = ["label", "text"] if first <= second else ["text", "label"]
        cells = dict(zip(names, sample[0].cells, strict=False))
        label_recurs = any(cells["label"] in row.cells for row in sample[1:])
        if any(sample[0].cells[2:]) or (
            len(sample) > 1 and " " not in cells["text"] and "(" not in cells["text"] and not label_recurs
        ):
            raise ValueError(
                f"{source}, line {sample[0].line}: cannot tell which of {', '.join(map(repr, sample[0].cells))} is "
                "the text; give the columns the headers text and label, or name them with --column and --label-column"
            )
    for row in chain(sample, rows):
        if len(row.cells) < len(names):  # the separator on the first line was probably part of a text
            raise ValueError(
                f"{source}, line {row.line}: one field, where line {sample[0].line} has two; add a header, "
                "and put quotation marks round text that contains the separator"
            )
        yield _row_record(row, names, {name: name for name in sorted(names, reverse=True)}, source)


def _uiuc_records(lines: Iterable[str], source: str) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if parts := line.strip().split(maxsplit=1):
            if len(parts) == 1 or not (":" in parts[0] or UIUC_LABEL.fullmatch(parts[0])):
                raise ValueError(
                    f"{source}, line {number}: expected a label and a question, as in 'HUM:ind Who is it?'"
                )
            yield Record(number, parts[1], parts[0], {"label": parts[0], "text": parts[1]})


def _peer_records(lines: Iterable[str], source: str, wanted: str | None) -> Iterator[Record]:
    """SVM-Light-TK and KeLP lines. `wanted` is a KeLP tree's name or a position counted from 1."""
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        trees = {name or str(i): tree.strip() for i, (name, tree) in enumerate(_PEER_TREE.findall(line), 1)}
        if not trees:
            raise ValueError(f"{source}, line {number}: there is no tree; each line needs one between |BT| and |ET|")
        chosen = wanted or (next(iter(trees)) if len(trees) == 1 else None)
        if chosen not in trees:
            raise ValueError(
                f"{source}, line {number}: the trees here are [{', '.join(trees)}]; "
                "choose one with --column (column= in Python)"
            )
        label = " ".join(line.partition("|")[0].split())
        yield Record(number, trees[chosen], label or None, {"label": label, "tree": trees[chosen]})
