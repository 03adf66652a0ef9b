"""A matrix on disk, written tile by tile under another name, and taken up again after an interruption."""

import hashlib
import io
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from tqdm import tqdm

from stk.io.text import StrPath, check_writable
from stk.kernels.packing import pack_kernel
from stk.matrices.blocks import Place, Tiles, store_tile
from stk.trees.tree import Tree
from stk.utils.cluster import MISSING_DASK, has_cluster
from stk.utils.memory import gigabytes

SUFFIXES = (".npy", ".zarr")
_SECONDS_BETWEEN_MARKS = 2


def _fingerprint(tiles: Tiles) -> str:
    """Of everything that decides the tiles."""
    digest = hashlib.sha256()
    settings = [pack_kernel(tiles.kernel), tiles.shape, tiles.is_symmetric, tiles.block, tiles.dtype.str]
    digest.update(json.dumps(settings, default=lambda value: np.asarray(value).tolist()).encode())
    for examples in [tiles.rows] + [tiles.columns] * (not tiles.is_symmetric):
        for tree in examples:
            if not isinstance(tree, Tree):
                raise TypeError("only a matrix of trees can be resumed; pass a memory-mapped array as out")
            digest.update("\0".join(tree.labels).encode("utf-8", "replace") + bytes(tree.arities))
    return digest.hexdigest()


class _NumpyFile:
    """Until the matrix is whole, the place of its header holds the progress, so that NumPy refuses the file."""

    def __init__(self, path: Path, tiles: Tiles) -> None:
        header, self._path, self._tiles = io.BytesIO(), path, tiles
        np.lib.format.write_array_header_1_0(
            header, {"descr": tiles.dtype.str, "fortran_order": False, "shape": tiles.shape}
        )
        self._header = header.getvalue()

    def progress(self) -> str:
        with self._path.open("rb") as file:
            return file.read(len(self._header)).decode("latin-1").strip()

    def create(self) -> None:
        with self._path.open("wb") as file:
            file.truncate(len(self._header) + self._tiles.shape[0] * self._tiles.shape[1] * self._tiles.dtype.itemsize)

    def __setitem__(self, place: tuple[slice, slice], values: np.ndarray) -> None:
        # Plain writes report a full disk, where a memory map would crash.
        with self._path.open("r+b") as file:
            for row, line in enumerate(np.ascontiguousarray(values), place[0].start):
                file.seek(len(self._header) + (row * self._tiles.shape[1] + place[1].start) * line.itemsize)
                file.write(line)

    def write(self, first: int) -> Iterator[None]:
        return self._tiles.store(self, first)

    def mark(self, progress: str | None) -> None:
        with self._path.open("r+b") as file:
            os.fsync(file.fileno())
            file.write(self._header if progress is None else progress.ljust(len(self._header)).encode())


def _store_in_zarr(path: Path, place: Place, tile: np.ndarray) -> None:
    import zarr

    store_tile(zarr.open_array(path, mode="r+"), place, tile)


class _ZarrFolder:
    """Workers write their own tiles. Tiles that are not written yet read as NaN."""

    def __init__(self, path: Path, tiles: Tiles) -> None:
        try:
            import zarr
        except ImportError:
            raise ImportError(MISSING_DASK.replace("a cluster needs Dask", "a .zarr folder needs Zarr")) from None
        self._path, self._tiles, self._zarr = path, tiles, zarr

    def progress(self) -> str:
        is_begun = (self._path / "zarr.json").exists()
        return str(self._zarr.open_array(self._path).attrs.get("unfinished")) if is_begun else ""

    def create(self) -> None:
        tiles = self._tiles
        self._zarr.create_array(  # kernel values hardly compress
            self._path, shape=tiles.shape, chunks=(tiles.block, tiles.block), dtype=tiles.dtype, fill_value=np.nan,
            compressors=None, overwrite=True,
        )  # fmt: skip

    def write(self, first: int) -> Iterator[None]:
        if has_cluster():
            return self._tiles.each(partial(_store_in_zarr, self._path), first)
        return self._tiles.store(self._zarr.open_array(self._path, mode="r+"), first)

    def mark(self, progress: str | None) -> None:
        self._zarr.open_array(self._path, mode="r+").attrs.put({} if progress is None else {"unfinished": progress})


def _write(tiles: Tiles, target: Path, unfinished: Path) -> None:
    store: Any = (_ZarrFolder if target.suffix.lower() == ".zarr" else _NumpyFile)(unfinished, tiles)
    label = f"unfinished {_fingerprint(tiles)} "
    progress = store.progress() if unfinished.exists() else ""
    first = int(progress.removeprefix(label)) if progress.startswith(label) else 0
    size = tiles.shape[0] * tiles.shape[1] * tiles.dtype.itemsize * (1 - first / max(len(tiles.places), 1))
    if size > (free := shutil.disk_usage(target.parent).free):
        raise OSError(
            f"{target} needs {gigabytes(size)} and its disk has {gigabytes(free)} free; "
            "use --dtype float32, another disk, `stk nearest` or TreeNystroem"
        )
    if not first:
        store.create()
    done, marked = first, time.monotonic()
    try:
        for _ in tqdm(store.write(first), "tiles", len(tiles.places), False, initial=first, disable=None, delay=1):
            done += 1
            if time.monotonic() - marked > _SECONDS_BETWEEN_MARKS:
                store.mark(f"{label}{done}")
                marked = time.monotonic()
    except BaseException:
        with suppress(OSError):  # which would hide the first error
            store.mark(f"{label}{done}")
        raise
    store.mark(None)
    if target.is_dir():
        shutil.rmtree(target)
    unfinished.replace(target)


def write_matrix(tiles: Tiles, path: StrPath) -> Any:
    """Write a .npy file or a .zarr folder, which appears only once it is whole, and open it for reading."""
    target = Path(path).resolve()
    if target.suffix.lower() not in SUFFIXES:
        raise ValueError(f"cannot write a matrix to {path}; the name must end in {' or '.join(SUFFIXES)}")
    is_zarr = target.suffix.lower() == ".zarr"
    if not (is_zarr and (target / "zarr.json").is_file() and (target / "c").is_dir()):  # an earlier matrix
        check_writable(target)
    lock = target.with_name(f"{target.name}.lock")
    try:
        with FileLock(lock, timeout=0):
            _write(tiles, target, target.with_name(f"{target.name}.partial"))
    except Timeout:
        raise ValueError(f"another run is writing {path}; wait for it, or choose another name") from None
    lock.unlink(missing_ok=True)
    return import_module("zarr").open_array(target, mode="r") if is_zarr else np.load(target, "r")
