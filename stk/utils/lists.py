"""Lists: any sequence of examples as one, their batches, and numbers for their distinct items."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")


def _is_one_example(value: Any) -> bool:
    """A text, a spaCy document and an NLTK tree can all be iterated, but are not lists of examples."""
    if isinstance(value, str | bytes | Mapping | os.PathLike) or not isinstance(value, Iterable):
        return True
    return hasattr(value, "sents") or callable(getattr(value, "label", None))


def as_list(examples: Any, what: str) -> list[Any]:
    """The items of a list, array, series or one-column table. A lone example is refused, not taken apart."""
    if type(examples) is list:
        return examples
    if _is_one_example(examples):
        raise TypeError(f"expected a list of {what}s, not one {type(examples).__name__}; for one {what}, pass [{what}]")
    shape: Any = getattr(examples, "shape", ())
    if len(shape) == 2 and hasattr(examples, "__array__"):
        if shape[1] != 1:
            raise TypeError(f"expected one column of {what}s, not {shape[1]}; pass that column alone")
        return list(examples.__array__()[:, 0])
    return list(examples)


def in_batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items, and then of those that are left.

    Examples
    --------
    >>> list(in_batches("abc", 2))
    [['a', 'b'], ['c']]
    """
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def number_distinct(items: Iterable[Item]) -> tuple[list[Item], np.ndarray]:
    """The distinct items in the order in which they first occur, and each item's position among them.

    Examples
    --------
    >>> number_distinct("abac")
    (['a', 'b', 'c'], array([0, 1, 0, 2]))
    """
    positions: dict[Item, int] = {}
    numbers = [positions.setdefault(item, len(positions)) for item in items]
    return list(positions), np.array(numbers, np.intp)


def group_numbers(keys: Iterable[Hashable]) -> np.ndarray:
    """Number equal keys alike, in the order in which they first occur."""
    _, numbers = number_distinct(keys)
    return numbers
