"""Any kernel as a weighted sum: taken apart to learn or explain its weights, and put together again."""

from collections.abc import Iterable
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np

from stk.kernels.base import Column, Kernel, Product, Sum, as_kernel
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
    is_weighted: bool = False  # whether a number was written beside the kernel, even 1

    def select(self, X: Any) -> Any:
        """What `kernel` reads of examples that suit the whole sum."""
        return reduce(column_of, self.columns, as_examples(X))


def _opened(summand: Summand) -> list[Summand] | None:
    """The summands one level further in, or None if there are none."""
    kernel = summand.kernel
    if isinstance(kernel, Sum):
        inner = []
        for part in kernel._parts():
            if isinstance(part.kernel, Kernel):
                inner.append(summand._replace(kernel=part.kernel))
            elif part.kernel:  # Python's sum() starts from 0
                inner.append(Summand(summand.weight * part.kernel, Constant(), is_weighted=True))
        return inner
    if isinstance(kernel, Product):
        operands = [part.kernel for part in kernel._parts()]
        numbers = [operand for operand in operands if not isinstance(operand, Kernel)]
        factors = [operand for operand in operands if isinstance(operand, Kernel)]
        if numbers:
            weight = summand.weight * prod(numbers)
            return [Summand(weight, reduce(Product, factors), summand.columns, is_weighted=True)]
    if isinstance(kernel, Column):
        return [summand._replace(kernel=as_kernel(kernel.kernel), columns=(*summand.columns, kernel.column))]
    return None


def _innermost(summand: Summand) -> list[Summand]:
    inner = _opened(summand)
    if inner is None:
        return [summand]
    return [found for part in inner for found in _innermost(part)]


def summands(kernel: Kernel) -> list[Summand]:
    """Take a kernel apart, through its sums, its numeric factors and its columns.

    Parameters
    ----------
    kernel : Kernel
        One that is not a sum is its own only summand.

    Returns
    -------
    list of Summand
        In the order in which they were written.

    Examples
    --------
    >>> from stk import SubsetTreeKernel, VectorKernel
    >>> summands(SubsetTreeKernel().on(0) + 3 * VectorKernel().on(1))[1]
    Summand(weight=3.0, kernel=VectorKernel(), columns=(1,), is_weighted=True)
    """
    return _innermost(Summand(1.0, kernel))


def _as_operand(summand: Summand) -> Kernel | float:
    if isinstance(summand.kernel, Constant):
        return float(summand.weight)
    kernel = reduce(Column, reversed(summand.columns), summand.kernel)
    if summand.weight == 1 and not summand.is_weighted:
        return kernel
    return Product(float(summand.weight), kernel)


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
