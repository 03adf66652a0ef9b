"""scikit-learn's kernels on vectors, in the form that combines with tree kernels."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from stk.kernels.base import Kernel, check_same_length

_PAIRS_AT_ONCE = 128


def _matrix(rows: Any) -> Any:
    if sparse.issparse(rows):
        return rows.tocsr()
    if isinstance(rows, list) and rows and sparse.issparse(rows[0]):
        return sparse.vstack(rows, format="csr")
    try:
        matrix = np.asarray(
            rows if isinstance(rows, np.ndarray) and rows.dtype != object else [*_rows(rows)], np.float64
        )
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"a vector kernel needs rows of numbers ({error}); give each kernel its own column, as in "
            "tree_kernel.on(0) + VectorKernel('rbf').on(1)"
        ) from None
    return matrix[:, None] if matrix.ndim == 1 else matrix


def _rows(table: Any) -> Any:
    return table.to_numpy() if hasattr(table, "to_numpy") else table


class VectorKernel(Kernel):
    """`metric` is a name that `pairwise_kernels` knows, such as "linear", "cosine", "rbf" or "poly", with its
    `gamma`, `degree` and `coef0`; or a function of two matrices, such as `rbf_kernel` or a Gaussian-process kernel.
    """

    def __init__(
        self, metric: Any = "linear", *, gamma: float | None = None, degree: float = 3, coef0: float = 1
    ) -> None:
        self.metric = metric
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def _whole(self, X: Any, Y: Any) -> np.ndarray:
        first = _matrix(X)
        second = first if Y is None else _matrix(Y)
        if not first.shape[0] or not second.shape[0]:
            return np.zeros((first.shape[0], second.shape[0]))
        if callable(self.metric):
            return np.asarray(self.metric(first, None if Y is None else second), np.float64)
        settings = {"degree": self.degree, "coef0": self.coef0} | ({} if self.gamma is None else {"gamma": self.gamma})
        return np.asarray(pairwise_kernels(first, second, self.metric, filter_params=True, **settings), np.float64)

    def paired(self, X: Any, Y: Any) -> np.ndarray:
        first, second = _matrix(X), _matrix(Y)
        check_same_length(first.shape[0], second.shape[0])
        blocks = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, first.shape[0], _PAIRS_AT_ONCE)]
        return np.concatenate([[], *(self._whole(first[b], None if X is Y else second[b]).diagonal() for b in blocks)])
