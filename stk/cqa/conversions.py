"""Lists, arrays and data frames as questions or pairs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from stk.cqa.layouts import PAIR, THREAD
from stk.cqa.questions import Pair, Question, as_question, row_parts
from stk.io.columns import Layout
from stk.io.tables import column_key
from stk.utils.lists import as_list

Example = TypeVar("Example")


def _as_pair(example: Any) -> Pair:
    if isinstance(example, Pair):
        return example
    if isinstance(example, Mapping):
        return Pair.of_parts(row_parts(example, PAIR))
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
