"""scikit-learn's kernels on vectors, in the form that combines with tree kernels."""

import math
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import kernel_metrics, pairwise_kernels
from sklearn.utils.extmath import row_norms

from stk.kernels.base import FunctionKernel, Kernel
from stk.kernels.geometry import to_cosines, to_rbf
from stk.kernels.inverted_index import InvertedIndex
from stk.kernels.prepared import Prepared, cached_strips
from stk.utils.checks import Constraints, check_choice, check_number, check_parameters, optional
from stk.utils.errors import KernelOverflowError, parameter

_OF_DOT_PRODUCTS = ("linear", "cosine", "rbf", "poly", "polynomial", "sigmoid")
_UNBOUNDED_WIDTH = 2**32  # sparse vectors this wide have room for any feature, so their width says nothing


def _check_metric(name: str, metric: Any) -> None:
    if not callable(metric):
        check_choice(name, metric, sorted(kernel_metrics()))


def _check_finite(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{parameter(name)} must be a number, not {value!r}")


class VectorKernel(Kernel):
    """A kernel on dense or sparse vectors.

    Parameters
    ----------
    metric : str or callable, default="linear"
        A name that `sklearn.metrics.pairwise.pairwise_kernels` knows, such as "linear", "cosine", "rbf" or "poly";
        or a function of two matrices, such as ``rbf_kernel`` or a Gaussian-process kernel.
    gamma : float, optional
        As in scikit-learn, for the metrics that have it. The default is one over the vectors' length. It is 1 for
        "chi2", and for the sparse vectors of SVM-Light-TK and KeLP files, which have no fixed length.
    degree : float, default=3
        The degree of "poly".
    coef0 : float, default=1
        The constant of "poly" and "sigmoid".

    Examples
    --------
    >>> from stk import VectorKernel
    >>> VectorKernel("cosine").gram([[1, 0], [3, 4]])
    array([[1. , 0.6],
           [0.6, 1. ]])
    """

    input_type = "vectors"
    _constraints: ClassVar[Constraints] = {
        "metric": _check_metric,
        "gamma": optional(check_number),
        "degree": check_number,
        "coef0": _check_finite,
    }

    def __init__(
        self, metric: Any = "linear", *, gamma: float | None = None, degree: float = 3, coef0: float = 1
    ) -> None:
        self.metric = metric
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def _prepare(self, Y: Any) -> Prepared:
        """Keep the vectors in double precision, with their lengths."""
        if self.metric in _OF_DOT_PRODUCTS:
            return _PreparedVectors(self, Y)
        return self._as_function()._prepare(Y)

    def _as_function(self) -> FunctionKernel:
        return FunctionKernel(self.metric if callable(self.metric) else self._by_scikit_learn)

    def _by_scikit_learn(self, X: Any, Y: Any) -> np.ndarray:
        settings = {} if self.gamma is None else {"gamma": self.gamma}
        return pairwise_kernels(X, Y, self.metric, filter_params=True, **settings)

    def _paired(self, X: Any, Y: Any) -> np.ndarray:
        check_parameters(self)
        if self.metric not in _OF_DOT_PRODUCTS:
            return self._as_function().paired(X, Y)
        first = X.astype(np.float64, copy=False)
        second = Y.astype(np.float64, copy=False)
        _check_same_width(first, second)
        first_squares = _squared_lengths(first)
        if Y is X:
            dots = first_squares.copy()
        elif sparse.issparse(first) or sparse.issparse(second):
            dots = np.asarray(sparse.csr_matrix(first).multiply(second).sum(axis=1)).ravel()
        else:
            dots = np.einsum("ij,ij->i", first, second)
        self._apply_metric(dots, first_squares, _squared_lengths(second), first.shape[1])
        return dots

    def _apply_metric(self, dots: np.ndarray, x_squares: np.ndarray, y_squares: np.ndarray, width: int) -> None:
        """Turn dot products into kernel values, in place, given the vectors' squared lengths.

        scikit-learn's functions have the same formulas, but check and measure all of Y again for each row.
        """
        gamma = _default_gamma(width) if self.gamma is None else self.gamma
        with np.errstate(over="ignore", invalid="ignore"):
            if self.metric == "cosine":
                to_cosines(dots, x_squares, y_squares)
            elif self.metric == "rbf":
                to_rbf(dots, x_squares, y_squares, gamma)
            elif self.metric == "sigmoid":
                np.tanh(gamma * dots + self.coef0, out=dots)
            elif self.metric != "linear":
                np.power(gamma * dots + self.coef0, self.degree, out=dots)
                if not np.isfinite(dots).all():
                    raise KernelOverflowError("the polynomial kernel is not finite; use a lower, whole degree")


def _default_gamma(width: int) -> float:
    return 1 / width if 0 < width < _UNBOUNDED_WIDTH else 1.0


def _check_same_width(first: Any, second: Any) -> None:
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"vectors of length {first.shape[1]} cannot be compared with ones of length {second.shape[1]}")


def _squared_lengths(vectors: Any) -> np.ndarray:
    with np.errstate(over="ignore"):
        squares = row_norms(vectors, squared=True)
    if not np.isfinite(squares).all():
        raise KernelOverflowError(f"vector {squares.argmax()} is too long for a double; scale the vectors down")
    return squares


class _PreparedVectors(Prepared):
    def __init__(self, kernel: VectorKernel, examples: Any) -> None:
        super().__init__(kernel, examples)
        self._vectors = self.examples.astype(np.float64, copy=False)
        self._squares = _squared_lengths(self._vectors)
        self._index = InvertedIndex(self._vectors) if sparse.issparse(self._vectors) else None

    def _dot_products(self, rows: Any) -> np.ndarray:
        if self._index is not None:
            return self._index.dot_products(rows)
        return np.ascontiguousarray(rows @ self._vectors.T)

    def _values(self, rows: Any, squares: np.ndarray) -> np.ndarray:
        if not len(squares) or not len(self._squares):
            return np.zeros((len(squares), len(self._squares)))
        _check_same_width(rows, self._vectors)
        values = self._dot_products(rows)
        if rows is self._vectors:
            np.fill_diagonal(values, squares)  # so that each vector is at distance 0 from itself, whatever the rounding
        for strip in cached_strips(values):
            self.kernel._apply_metric(values[strip], squares[strip, None], self._squares, rows.shape[1])
        return values

    def __call__(self, X: Any) -> np.ndarray:
        rows = self.kernel.checked(X).astype(np.float64, copy=False)
        return self._values(rows, _squared_lengths(rows))

    def between(self, rows: Any) -> np.ndarray:
        return self._values(rows._vectors, rows._squares)
