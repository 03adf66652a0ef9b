"""`DocumentKernel`: a kernel between lists of trees."""

from collections.abc import Iterator
from itertools import accumulate, chain, pairwise
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from stk.kernels.base import Kernel
from stk.kernels.prepared import VALUES_IN_CACHE, Prepared
from stk.matrices.blocks import Blocks
from stk.utils.checks import Constraints, check_parameters, one_of
from stk.utils.errors import parameter
from stk.utils.examples import spans

_VALUES_AT_ONCE = 1 << 20  # of the kernel between trees
_LARGEST_BY_SUBSETS = 7  # trees in the shorter document; the time doubles with each
_TREES_PAIRED_AT_ONCE = 200
_BLOCKS_A_SIDE = 6
_SMALLEST_BLOCK = 256  # documents


def _best_alignment(values: np.ndarray) -> float:
    """The largest sum of a one-to-one alignment of a matrix's rows with its columns."""
    return values[linear_sum_assignment(values, maximize=True)].sum()


def _align_by_subsets(values: np.ndarray) -> np.ndarray:
    """The best alignment of each of many small matrices, in an array of shape (short side, long side, matrices).

    ``best[s]`` is the best sum that aligns the rows in the bit set s with the columns that have been seen.
    """
    n_rows, n_columns, n_matrices = values.shape
    best = np.full((1 << n_rows, n_matrices), -np.inf)
    best[0] = 0
    for column in range(n_columns):
        before = best.copy()
        for row in range(n_rows):
            by_bit = (-1, 2, 1 << row, n_matrices)
            without_row = before.reshape(by_bit)[:, 0]
            with_row = best.reshape(by_bit)[:, 1]
            np.maximum(with_row, without_row + values[row, column], out=with_row)
    return best[-1]


def _best_alignments(values: np.ndarray) -> np.ndarray:
    """The largest sum of a one-to-one alignment in each matrix of an array of shape (rows, columns, matrices)."""
    if values.shape[0] > values.shape[1]:
        values = values.transpose(1, 0, 2)
    n_rows, n_columns, n_matrices = values.shape
    if n_rows <= _LARGEST_BY_SUBSETS and n_matrices > n_rows * n_columns:
        runs = spans(n_matrices, VALUES_IN_CACHE // 2**n_rows)
        return np.concatenate([_align_by_subsets(values[:, :, run]) for run in runs])
    return np.array([_best_alignment(matrix) for matrix in np.moveaxis(values, 2, 0)])


def _by_length(lengths: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each length but 0, the documents that have it, and the positions of their trees in a column for each."""
    starts = lengths.cumsum() - lengths
    for length in np.unique(lengths[lengths > 0]):
        documents = np.flatnonzero(lengths == length)
        yield documents, np.arange(length)[:, None] + starts[documents]


def _alignments(values: np.ndarray, row_lengths: np.ndarray, column_lengths: np.ndarray) -> np.ndarray:
    """Pairs of documents with the same two lengths are aligned together."""
    matrix = np.zeros((len(row_lengths), len(column_lengths)))
    column_groups = list(_by_length(column_lengths))
    for rows, row_trees in _by_length(row_lengths):
        for columns, column_trees in column_groups:
            group = values[row_trees[:, None, :, None], column_trees[None, :, None, :]]
            best = _best_alignments(group.reshape(len(row_trees), len(column_trees), -1))
            matrix[np.ix_(rows, columns)] = best.reshape(len(rows), len(columns))
    return matrix


def _membership(lengths: np.ndarray) -> Any:
    """A sparse matrix with a row for each document, and a 1 for each of its trees."""
    n_trees = lengths.sum()
    offsets = np.concatenate([[0], lengths.cumsum()])
    return sparse.csr_matrix((np.ones(n_trees), np.arange(n_trees), offsets), shape=(len(lengths), n_trees))


def _sums(values: np.ndarray, row_lengths: np.ndarray, column_lengths: np.ndarray) -> np.ndarray:
    return _membership(row_lengths) @ values @ _membership(column_lengths).T


_COMBINATIONS = {"sum": _sums, "alignment": _alignments}


def _check_reads_trees(name: str, kernel: Any) -> None:
    if not isinstance(kernel, Kernel) or not kernel.reads_trees():
        raise TypeError(
            f"{parameter(name)} must be a kernel on single trees, such as SubsetTreeKernel(), not {kernel!r}"
        )


class DocumentKernel(Kernel):
    """A kernel between documents, each a list of any number of trees.

    Values grow with the documents' lengths, so it usually goes inside `NormalizedKernel`. A document with no tree
    has 0 with every other.

    Parameters
    ----------
    kernel : Kernel
        The kernel K between trees.
    combine : {"sum", "alignment"}, default="sum"
        "sum" adds K over all pairs of one document's trees with the other's. "alignment" gives each tree of the
        shorter document a different tree of the longer, in any order, so that the sum of K is largest. Its matrix
        need not be positive semi-definite.

    References
    ----------
    D. Haussler, "Convolution Kernels on Discrete Structures", technical report, 1999.

    H. Froehlich, J. Wegner, F. Sieker and A. Zell, "Optimal Assignment Kernels for Attributed Molecular Graphs",
    ICML 2005.

    Examples
    --------
    >>> from stk import DocumentKernel, SubsetTreeKernel
    >>> documents = [["(N dog)", "(N dog)", "(V runs)"], ["(V runs)", "(N dog)"]]
    >>> DocumentKernel(SubsetTreeKernel()).gram(documents)
    array([[5., 3.],
           [3., 2.]])
    >>> DocumentKernel(SubsetTreeKernel(), combine="alignment").gram(documents)
    array([[3., 2.],
           [2., 2.]])
    """

    input_type = "documents"
    _constraints: ClassVar[Constraints] = {"kernel": _check_reads_trees, "combine": one_of(*_COMBINATIONS)}

    def __init__(self, kernel: Kernel, *, combine: str = "sum") -> None:
        self.kernel = kernel
        self.combine = combine

    def _prepare(self, Y: Any) -> Prepared:
        """Index the trees of all the documents together."""
        return _PreparedDocuments(self, Y)

    def _matrix(self, X: Any, Y: Any) -> np.ndarray:
        if Y is not X or len(X) <= _SMALLEST_BLOCK:
            return self.against(Y)(X)
        size = max(len(X) // _BLOCKS_A_SIDE + 1, _SMALLEST_BLOCK)
        return Blocks(self, X, size=size).fill()  # only half of the blocks are computed

    def _paired(self, X: Any, Y: Any) -> np.ndarray:
        check_parameters(self)
        combine = np.sum if self.combine == "sum" else _best_alignment
        longest = max(map(len, chain(X, Y)), default=0)
        found = []
        for run in spans(len(X), _TREES_PAIRED_AT_ONCE // (longest + 1) + 1):
            rows = _flattened(X[run])
            values = self.kernel._matrix(rows, rows if Y is X else _flattened(Y[run]))
            for own_rows, own_columns in zip(_places(X[run]), _places(Y[run]), strict=True):
                found.append(combine(values[own_rows, own_columns]))
        return np.array(found, np.float64)


def _flattened(documents: list[Any]) -> list[Any]:
    return list(chain.from_iterable(documents))


def _places(documents: list[Any]) -> list[slice]:
    """Where each document's trees are among those of all."""
    starts = accumulate(map(len, documents), initial=0)
    return [slice(start, end) for start, end in pairwise(starts)]


def _lengths(documents: list[Any]) -> np.ndarray:
    return np.array([len(document) for document in documents], np.intp)


class _PreparedDocuments(Prepared):
    def __init__(self, kernel: DocumentKernel, examples: Any) -> None:
        super().__init__(kernel, examples)
        self._combine = _COMBINATIONS[kernel.combine]
        self._lengths = _lengths(self.examples)
        self._trees = kernel.kernel.against(_flattened(self.examples))

    def __call__(self, X: Any) -> np.ndarray:
        documents = self.kernel.checked(X)
        lengths = _lengths(documents)
        matrix = np.zeros((len(documents), len(self.examples)))
        n_values = int(lengths.sum()) * int(self._lengths.sum())
        if not n_values:
            return matrix
        documents_at_once = max(len(documents) * _VALUES_AT_ONCE // n_values, 1)
        for run in spans(len(documents), documents_at_once):
            values = self._trees(_flattened(documents[run]))
            matrix[run] = self._combine(values, lengths[run], self._lengths)
        return matrix
