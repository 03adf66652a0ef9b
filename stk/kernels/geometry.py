"""Kernels made from the lengths and distances that another kernel gives its examples."""

from typing import Any, ClassVar

import numpy as np

from stk.kernels.base import Kernel, as_kernel
from stk.kernels.inputs import Input
from stk.kernels.prepared import Prepared, cached_strips
from stk.utils.checks import Constraints, check_parameters, check_positive


def to_cosines(dots: np.ndarray, x_squares: np.ndarray, y_squares: np.ndarray) -> None:
    """Turn dot products into cosines, in place, given the squared lengths. A zero vector's cosines are 0."""
    dots *= np.where(x_squares > 0, x_squares, np.inf) ** -0.5
    dots *= np.where(y_squares > 0, y_squares, np.inf) ** -0.5


def to_rbf(dots: np.ndarray, x_squares: np.ndarray, y_squares: np.ndarray, gamma: float) -> None:
    """Turn dot products into exp(-gamma * squared distance), in place, given the squared lengths."""
    dots *= 2
    dots -= x_squares + y_squares
    np.minimum(dots, 0, out=dots)  # rounding, or an indefinite kernel, can make a squared distance negative
    dots *= gamma
    np.exp(dots, out=dots)


class GeometricKernel(Kernel):
    """A function of another kernel's K(x, y), K(x, x) and K(y, y)."""

    kernel: Any

    def _transform(self, values: np.ndarray, x_diagonal: np.ndarray, y_diagonal: np.ndarray) -> None:
        """Overwrite the other kernel's values with this one's. The arguments broadcast together."""
        raise NotImplementedError

    def _inner(self) -> Kernel:
        check_parameters(self)
        return as_kernel(self.kernel)

    def _inputs(self) -> list[Input]:
        return self._inner()._inputs()

    def _transformed(self, matrix: np.ndarray, row_diagonal: np.ndarray, column_diagonal: np.ndarray) -> np.ndarray:
        for strip in cached_strips(matrix):
            self._transform(matrix[strip], row_diagonal[strip, None], column_diagonal)
        return matrix

    def _prepare(self, Y: Any) -> Prepared:
        """Prepare the other kernel's columns, and keep their diagonal."""
        return _PreparedGeometry(self, Y)

    def _matrix(self, X: Any, Y: Any) -> np.ndarray:
        if Y is not X:
            return self.against(Y)(X)
        matrix = self._inner()._matrix(X, X)
        diagonal = matrix.diagonal().copy()
        return self._transformed(matrix, diagonal, diagonal)

    def _paired(self, X: Any, Y: Any) -> np.ndarray:
        inner = self._inner()
        x_diagonal = inner.diag(X)
        y_diagonal = x_diagonal if Y is X else inner.diag(Y)
        values = x_diagonal.copy() if Y is X else inner.paired(X, Y)
        self._transform(values, x_diagonal, y_diagonal)
        return values


class _PreparedGeometry(Prepared):
    def __init__(self, kernel: GeometricKernel, examples: Any) -> None:
        super().__init__(kernel, examples)
        self._inner = kernel._inner()
        self._columns = self._inner.against(self.examples)
        self._diagonal = self._inner.diag(self.examples)

    def __call__(self, X: Any) -> np.ndarray:
        rows = self.kernel.checked(X)
        return self.kernel._transformed(self._columns(rows), self._inner.diag(rows), self._diagonal)

    def between(self, rows: Any) -> np.ndarray:
        return self.kernel._transformed(self._columns.between(rows._columns), rows._diagonal, self._diagonal)


class NormalizedKernel(GeometricKernel):
    """Any kernel, normalised: K(x, y) / sqrt(K(x, x) K(y, y)), or 0 where either of those is 0.

    Tree kernels normalise themselves. This is for their combinations, and for kernels between pairs or documents.

    Parameters
    ----------
    kernel : Kernel
        The kernel K.

    Examples
    --------
    >>> from stk import NormalizedKernel, PairKernel, SubsetTreeKernel
    >>> pairs = [("(N dog)", "(V barks)"), ("(N dog)", "(V runs)")]
    >>> NormalizedKernel(PairKernel(SubsetTreeKernel())).gram(pairs)
    array([[1. , 0.5],
           [0.5, 1. ]])
    """

    def __init__(self, kernel: Any) -> None:
        self.kernel = kernel

    def _transform(self, values: np.ndarray, x_diagonal: np.ndarray, y_diagonal: np.ndarray) -> None:
        to_cosines(values, x_diagonal, y_diagonal)


class RBFKernel(GeometricKernel):
    """A radial basis function in any kernel's feature space: exp(-gamma (K(x, x) + K(y, y) - 2 K(x, y))).

    Parameters
    ----------
    kernel : Kernel
        The kernel K.
    gamma : float, default=1.0
        How fast values fall with the squared distance.

    Examples
    --------
    >>> from stk import RBFKernel, SubsetTreeKernel
    >>> RBFKernel(SubsetTreeKernel(), gamma=0.5).gram(["(N dog)", "(N cat)"]).round(3)
    array([[1.   , 0.368],
           [0.368, 1.   ]])
    """

    _constraints: ClassVar[Constraints] = {"gamma": check_positive}

    def __init__(self, kernel: Any, gamma: float = 1.0) -> None:
        self.kernel = kernel
        self.gamma = gamma

    def _transform(self, values: np.ndarray, x_diagonal: np.ndarray, y_diagonal: np.ndarray) -> None:
        to_rbf(values, x_diagonal, y_diagonal, self.gamma)
