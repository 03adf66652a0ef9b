from collections.abc import Callable
from enum import IntEnum

import numpy as np

from stk.trees.tree import Tree

class Grouping(IntEnum):
    BY_LABEL = 0
    BY_PRODUCTION = 1
    BY_SUBTREE = 2

class Forest:
    grouping: Grouping
    terms: list[tuple[str, int | None]]
    starts: np.ndarray
    def __init__(
        self,
        trees: list[Tree],
        grouping: Grouping,
        leaves: bool,
        mu: float,
        word_class: Callable[[str], int] | None,
        every_node: bool,
    ) -> None: ...
    def __len__(self) -> int: ...
    def relate(
        self,
        concept_start: np.ndarray,
        concepts: np.ndarray,
        probe_start: np.ndarray,
        probes: np.ndarray,
        probe_weights: np.ndarray,
    ) -> None: ...
