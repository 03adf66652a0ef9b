"""The distinct subtrees of some trees, as the search for fragments reads them."""

from collections import defaultdict
from functools import cache, cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from stk.lexicon.tags import tag_kind
from stk.trees.tree import Tree
from stk.utils.lists import number_distinct

Production = tuple[str | None, ...]  # a label, then each child's, or None for a leaf


class Subtree(NamedTuple):
    """A label over the numbers of other subtrees. Equal leaves under different kinds of tag are told apart."""

    label: str
    kind: int | None  # of a leaf's tag
    children: tuple[int, ...]


class Subtrees:
    """Numbers the distinct subtrees of some trees, children first.

    Attributes
    ----------
    items : list of Subtree
    terms : list of Term
        The distinct labels, each with the kind of its tag if it is a leaf's.
    term_of, arities, first_child : ndarray
        For each subtree: its place in `terms`, its number of children, and where those start in `children`.
    children : ndarray
    """

    def __init__(self, trees: list[Tree], depth_decay: float) -> None:
        self._numbers: dict[Subtree, int] = {}
        self._tag_kind = cache(tag_kind)
        self._subtree_of: list[int] = []  # by node
        depths: list[int] = []
        for tree in trees:
            depths += self._add_tree(tree)
        self._decay = depth_decay ** (np.array(depths) / 2)
        self._node_subtrees = np.array(self._subtree_of, np.intp)
        self._sizes = np.array([tree.n_nodes for tree in trees], np.intp)

        self.items = list(self._numbers)
        self.terms, self.term_of = number_distinct((label, kind) for label, kind, _ in self.items)
        self.arities = np.array([len(subtree.children) for subtree in self.items], np.intp)
        self.first_child = self.arities.cumsum() - self.arities
        self.children = np.fromiter(chain.from_iterable(subtree.children for subtree in self.items), np.intp)

    def _add_tree(self, tree: Tree) -> list[int]:
        """Number a tree's subtrees, and return its nodes' depths."""
        labels = tree.labels
        arities = tree.arities
        depths = [0] * len(labels)
        tags = [""] * len(labels)  # the label above each node
        parents: list[int] = []  # each once for every child that has not been reached yet
        for node in reversed(range(len(labels))):
            if parents:
                parent = parents.pop()
                depths[node] = depths[parent] + 1
                tags[node] = labels[parent]
            parents.extend(repeat(node, arities[node]))

        orphans: list[int] = []
        for label, tag, arity in zip(labels, tags, arities, strict=True):
            first = len(orphans) - arity
            subtree = Subtree(label, None if arity else self._tag_kind(tag), tuple(orphans[first:]))
            number = self._numbers.setdefault(subtree, len(self._numbers))
            orphans[first:] = [number]
            self._subtree_of.append(number)
        return depths

    def totals(self, tree_weights: np.ndarray) -> np.ndarray:
        """Sum, over each subtree's occurrences, the weight of the tree times the decay with depth."""
        return np.bincount(self._node_subtrees, tree_weights.repeat(self._sizes) * self._decay, len(self.items))

    def production(self, subtree: Subtree) -> Production:
        """Return what two inner nodes must share to match in a subset tree."""
        children = [self.items[child] for child in subtree.children]
        return (subtree.label, *[child.label if child.children else None for child in children])

    @cached_property
    def by_production(self) -> dict[Production, np.ndarray]:
        """The numbers of the subtrees that have each production."""
        numbers = defaultdict(list)
        for number, subtree in enumerate(self.items):
            if subtree.children:
                numbers[self.production(subtree)].append(number)
        return {production: np.array(found, np.intp) for production, found in numbers.items()}
