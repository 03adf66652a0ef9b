"""Lists, arrays and data frames as questions or pairs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from stk.cqa.layouts import PAIR, THREAD
from stk.cqa.questions import Pair, Question, as_question, row_parts
from stk.io.columns import Layout, column_key
from stk.utils.lists import as_list

Example = TypeVar("Example")


def as_questions(X: Any) -> list[Question]:
    """Questions from texts, (title, description) pairs, mappings, or the rows of an array or a data frame."""
    return _convert_each(X, as_question, "question", THREAD)


def as_pairs(X: Any) -> list[Pair]:
    """Pairs from (new, related) or (new, related, rank) tuples, mappings, or the rows of an array or a data frame."""
    return _convert_each(X, _as_pair, "pair", PAIR)


def _as_pair(example: Any) -> Pair:
    if isinstance(example, Pair):
        return example
    if isinstance(example, Mapping):
        return Pair.of_parts(row_parts(example, PAIR))
    if isinstance(example, Iterable) and not isinstance(example, str):
        cells = list(example)
        if len(cells) in (2, 3):
            return Pair(*cells)
    raise TypeError(f"expected two questions, not {example!r:.60}; for one pair, pass [(new, related)]")


def _frame_rows(frame: Any, layout: Layout) -> list[Any]:
    """A data frame is read by its columns' names, or by position if it has at most two and they are unknown."""
    is_pandas = hasattr(frame, "iloc")
    cells = frame.to_numpy(object) if is_pandas else frame.to_numpy()
    rows = cells.tolist()
    input_names = next(iter(layout.values()))
    names_the_input = any(column_key(str(name)) in input_names for name in frame.columns)
    if names_the_input or len(frame.columns) > 2:
        return [dict(zip(frame.columns, row, strict=True)) for row in rows]
    return rows


def _convert_each(X: Any, convert: Callable[[Any], Example], what: str, layout: Layout) -> list[Example]:
    if hasattr(X, "columns"):
        X = _frame_rows(X, layout)
    elif getattr(X, "ndim", 1) == 2:
        X = X.tolist()
    examples = []
    for position, example in enumerate(as_list(X, what)):
        try:
            examples.append(convert(example))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{what} {position}: {error}") from None
    return examples
