"""A Gram matrix as a Dask array."""

from typing import Any

import numpy as np

from stk.matrices.blocks import Blocks, KeptExamples, block_values
from stk.utils.cluster import import_dask_extra
from stk.utils.threads import one_thread


def _block(rows: KeptExamples, columns: KeptExamples, dtype: Any) -> np.ndarray:
    with one_thread():  # Dask runs a task on each core already
        return block_values(rows, columns, dtype)


def _examples(kept: KeptExamples) -> KeptExamples:
    """As a task's result, examples are sent once to each worker. As an argument they would go with each block."""
    return kept


def lazy_matrix(blocks: Blocks) -> Any:
    """A Dask array with a chunk for each block."""
    dask = import_dask_extra("dask", "a lazy matrix")
    dask_array = import_dask_extra("dask.array", "a lazy matrix")
    if not blocks.places:
        return dask_array.empty(blocks.shape, dtype=blocks.dtype)

    def delayed_runs(examples: Any, spans: list[slice]) -> dict[int, Any]:
        return {span.start: dask.delayed(_examples, pure=False)(blocks.kept(examples, span)) for span in spans}

    row_runs = delayed_runs(blocks.rows, blocks.row_spans)
    column_runs = row_runs if blocks.is_symmetric else delayed_runs(blocks.columns, blocks.column_spans)
    chunks = {}
    for rows, columns, is_mirrored in blocks.places:
        block = dask.delayed(_block, pure=False)(row_runs[rows.start], column_runs[columns.start], blocks.dtype)
        shape = (rows.stop - rows.start, columns.stop - columns.start)
        chunk = dask_array.from_delayed(block, shape, blocks.dtype)
        chunks[rows.start, columns.start] = chunk
        if is_mirrored:
            chunks[columns.start, rows.start] = chunk.T
    return dask_array.block([[chunks[row, column] for column in column_runs] for row in row_runs])
