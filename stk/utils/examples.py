"""Examples with several columns: tuples, dictionaries, two-dimensional arrays, data frames and `ColumnTable`."""

from collections.abc import Hashable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing

from stk.utils.lists import as_list


class ColumnTable:
    """Examples stored column by column, so that a column of vectors stays one matrix.

    Parameters
    ----------
    by_key : mapping
        For each column's key, its value in every example: a list, a dense or sparse matrix, or another table.
    """

    def __init__(self, by_key: Mapping[Hashable, Any]) -> None:
        self.by_key = dict(by_key)
        lengths = {count(column) for column in self.by_key.values()}
        if len(lengths) != 1:
            raise ValueError(f"the columns of a table must have one length, not {sorted(lengths)}")
        self.shape = (lengths.pop(), len(self.by_key))

    def __len__(self) -> int:
        return self.shape[0]


def table_key(column: Any) -> Hashable:
    """The key of a column in a `ColumnTable`. Lists and slices name columns too, but cannot be keys themselves."""
    if isinstance(column, slice):
        return ("slice", column.start, column.stop, column.step)
    if isinstance(column, list | np.ndarray):
        return ("list", *column)
    return column


def as_examples(X: Any) -> Any:
    """Tables as they are, and anything else as a list, so that it can be read more than once."""
    is_table = len(getattr(X, "shape", ())) == 2
    if not is_table:
        return as_list(X, "example")
    return X.tocsr() if sparse.issparse(X) else X


def count(X: Any) -> int:
    """The number of examples."""
    return X.shape[0] if hasattr(X, "shape") else len(X)


def spans(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into slices of this size. The last may be shorter."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def take(X: Any, positions: np.ndarray) -> Any:
    """A copy of the examples at these positions."""
    if isinstance(X, ColumnTable):
        return ColumnTable({key: take(column, positions) for key, column in X.by_key.items()})
    if isinstance(X, list):
        return [X[position] for position in positions.tolist()]
    return _safe_indexing(X, positions)


def part_of(X: Any, span: slice) -> Any:
    """A run of the examples, which may share their memory."""
    if span.indices(count(X)) == (0, count(X), 1):
        return X
    if isinstance(X, ColumnTable):
        return ColumnTable({key: part_of(column, span) for key, column in X.by_key.items()})
    if isinstance(X, list | np.ndarray):
        return X[span]
    return _safe_indexing(X, span)


def _cell(example: Any, column: Any) -> Any:
    if isinstance(example, str):
        raise TypeError("a string has no columns")
    if sparse.issparse(example) and example.ndim == 2:
        return example[:, column]
    if isinstance(column, list):
        return [example[key] for key in column]
    return example[column]


def _frame_column(frame: Any, column: Any) -> Any:
    """By name where the frame has such names, and otherwise by position."""
    if isinstance(column, slice):
        return frame.iloc[:, column]
    keys = column if isinstance(column, list) else [column]
    if all(isinstance(key, str) or key in frame.columns for key in keys):
        return frame[column]
    return frame.iloc[:, column]


def _table_column(table: ColumnTable, column: Any) -> Any:
    key = table_key(column)
    if key not in table.by_key and isinstance(column, list):
        return ColumnTable({position: table.by_key[name] for position, name in enumerate(column)})
    return table.by_key[key]


def column_of(X: Any, column: Any) -> Any:
    """One column of every example, or several for a list or a slice. None is the whole example."""
    if column is None:
        return X
    try:
        if isinstance(X, ColumnTable):
            return _table_column(X, column)
        if hasattr(X, "columns"):
            return _frame_column(X, column)
        if sparse.issparse(X) or (isinstance(X, np.ndarray) and X.ndim == 2):
            return X[:, column]
        return [_cell(example, column) for example in X]
    except (LookupError, TypeError) as error:
        raise ValueError(
            f"not every example has a column {column!r} ({type(error).__name__}: {error}); "
            "pass tuples, dictionaries or a data frame that do"
        ) from None


def stack_sparse_rows(rows: list[Any]) -> Any:
    """One CSR matrix from vectors, of which any may be dense or have one dimension."""

    def as_row(vector: Any) -> Any:
        is_row_already = getattr(vector, "format", None) == "csr" and vector.shape[:-1] == (1,)
        return vector if is_row_already else sparse.csr_matrix(sparse.coo_array(vector).reshape(1, -1))

    return sparse.vstack([as_row(vector) for vector in rows], format="csr")


def _stacked(rows: Any) -> Any:
    """One matrix, dense or sparse, of whatever numbers the rows hold."""
    if sparse.issparse(rows):
        return rows.reshape(-1, 1).tocsr() if rows.ndim == 1 else rows.tocsr()
    if isinstance(rows, ColumnTable):
        columns = [_stacked(column) for column in rows.by_key.values()]
        return sparse.hstack(columns, format="csr") if any(map(sparse.issparse, columns)) else np.hstack(columns)
    if hasattr(rows, "to_numpy"):
        rows = rows.to_numpy()
    if not isinstance(rows, np.ndarray) or rows.dtype == object:
        rows = list(rows)
        if any(map(sparse.issparse, rows)):
            return stack_sparse_rows(rows)
    matrix = np.asarray(rows)
    if matrix.ndim > 2:
        raise ValueError(f"each example has {matrix.ndim - 1} dimensions")
    return matrix[:, None] if matrix.ndim == 1 else matrix


def as_vectors(X: Any) -> Any:
    """A dense or CSR matrix of finite floats, with a row for each example. A lone number is a vector of length 1."""
    try:
        matrix = _stacked(X)
        if matrix.dtype not in (np.float32, np.float64):
            matrix = matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"a vector kernel needs rows of numbers, all of one length ({error!s:.200}); give each kernel its own "
            "column, as in tree_kernel.on(0) + VectorKernel('rbf').on(1)"
        ) from None
    if sparse.issparse(matrix) and not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    if not np.isfinite(matrix.data if sparse.issparse(matrix) else matrix).all():
        cells = sparse.coo_matrix(matrix)
        row = cells.row[~np.isfinite(cells.data)][0]
        raise ValueError(f"vector {row} holds NaN or infinity; fill in the value, or leave the example out")
    return matrix


def _sparse_keys(vectors: Any) -> list[Hashable]:
    matrix = sparse.csr_matrix(vectors, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    indices = matrix.indices.astype(np.int64)
    return [(indices[start:end].tobytes(), matrix.data[start:end].tobytes()) for start, end in pairwise(matrix.indptr)]


def _example_key(example: Any) -> Hashable:
    if sparse.issparse(example):
        return _sparse_keys(stack_sparse_rows([example]))[0]
    if isinstance(example, np.ndarray) and example.dtype != object:
        return example.tobytes()
    if isinstance(example, Mapping):
        return frozenset((key, _example_key(value)) for key, value in example.items())
    if type(example) in (list, tuple, np.ndarray):
        return tuple(_example_key(item) for item in example)
    if isinstance(example, set):
        return frozenset(example)
    return example if isinstance(example, Hashable) else object()


def example_keys(X: Any) -> list[Hashable]:
    """A key for each example, which is equal for equal examples. Objects that have no hash all differ."""
    if isinstance(X, ColumnTable):
        return list(zip(*map(example_keys, X.by_key.values()), strict=True))
    if sparse.issparse(X):
        return _sparse_keys(X)
    if hasattr(X, "to_numpy"):
        X = X.to_numpy()
    return [_example_key(example) for example in X]
