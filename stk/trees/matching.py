"""The subtrees that two trees have in common, matched one to one."""

from collections import defaultdict
from typing import Any

import numpy as np

from stk.trees.tree import Tree


class _Subtrees:
    """For each node, a number that equal subtrees share, and its subtree's size."""

    def __init__(self, tree: Tree, numbering: dict[Any, int], ignores_leaves: bool) -> None:
        self.numbers: list[int] = []
        self.sizes: list[int] = []
        self._is_matched = np.zeros(tree.n_nodes, bool)

        def visit(label: str, children: list[int]) -> int:
            shown_label = None if ignores_leaves and not children else label
            key = (shown_label, *(self.numbers[child] for child in children))
            self.numbers.append(numbering.setdefault(key, len(numbering)))
            self.sizes.append(1 + sum(self.sizes[child] for child in children))
            return len(self.numbers) - 1

        tree.fold(visit)

    def is_matched(self, node: int) -> bool:
        return bool(self._is_matched[node])

    def match(self, node: int) -> None:
        self._is_matched[node + 1 - self.sizes[node] : node + 1] = True  # in post-order a subtree is one run


def shared_subtrees(a: Tree, b: Tree, smallest: int, *, ignores_leaves: bool = False) -> list[tuple[int, int]]:
    """The roots, in post-order, of equal subtrees of two trees. The largest are matched first, and none twice."""
    numbering: dict[Any, int] = {}
    first = _Subtrees(a, numbering, ignores_leaves)
    second = _Subtrees(b, numbering, ignores_leaves)
    candidates = defaultdict(list)
    for node in reversed(range(b.n_nodes)):
        candidates[second.numbers[node]].append(node)
    matches = []
    for node in sorted(range(a.n_nodes), key=lambda node: -first.sizes[node]):
        if first.sizes[node] < smallest:
            break
        others = candidates[first.numbers[node]]
        while others and not first.is_matched(node):
            other = others.pop()
            if not second.is_matched(other):
                first.match(node)
                second.match(other)
                matches.append((node, other))
    return matches
