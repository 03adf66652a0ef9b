"""A Gram matrix as a Dask array."""

from typing import Any

import numpy as np

from stk.matrices.blocks import KeptExamples, Tiles, tile_values
from stk.utils.cluster import MISSING_DASK
from stk.utils.threads import one_thread


def _tile(rows: KeptExamples, columns: KeptExamples, dtype: Any) -> np.ndarray:
    with one_thread():  # Dask runs a task on each core already
        return tile_values(rows, columns, dtype)


def _block(kept: KeptExamples) -> KeptExamples:
    """As a task's result a block is sent once to each worker, where as a task's argument it would go with each tile."""
    return kept


def lazy_matrix(tiles: Tiles) -> Any:
    try:
        import dask.array
    except ImportError:
        raise ImportError(MISSING_DASK) from None
    if not tiles.places:
        return dask.array.empty(tiles.shape, dtype=tiles.dtype)

    def blocks(axis: int) -> dict[int, Any]:
        return {span.start: dask.delayed(_block, pure=False)(tiles.kept(axis, span)) for span in tiles.spans(axis)}

    row_blocks, chunks = blocks(0), {}
    column_blocks = row_blocks if tiles.is_symmetric else blocks(1)
    for rows, columns, is_mirrored in tiles.places:
        tile = dask.delayed(_tile, pure=False)(row_blocks[rows.start], column_blocks[columns.start], tiles.dtype)
        shape = (rows.stop - rows.start, columns.stop - columns.start)
        chunks[rows.start, columns.start] = chunk = dask.array.from_delayed(tile, shape, tiles.dtype)
        if is_mirrored:
            chunks[columns.start, rows.start] = chunk.T
    return dask.array.block([[chunks[row, column] for column in column_blocks] for row in row_blocks])
