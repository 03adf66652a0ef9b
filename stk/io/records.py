"""Finds the input and the label in each row of a file, whichever of the line-based formats it has."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from stk.io.tables import DELIMITERS, Row, column_key, find_header, json_rows, split_rows, with_columns
from stk.io.text import format_suffix

INPUT_COLUMNS = ("text", "question", "questiontext", "tree", "parse", "sentence", "query", "questions", "utterance")
LABEL_COLUMNS = ("label", "class", "category", "target", "type", "intent", "answertype", "labels")
UIUC_LABEL = re.compile(r"(?:ABBR|DESC|ENTY|HUM|LOC|NUM)(?::\w+)?")
_UIUC_LINE = re.compile(rf"\s*{UIUC_LABEL.pattern}\s+\S")
_PEER_TREE = re.compile(r"\|BT(?::([^|]*))?\|(.*?)(?=\|BT[:|]|\|ET\||$)")


class Record(NamedTuple):
    line: int
    input: str
    label: str | None
    fields: dict[str, Any]  # the whole row, by column name
    input_name: str = "text"

    def with_tree(self, tree: str) -> dict[str, Any]:
        """The row with a tree in place of its text."""
        return with_columns({name: v for name, v in self.fields.items() if name != self.input_name}, {"tree": tree})


@dataclass(frozen=True)
class Columns:
    """The columns to read, where their names are not the usual ones."""

    input: str | None = None
    label: str | None = None


def read_records(lines: Iterable[str], source: str, columns: Columns, look_ahead: int = 200) -> Iterator[Record]:
    """The format is judged from the name `source` and the first `look_ahead` lines."""
    lines = iter(lines)
    head: list[str] = []
    for line in lines:
        head.append(line)
        if line.strip() and len(head) >= look_ahead:
            break
    lines, suffix = chain(head, lines), format_suffix(source)
    filled = [line for line in head if line.strip()]
    if not filled:
        return iter(())
    if filled[0].lstrip().startswith("{") or suffix in (".jsonl", ".ndjson"):
        return _json_records(lines, source, columns)
    if _PEER_TREE.search(next((line for line in filled if not line.startswith("#")), "")):
        return _peer_records(lines, source, columns.input)

    is_table = suffix in (".csv", ".tsv")
    wanted = [column_key(columns.input)] if columns.input else INPUT_COLUMNS
    if header := find_header(head[:20] if is_table or columns.input else head[: head.index(filled[0]) + 1], wanted):
        return _table_records(lines, source, columns, *header)
    if columns != Columns():
        raise ValueError(f"{source} has no header with the column {columns.input or 'text'!r}; check --column")
    if is_table or all("\t" in line.strip() for line in filled):
        return _headerless_records(lines, head, source)
    if suffix == ".label" or sum(bool(_UIUC_LINE.match(line)) for line in filled) > 0.9 * len(filled):
        return _uiuc_records(lines, source)
    return (Record(n, line.strip(), None, {"text": line.strip()}) for n, line in enumerate(lines, 1) if line.strip())


def _choose(names: list[str], given: str | None, usual: tuple[str, ...], place: str) -> str | None:
    for key in [column_key(given)] if given else usual:
        found = [name for name in names if column_key(name) == key]
        if len(found) > 1:
            raise ValueError(f"{place}: two columns are named {found[0]!r}; rename one")
        if found:
            return found[0]
    if given:
        raise ValueError(f"{place}: there is no column {given!r}; the columns are {', '.join(names)}")
    return None


def _named_columns(names: list[str], columns: Columns, place: str) -> tuple[str, str | None]:
    input_name = _choose(names, columns.input, INPUT_COLUMNS, place)
    if input_name is None:
        raise ValueError(f"{place}: none of {', '.join(names)} is named text or tree; choose one with --column")
    return input_name, _choose(names, columns.label, LABEL_COLUMNS, place)


def _json_records(lines: Iterable[str], source: str, columns: Columns) -> Iterator[Record]:
    for line, original, fields in json_rows(lines, source):
        input_name, label_name = _named_columns(list(fields), columns, f"{source}, line {line}")
        yield Record(line, fields[input_name], fields[label_name] or None if label_name else None, original, input_name)


def _row_record(row: Row, names: list[str], input_name: str, label_name: str | None, source: str) -> Record:
    if any(row.cells[len(names) :]):
        raise ValueError(
            f"{source}, line {row.line}: {len(row.cells)} fields where {len(names)} are expected; "
            "put quotation marks round text that contains the separator"
        )
    fields = dict(zip(names, row.cells + [""] * len(names), strict=False))
    return Record(row.line, fields[input_name], fields[label_name] or None if label_name else None, fields, input_name)


def _table_records(
    lines: Iterable[str], source: str, columns: Columns, header: int, delimiter: str
) -> Iterator[Record]:
    rows = split_rows(chain(["\n"] * header, islice(lines, header, None)), delimiter, source)
    first = next(rows)
    names = first.cells[: max(i for i, name in enumerate(first.cells) if name) + 1]
    chosen = _named_columns(names, columns, f"{source}, line {first.line}")
    names = [name if name and name not in names[:i] else f"{name}_{i + 1}" for i, name in enumerate(names)]
    for row in rows:
        if row.cells != first.cells:  # joined files repeat their header
            yield _row_record(row, names, *chosen, source)


def _headerless_records(lines: Iterable[str], head: list[str], source: str) -> Iterator[Record]:
    """Two columns are a label and, the longer one, an input. One column is inputs."""
    filled = [line for line in head if line.strip()]
    delimiter = max(DELIMITERS, key=lambda mark: sum(mark in line for line in filled))
    rows = split_rows(lines, delimiter, source)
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
        yield _row_record(row, names, "text", "label" if "label" in names else None, source)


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
