"""What every kernel can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator

if TYPE_CHECKING:
    from stk.kernels.combinations import Column, Power, Product, Sum


class Kernel(BaseEstimator, ABC):
    """A kernel holds parameters and no data, so one object can serve any number of threads.

    Kernels combine with `+`, `*` and `**`, and each is a callable for `SVC(kernel=...)`.
    """

    __array_ufunc__ = None  # so that a NumPy number times a kernel is a kernel

    @abstractmethod
    def gram(self, X: Any, Y: Any = None) -> np.ndarray:
        """The matrix of K(x, y) for each x in X and y in Y. Y defaults to X."""

    @abstractmethod
    def paired(self, X: Any, Y: Any) -> np.ndarray:
        """K(X[i], Y[i]) for each i, without the matrix."""

    def diag(self, X: Any) -> np.ndarray:
        """K(x, x) for each x in X."""
        return self.paired(X, X)

    def against(self, Y: Any) -> Callable[[Any], np.ndarray]:
        """A function that gives `gram(X, Y)` for any X, with the work on Y done once."""
        return partial(self.gram, Y=Y)

    def __call__(self, X: Any, Y: Any = None) -> np.ndarray:
        return self.gram(X, Y)

    def reads_trees(self) -> bool:
        """Whether each example is one tree."""
        return False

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


def _combinations() -> Any:
    from stk.kernels import combinations  # they are kernels too, so that module imports this one

    return combinations


def check_same_length(first: int, second: int) -> None:
    if first != second:
        raise ValueError(f"paired needs two lists of one length, not {first} and {second}; gram compares all with all")
