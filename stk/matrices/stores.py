"""The two forms of a matrix on disk. Each is written block by block, and records how far it has got."""

import io
import os
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stk.matrices.blocks import Blocks, Place, store_block
from stk.utils.cluster import has_cluster, import_dask_extra


class NumpyFile:
    """Until the matrix is whole, the place of its header holds the progress, so that NumPy refuses the file."""

    def __init__(self, path: Path, blocks: Blocks) -> None:
        header = io.BytesIO()
        description = {"descr": blocks.dtype.str, "fortran_order": False, "shape": blocks.shape}
        np.lib.format.write_array_header_1_0(header, description)
        self._header = header.getvalue()
        self._path = path
        self._blocks = blocks

    @staticmethod
    def open(path: Path) -> Any:
        """A finished matrix, for reading."""
        return np.load(path, "r")

    def progress(self) -> str:
        """What `mark` last recorded."""
        with self._path.open("rb") as file:
            return file.read(len(self._header)).decode("latin-1").strip()

    def create(self) -> None:
        """Start with no blocks."""
        size = self._offset(self._blocks.shape[0], 0)
        with self._path.open("wb") as file:
            file.truncate(size)
            if sys.platform == "linux":
                with suppress(OSError):  # not every file system can
                    os.posix_fallocate(file.fileno(), 0, size)  # so that scattered rows lie in order on the disk

    def _offset(self, row: int, column: int) -> int:
        return len(self._header) + (row * self._blocks.shape[1] + column) * self._blocks.dtype.itemsize

    def __setitem__(self, place: tuple[slice, slice], values: np.ndarray) -> None:
        # Plain writes report a full disk, where a memory map would crash.
        rows, columns = place
        with self._path.open("r+b") as file:
            for row, line in enumerate(np.ascontiguousarray(values), rows.start):
                file.seek(self._offset(row, columns.start))
                file.write(line)
        rows_are_finished = columns.stop == self._blocks.shape[1]
        if rows_are_finished and sys.platform == "linux":
            self._flusher.submit(self._send_to_disk, rows)

    def _send_to_disk(self, rows: slice) -> None:
        """Have the disk work while the next rows are computed, so that `sync` has little to wait for."""
        start = self._offset(rows.start, 0)
        with self._path.open("rb") as file:
            os.posix_fadvise(file.fileno(), start, self._offset(rows.stop, 0) - start, os.POSIX_FADV_DONTNEED)

    def write(self, first: int) -> Generator[None, None, None]:
        """Yield as each block from number `first` is stored."""
        with ThreadPoolExecutor(1) as self._flusher:
            yield from self._blocks.store(self, first)

    def sync(self) -> None:
        """Wait until the blocks that are stored would outlast a loss of power."""
        with self._path.open("r+b") as file:
            os.fsync(file.fileno())

    def mark(self, progress: str | None) -> None:
        """Record the progress, or with None that the matrix is whole."""
        with self._path.open("r+b") as file:
            file.write(self._header if progress is None else progress.ljust(len(self._header)).encode())


def _zarr() -> Any:
    return import_dask_extra("zarr", "a .zarr folder")


def _store_in_zarr(path: Path, place: Place, block: np.ndarray) -> None:
    store_block(_zarr().open_array(path, mode="r+"), place, block)


class ZarrFolder:
    """A chunk for each block, so that workers write their own. Blocks that are not written yet read as NaN."""

    def __init__(self, path: Path, blocks: Blocks) -> None:
        self._path = path
        self._blocks = blocks

    @staticmethod
    def open(path: Path) -> Any:
        """A finished matrix, for reading."""
        return _zarr().open_array(path, mode="r")

    def progress(self) -> str:
        """What `mark` last recorded."""
        is_begun = (self._path / "zarr.json").exists()
        return str(self.open(self._path).attrs.get("unfinished")) if is_begun else ""

    def create(self) -> None:
        """Start with no blocks."""
        _zarr().create_array(
            self._path,
            shape=self._blocks.shape,
            chunks=self._blocks.block_shape,
            dtype=self._blocks.dtype,
            fill_value=np.nan,
            compressors=None,  # kernel values hardly compress
            overwrite=True,
        )

    def write(self, first: int) -> Generator[None, None, None]:
        """Yield as each block from number `first` is stored."""
        if has_cluster():
            return self._blocks.each(partial(_store_in_zarr, self._path), first)
        return self._blocks.store(_zarr().open_array(self._path, mode="r+"), first)

    def sync(self) -> None:
        """Zarr closes each chunk's file, and leaves the rest to the system."""

    def mark(self, progress: str | None) -> None:
        """Record the progress, or with None that the matrix is whole."""
        attributes = {} if progress is None else {"unfinished": progress}
        _zarr().open_array(self._path, mode="r+").attrs.put(attributes)
