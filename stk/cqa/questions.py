"""Forum questions and pairs of them."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from stk.cqa.layouts import THREAD
from stk.io.columns import Columns, Layout
from stk.io.text import check_length
from stk.utils.errors import argument

_NO_RANK = ("", "na", "n/a", "nan", "none", "null")
_MISSING_CELLS = ("nan", "<NA>", "NaT")
_ID_SEPARATOR = re.compile(r"[,;|]")


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _as_text(value: Any) -> str:
    """Tables hold a missing text as None, NaN or NA, and a text such as 404 as a number."""
    if isinstance(value, str):
        return value
    is_tree = hasattr(value, "n_nodes")
    if is_tree or isinstance(value, Iterable):
        raise TypeError(f"expected a text, not the {type(value).__name__} {value!r:.60}")
    if value is None or str(value) in _MISSING_CELLS:
        return ""
    return str(value)


def _as_answers(value: Any) -> tuple[str, ...]:
    """A cell holds one answer, or a JSON list of them."""
    if isinstance(value, str) and value.replace(" ", "").startswith(('["', "[]")):
        try:
            value = json.loads(value)
        except ValueError:
            return (value,)
    answers = value if _is_list(value) else [value]
    texts = [_as_text(answer).strip() for answer in answers]
    return tuple(text for text in texts if text)


def as_id(value: Any) -> str:
    """An id as text. pandas turns 7 into 7.0 in a column that has gaps, so that number is the id "7"."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return _as_text(value).strip()


def _as_ids(value: Any) -> tuple[str, ...]:
    """A cell holds one id, or several: as a list, or as text such as ``3, 17`` or ``["3", "17"]``."""
    if isinstance(value, str):
        value = [cell.strip("[]\"' ") for cell in _ID_SEPARATOR.split(value)]
    ids = map(as_id, value) if _is_list(value) else [as_id(value)]
    return _distinct(filter(None, ids))


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


@dataclass(frozen=True)
class Question:
    """A forum question. Every part but the title may be left out.

    Parameters
    ----------
    title : str
        The subject line, or the whole of a short question.
    description : str, default=""
        The body, as plain text or HTML.
    answers : str or list of str, default=()
        The thread's answers, the best first.
    category : str, default=""
        The part of the forum that the question is filed in.
    id : str or int, default=""
        The forum's own name for the question, which is kept as text.
    duplicate_of : id or list of ids, default=()
        The questions that this one repeats.
    linked_to : id or list of ids, default=()
        Other questions that this thread refers to. Links of both kinds serve to evaluate a `QuestionIndex` and to
        train its ranker. They play no part in searching, or in comparing two questions with ``==``.

    Examples
    --------
    >>> question = Question("Night buses", "Do any run after midnight?", answers="The N7.", id=12, duplicate_of=3)
    >>> str(question)
    'Night buses Do any run after midnight?'
    >>> question.answers, question.id, question.duplicate_of
    (('The N7.',), '12', ('3',))
    """

    title: str
    description: str = ""
    answers: tuple[str, ...] = ()
    category: str = ""
    id: str = ""
    duplicate_of: tuple[str, ...] = field(default=(), compare=False)
    linked_to: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        for name in ("title", "description", "category"):
            text = check_length(_as_text(getattr(self, name)), f"the {name}")
            object.__setattr__(self, name, text.strip())
        object.__setattr__(self, "answers", _as_answers(self.answers))
        object.__setattr__(self, "id", check_length(as_id(self.id), "the id"))
        object.__setattr__(self, "duplicate_of", _as_ids(self.duplicate_of))
        object.__setattr__(self, "linked_to", _as_ids(self.linked_to))

    def __str__(self) -> str:
        return f"{self.title} {self.description}".strip()

    @classmethod
    def of_parts(cls, parts: Mapping[str, Any]) -> "Question":
        """The question in a row whose cells are named as this class's parameters. Other cells are ignored.

        Examples
        --------
        >>> Question.of_parts({"title": "Night buses", "views": 40}).title
        'Night buses'
        """
        given = {name: parts[name] for name in cls.__dataclass_fields__ if name in parts}
        return cls(**{"title": "", **given})


def _as_rank(value: Any) -> float | None:
    text = _as_text(value).strip().lower()
    if text in _NO_RANK:
        return None
    try:
        rank = float(text)
    except ValueError:
        rank = math.nan
    if not 0 <= rank < math.inf:
        raise ValueError(f"the rank {value!r} is not a place in a list; give a number from 1, or none")
    return rank


@dataclass(frozen=True)
class Pair:
    """A new question, and one that the forum has already.

    Parameters
    ----------
    new, related : Question, str or (title, description)
        The two questions.
    rank : float, optional
        The related question's place, from 1, in a search engine's results for the new one.
    prior : float, optional
        The score that a `QuestionIndex` gives the pair, as log-odds. `QuestionIndex.training_pairs` sets it, so that
        a ranker can start from it.

    Examples
    --------
    >>> pair = Pair("Where is a dentist?", ("Dental clinics", "Which is good?"), rank=3)
    >>> pair.related.title, pair.rank
    ('Dental clinics', 3.0)
    """

    new: Question
    related: Question
    rank: float | None = None
    prior: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "new", as_question(self.new))
        object.__setattr__(self, "related", as_question(self.related))
        object.__setattr__(self, "rank", _as_rank(self.rank))

    def __str__(self) -> str:
        return f"{self.new} | {self.related}"

    @classmethod
    def of_parts(cls, parts: Mapping[str, Any]) -> "Pair":
        """The pair in a row whose cells are named as the parts of a file of pairs.

        Examples
        --------
        >>> str(Pair.of_parts({"new": "Any buses?", "related": "Night buses", "related_description": "Do any run?"}))
        'Any buses? | Night buses Do any run?'
        """
        if "related" not in parts:
            raise ValueError(
                f"the row has no related question; add a column named related, or name it with {argument('columns')}"
            )
        new = Question(parts["new"], parts.get("new_description", ""), id=parts.get("new_id", ""))
        related = Question(
            parts["related"],
            parts.get("related_description", ""),
            answers=parts.get("answers", ()),
            category=parts.get("category", ""),
            id=parts.get("related_id", ""),
        )
        return cls(new, related, parts.get("rank"))


def row_parts(row: Mapping[Any, Any], layout: Layout) -> dict[str, Any]:
    """A row's cells by the parts that they play, which the names of their columns tell."""
    cells = {str(name): cell for name, cell in row.items()}
    chosen = Columns(layout=layout).choose(list(cells), "the row")
    return {part: cells[name] for part, name in chosen.items()}


def as_question(example: Any) -> Question:
    """A question from a text, a (title, description) pair or a mapping."""
    if isinstance(example, Question):
        return example
    if isinstance(example, Mapping):
        return Question.of_parts(row_parts(example, THREAD))
    if not _is_list(example):
        return Question(example)
    cells = list(example)
    if len(cells) not in (1, 2):
        raise TypeError(f"expected a title and a description, not {len(cells)} values; pass those two alone")
    return Question(*cells)


def merge_threads(questions: Iterable[Question]) -> list[Question]:
    """Join the questions that have the same id, title and description, as in a table with a row for each answer.

    Examples
    --------
    >>> rows = [Question("Night buses", answers="The N7."), Question("Night buses", answers="Take a taxi.")]
    >>> [thread.answers for thread in merge_threads(rows)]
    [('The N7.', 'Take a taxi.')]
    """
    rows_by_thread: dict[tuple[str, str, str], list[Question]] = {}
    for question in questions:
        rows_by_thread.setdefault((question.id, question.title, question.description), []).append(question)
    return [_merged(rows) for rows in rows_by_thread.values()]


def _merged(rows: list[Question]) -> Question:
    first, *later = rows
    if not later:
        return first
    known = set(first.answers)
    more_answers = _distinct(answer for row in later for answer in row.answers if answer not in known)
    return replace(
        first,
        answers=first.answers + more_answers,
        category=next((row.category for row in reversed(rows) if row.category), ""),
        duplicate_of=tuple(chain.from_iterable(row.duplicate_of for row in rows)),
        linked_to=tuple(chain.from_iterable(row.linked_to for row in rows)),
    )
