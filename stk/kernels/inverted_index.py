"""Dot products with sparse vectors."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from stk.kernels.prepared import in_strips

_COMMON_SHARE = 0.15  # of the vectors; a feature that more of them have is multiplied faster as a dense row
_ROWS_WORTH_SPLITTING = 64


class InvertedIndex:
    """For each feature, the vectors that have it.

    Parameters
    ----------
    vectors : CSR matrix
        It may have any width, as hashed features do, because unused features are then left out.
    """

    def __init__(self, vectors: Any) -> None:
        self._n_vectors = vectors.shape[0]
        self._features = np.unique(vectors.indices) if vectors.shape[1] > vectors.nnz else None
        self._postings = self._narrowed(vectors).T.tocsr()

    def _narrowed(self, rows: Any) -> Any:
        """The rows with a column for each feature of the index."""
        if self._features is None:
            return rows
        if not sparse.issparse(rows):
            return rows[:, self._features]
        columns = self._features.searchsorted(rows.indices)
        is_known = columns < len(self._features)
        is_known[is_known] = self._features[columns[is_known]] == rows.indices[is_known]
        known_before = np.concatenate([[0], is_known.cumsum()])
        content = (rows.data[is_known], columns[is_known], known_before[rows.indptr])
        return sparse.csr_matrix(content, shape=(rows.shape[0], len(self._features)))

    def dot_products(self, rows: Any) -> np.ndarray:
        """A dense matrix of the products of dense or sparse rows with each vector."""
        rows = self._narrowed(rows)
        if not sparse.issparse(rows):
            return np.ascontiguousarray(rows @ self._postings)
        if rows.shape[0] < _ROWS_WORTH_SPLITTING:
            return safe_sparse_dot(rows, self._postings, dense_output=True)
        return in_strips(self._split_dot_products, rows, self._n_vectors)

    @cached_property
    def _split(self) -> tuple[np.ndarray, np.ndarray, Any]:
        """The common features, their postings as dense rows, and the postings with those rows empty."""
        counts = np.diff(self._postings.indptr)
        is_common = counts > _COMMON_SHARE * self._n_vectors
        rare = self._postings.copy()
        rare.data[is_common.repeat(counts)] = 0
        rare.eliminate_zeros()
        common = np.flatnonzero(is_common)
        return common, self._postings[common].toarray(), rare

    def _split_dot_products(self, rows: Any) -> np.ndarray:
        common, dense, rare = self._split
        dots = safe_sparse_dot(rows, rare, dense_output=True)
        if len(common):
            dots += rows[:, common].toarray() @ dense
        return dots
