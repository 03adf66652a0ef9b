"""The two forms of a matrix on disk. Each is written block by block, and records how far it has got."""

import io
import os
from collections.abc import Generator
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
        with self._path.open("wb") as file:
            file.truncate(len(self._header) + self._blocks.n_bytes)

    def __setitem__(self, place: tuple[slice, slice], values: np.ndarray) -> None:
        # Plain writes report a full disk, where a memory map would crash.
        rows, columns = place
        with self._path.open("r+b") as file:
            for row, line in enumerate(np.ascontiguousarray(values), rows.start):
                file.seek(len(self._header) + (row * self._blocks.shape[1] + columns.start) * line.itemsize)
                file.write(line)

    def write(self, first: int) -> Generator[None, None, None]:
        """Yield as each block from number `first` is stored."""
        return self._blocks.store(self, first)

    def mark(self, progress: str | None) -> None:
        """Record the progress, or with None that the matrix is whole."""
        with self._path.open("r+b") as file:
            os.fsync(file.fileno())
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

    def mark(self, progress: str | None) -> None:
        """Record the progress, or with None that the matrix is whole."""
        attributes = {} if progress is None else {"unfinished": progress}
        _zarr().open_array(self._path, mode="r+").attrs.put(attributes)
