"""Kernels between pairs of examples."""

from typing import Any, ClassVar

import numpy as np

from stk.kernels.base import Combination, Part, Values, as_kernel, in_place
from stk.utils.checks import Constraints, one_of


def _straight_and_crossed(kernel: Any) -> list[Part]:
    """For examples (a, b) and (c, d): K(a, c), K(b, d), K(a, d) and K(b, c)."""
    inner = as_kernel(kernel)
    return [Part(inner, 0, 0), Part(inner, 1, 1), Part(inner, 0, 1), Part(inner, 1, 0)]


class PairKernel(Combination):
    """A kernel between pairs: K(a, c) + K(b, d) for the examples (a, b) and (c, d).

    Parameters
    ----------
    kernel : Kernel
        The kernel K between the members of pairs.
    combine : {"sum", "product"}, default="sum"
        With "product" the value is K(a, c) K(b, d).
    ordered : bool, default=True
        If False, the value for (a, b) and (d, c) is added, so that the order within a pair does not matter.

    References
    ----------
    S. Filice, G. Da San Martino and A. Moschitti, "Structural Representations for Learning Relations between Pairs
    of Texts", ACL 2015.

    Examples
    --------
    >>> from stk import PairKernel, SubsetTreeKernel
    >>> pairs = [("(N dog)", "(V barks)"), ("(N dog)", "(V runs)")]
    >>> PairKernel(SubsetTreeKernel()).gram(pairs)
    array([[2., 1.],
           [1., 2.]])
    """

    _constraints: ClassVar[Constraints] = {"combine": one_of("sum", "product")}

    def __init__(self, kernel: Any, *, combine: str = "sum", ordered: bool = True) -> None:
        self.kernel = kernel
        self.combine = combine
        self.ordered = ordered

    def _parts(self) -> list[Part]:
        parts = _straight_and_crossed(self.kernel)
        return parts[:2] if self.ordered else parts

    def _merge(self, values: Values) -> np.ndarray:
        operation = np.add if self.combine == "sum" else np.multiply
        straight = in_place(operation, next(values), next(values))
        if self.ordered:
            return straight
        crossed = in_place(operation, next(values), next(values))
        return in_place(np.add, straight, crossed)


class PreferenceKernel(Combination):
    """For re-ranking, where the example (a, b) says that a is better than b.

    Its value for (a, b) and (c, d) is K(a, c) + K(b, d) - K(a, d) - K(b, c).

    Parameters
    ----------
    kernel : Kernel
        The kernel K between candidates.

    References
    ----------
    L. Shen and A. Joshi, "An SVM-based Voting Algorithm with Application to Parse Reranking", CoNLL 2003.

    Examples
    --------
    >>> from stk import PreferenceKernel, SubsetTreeKernel
    >>> preferences = [("(N dog)", "(N cat)"), ("(N cat)", "(N dog)")]
    >>> PreferenceKernel(SubsetTreeKernel()).gram(preferences)
    array([[ 2., -2.],
           [-2.,  2.]])
    """

    def __init__(self, kernel: Any) -> None:
        self.kernel = kernel

    def _parts(self) -> list[Part]:
        return _straight_and_crossed(self.kernel)

    def _merge(self, values: Values) -> np.ndarray:
        straight = in_place(np.add, next(values), next(values))
        crossed = in_place(np.add, next(values), next(values))
        return in_place(np.subtract, straight, crossed)
