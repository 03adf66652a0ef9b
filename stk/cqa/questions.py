"""Forum questions and pairs of them."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from stk.cqa.layouts import THREAD
from stk.io.columns import Columns, Layout
from stk.parsing.parser import check_length

_NO_RANK = ("", "na", "n/a", "nan", "none", "null")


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
    def of_parts(cls, parts: Mapping[str, Any]) -> "Pair":
        if "related" not in parts:
            raise ValueError(
                "the row has no related question; add a column named related, or use --columns related=NAME"
            )
        new, related = (
            Question(parts[side], parts.get(f"{side}_description", ""), id=parts.get(f"{side}_id", ""))
            for side in ("new", "related")
        )
        known = replace(related, answers=parts.get("answers", ()), category=parts.get("category", ""))
        return cls(new, known, parts.get("rank"))


def row_parts(row: Mapping[Any, Any], layout: Layout) -> dict[str, Any]:
    cells = {str(name): cell for name, cell in row.items()}
    return {part: cells[name] for part, name in Columns(layout=layout).choose(list(cells), "the row").items()}


def as_question(example: Any) -> Question:
    """From a text, a (title, description) pair or a mapping."""
    if isinstance(example, Question):
        return example
    if isinstance(example, Mapping):
        return Question.of_parts(row_parts(example, THREAD))
    if isinstance(example, str) or not isinstance(example, Iterable):
        return Question(example)
    if not 1 <= len(cells := list(example)) <= 2:
        raise TypeError(f"expected a title and a description, not {len(cells)} values; pass those two alone")
    return Question(*cells)
