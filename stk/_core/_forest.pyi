from collections.abc import Callable
from enum import IntEnum

import numpy as np

from stk.lexicon.similarity import Vocabulary
from stk.lexicon.tags import Term
from stk.trees.tree import Tree

class Grouping(IntEnum):
    BY_LABEL = 0
    BY_PRODUCTION = 1
    BY_SUBTREE = 2

class Forest:
    grouping: Grouping
    terms: list[Term]
    vocabulary: Vocabulary | None
    starts: np.ndarray
    n_nodes: int
    merges_leaves: bool
    def __init__(
        self,
        trees: list[Tree],
        grouping: Grouping,
        counts_leaves: bool,
        mu: float,
        tag_kind: Callable[[str], int] | None,
    ) -> None: ...
    def __len__(self) -> int: ...
    def relate(
        self,
        holders: np.ndarray,
        concepts: np.ndarray,
        probers: np.ndarray,
        probes: np.ndarray,
        probe_weights: np.ndarray,
    ) -> None: ...
