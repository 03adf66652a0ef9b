"""Any kernel as a weighted sum: taken apart to learn or explain its weights, and put together again."""

from collections.abc import Iterable, Iterator
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np

from stk.kernels.base import Column, Kernel, Product, Sum, as_kernel
from stk.kernels.combinations import PairKernel
from stk.kernels.inputs import Input
from stk.utils.examples import as_examples, column_of, count


class Constant(Kernel):
    """The kernel whose every value is 1. With a weight, it stands for a number in a sum."""

    def compute(self, X: Any, Y: Any) -> np.ndarray:
        """A matrix of ones."""
        return np.ones((count(X), count(Y)))

    def _paired(self, X: Any, Y: Any) -> np.ndarray:
        return np.ones(count(X))

    def _inputs(self) -> list[Input]:
        return []


class Summand(NamedTuple):
    """One kernel of a sum, with its weight and the columns that lead to what it reads, outermost first."""

    weight: float
    kernel: Kernel
    columns: tuple[Any, ...] = ()

    def select(self, X: Any) -> Any:
        """What `kernel` reads of examples that suit the whole sum."""
        return reduce(column_of, self.columns, as_examples(X))


def _summands(kernel: Any, weight: float, columns: tuple[Any, ...], split_pairs: bool) -> Iterator[Summand]:
    if isinstance(kernel, float):
        if kernel:  # Python's sum() starts from 0
            yield Summand(weight * kernel, Constant())
    elif isinstance(kernel, Sum):
        for part in kernel._parts():
            yield from _summands(part.kernel, weight, columns, split_pairs)
    elif isinstance(kernel, Product):
        operands = [part.kernel for part in kernel._parts()]
        factors = [operand for operand in operands if isinstance(operand, Kernel)]
        weight *= prod(operand for operand in operands if not isinstance(operand, Kernel))
        if len(factors) == 1:
            yield from _summands(factors[0], weight, columns, split_pairs)
        else:
            yield Summand(weight, reduce(Product, factors), columns)
    elif isinstance(kernel, Column):
        yield from _summands(as_kernel(kernel.kernel), weight, (*columns, kernel.column), split_pairs)
    elif split_pairs and isinstance(kernel, PairKernel) and kernel.ordered and kernel.combine == "sum":
        for member in (0, 1):
            yield from _summands(as_kernel(kernel.kernel), weight, (*columns, member), split_pairs)
    else:
        yield Summand(weight, kernel, columns)


def summands(kernel: Kernel, *, split_pairs: bool = False) -> list[Summand]:
    """Take a kernel apart, through its sums, its numeric factors and its columns.

    Parameters
    ----------
    kernel : Kernel
        One that is not a sum is its own only summand.
    split_pairs : bool, default=False
        Whether a `PairKernel` that adds its two members' values is taken apart too.

    Returns
    -------
    list of Summand
        In the order in which they were written.

    Examples
    --------
    >>> from stk import SubsetTreeKernel, VectorKernel
    >>> summands(SubsetTreeKernel().on(0) + 3 * VectorKernel().on(1))[1]
    Summand(weight=3.0, kernel=VectorKernel(), columns=(1,))
    """
    return list(_summands(kernel, 1.0, (), split_pairs))


def _as_operand(summand: Summand) -> Kernel | float:
    if isinstance(summand.kernel, Constant):
        return float(summand.weight)
    kernel = reduce(Column, reversed(summand.columns), summand.kernel)
    return kernel if summand.weight == 1 else Product(float(summand.weight), kernel)


def weighted_sum(parts: Iterable[Summand]) -> Kernel:
    """Put summands together as one kernel.

    Parameters
    ----------
    parts : iterable of Summand
        At least one.

    Returns
    -------
    Kernel

    Examples
    --------
    >>> from stk import SubsetTreeKernel, SubtreeKernel
    >>> weighted_sum([Summand(1, SubsetTreeKernel()), Summand(0.5, SubtreeKernel())]).diag(["(N dog)"])
    array([1.5])
    """
    operands: list[Any] = [_as_operand(summand) for summand in parts]
    if not any(isinstance(operand, Kernel) for operand in operands):
        return Product(sum(operands), Constant())
    return reduce(Sum, operands)
