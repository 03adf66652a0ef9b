"""Kernels made of other kernels."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from stk.kernels.base import Kernel, Prepared, check_same_length
from stk.kernels.vector_kernel import VectorKernel
from stk.utils.checks import check_choice, check_number
from stk.utils.errors import KernelOverflowError
from stk.utils.examples import as_examples, column_of, count

Values = Iterator[Any]  # each part's array, which may be overwritten, or a constant


class Part(NamedTuple):
    """A kernel or a constant, and the columns of X and of Y that it reads."""

    kernel: Any
    left: Any = None
    right: Any = None


def _operand(kernel: Any) -> Kernel | float:
    if isinstance(kernel, Kernel):
        return kernel
    if isinstance(kernel, Real):
        return check_number("a number combined with a kernel", kernel)
    if callable(kernel):
        return VectorKernel(kernel)
    raise TypeError(f"kernels combine with kernels and numbers, not with {kernel!r}")


class Combination(Kernel):
    """Subclasses list their parts and say how the parts' values merge; that serves every kind of call."""

    @abstractmethod
    def _parts(self) -> list[Part]: ...

    @abstractmethod
    def _merge(self, values: Values) -> np.ndarray: ...

    def _evaluate(self, compute: Callable[[Part], np.ndarray], parts: list[Part]) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            result = self._merge(compute(p) if isinstance(p.kernel, Kernel) else p.kernel for p in parts)
        if result.size and not (np.isfinite(result.max()) and np.isfinite(result.min())):
            raise KernelOverflowError(
                f"{type(self).__name__} is not finite for example {np.argwhere(~np.isfinite(result))[0, 0]}; "
                "normalise its parts, or use a lower, whole exponent"
            )
        return result

    def _checked_parts(self) -> list[Part]:
        return [part._replace(kernel=_operand(part.kernel)) for part in self._parts()]

    def reads_trees(self) -> bool:
        parts = [part for part in self._checked_parts() if isinstance(part.kernel, Kernel)]
        return all(part.left is None and part.kernel.reads_trees() for part in parts)

    def _whole(self, X: Any, Y: Any) -> np.ndarray:
        is_square = Y is None
        first = as_examples(X)
        second = first if is_square else as_examples(Y)

        def compute(part: Part) -> np.ndarray:
            columns = None if is_square and part.left is part.right else column_of(second, part.right)
            return part.kernel.gram(column_of(first, part.left), columns)

        return self._evaluate(compute, self._checked_parts())

    def paired(self, X: Any, Y: Any) -> np.ndarray:
        first = as_examples(X)
        second = first if Y is X else as_examples(Y)
        check_same_length(count(first), count(second))

        def compute(part: Part) -> np.ndarray:
            rows = column_of(first, part.left)
            return part.kernel.paired(
                rows, rows if Y is X and part.left is part.right else column_of(second, part.right)
            )

        return self._evaluate(compute, self._checked_parts())

    def against(self, Y: Any) -> Prepared:
        return _PreparedParts(self, as_examples(Y))


class _PreparedParts(Prepared):
    kernel: Combination

    def __init__(self, kernel: Combination, examples: Any) -> None:
        super().__init__(kernel, examples)
        self._parts = kernel._checked_parts()
        self.prepared = [
            p.kernel.against(column_of(examples, p.right)) for p in self._parts if isinstance(p.kernel, Kernel)
        ]

    def __call__(self, X: Any) -> np.ndarray:
        examples, prepared = as_examples(X), iter(self.prepared)
        return self.kernel._evaluate(lambda part: next(prepared)(column_of(examples, part.left)), self._parts)

    def between(self, rows: Any) -> np.ndarray:
        prepared = zip(self.prepared, rows.prepared, strict=True)

        def compute(part: Part) -> np.ndarray:
            ours, theirs = next(prepared)
            return ours.between(theirs) if part.left is part.right else ours(column_of(rows.examples, part.left))

        return self.kernel._evaluate(compute, self._parts)


def _in_place(operation: np.ufunc, first: Any, second: Any) -> np.ndarray:
    return operation(first, second, out=first if isinstance(first, np.ndarray) else second)


class Sum(Combination):
    """k1 + k2. Either may be a number or one of scikit-learn's vector kernels."""

    _operation: np.ufunc = np.add

    def __init__(self, k1: Any, k2: Any) -> None:
        self.k1 = k1
        self.k2 = k2

    def _parts(self) -> list[Part]:
        return [Part(self.k1), Part(self.k2)]

    def _merge(self, values: Values) -> np.ndarray:
        return _in_place(self._operation, *values)


class Product(Sum):
    """k1 * k2. Either may be a number or one of scikit-learn's vector kernels."""

    _operation = np.multiply


class Power(Combination):
    """kernel ** exponent. A whole exponent keeps a kernel positive semi-definite."""

    def __init__(self, kernel: Any, exponent: float) -> None:
        self.kernel = kernel
        self.exponent = exponent

    def _parts(self) -> list[Part]:
        return [Part(self.kernel)]

    def _merge(self, values: Values) -> np.ndarray:
        return _in_place(np.power, next(values), check_number("exponent", self.exponent, positive=True))


class Column(Combination):
    """A kernel on one column of each example."""

    def __init__(self, kernel: Any, column: Any) -> None:
        self.kernel = kernel
        self.column = column

    def _parts(self) -> list[Part]:
        return [Part(self.kernel, self.column, self.column)]

    def _merge(self, values: Values) -> np.ndarray:
        return next(values)


def _straight_and_crossed(kernel: Any) -> list[Part]:
    return [Part(kernel, 0, 0), Part(kernel, 1, 1), Part(kernel, 0, 1), Part(kernel, 1, 0)]


class PairKernel(Combination):
    """For examples (a, b) and (c, d): K(a, c) + K(b, d), or their product if `combine` is "product".

    With `ordered=False` the same is added for (a, b) and (d, c), so that the order within a pair does not matter.
    """

    def __init__(self, kernel: Any, *, combine: str = "sum", ordered: bool = True) -> None:
        self.kernel = kernel
        self.combine = combine
        self.ordered = ordered

    def _parts(self) -> list[Part]:
        check_choice("combine", self.combine, ("sum", "product"))
        return _straight_and_crossed(self.kernel)[: 2 if self.ordered else 4]

    def _merge(self, values: Values) -> np.ndarray:
        operation = np.add if self.combine == "sum" else np.multiply
        straight = _in_place(operation, next(values), next(values))
        return straight if self.ordered else _in_place(np.add, straight, _in_place(operation, *values))


class PreferenceKernel(Combination):
    """For re-ranking, where (a, b) says that a is better than b: K(a, c) + K(b, d) - K(a, d) - K(b, c)."""

    def __init__(self, kernel: Any) -> None:
        self.kernel = kernel

    def _parts(self) -> list[Part]:
        return _straight_and_crossed(self.kernel)

    def _merge(self, values: Values) -> np.ndarray:
        straight = _in_place(np.add, next(values), next(values))
        return _in_place(np.subtract, straight, _in_place(np.add, *values))
