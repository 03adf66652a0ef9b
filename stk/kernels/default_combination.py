"""The kernel that the commands use for lines of SVM-Light-TK and KeLP with several trees, pairs or vectors."""

from collections.abc import Sequence
from typing import Any

from sklearn.base import clone

from stk.kernels.base import Kernel
from stk.kernels.combinations import PairKernel
from stk.kernels.geometry import NormalizedKernel
from stk.kernels.sums import Summand, weighted_sum
from stk.kernels.vector_kernel import VectorKernel


def _vector_kernel(normalize: bool) -> Kernel:
    if not normalize:
        return VectorKernel("linear")
    # Without the constant, vectors that differ only in length, such as any two positive numbers, would be the same.
    return NormalizedKernel(VectorKernel("linear") + 1)


def default_combination(tree_kernel: Kernel, columns: Sequence[Any] | None) -> Kernel:
    """The sum of a kernel on each column, as with SVM-Light-TK's ``-C + -W S``.

    Trees have `tree_kernel`. Vectors have the normalised x.y + 1, or x.y if the tree kernel is not normalised.
    A column of pairs has `PairKernel` of either.

    Parameters
    ----------
    tree_kernel : Kernel
        The kernel for each column of trees.
    columns : sequence or None
        Each has a `kind`, which is "tree" for trees, and a `depth`, which is 1 for pairs and 2 for pairs of pairs.
        With one column an example is the cell itself, and with none it is a tree.

    Returns
    -------
    Kernel
    """
    if not columns:
        return tree_kernel
    normalize = getattr(tree_kernel, "normalize", True)
    kernels = []
    for column in columns:
        kernel = clone(tree_kernel) if column.kind == "tree" else _vector_kernel(normalize)
        for _ in range(column.depth):
            kernel = PairKernel(kernel)
        kernels.append(kernel)
    if len(kernels) == 1:
        return kernels[0]
    return weighted_sum(Summand(1, kernel, (position,)) for position, kernel in enumerate(kernels))
