"""Files of pairs, of a forum's threads, and of questions with their topics."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from stk.cqa.layouts import PAIR, THREAD, TOPIC
from stk.cqa.questions import Pair, Question, merge_threads
from stk.formats.options import ReadOptions
from stk.formats.readers import File, Reader, refuse_trees
from stk.io.cells import read_label
from stk.io.columns import Layout, column_key
from stk.io.records import Record
from stk.io.text import StrPath
from stk.resources import FOLDER
from stk.utils.errors import argument

EXAMPLE_FORUM = FOLDER / "examples" / "forum.jsonl"
EXAMPLE_PAIRS = FOLDER / "examples" / "pairs.jsonl"
_YES = ("true", "1", "+1", "1.0", "yes", "y", "relevant", "perfectmatch", "duplicate", "entailment")
_NO = ("false", "0", "-1", "0.0", "no", "n", "irrelevant", "not_duplicate", "not_entailment")
_NUMBERED_ANSWER = re.compile(r"(?:answer|comment|reply)\d+")
_FLOAT_ID = re.compile(r"\d+\.0")  # as pandas writes 7 in a column that has gaps
_ANSWER_TEXTS = ("text", "body", "content", "answer", "comment", "bodymarkdown")  # keys within an answer's object


def relevance(label: Any) -> bool:
    """Whether a pair's label says that it is relevant.

    Examples
    --------
    >>> relevance("PerfectMatch"), relevance(0)
    (True, False)
    """
    word = str(label).strip().lower()
    if word not in _YES and word not in _NO:
        raise ValueError(f"the label {label!r} says neither yes nor no; use one of {', '.join(_YES + _NO)}")
    return word in _YES


@lru_cache(maxsize=1024)
def _is_numbered_answer(column: str) -> bool:
    return bool(_NUMBERED_ANSWER.fullmatch(column_key(column)))


def _answer_text(answer: Any) -> Any:
    """In JSON an answer is often an object, with its author and votes beside its text."""
    if not isinstance(answer, dict):
        return answer
    cells = {column_key(name): cell for name, cell in answer.items()}
    return next((cells[key] for key in _ANSWER_TEXTS if key in cells), answer)


def _parts(record: Record) -> dict[str, Any]:
    """A row's cells by their parts. A line of plain text is a title."""
    parts = dict(record.values or {"title": record.input, "new": record.input})
    if isinstance(parts.get("answers"), list):
        parts["answers"] = [_answer_text(answer) for answer in parts["answers"]]
    if isinstance(parts.get("category"), list | dict):
        names = read_label(parts["category"]) or ""
        parts["category"] = names if isinstance(names, str) else ", ".join(names)
    if isinstance(parts.get("id"), dict):  # as in MongoDB's exports
        parts["id"] = json.dumps(parts["id"], default=str)
    for part in ("id", "duplicate_of", "linked_to"):
        if isinstance(parts.get(part), str) and _FLOAT_ID.fullmatch(parts[part]):
            parts[part] = parts[part].removesuffix(".0")
    numbered = [cell for column, cell in record.fields.items() if _is_numbered_answer(column)]
    if numbered:
        parts["answers"] = [*Question("", answers=parts.get("answers", ())).answers, *numbered]
    return parts


def _converted(convert: Callable[[Record], Any], records: Sequence[Record], source: str) -> list[Any]:
    """`convert` of each record, with the record's place added to any error."""
    results = []
    for record in records:
        try:
            results.append(convert(record))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{record.place(source)}: {error}") from None
    return results


class QuestionReader(Reader):
    """Reads forum questions, whose columns are those of `layout`."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The question in each row."""
        refuse_trees(records, source)
        return _converted(lambda record: Question.of_parts(_parts(record)), records, source)


class PairReader(Reader):
    """Reads pairs of forum questions. A label is whether the pair is relevant."""

    layout = PAIR

    def argument_records(self, texts: Sequence[str]) -> list[Record]:
        """The first argument is a new question, and the others are its candidates."""
        if len(texts) < 2:
            raise ValueError("a ranker compares questions; give a new one and then its candidates, or a file of pairs")
        new, *candidates = texts
        rows = [{"new": new, "related": candidate} for candidate in candidates]
        return [Record(number, new, None, row, "new", row, "candidate") for number, row in enumerate(rows, 1)]

    def inputs(self, records: Sequence[Record], source: str) -> list[Any]:
        """The pair in each row."""
        refuse_trees(records, source)
        return _converted(lambda record: Pair.of_parts(_parts(record)), records, source)

    def all_inputs(self, files: Sequence[File]) -> list[Any]:
        """The pairs of whole files. If one side is empty in all, it has been read from the wrong column."""
        pairs = super().all_inputs(files)
        has_both_sides = any(str(pair.new) for pair in pairs) and any(str(pair.related) for pair in pairs)
        if pairs and not has_both_sides:
            raise ValueError(
                f"{files[0][0]}: all the new questions or all the related ones are empty; check {argument('columns')}"
            )
        return pairs

    def labels(self, records: Sequence[Record], source: str) -> list[Any]:
        """Whether each pair is relevant."""
        if records and all(record.label is None for record in records):
            raise ValueError(
                f"{source} has no labels; add a column named relevant, or name it with {argument('label_column')}"
            )
        super().labels(records, source)  # which names the first row that has none
        return _converted(lambda record: relevance(record.label), records, source)


QUESTIONS = QuestionReader(TOPIC)
THREADS = QuestionReader(THREAD)
PAIRS = PairReader()


def _files(reader: Reader, paths: Sequence[StrPath], options: ReadOptions) -> list[File]:
    files = [(str(path), list(reader.records(path, options))) for path in paths]
    for source, records in files:
        if not records:
            raise ValueError(f"{source} has no rows; give a table with a header, JSON Lines or SemEval's XML")
    return files


def read_pairs(
    *paths: StrPath, columns: Mapping[str, str] | None = None, encoding: str | None = None, format: str | None = None
) -> tuple[list[Pair], Any]:
    """Read pairs of a new question and one that a forum has already.

    Parameters
    ----------
    *paths : path
        Tables with a header, JSON, Parquet or the XML of SemEval's Task 3.
    columns : mapping of str to str, optional
        The column of any part whose name is not a usual one, as in ``{"new": "Asked"}``.
    encoding : str, optional
        Needed unless the text is UTF-8, UTF-16, Windows-1252 or GB18030.
    format : str, optional
        Such as "csv", "jsonl" or "semeval". By default each file's suffix decides, or else its content.

    Returns
    -------
    pairs : list of Pair
    relevant : ndarray of bool, or None
        None if no pair has a label.

    Examples
    --------
    >>> pairs, relevant = read_pairs(EXAMPLE_PAIRS)
    >>> len(pairs), relevant.dtype
    (180, dtype('bool'))
    """
    files = _files(PAIRS, paths, ReadOptions(columns=columns, encoding=encoding, format=format))
    pairs = PAIRS.all_inputs(files)
    if all(record.label is None for _, records in files for record in records):
        return pairs, None
    return pairs, np.array(PAIRS.all_labels(files))


def read_threads(
    *paths: StrPath, columns: Mapping[str, str] | None = None, encoding: str | None = None, format: str | None = None
) -> list[Question]:
    """Read a forum's questions with their answers. Rows with the same id, title and description are one thread.

    Parameters
    ----------
    *paths : path
        What `read_pairs` takes, plain text with a question on each line, or a Stack Exchange dump.
    columns, encoding, format
        As for `read_pairs`.

    Returns
    -------
    list of Question

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("forum.json").write_text('{"data": [{"title": "Night buses", "answers": ["The N7."]}]}')
    >>> [(thread.title, thread.answers) for thread in read_threads("forum.json")]
    [('Night buses', ('The N7.',))]
    """
    files = _files(THREADS, paths, ReadOptions(columns=columns, encoding=encoding, format=format))
    return merge_threads(THREADS.all_inputs(files))


def read_topics(
    *paths: StrPath,
    columns: Mapping[str, str] | None = None,
    label_separator: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
) -> tuple[list[Question], list[Any]]:
    """Read questions and their topics.

    Parameters
    ----------
    *paths : path
        Tables with a header, JSON, Parquet or fastText files.
    columns, encoding, format
        As for `read_pairs`.
    label_separator : str, optional
        What stands between the topics in a cell that holds several.

    Returns
    -------
    questions : list of Question
    topics : list of str
        Or a list for each question, if any has a list.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("topics.jsonl").write_text('{"title": "Night buses", "labels": ["travel", "night"]}')
    >>> read_topics("topics.jsonl")[1]
    [['night', 'travel']]
    """
    options = ReadOptions(columns=columns, label_separator=label_separator, encoding=encoding, format=format)
    dataset = QUESTIONS.labelled(paths, options)
    return dataset.inputs, dataset.labels
