"""Lists of trees as the plain arrays of a model file."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from stk.io.archive import State, checked_array
from stk.trees.tree import Tree
from stk.utils.lists import number_distinct


def pack_trees(trees: Sequence[Tree]) -> State:
    """Each distinct label once, and arrays of every node's label and arity and of every tree's size."""
    vocabulary, labels = number_distinct(label for tree in trees for label in tree.labels)
    return {
        "vocabulary": vocabulary,
        "labels": labels.astype(np.int32),
        "arities": np.array([arity for tree in trees for arity in tree.arities], np.int32),
        "sizes": np.array([tree.n_nodes for tree in trees], np.int32),
    }


def unpack_trees(state: State) -> list[Tree]:
    """The trees that `pack_trees` packed.

    Every index is checked, here or by `Tree.from_postorder`, because compiled code will trust the result.
    """
    vocabulary = state["vocabulary"]
    sizes = checked_array(state["sizes"], "i", (None,), "tree sizes")
    numbers = checked_array(state["labels"], "i", (int(sizes.sum()),), "tree labels")
    arities = checked_array(state["arities"], "i", numbers.shape, "tree arities").tolist()
    if (sizes < 1).any() or (numbers < 0).any() or (numbers >= len(vocabulary)).any():
        raise ValueError("a tree's size or label is out of range")
    labels = [vocabulary[number] for number in numbers.tolist()]
    bounds = pairwise([0, *sizes.cumsum().tolist()])
    return [Tree.from_postorder(labels[start:end], arities[start:end]) for start, end in bounds]
