"""Files of pairs, of a forum's threads, and of questions with their topics."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from stk.cqa.layouts import PAIR, THREAD, TOPIC
from stk.cqa.questions import Pair, Question
from stk.formats.options import ReadOptions
from stk.formats.readers import Reader
from stk.formats.semeval import xml_rows
from stk.io.columns import Columns, Layout
from stk.io.records import Record, read_records, require_labels
from stk.io.tables import column_key
from stk.io.text import StrPath, format_suffix, look_ahead, read_lines
from stk.resources import FOLDER

EXAMPLE_FORUM = FOLDER / "examples" / "forum.jsonl"
EXAMPLE_PAIRS = FOLDER / "examples" / "pairs.jsonl"
_RELEVANCE = dict.fromkeys(("true", "1", "+1", "1.0", "yes", "y", "relevant", "perfectmatch", "duplicate"), True) | (
    dict.fromkeys(("false", "0", "-1", "0.0", "no", "n", "irrelevant"), False)
)
_NUMBERED_ANSWER = re.compile(r"(?:answer|comment|reply)\d+")


def relevance(label: Any) -> bool:
    if (found := _RELEVANCE.get(str(label).strip().lower())) is None:
        raise ValueError(f"the label {label!r} says neither yes nor no; use one of {', '.join(_RELEVANCE)}")
    return found


def forum_records(lines: Iterable[str], source: str, columns: Columns, sample: int = 200) -> Iterator[Record]:
    """The rows of a table, of JSON Lines or of SemEval's XML."""
    head, lines = look_ahead(lines, 1)
    if format_suffix(source) == ".xml" or "".join(head).lstrip().startswith(("<?xml", "<xml")):
        lines, source = map(json.dumps, xml_rows(lines, source)), f"the threads of {source}"
    return read_records(lines, source, columns, sample)


def _records(path: StrPath, layout: Layout, columns: Mapping[str, str] | None, encoding: str | None) -> list[Record]:
    wanted = Columns(others=columns, layout=layout)
    records = list(forum_records(read_lines(path, encoding, wanted.input_keys), str(path), wanted))
    if not records:
        raise ValueError(f"{path} has no rows; give a table with a header, JSON Lines or SemEval's XML")
    return records


@contextmanager
def _at(record: Record, source: StrPath) -> Iterator[dict[str, Any]]:
    """The record's parts. Errors in using them name its place."""
    parts: dict[str, Any] = dict(record.values or {"title": record.input, "new": record.input})
    if numbered := [cell for name, cell in record.fields.items() if _NUMBERED_ANSWER.fullmatch(column_key(name))]:
        parts["answers"] = [*Question("", answers=parts.get("answers", ())).answers, *numbered]
    try:
        yield parts
    except (TypeError, ValueError) as error:
        raise ValueError(f"{source}, line {record.line}: {error}") from None


def record_pair(record: Record, source: StrPath) -> Pair:
    with _at(record, source) as parts:
        return Pair.of_parts(parts)


def record_question(record: Record, source: StrPath) -> Question:
    with _at(record, source) as parts:
        return Question.of_parts(parts)


def read_pairs(
    *paths: StrPath, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> tuple[list[Pair], Any]:
    """The pairs of one or more files, and an array of whether each is relevant; None if no pair has a label.

    `columns` names the column of any part whose name is not a usual one, as in {"new": "Asked"}.
    """
    files = [(path, _records(path, PAIR, columns, encoding)) for path in paths]
    pairs = [record_pair(record, path) for path, records in files for record in records]
    if pairs and not all(any(str(getattr(pair, side)) for pair in pairs) for side in ("new", "related")):
        raise ValueError(f"{paths[0]}: all the new questions or all the related ones are empty; check --columns")
    if all(record.label is None for _, records in files for record in records):
        return pairs, None
    labels = []
    for path, records in files:
        for record, label in zip(records, require_labels(records, str(path)), strict=True):
            with _at(record, path):
                labels.append(relevance(label))
    return pairs, np.array(labels)


def merged(known: Question, again: Question) -> Question:
    """One thread from two sightings of it."""
    answers = known.answers + tuple(answer for answer in again.answers if answer not in known.answers)
    return replace(known, answers=answers, category=again.category or known.category)


def read_threads(
    *paths: StrPath, columns: Mapping[str, str] | None = None, encoding: str | None = None, format: str | None = None
) -> list[Question]:
    """A forum's questions with their answers. Rows with the same id, title and description are one thread."""
    threads: dict[tuple[str, str, str], Question] = {}
    for path in paths:
        for record in _records(path, THREAD, columns, encoding):
            question = record_question(record, path)
            key = question.id, question.title, question.description
            threads[key] = merged(threads[key], question) if key in threads else question
    return list(threads.values())


def read_topics(
    *paths: StrPath, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> tuple[list[Question], list[str]]:
    """The questions of one or more tables, and their topics."""
    questions, labels = [], []
    for path in paths:
        records = _records(path, TOPIC, columns, encoding)
        questions += [record_question(record, path) for record in records]
        labels += require_labels(records, str(path))
    return questions, labels


class QuestionReader(Reader):
    """Reads forum questions."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def records(self, path: StrPath, options: ReadOptions) -> Iterator[Record]:
        """The rows of a file, as they are needed."""
        columns = options.columns_in(self.layout)
        return forum_records(read_lines(path, options.encoding, columns.input_keys), str(path), columns)

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The question in each row."""
        return [record_question(record, source) for record in records]


class PairReader(QuestionReader):
    """Reads pairs of forum questions."""

    def argument_records(self, texts: Sequence[str]) -> list[Record]:
        """The first argument is a new question, and the others are its candidates."""
        if len(texts) < 2:
            raise ValueError("a ranker compares questions; give a new one and then its candidates, or a file of pairs")
        rows = [{"new": texts[0], "related": text} for text in texts[1:]]
        return [Record(n, texts[0], None, row, "new", row) for n, row in enumerate(rows, 1)]

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The pair in each row."""
        return [record_pair(record, source) for record in records]

    def labels(self, records: Sequence[Record], source: str) -> list[Any]:
        """Whether each pair is relevant."""
        return [relevance(label) for label in super().labels(records, source)]


QUESTIONS = QuestionReader(TOPIC)
THREADS = QuestionReader(THREAD)
PAIRS = PairReader(PAIR)
