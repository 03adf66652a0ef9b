"""How much memory a job may plan on."""

import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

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
    return size < _ALWAYS_FITS or size <= usable_bytes()


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


def check_fits(shape: tuple[int, int], dtype: Any) -> None:
    if not fits(size := shape[0] * shape[1] * np.dtype(dtype).itemsize):
        raise MemoryError(
            f"a {shape[0]:,} x {shape[1]:,} matrix of {np.dtype(dtype)} takes {gigabytes(size)}, too much for this "
            "machine's memory; use dtype='float32', a file as out= (`stk gram --out`), nearest() or TreeNystroem"
        )


def scratch_array(shape: tuple[int, int], dtype: type) -> np.ndarray:
    """In memory if it leaves room for the rest of the work, and otherwise in a temporary file."""
    if fits(2 * (size := shape[0] * shape[1] * np.dtype(dtype).itemsize)):
        return np.empty(shape, dtype)
    if size > shutil.disk_usage(folder := tempfile.gettempdir()).free:
        raise MemoryError(
            f"{gigabytes(size)} fit neither in memory nor in {folder}; use fewer landmarks, or set TMPDIR"
        )
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, dtype, "w+", shape=shape)
