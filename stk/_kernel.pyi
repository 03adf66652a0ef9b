from collections.abc import Callable

import numpy as np

from stk._core._forest import Forest
from stk._core._tile import Tile

WIDTHS: tuple[str, ...]

class Loop:
    def __init__(self, lam: float, mu: float, sigma: float, word: float, leaf: float, width: str) -> None: ...
    def fill(
        self,
        rows: Forest,
        begin: int,
        end: int,
        tile: Tile,
        row_scales: np.ndarray,
        column_scales: np.ndarray,
        out: np.ndarray,
        symmetric: bool,
        wide: bool,
        cancelled: Callable[[], bool],
    ) -> None: ...
    def pairs(
        self,
        rows: Forest,
        columns: Forest,
        begin: int,
        end: int,
        out: np.ndarray,
        wide: bool,
        cancelled: Callable[[], bool],
    ) -> None: ...
    def attribute(
        self, row: Forest, tile: Tile, weights: np.ndarray, out: np.ndarray, wide: bool, cancelled: Callable[[], bool]
    ) -> None: ...
