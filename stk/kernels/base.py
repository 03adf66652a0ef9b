"""What every kernel can do."""

import os
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from stk.matrices.blocks import BLOCK, Tiles, checked_dtype
from stk.matrices.lazy import lazy_matrix
from stk.matrices.nearest import Nearest, nearest
from stk.trees.conversions import as_trees
from stk.utils.checks import check_count
from stk.utils.cluster import has_cluster
from stk.utils.examples import as_examples, count
from stk.utils.memory import check_fits

if TYPE_CHECKING:
    from stk.kernels.combinations import Column, Power, Product, Sum


class Kernel(BaseEstimator, ABC):
    """A kernel holds parameters and no data, so one object can serve any number of threads.

    Kernels combine with `+`, `*` and `**`, and each is a callable for `SVC(kernel=...)`.
    """

    __array_ufunc__ = None  # so that a NumPy number times a kernel is a kernel

    @abstractmethod
    def _whole(self, X: Any, Y: Any) -> np.ndarray:
        """The matrix in one piece. Y is None for X itself."""

    def gram(self, X: Any, Y: Any = None, *, dtype: Any = None, out: Any = None) -> Any:
        """The matrix of K(x, y) for each x in X and y in Y. Y defaults to X.

        With a `dtype` other than float64, or with `out`, the matrix is filled tile by tile, in little working memory.
        `out` is any array-like store of the right shape, or the name of a .npy file or .zarr folder, whose writing
        resumes if it was interrupted.
        """
        if isinstance(out, str | os.PathLike):
            from stk.matrices.files import write_matrix  # it packs kernels, so it imports this module

            return write_matrix(Tiles(self, X, Y, dtype), out)
        if out is not None or np.dtype(dtype) != np.float64 or has_cluster():
            stored = checked_dtype(getattr(out, "dtype", dtype))
            if dtype is not None and stored != dtype:
                raise ValueError(f"dtype is {np.dtype(dtype)} and out holds {stored}; leave dtype out")
            return Tiles(self, X, Y, stored).fill(out)
        is_square, X = Y is None or Y is X, self.checked(X)
        Y = X if is_square else self.checked(Y)
        check_fits((count(X), count(Y)), np.float64)
        return self._whole(X, None if is_square else Y)

    def lazy_gram(self, X: Any, Y: Any = None, *, dtype: Any = None, block: int = BLOCK) -> Any:
        """The matrix as a Dask array of square tiles, `block` examples wide. Nothing is computed yet."""
        return lazy_matrix(Tiles(self.frozen(), X, Y, dtype, check_count("block", block)))

    def nearest(self, X: Any, Y: Any = None, k: int = 5) -> Nearest:
        """The similarities and positions of each x's k most similar examples of Y; without Y, of the rest of X."""
        return nearest(Tiles(self, X, Y), k, skips_self=Y is None)

    @abstractmethod
    def paired(self, X: Any, Y: Any) -> np.ndarray:
        """K(X[i], Y[i]) for each i, without the matrix."""

    def diag(self, X: Any) -> np.ndarray:
        """K(x, x) for each x in X."""
        return self.paired(X, X)

    def against(self, Y: Any) -> "Prepared":
        """A function that gives `gram(X, Y)` for any X, with the work on Y done once."""
        return Prepared(self, as_examples(Y))

    def __call__(self, X: Any, Y: Any = None) -> np.ndarray:
        return self.gram(X, Y)

    def reads_trees(self) -> bool:
        """Whether each example is one tree."""
        return False

    def checked(self, X: Any) -> Any:
        """The examples converted once, so that an error names its position among them all."""
        return as_trees(X) if self.reads_trees() else as_examples(X)

    def frozen(self) -> Self:
        """A copy that holds its word lists and vectors, so that later changes to their files do not reach it."""
        settings = self.get_params(deep=False)
        return type(self)(**{name: v.frozen() if isinstance(v, Kernel) else v for name, v in settings.items()})

    def on(self, column: Any) -> "Column":
        """This kernel on one column of each example: a position in a tuple, a key, or a data frame's column."""
        return _combinations().Column(self, column)

    def __add__(self, other: Any) -> "Sum":
        return _combinations().Sum(self, other)

    def __radd__(self, other: Any) -> "Sum":
        return _combinations().Sum(other, self)

    def __mul__(self, other: Any) -> "Product":
        return _combinations().Product(self, other)

    def __rmul__(self, other: Any) -> "Product":
        return _combinations().Product(other, self)

    def __pow__(self, exponent: float) -> "Power":
        return _combinations().Power(self, exponent)


class Prepared:
    """Examples as the columns of a matrix. Call it with others to get their rows."""

    def __init__(self, kernel: Kernel, examples: Any) -> None:
        self.kernel, self.examples = kernel, examples

    def __call__(self, X: Any) -> np.ndarray:
        return self.kernel._whole(X, self.examples)

    def between(self, rows: Any) -> np.ndarray:
        """The rows of examples that the same kernel has prepared, which may be these."""
        return self.kernel._whole(rows.examples, None if rows is self else self.examples)


def _combinations() -> Any:
    from stk.kernels import combinations  # they are kernels too, so that module imports this one

    return combinations


def check_same_length(first: int, second: int) -> None:
    if first != second:
        raise ValueError(f"paired needs two lists of one length, not {first} and {second}; gram compares all with all")
