"""Examples that are ready to be the columns of a matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stk.utils.examples import count, part_of, spans

SMALL_MATRIX = 1 << 19  # values; working copies of so few cost nothing
VALUES_IN_CACHE = 1 << 15
_STRIPS = 24
_SMALLEST_STRIP = 1 << 17  # values


class Prepared:
    """Examples as the columns of a matrix. Call it with other examples to get their rows.

    This class leaves the work to the kernel's `compute`. A kernel with something to do once for the columns, such
    as indexing them, returns a subclass from `_prepare`. Every result is a new array, which the caller may overwrite.
    """

    def __init__(self, kernel: Any, examples: Any) -> None:
        self.kernel = kernel
        self.examples = kernel.checked(examples)

    def __call__(self, X: Any) -> np.ndarray:
        """The rows of these examples."""
        rows = self.examples if X is self.examples else self.kernel.checked(X)
        shape = (count(rows), count(self.examples))
        if 0 in shape:
            return np.zeros(shape)
        values = self.kernel.compute(rows, self.examples)
        if hasattr(values, "toarray"):
            values = values.toarray()
        matrix = np.array(values, np.float64, order="C")
        name = type(self.kernel).__name__
        if matrix.shape != shape:
            raise ValueError(f"{name} must give a value for each x and y, in shape {shape}, not {matrix.shape}")
        if not np.isfinite(matrix).all():
            row, column = np.argwhere(~np.isfinite(matrix))[0]
            raise ValueError(f"{name} gives {matrix[row, column]} for example {row} with example {column}")
        return matrix

    def between(self, rows: Any) -> np.ndarray:
        """The rows of examples that the same kernel has prepared, which may be these."""
        return self(rows.examples)


def cached_strips(matrix: np.ndarray) -> list[slice]:
    """Runs of rows that stay in the processor's cache through several passes."""
    return spans(len(matrix), VALUES_IN_CACHE // max(matrix.shape[1], 1) + 1)


def in_strips(rows_of: Callable[[Any], np.ndarray], X: Any, n_columns: int) -> np.ndarray:
    """``rows_of(X)``, computed a few rows at a time, so that its working copies are a small share of the result."""
    n_rows = count(X)
    if n_rows * n_columns <= SMALL_MATRIX:
        return rows_of(X)
    matrix = np.empty((n_rows, n_columns))
    height = max(n_rows // _STRIPS, _SMALLEST_STRIP // n_columns, 1)
    for strip in spans(n_rows, height):
        matrix[strip] = rows_of(part_of(X, strip))
    return matrix
