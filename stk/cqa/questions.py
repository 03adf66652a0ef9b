"""Forum questions and pairs of them, from whatever form a program holds them in."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from stk.io.columns import LABELS, Columns, Layout
from stk.io.tables import column_key
from stk.parsing.parser import check_length
from stk.trees.conversions import as_list

Example = TypeVar("Example")

_NO_RANK = ("", "na", "n/a", "nan", "none", "null")
_TITLES = ("title", "subject", "questiontitle", "question", "text", "query", "relqsubject")
_DESCRIPTIONS = ("description", "body", "questionbody", "content", "details", "text", "question", "relqbody")
_ANSWERS = ("answers", "comments", "replies", "answer", "comment", "reply")
TOPIC: Layout = {"title": _TITLES, "description": _DESCRIPTIONS, "label": (*LABELS, "topic", "relqcategory")}
THREAD: Layout = {
    "title": _TITLES,
    "description": _DESCRIPTIONS,
    "answers": _ANSWERS,
    "category": ("category", "topic", "relqcategory"),
    "id": ("id", "questionid", "threadid", "qid", "relqid"),
}


def _side(number: int, *names: str) -> dict[str, tuple[str, ...]]:
    def named(*endings: str) -> tuple[str, ...]:
        return (*(name + ending for ending in endings for name in names), *(f"{e}{number}" for e in endings if e))

    return {
        names[0]: (*named("subject", "title", "question", "text", ""), f"q{number}", f"sentence{number}"),
        f"{names[0]}_description": named("body", "description"),
        f"{names[0]}_id": named("id", "qid"),
    }


PAIR: Layout = {
    **_side(1, "new", "orgq", "query", "original", "newquestion", "question"),
    **_side(2, "related", "relq", "candidate", "relatedquestion"),
    "answers": (*_ANSWERS, "relatedanswers"),
    "category": ("category", "relatedcategory", "relqcategory", "topic"),
    "rank": ("rank", "searchrank", "relqrank", "relatedrank"),
    "label": ("relevant", "label", "isduplicate", "duplicate", "similar", "relevance", "target"),
}


def _text(value: Any) -> str:
    """Tables hold a missing text as None, NaN or NA, and a text such as 404 as a number."""
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable) or hasattr(value, "n_nodes"):
        raise TypeError(f"expected a text, not the {type(value).__name__} {value!r:.60}")
    return "" if value is None or str(value) in ("nan", "<NA>", "NaT") else str(value)


def _answers(value: Any) -> tuple[str, ...]:
    """A cell holds one answer, or a JSON list of them."""
    if isinstance(value, str) and value.replace(" ", "").startswith(('["', "[]")):
        try:
            value = json.loads(value)
        except ValueError:
            return (value,)
    answers = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return tuple(text for answer in answers if (text := _text(answer).strip()))


@dataclass(frozen=True)
class Question:
    """A forum question. Every part but the title may be left out."""

    title: str
    description: str = ""
    answers: tuple[str, ...] = ()
    category: str = ""
    id: str = ""

    def __post_init__(self) -> None:
        for name in ("title", "description", "category", "id"):
            object.__setattr__(self, name, check_length(_text(getattr(self, name)), f"the {name}").strip())
        object.__setattr__(self, "answers", _answers(self.answers))

    def __str__(self) -> str:
        return f"{self.title} {self.description}".strip()

    @classmethod
    def of_parts(cls, parts: Mapping[str, Any]) -> "Question":
        return cls(*(parts.get(part, "") for part in THREAD))


@dataclass(frozen=True)
class Pair:
    """A new question, one that the forum has already, and the latter's place from 1 in a search for the former."""

    new: Question
    related: Question
    rank: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "new", as_question(self.new))
        object.__setattr__(self, "related", as_question(self.related))
        try:
            rank = None if (text := _text(self.rank).strip().lower()) in _NO_RANK else float(text)
        except ValueError:
            rank = math.nan
        if rank is not None and not 0 <= rank < math.inf:
            raise ValueError(f"the rank {self.rank!r} is not a place in a list; give a number from 1, or none")
        object.__setattr__(self, "rank", rank)

    def __str__(self) -> str:
        return f"{self.new} | {self.related}"

    @classmethod
    def of_parts(cls, parts: Mapping[str, Any], place: str = "the row") -> "Pair":
        if "related" not in parts:
            raise ValueError(
                f"{place} has no related question; add a column named related, or use --columns related=NAME"
            )
        new, related = (
            Question(parts[side], parts.get(f"{side}_description", ""), id=parts.get(f"{side}_id", ""))
            for side in ("new", "related")
        )
        known = replace(related, answers=parts.get("answers", ()), category=parts.get("category", ""))
        return cls(new, known, parts.get("rank"))


def _parts(row: Mapping[Any, Any], layout: Layout) -> dict[str, Any]:
    cells = {str(name): cell for name, cell in row.items()}
    return {part: cells[name] for part, name in Columns(layout=layout).choose(list(cells), "the row").items()}


def as_question(example: Any) -> Question:
    """From a text, a (title, description) pair or a mapping."""
    if isinstance(example, Question):
        return example
    if isinstance(example, Mapping):
        return Question.of_parts(_parts(example, THREAD))
    if isinstance(example, str) or not isinstance(example, Iterable):
        return Question(example)
    if not 1 <= len(cells := list(example)) <= 2:
        raise TypeError(f"expected a title and a description, not {len(cells)} values; pass those two alone")
    return Question(*cells)


def _as_pair(example: Any) -> Pair:
    if isinstance(example, Pair):
        return example
    if isinstance(example, Mapping):
        return Pair.of_parts(_parts(example, PAIR))
    if isinstance(example, str) or not isinstance(example, Iterable) or not 2 <= len(cells := list(example)) <= 3:
        raise TypeError(f"expected two questions, not {example!r:.60}; for one pair, pass [(new, related)]")
    return Pair(*cells)


def _each(X: Any, convert: Callable[[Any], Example], what: str, layout: Layout) -> list[Example]:
    """A data frame is read by its columns' names, or by position if it has at most two and they are unknown."""
    if hasattr(X, "columns"):
        is_named = any(column_key(str(name)) in next(iter(layout.values())) for name in X.columns)
        rows = X.to_numpy(object).tolist() if hasattr(X, "iloc") else X.to_numpy().tolist()
        X = [dict(zip(X.columns, row, strict=True)) for row in rows] if is_named or len(X.columns) > 2 else rows
    elif getattr(X, "ndim", 1) == 2:
        X = X.tolist()
    examples = []
    for position, example in enumerate(as_list(X, what)):
        try:
            examples.append(convert(example))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{what} {position}: {error}") from None
    return examples


def as_questions(X: Any) -> list[Question]:
    return _each(X, as_question, "question", THREAD)


def as_pairs(X: Any) -> list[Pair]:
    return _each(X, _as_pair, "pair", PAIR)
