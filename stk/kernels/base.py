"""`Kernel`, and the combinations that its operators make."""

from collections.abc import Hashable, Iterator
from itertools import chain
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np

from stk.kernels.inputs import Input
from stk.kernels.matrix_methods import MatrixMethods
from stk.kernels.prepared import SMALL_MATRIX, Prepared, in_strips
from stk.matrices.blocks import BLOCK_SIZE, copy_transposed
from stk.utils.checks import Constraints, check_number, check_parameters, check_positive
from stk.utils.errors import KernelOverflowError
from stk.utils.examples import as_examples, column_of, count, part_of, spans, table_key

_BLOCKS_A_SIDE = 6  # so that the few blocks alive at once are a small share of the matrix


class Kernel(MatrixMethods):
    """The base class of kernels. A subclass defines `compute`, and gets every other method from it.

    A kernel holds parameters and no data, so one object can serve any number of threads. Its parameters are the
    arguments of ``__init__``, kept under the same names, as in any scikit-learn estimator. Kernels combine with
    ``+``, ``*`` and ``**``, and each is a callable for ``SVC(kernel=...)``.

    Attributes
    ----------
    input_type : {"objects", "trees", "vectors", "documents"}
        What `compute` is given: the examples as they are, a list of `Tree`, a dense or sparse matrix, or a list of
        lists of `Tree`. The default is "objects".
    short_name : str or None
        The name by which the ``stk`` command offers one of stk's own kernels.

    Examples
    --------
    >>> from stk import Kernel, SubsetTreeKernel
    >>> class SharedWords(Kernel):
    ...     input_type = "trees"
    ...
    ...     def compute(self, X, Y):
    ...         return [[len(set(x.leaves()) & set(y.leaves())) for y in Y] for x in X]
    >>> kernel = SubsetTreeKernel() + 0.5 * SharedWords()
    >>> kernel.gram(["(NP (D a) (N dog))", "(VP (V dog))"])
    array([[2. , 0.5],
           [0.5, 1.5]])
    """

    short_name: ClassVar[str | None] = None
    __array_ufunc__ = None  # so that a NumPy number times a kernel is a kernel

    def on(self, column: Any) -> "Column":
        """This kernel on one column of each example.

        Parameters
        ----------
        column : int, str, list or slice
            A position in a tuple or array, a dictionary's key, or a data frame's column. A list or a slice takes
            several.

        Returns
        -------
        Kernel

        Examples
        --------
        >>> from stk import SubsetTreeKernel, VectorKernel
        >>> kernel = SubsetTreeKernel().on("tree") + VectorKernel().on("size")
        >>> kernel.gram([{"tree": "(N dog)", "size": 2}, {"tree": "(N cat)", "size": 1}])
        array([[5., 2.],
               [2., 2.]])
        """
        return Column(self, column)

    def __add__(self, other: Any) -> "Sum":
        return Sum(self, other)

    def __radd__(self, other: Any) -> "Sum":
        return Sum(other, self)

    def __mul__(self, other: Any) -> "Product":
        return Product(self, other)

    def __rmul__(self, other: Any) -> "Product":
        return Product(other, self)

    def __pow__(self, exponent: float) -> "Power":
        return Power(self, exponent)


class FunctionKernel(Kernel):
    """A function of two matrices, such as ``rbf_kernel`` or a Gaussian-process kernel, as a kernel."""

    input_type = "vectors"

    def __init__(self, function: Any) -> None:
        self.function = function

    def compute(self, X: Any, Y: Any) -> Any:
        """The function's values. It gets None for Y where that is X, as scikit-learn's kernels expect."""
        return self.function(X.astype(np.float64), None if Y is X else Y.astype(np.float64))

    def _paired(self, X: Any, Y: Any) -> np.ndarray:
        return self._paired_in_blocks(X, Y, size=128)


def as_kernel(kernel: Any) -> Kernel:
    """A kernel as it is, and a function of two matrices as a kernel."""
    if isinstance(kernel, Kernel):
        return kernel
    if callable(kernel) and not isinstance(kernel, type):
        return FunctionKernel(kernel)
    raise TypeError(f"kernels combine with kernels, such as SubsetTreeKernel(), and with numbers, not with {kernel!r}")


def as_operand(operand: Any) -> Kernel | float:
    """A kernel, or a number that is not negative."""
    if isinstance(operand, Real):
        return check_number("a number combined with a kernel", operand)
    return as_kernel(operand)


class Part(NamedTuple):
    """A kernel or a number within a combination, and the columns of X and of Y that it reads."""

    kernel: Any
    left: Any = None
    right: Any = None


Values = Iterator[Any]  # for each part in turn, its number or its array, which may be overwritten


def in_place(operation: np.ufunc, first: Any, second: Any) -> Any:
    """Apply an operation to two values, overwriting the first that is an array."""
    for value in (first, second):
        if isinstance(value, np.ndarray):
            return operation(first, second, out=value)
    return float(operation(first, second))


class Combination(Kernel):
    """Subclasses list their parts and say how the parts' values merge. That serves every kind of call."""

    def _parts(self) -> list[Part]:
        """At least one is a kernel, and the first of those reads the same column of X and of Y."""
        raise NotImplementedError

    def _merge(self, values: Values) -> np.ndarray:
        """Merge the values entry by entry, in the first array."""
        raise NotImplementedError

    def _kernel_parts(self, parts: list[Part]) -> list[Part]:
        check_parameters(self)
        return [part for part in parts if isinstance(part.kernel, Kernel)]

    def _evaluate(self, parts: list[Part], arrays: Iterator[np.ndarray], first_row: int = 0) -> np.ndarray:
        """Merge the parts that are numbers with the arrays of those that are kernels."""
        values = (next(arrays) if isinstance(part.kernel, Kernel) else part.kernel for part in parts)
        with np.errstate(over="ignore", invalid="ignore"):
            result = self._merge(values)
            is_finite = len(parts) == 1 or np.isfinite(result.sum()) or np.isfinite(result).all()
        if not is_finite:
            row = first_row + np.argwhere(~np.isfinite(result))[0, 0]
            raise KernelOverflowError(
                f"{type(self).__name__} is not finite for example {row}; "
                "normalise its parts, or use a lower, whole exponent"
            )
        return result

    def _inputs(self) -> list[Input]:
        inputs = []
        for part in self._kernel_parts(self._parts()):
            outer = () if part.right is None else (part.right,)
            inputs += [Input(outer + columns, input_type) for columns, input_type in part.kernel._inputs()]
        return inputs

    def _prepare(self, Y: Any) -> Prepared:
        """Prepare each part's columns."""
        return _PreparedCombination(self, Y)

    def _paired(self, X: Any, Y: Any) -> np.ndarray:
        parts = self._parts()
        arrays = (part.kernel.paired(*_operands(part, X, Y)) for part in self._kernel_parts(parts))
        return self._evaluate(parts, arrays)

    def _matrix(self, X: Any, Y: Any) -> np.ndarray:
        """The first kernel fills the matrix, and any others are merged into it a block at a time."""
        parts = self._parts()
        first, *others = self._kernel_parts(parts)
        if others and Y is not X:
            return self.against(Y)(X)
        matrix = first.kernel._matrix(*_operands(first, X, Y))
        if not others:
            return self._evaluate(parts, iter([matrix]))
        size = max(len(matrix), 1)
        if matrix.size > SMALL_MATRIX:
            size = min(len(matrix) // _BLOCKS_A_SIDE + 1, BLOCK_SIZE)
        runs = []
        for rows in spans(len(matrix), size):
            prepared_rows = _PreparedParts(others, part_of(as_examples(X), rows))
            runs.append((rows, prepared_rows))
            for columns, prepared_columns in runs:
                arrays = chain([matrix[rows, columns]], prepared_columns.between(prepared_rows))
                block = self._evaluate(parts, arrays, rows.start)
                if columns != rows:
                    copy_transposed(block, matrix[columns, rows])
        return matrix


def _operands(part: Part, X: Any, Y: Any) -> tuple[Any, Any]:
    """What a part reads of X and of Y. They are one object where its values are symmetric."""
    rows = column_of(X, part.left)
    if Y is X and part.left is part.right:
        return rows, rows
    return rows, column_of(Y, part.right)


class _PreparedParts:
    """Some parts' columns, each prepared once however many parts use it."""

    def __init__(self, parts: list[Part], examples: Any) -> None:
        self.parts = parts
        self.examples = examples
        self._prepared: dict[Hashable, Prepared] = {}
        for part in parts:
            self._column(part.kernel, part.right)

    def _column(self, kernel: Kernel, column: Any) -> Prepared:
        key = (id(kernel), table_key(column))
        if key not in self._prepared:
            self._prepared[key] = kernel.against(column_of(self.examples, column))
        return self._prepared[key]

    def rows(self, X: Any) -> Iterator[np.ndarray]:
        for part in self.parts:
            yield self._column(part.kernel, part.right)(column_of(X, part.left))

    def between(self, other: "_PreparedParts") -> Iterator[np.ndarray]:
        for ours, theirs in zip(self.parts, other.parts, strict=True):
            yield self._column(ours.kernel, ours.right).between(other._column(theirs.kernel, theirs.left))


class _PreparedCombination(Prepared):
    def __init__(self, kernel: Combination, examples: Any) -> None:
        super().__init__(kernel, examples)
        self._parts = kernel._parts()
        self._prepared = _PreparedParts(kernel._kernel_parts(self._parts), self.examples)

    def _rows(self, X: Any) -> np.ndarray:
        return self.kernel._evaluate(self._parts, self._prepared.rows(X))

    def __call__(self, X: Any) -> np.ndarray:
        examples = as_examples(X)
        if len(self._prepared.parts) == 1 or count(examples) * count(self.examples) <= SMALL_MATRIX:
            return self._rows(examples)
        return in_strips(self._rows, self.kernel.checked(examples), count(self.examples))

    def between(self, rows: Any) -> np.ndarray:
        return self.kernel._evaluate(self._parts, self._prepared.between(rows._prepared))


class Operator(Combination):
    """Two operands and an associative operation. A chain of one operation is evaluated in one pass."""

    _operation: np.ufunc

    def __init__(self, k1: Any, k2: Any) -> None:
        self.k1 = k1
        self.k2 = k2

    def _parts(self) -> list[Part]:
        parts = []
        waiting = [self.k2, self.k1]
        while waiting:
            operand = waiting.pop()
            if type(operand) is type(self):
                waiting += [operand.k2, operand.k1]
            else:
                parts.append(Part(as_operand(operand)))
        return parts

    def _merge(self, values: Values) -> np.ndarray:
        result = next(values)
        for value in values:
            result = in_place(self._operation, result, value)
            del value  # before the next one is computed
        return result


class Sum(Operator):
    """``k1 + k2``. Either may be a number or one of scikit-learn's kernels on vectors."""

    _operation = np.add


class Product(Operator):
    """``k1 * k2``. Either may be a number or one of scikit-learn's kernels on vectors."""

    _operation = np.multiply


class Power(Combination):
    """``kernel ** exponent``. A whole exponent keeps a kernel positive semi-definite."""

    _constraints: ClassVar[Constraints] = {"exponent": check_positive}

    def __init__(self, kernel: Any, exponent: float) -> None:
        self.kernel = kernel
        self.exponent = exponent

    def _parts(self) -> list[Part]:
        return [Part(as_kernel(self.kernel)), Part(self.exponent)]

    def _merge(self, values: Values) -> np.ndarray:
        return in_place(np.power, next(values), next(values))


class Column(Combination):
    """``kernel.on(column)``: a kernel on one column of each example."""

    def __init__(self, kernel: Any, column: Any) -> None:
        self.kernel = kernel
        self.column = column

    def _parts(self) -> list[Part]:
        return [Part(as_kernel(self.kernel), self.column, self.column)]

    def _merge(self, values: Values) -> np.ndarray:
        return next(values)
