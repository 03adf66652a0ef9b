"""The most similar examples, exactly, without the matrix."""

from functools import partial
from typing import NamedTuple

import numpy as np

from stk.matrices._nearest import offer
from stk.matrices.blocks import Blocks, Place
from stk.utils.checks import check_count
from stk.utils.memory import check_fits


class Nearest(NamedTuple):
    """A row for each example, the most similar first. Of equal values, the earlier position comes first.

    Attributes
    ----------
    similarities : ndarray of shape (n_examples, k)
        The kernel values.
    positions : ndarray of shape (n_examples, k)
        Where those neighbours stand among the examples that were searched.
    """

    similarities: np.ndarray
    positions: np.ndarray


def _no_neighbours(rows: int, k: int) -> Nearest:
    return Nearest(np.full((rows, k), -np.inf), np.full((rows, k), -1, np.int64))


def _best_in_block(block: np.ndarray, by_column: bool, first_position: int, k: int) -> Nearest:
    examples, candidates = block.shape[::-1] if by_column else block.shape
    best = _no_neighbours(examples, min(k, candidates))
    offer(block, by_column, first_position, best.similarities, best.positions)
    return best


def _neighbours_in_block(k: int, skips_self: bool, place: Place, block: np.ndarray) -> list[tuple[slice, Nearest]]:
    """Each block is cut down where it is computed, so that a cluster sends back little."""
    block = np.ascontiguousarray(block)
    if skips_self and place.rows == place.columns:
        np.fill_diagonal(block, -np.inf)
    found = [(place.rows, _best_in_block(block, False, place.columns.start, k))]
    if place.is_mirrored:
        found.append((place.columns, _best_in_block(block, True, place.rows.start, k)))
    return found


def _merge(best: Nearest, rows: slice, more: Nearest) -> None:
    similarities = np.hstack([best.similarities[rows], more.similarities])
    positions = np.hstack([best.positions[rows], more.positions])
    k = best.positions.shape[1]
    order = np.argsort(-similarities, axis=1, kind="stable")[:, :k]
    best.similarities[rows] = np.take_along_axis(similarities, order, axis=1)
    best.positions[rows] = np.take_along_axis(positions, order, axis=1)


def nearest(blocks: Blocks, k: int, skips_self: bool) -> Nearest:
    """The `k` largest values in each row, leaving out the diagonal if `skips_self`."""
    n_rows, n_columns = blocks.shape
    candidates = max(n_columns - 1, 0) if skips_self else n_columns
    k = min(check_count("k", k), candidates)
    check_fits((n_rows, 2 * k), np.float64)
    best = _no_neighbours(n_rows, k)
    if not k:
        return best
    for found in blocks.each(partial(_neighbours_in_block, k, skips_self)):
        for rows, more in found:
            _merge(best, rows, more)
    return best
