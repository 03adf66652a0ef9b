"""Any sequence of examples as a list."""

import os
from collections.abc import Iterable, Mapping
from typing import Any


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
