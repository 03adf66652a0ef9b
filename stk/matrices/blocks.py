"""A matrix as square tiles, each of which needs two blocks of examples and little memory."""

import mmap
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from stk.utils.cluster import Shared, has_cluster, map_tasks
from stk.utils.errors import KernelOverflowError
from stk.utils.examples import count, part_of
from stk.utils.memory import check_fits

if TYPE_CHECKING:
    from stk.kernels.base import Kernel, Prepared

Result = TypeVar("Result")
BLOCK = 3072  # examples; a tile of doubles is 75 MB


class KeptExamples:
    """Examples that others are compared with. Their index is built on first use, and never pickled."""

    def __init__(self, kernel: "Kernel", examples: Any) -> None:
        self.kernel, self.examples = kernel, examples

    @cached_property
    def gram(self) -> "Prepared":
        return self.kernel.against(self.examples)

    def __reduce__(self) -> tuple[Any, ...]:
        return KeptExamples, (self.kernel, self.examples)


class Place(NamedTuple):
    rows: slice
    columns: slice
    is_mirrored: bool  # whether the tile also stands, transposed, above the diagonal


def checked_dtype(dtype: Any) -> np.dtype:
    if np.dtype(dtype).kind != "f":
        raise ValueError(f"kernel values need a floating-point dtype, such as float32, not {np.dtype(dtype)}")
    return np.dtype(dtype)


def tile_values(rows: Any, columns: KeptExamples, dtype: Any) -> np.ndarray:
    """`rows` are examples, or a block with an index of its own."""
    values = columns.gram.between(rows.gram) if isinstance(rows, KeptExamples) else columns.gram(rows)
    try:
        with np.errstate(over="raise"):
            return values.astype(dtype, copy=False)
    except FloatingPointError:
        raise KernelOverflowError(f"a kernel value is past the range of {dtype}; normalise, or use float64") from None


def _use_tile(use: Callable[..., Result], place: Place, rows: Any, columns: KeptExamples, dtype: Any) -> Result:
    return use(place, tile_values(rows, columns, dtype))


def _itself(place: Place, tile: np.ndarray) -> tuple[Place, np.ndarray]:
    return place, tile


class Tiles:
    """The tiles of `kernel.gram(X, Y)`; of a symmetric matrix, those on and below the diagonal."""

    def __init__(self, kernel: "Kernel", X: Any, Y: Any = None, dtype: Any = np.float64, block: int = 0) -> None:
        self.kernel, self.dtype, self.block = kernel, checked_dtype(dtype), block or BLOCK
        self.is_symmetric = Y is None or Y is X
        self.rows = kernel.checked(X)
        self.columns = self.rows if self.is_symmetric else kernel.checked(Y)
        self.shape = count(self.rows), count(self.columns)

    def spans(self, axis: int) -> list[slice]:
        size = self.shape[axis]
        return [slice(start, min(start + self.block, size)) for start in range(0, size, self.block)]

    @cached_property
    def places(self) -> list[Place]:
        """Column by column, so that each row meets its columns in rising order."""
        return [
            Place(rows, columns, self.is_symmetric and rows != columns)
            for columns in self.spans(1)
            for rows in self.spans(0)
            if not self.is_symmetric or rows.start >= columns.start
        ]

    def kept(self, axis: int, span: slice) -> KeptExamples:
        return KeptExamples(self.kernel, part_of(self.columns if axis else self.rows, span))

    def _calls(self, use: Callable[..., Any], first: int) -> Iterator[tuple[Any, ...]]:
        """A cluster has the memory to keep every block's index. One process keeps only that of the columns at hand."""
        blocks: dict[tuple[int, int], Shared] = {}
        keeps_rows = has_cluster() and (self.is_symmetric or len(self.spans(1)) > 1)

        def block(axis: int, span: slice) -> Shared:
            if (key := (0 if self.is_symmetric else axis, span.start)) not in blocks:
                if not keeps_rows:
                    blocks.clear()
                blocks[key] = Shared(self.kept(axis, span))
            return blocks[key]

        for place in self.places[first:]:
            is_diagonal = self.is_symmetric and not place.is_mirrored
            rows = block(0, place.rows) if keeps_rows or is_diagonal else part_of(self.rows, place.rows)
            yield use, place, rows, block(1, place.columns), self.dtype

    def each(self, use: Callable[..., Any] = _itself, first: int = 0) -> Iterator[Any]:
        """`use(place, tile)` for each tile from number `first`, called where the tile is computed."""
        return map_tasks(_use_tile, self._calls(use, first))

    def store(self, out: Any, first: int = 0) -> Iterator[None]:
        """Yields as each tile is stored. That takes as long as computing one, so the two overlap."""
        with ThreadPoolExecutor(1) as writer:
            writing = None
            for place, tile in self.each(first=first):
                if writing:
                    yield writing.result()
                writing = writer.submit(store_tile, out, place, tile)
            if writing:
                yield writing.result()

    def fill(self, out: Any = None) -> Any:
        if out is None:
            check_fits(self.shape, self.dtype)
            out = np.empty(self.shape, self.dtype)
        if tuple(getattr(out, "shape", ())) != self.shape:
            raise ValueError(f"out must be an array of shape {self.shape}, not {getattr(out, 'shape', out)!r:.60}")
        deque(self.store(out), maxlen=0)
        if isinstance(out, np.memmap):
            out.flush()
        return out


def _transposed(tile: np.ndarray) -> np.ndarray:
    """In strips that stay in the cache, which is several times faster than NumPy's own copy."""
    result = np.empty(tile.shape[::-1], tile.dtype)
    for start in range(0, len(tile), 64):
        result[:, start : start + 64] = tile[start : start + 64].T
    return result


def store_tile(out: Any, place: Place, tile: np.ndarray) -> None:
    _store(out, place.rows, place.columns, tile)
    if place.is_mirrored:
        _store(out, place.columns, place.rows, _transposed(tile))


def _store(out: Any, rows: slice, columns: slice, values: np.ndarray) -> None:
    mapping = getattr(out, "_mmap", None) if getattr(out, "mode", None) in ("r+", "w+") else None
    if mapping is None or not hasattr(mmap, "MADV_DONTNEED"):
        out[rows, columns] = values
        return
    for start in range(0, len(values), 256):
        band = values[start : start + 256]
        out[rows.start + start : rows.start + start + len(band), columns] = band
        mapping.madvise(mmap.MADV_DONTNEED)  # written pages stay in the file, and stop counting as this process's
