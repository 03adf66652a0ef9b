"""How much memory a job may plan on, and arrays that do not fit in it."""

import math
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from stk.utils.errors import argument

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_USABLE = 0.8
_ALWAYS_FITS = 1e8  # bytes


@cache
def usable_bytes() -> float:
    """A share of the machine's memory, or its container's. What is free just now would make results vary."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return _USABLE * min(limits)


def fits(size: float) -> bool:
    """Whether a job may hold this many bytes."""
    return size < _ALWAYS_FITS or size <= usable_bytes()


def gigabytes(size: float) -> str:
    """A number of bytes, for a message."""
    return f"{size / 1e9:,.1f} GB"


def _bytes_of(shape: tuple[int, int], dtype: Any) -> int:
    return math.prod(shape) * np.dtype(dtype).itemsize


def check_fits(shape: tuple[int, int], dtype: Any) -> None:
    """Refuse a matrix that is too large for memory, and name the ways round."""
    size = _bytes_of(shape, dtype)
    if not fits(size):
        raise MemoryError(
            f"a {shape[0]:,} x {shape[1]:,} matrix of {np.dtype(dtype)} takes {gigabytes(size)}, too much for this "
            f"machine's memory; use {argument('dtype', 'float32')}, {argument('out', 'matrix.npy')}, "
            "the nearest examples only, or TreeNystroem"
        )


def temporary_array(shape: tuple[int, int], dtype: Any) -> np.ndarray:
    """An array in a temporary file. The file has no name, so it goes with the process, however that ends."""
    size = _bytes_of(shape, dtype)
    folder = tempfile.gettempdir()
    if size > shutil.disk_usage(folder).free:
        raise MemoryError(f"a working array of {gigabytes(size)} does not fit in {folder}; set TMPDIR to a larger disk")
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, dtype, "w+", shape=shape)


def scratch_array(shape: tuple[int, int], dtype: Any) -> np.ndarray:
    """An array in memory if it leaves room for the rest of the work, and otherwise in a temporary file."""
    if fits(2 * _bytes_of(shape, dtype)):
        return np.empty(shape, dtype)
    return temporary_array(shape, dtype)
