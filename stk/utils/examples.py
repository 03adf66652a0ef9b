"""Examples with several columns: tuples, dictionaries, two-dimensional arrays and data frames."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing

from stk.utils.lists import as_list


def as_examples(X: Any) -> Any:
    """Tables as they are, and anything else as a list, so that it can be read more than once."""
    return X if len(getattr(X, "shape", ())) == 2 else as_list(X, "example")


def count(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)


def take(X: Any, positions: np.ndarray) -> Any:
    """A copy of some of the examples."""
    return [X[i] for i in positions.tolist()] if isinstance(X, list) else _safe_indexing(X, positions)


def part_of(X: Any, span: slice) -> Any:
    return X[span] if isinstance(X, list) else _safe_indexing(X, span)


def _cells(examples: list[Any], column: Any) -> Iterator[Any]:
    for example in examples:
        if isinstance(example, str):
            raise TypeError("a string has no columns")
        yield [example[key] for key in column] if isinstance(column, list) else example[column]


def column_of(X: Any, column: Any) -> Any:
    """One column of every example, or several for a list or a slice. None is the whole example."""
    if column is None:
        return X
    try:
        if hasattr(X, "columns"):
            by_name = not isinstance(column, slice) and all(key in X.columns for key in np.atleast_1d(column).tolist())
            return X[column] if by_name or isinstance(column, str) else X.iloc[:, column]
        if sparse.issparse(X) or (isinstance(X, np.ndarray) and X.ndim == 2):
            return X[:, column]
        return list(_cells(X, column))
    except (LookupError, TypeError) as error:
        raise ValueError(
            f"not every example has a column {column!r} ({type(error).__name__}: {error}); "
            "pass tuples, dictionaries or a data frame that do"
        ) from None
