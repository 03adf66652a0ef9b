"""The most similar examples, exactly, without the matrix."""

from functools import partial
from typing import NamedTuple

import numpy as np

from stk.matrices._nearest import offer
from stk.matrices.blocks import Place, Tiles
from stk.utils.checks import check_count
from stk.utils.memory import check_fits


class Nearest(NamedTuple):
    """A row for each example, the most similar first. Of equal values, the earlier position comes first."""

    similarities: np.ndarray
    positions: np.ndarray

    @classmethod
    def none(cls, rows: int, k: int) -> "Nearest":
        return cls(np.full((rows, k), -np.inf), np.full((rows, k), -1, np.int64))


def _in_tile(k: int, skips_self: bool, place: Place, tile: np.ndarray) -> list[tuple[slice, Nearest]]:
    """Each tile is cut down where it is computed, so that a cluster sends back little."""
    if skips_self and place.rows == place.columns:
        np.fill_diagonal(tile, -np.inf)
    found = []
    for own, other in [place[:2], place[1::-1]][: 1 + place.is_mirrored]:
        found.append((own, Nearest.none(own.stop - own.start, min(k, other.stop - other.start))))
        offer(np.ascontiguousarray(tile), len(found) == 2, other.start, *found[-1][1])
    return found


def nearest(tiles: Tiles, k: int, skips_self: bool) -> Nearest:
    k = min(check_count("k", k), max(tiles.shape[1] - skips_self, 0))
    check_fits((tiles.shape[0], 2 * k), np.float64)
    best = Nearest.none(tiles.shape[0], k)
    for found in tiles.each(partial(_in_tile, k, skips_self)) if k else ():
        for rows, more in found:
            both = [np.hstack([kept[rows], new]) for kept, new in zip(best, more, strict=True)]
            order = np.argsort(-both[0], axis=1, kind="stable")[:, :k]
            for kept, joined in zip(best, both, strict=True):
                kept[rows] = np.take_along_axis(joined, order, axis=1)
    return best
