"""Sets of features as flat trees, so that the tree index serves as their inverted index."""

from collections.abc import Iterable

from stk.kernels.tree_kernels import SubtreeKernel
from stk.trees.tree import Tree


def bag(features: Iterable[str]) -> Tree:
    distinct = sorted(set(features))
    return Tree.from_postorder([*distinct, "BAG"], [0] * len(distinct) + [len(distinct)])


def bag_kernel(n_jobs: int | None) -> SubtreeKernel:
    """The cosine of two sets, with one more feature that only equal sets share."""
    return SubtreeKernel(lam=1, leaves=True, n_jobs=n_jobs)


def ngrams(words: list[str]) -> list[str]:
    """Words and pairs of words, with the start and the end of the text as words."""
    return words + [f"{first} {second}" for first, second in zip(["", *words], [*words, ""], strict=True)]
