"""The calls that every kernel answers, each built on its `compute` or its `_prepare`."""

import os
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from stk.kernels.inputs import Input, convert
from stk.kernels.prepared import Prepared
from stk.matrices.blocks import BLOCK_SIZE, Blocks, checked_dtype
from stk.matrices.files import write_matrix
from stk.matrices.lazy import lazy_matrix
from stk.matrices.nearest import Nearest, nearest
from stk.utils.checks import Constraints, check_count, check_parameters
from stk.utils.cluster import has_cluster
from stk.utils.examples import count, part_of, spans
from stk.utils.memory import check_fits


class MatrixMethods(BaseEstimator):
    """All of `stk.Kernel` except its algebra."""

    input_type = "objects"
    _constraints: ClassVar[Constraints] = {}

    def compute(self, X: Any, Y: Any) -> Any:
        """The kernel's values. This is the one method that a kernel of your own must define.

        Parameters
        ----------
        X, Y : list or matrix
            Examples in the form that the class's `input_type` names. Neither is empty, and Y may be X itself.

        Returns
        -------
        array-like of shape (n_X, n_Y)
            K(x, y) for each x in X and y in Y.

        Examples
        --------
        >>> from stk import Kernel
        >>> class SharedLetters(Kernel):
        ...     def compute(self, X, Y):
        ...         return [[len(set(x) & set(y)) for y in Y] for x in X]
        >>> SharedLetters().gram(["cat"], ["cart", "dog"])
        array([[3., 0.]])
        """
        if type(self)._prepare is MatrixMethods._prepare:
            raise NotImplementedError(f"{type(self).__name__} must define compute(self, X, Y)")
        return self._matrix(X, Y)

    def against(self, Y: Any) -> Any:
        """Do the work on some examples once, to compare many others with them.

        Parameters
        ----------
        Y : sequence or table
            The examples of the columns.

        Returns
        -------
        callable
            A function that gives ``gram(X, Y)`` for any X. Threads may share it.

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> compare = SubsetTreeKernel().against(["(NP (D a) (N dog))", "(NP (D a) (N cat))"])
        >>> compare(["(NP (D a) (N cat))"]).round(2)
        array([[0.61, 1.  ]])
        """
        check_parameters(self)
        return self._prepare(Y)

    def _prepare(self, Y: Any) -> Prepared:
        """A kernel that has work to do once for the columns defines this, in place of `compute`."""
        return Prepared(self, Y)

    def _matrix(self, X: Any, Y: Any) -> np.ndarray:
        """The matrix as a new array in this process. Y is X itself for the symmetric one."""
        columns = self.against(Y)
        return columns.between(columns) if X is Y else columns(X)

    def gram(self, X: Any, Y: Any = None, *, dtype: Any = None, out: Any = None) -> Any:
        """The Gram matrix: K(x, y) for each x in X and y in Y.

        Parameters
        ----------
        X : sequence or table
            The examples of the rows.
        Y : sequence or table, optional
            The examples of the columns. The default is X.
        dtype : dtype, optional
            A floating-point type. The default is that of `out`, or float64.
        out : array-like or path, optional
            Any store of the right shape, such as a memory map, or the name of a .npy file or .zarr folder, whose
            writing resumes if it was interrupted. It is filled block by block, in little working memory.

        Returns
        -------
        array-like of shape (n_X, n_Y)
            A new array, or `out`, or the named file opened for reading.

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> SubsetTreeKernel(normalize=False).gram(["(NP (D a) (N dog))", "(NP (D a) (N cat))"])
        array([[1.584, 0.96 ],
               [0.96 , 1.584]])
        """
        if isinstance(out, str | os.PathLike):
            return write_matrix(Blocks(self.frozen(), X, Y, dtype), out)
        if out is not None or np.dtype(dtype) != np.float64 or has_cluster():
            stored = checked_dtype(getattr(out, "dtype", dtype))
            if dtype is not None and stored != dtype:
                raise ValueError(f"dtype is {np.dtype(dtype)} and out holds {stored}; leave dtype out")
            return Blocks(self, X, Y, stored).fill(out)
        rows = self.checked(X)
        columns = rows if Y is None or Y is X else self.checked(Y)
        check_fits((count(rows), count(columns)), np.float64)
        return self._matrix(rows, columns)

    def __call__(self, X: Any, Y: Any = None) -> np.ndarray:
        """The same as `gram`, for scikit-learn's estimators that take a callable kernel."""
        return self.gram(X, Y)

    def lazy_gram(self, X: Any, Y: Any = None, *, dtype: Any = None, block: int = BLOCK_SIZE) -> Any:
        """The Gram matrix as a Dask array, of which nothing is computed yet. It needs the ``dask`` extra.

        Parameters
        ----------
        X, Y, dtype
            As for `gram`.
        block : int, default=3072
            The side of the array's square chunks.

        Returns
        -------
        dask.array.Array of shape (n_X, n_Y)

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> SubsetTreeKernel().lazy_gram(["(N dog)", "(N cat)", "(N cow)"], block=2).chunks
        ((2, 1), (2, 1))
        """
        return lazy_matrix(Blocks(self.frozen(), X, Y, dtype, check_count("block", block)))

    def nearest(self, X: Any, Y: Any = None, k: int = 5) -> Nearest:
        """Each example's most similar examples, exactly, without holding the matrix.

        Parameters
        ----------
        X : sequence or table
            The examples whose neighbours are wanted.
        Y : sequence or table, optional
            The examples to search. The default is the rest of X.
        k : int, default=5
            How many neighbours to give, if there are that many.

        Returns
        -------
        similarities, positions : ndarray of shape (n_X, k)
            The most similar first. Of equal values, the earlier position comes first.

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> trees = ["(NP (D a) (N dog))", "(VP (V runs))", "(NP (D a) (N cat))"]
        >>> SubsetTreeKernel().nearest(trees, k=1).positions.ravel()
        array([2, 0, 0])
        """
        return nearest(Blocks(self, X, Y), k, skips_self=Y is None)

    def paired(self, X: Any, Y: Any) -> np.ndarray:
        """K(X[i], Y[i]) for each i, without the matrix.

        Parameters
        ----------
        X, Y : sequence or table
            The same number of examples.

        Returns
        -------
        ndarray of shape (n_X,)

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> SubsetTreeKernel().paired(["(N dog)", "(N cat)"], ["(N dog)", "(N cow)"])
        array([1., 0.])
        """
        first = self.checked(X)
        second = first if Y is X else self.checked(Y)
        if count(first) != count(second):
            raise ValueError(
                f"paired needs two lists of one length, not {count(first)} and {count(second)}; "
                "gram compares all with all"
            )
        return self._paired(first, second)

    def _paired(self, X: Any, Y: Any) -> np.ndarray:
        """`paired` of checked examples. Y is X itself for the diagonal."""
        return self._paired_in_blocks(X, Y, size=1)

    def _paired_in_blocks(self, X: Any, Y: Any, size: int) -> np.ndarray:
        """The diagonals of small matrices, which is quickest where a call costs more than many values do."""
        values = np.empty(count(X))
        for span in spans(count(X), size):
            rows = part_of(X, span)
            columns = rows if Y is X else part_of(Y, span)
            values[span] = self._matrix(rows, columns).diagonal()
        return values

    def diag(self, X: Any) -> np.ndarray:
        """K(x, x) for each x in X.

        Parameters
        ----------
        X : sequence or table
            The examples.

        Returns
        -------
        ndarray of shape (n_X,)

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> SubsetTreeKernel(normalize=False).diag(["(N dog)", "(NP (D a) (N dog))"])
        array([0.4  , 1.584])
        """
        return self.paired(X, X)

    def _inputs(self) -> list[Input]:
        """What the kernel reads of each example."""
        return [Input((), self.input_type)]

    def reads_trees(self) -> bool:
        """Whether each example is one tree.

        Returns
        -------
        bool

        Examples
        --------
        >>> from stk import PairKernel, SubsetTreeKernel
        >>> (SubsetTreeKernel() + 1).reads_trees(), PairKernel(SubsetTreeKernel()).reads_trees()
        (True, False)
        """
        return all(read == Input((), "trees") for read in self._inputs())

    def checked(self, X: Any) -> Any:
        """Convert examples once, so that an error names its position among them all.

        Parameters
        ----------
        X : sequence or table
            The examples.

        Returns
        -------
        list, matrix or table
            Examples with the same kernel values, without any column that the kernel does not read.

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> SubsetTreeKernel().checked(["(N dog)"])
        [Tree.from_string('(N dog)')]
        """
        return convert(X, self._inputs())

    def frozen(self) -> Self:
        """A copy that holds its word lists and vectors, so that later changes to their files do not reach it.

        Returns
        -------
        Kernel

        Examples
        --------
        >>> from stk import SemanticTreeKernel
        >>> "creature" in SemanticTreeKernel().frozen().classes
        True
        """
        return type(self)(**self._frozen_parameters())

    def _frozen_parameters(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False)
        for name, value in parameters.items():
            if isinstance(value, MatrixMethods):
                parameters[name] = value.frozen()
        return parameters

    def fingerprint(self) -> str:
        """A hash of the kernel's class and parameters, apart from its number of threads.

        Returns
        -------
        str

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> SubsetTreeKernel(n_jobs=1).fingerprint() == SubsetTreeKernel(n_jobs=2).fingerprint()
        True
        """
        parameters = self.get_params(deep=False)
        parameters.pop("n_jobs", None)
        for name, value in parameters.items():
            if isinstance(value, MatrixMethods):
                parameters[name] = value.fingerprint()
        return joblib.hash([type(self).__qualname__, parameters], hash_name="sha1")
