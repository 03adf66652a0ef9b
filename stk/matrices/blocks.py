"""A matrix as blocks, each of which needs two runs of examples and little memory."""

import math
import mmap
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from stk.utils.cluster import Shared, has_cluster, map_tasks
from stk.utils.errors import KernelOverflowError, parameter
from stk.utils.examples import count, part_of, spans
from stk.utils.memory import check_fits

Result = TypeVar("Result")
BLOCK_SIZE = 3072  # examples; a block of doubles is 75 MB
_TRANSPOSED_AT_ONCE = 64  # rows
_STORED_AT_ONCE = 256  # rows


class AnyKernel(Protocol):
    """What this package needs of a kernel."""

    def checked(self, X: Any) -> Any:
        """The examples in the form that the kernel reads."""

    def against(self, Y: Any) -> Any:
        """Y prepared as columns: called with examples, or `between` other prepared ones, it gives their rows."""

    def fingerprint(self) -> str:
        """A text that differs between kernels whose parameters give different values."""


class KeptExamples:
    """Examples that others are compared with. Their index is built on first use, and never pickled."""

    def __init__(self, kernel: Any, examples: Any) -> None:
        self.kernel = kernel
        self.examples = examples

    @cached_property
    def gram(self) -> Any:
        """The function from other examples to their kernel values with these."""
        return self.kernel.against(self.examples)

    def __reduce__(self) -> tuple[Any, ...]:
        return KeptExamples, (self.kernel, self.examples)


class Place(NamedTuple):
    """Where a block stands in its matrix."""

    rows: slice
    columns: slice
    is_mirrored: bool  # whether the block also stands, transposed, above the diagonal


def checked_dtype(dtype: Any) -> np.dtype:
    """A floating-point dtype, which is float64 for None."""
    if np.dtype(dtype).kind != "f":
        raise ValueError(
            f"kernel values need a floating-point {parameter('dtype')}, such as float32, not {np.dtype(dtype)}"
        )
    return np.dtype(dtype)


def block_values(rows: Any, columns: KeptExamples, dtype: Any) -> np.ndarray:
    """One block. `rows` are examples, or `KeptExamples` with an index of their own."""
    values = columns.gram.between(rows.gram) if isinstance(rows, KeptExamples) else columns.gram(rows)
    try:
        with np.errstate(over="raise"):
            return values.astype(dtype, copy=False)
    except FloatingPointError:
        raise KernelOverflowError(f"a kernel value is past the range of {dtype}; normalise, or use float64") from None


def _use_block(use: Callable[..., Result], place: Place, rows: Any, columns: KeptExamples, dtype: Any) -> Result:
    return use(place, block_values(rows, columns, dtype))


def _with_place(place: Place, block: np.ndarray) -> tuple[Place, np.ndarray]:
    return place, block


def _even_size(length: int) -> int:
    """The side of the fewest equal blocks that cover a length. Zarr stores a short last block at full size."""
    if not length:
        return 1
    return math.ceil(length / math.ceil(length / BLOCK_SIZE))


class Blocks:
    """The blocks of ``kernel.gram(X, Y)``; of a symmetric matrix, those on and below the diagonal."""

    def __init__(
        self, kernel: AnyKernel, X: Any, Y: Any = None, dtype: Any = np.float64, size: int | None = None
    ) -> None:
        self.kernel = kernel
        self.dtype = checked_dtype(dtype)
        self.is_symmetric = Y is None or Y is X
        self.rows = kernel.checked(X)
        self.columns = self.rows if self.is_symmetric else kernel.checked(Y)
        self.shape = (count(self.rows), count(self.columns))
        self.n_bytes = self.shape[0] * self.shape[1] * self.dtype.itemsize
        self.block_shape = (size or _even_size(self.shape[0]), size or _even_size(self.shape[1]))
        self.row_spans = spans(self.shape[0], self.block_shape[0])
        self.column_spans = spans(self.shape[1], self.block_shape[1])

    @cached_property
    def places(self) -> list[Place]:
        """Column by column, so that each row meets its columns in rising order."""
        return [
            Place(rows, columns, self.is_symmetric and rows != columns)
            for columns in self.column_spans
            for rows in self.row_spans
            if not self.is_symmetric or rows.start >= columns.start
        ]

    def kept(self, examples: Any, span: slice) -> KeptExamples:
        """A run of `rows` or of `columns`, to be indexed where it is used."""
        return KeptExamples(self.kernel, part_of(examples, span))

    def _local_operands(self, places: list[Place]) -> Iterator[tuple[Any, Shared]]:
        """Only the index of the columns at hand is kept."""
        span = None
        for place in places:
            if place.columns != span:
                span = place.columns
                columns = Shared(self.kept(self.columns, span))
            is_diagonal = self.is_symmetric and not place.is_mirrored
            rows = columns if is_diagonal else part_of(self.rows, place.rows)
            yield rows, columns

    def _shared_operands(self, places: list[Place]) -> Iterator[tuple[Shared, Shared]]:
        """Every run is sent and indexed once, since a cluster has the memory to keep them all."""
        columns = {span.start: Shared(self.kept(self.columns, span)) for span in self.column_spans}
        rows = columns
        if not self.is_symmetric:
            rows = {span.start: Shared(self.kept(self.rows, span)) for span in self.row_spans}
        for place in places:
            yield rows[place.rows.start], columns[place.columns.start]

    def each(self, use: Callable[..., Any] = _with_place, first: int = 0) -> Generator[Any, None, None]:
        """``use(place, block)`` for each block from number `first`, called where the block is computed."""
        places = self.places[first:]
        shares_rows = has_cluster() and len(self.column_spans) > 1
        operands = self._shared_operands(places) if shares_rows else self._local_operands(places)
        calls = ((use, place, *pair, self.dtype) for place, pair in zip(places, operands, strict=True))
        return map_tasks(_use_block, calls)

    def store(self, out: Any, first: int = 0) -> Generator[None, None, None]:
        """Yield as each block is stored. That takes as long as computing one, so the two overlap."""
        with ThreadPoolExecutor(1) as writer:
            writing = None
            for place, block in self.each(first=first):
                if writing:
                    yield writing.result()
                writing = writer.submit(store_block, out, place, block)
            if writing:
                yield writing.result()

    def fill(self, out: Any = None) -> Any:
        """The whole matrix, in `out` or in a new array."""
        if out is None:
            check_fits(self.shape, self.dtype)
            out = np.empty(self.shape, self.dtype)
        if tuple(getattr(out, "shape", ())) != self.shape:
            raise ValueError(f"out must be an array of shape {self.shape}, not {getattr(out, 'shape', out)!r:.60}")
        for _ in self.store(out):
            pass
        if isinstance(out, np.memmap):
            out.flush()
        return out


def copy_transposed(block: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Copy ``block.T`` in strips that stay in the cache, which is several times faster than NumPy's own copy."""
    for strip in spans(len(block), _TRANSPOSED_AT_ONCE):
        out[:, strip] = block[strip].T
    return out


def store_block(out: Any, place: Place, block: np.ndarray) -> None:
    """Put a block, and its mirror image if it has one, in an array-like store."""
    _store(out, place.rows, place.columns, block)
    if not place.is_mirrored:
        return
    # A store with chunks would write each of them again for every strip.
    height = block.shape[1] if getattr(out, "chunks", None) else _STORED_AT_ONCE
    for strip in spans(block.shape[1], height):
        part = block[:, strip]
        mirror_image = copy_transposed(part, np.empty(part.shape[::-1], block.dtype))
        _store(out, _shifted(strip, place.columns.start), place.rows, mirror_image)


def _shifted(span: slice, offset: int) -> slice:
    return slice(span.start + offset, span.stop + offset)


def _store(out: Any, rows: slice, columns: slice, values: np.ndarray) -> None:
    writes_through = getattr(out, "mode", None) in ("r+", "w+")
    mapping = getattr(out, "_mmap", None) if writes_through else None
    if mapping is None or not hasattr(mmap, "MADV_DONTNEED"):
        out[rows, columns] = values
        return
    for strip in spans(len(values), _STORED_AT_ONCE):
        out[_shifted(strip, rows.start), columns] = values[strip]
        mapping.madvise(mmap.MADV_DONTNEED)  # written pages stay in the file, and stop counting as this process's
