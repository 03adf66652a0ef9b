"""A matrix on disk, written under another name until it is whole, and taken up again after an interruption."""

import hashlib
import pickle
import shutil
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import psutil

from stk.io.text import StrPath
from stk.io.writing import check_writable
from stk.matrices.blocks import Blocks
from stk.matrices.stores import NumpyFile, ZarrFolder
from stk.trees.tree import Tree
from stk.utils.errors import argument
from stk.utils.examples import ColumnTable, part_of
from stk.utils.memory import gigabytes

_STORES: dict[str, type[NumpyFile | ZarrFolder]] = {".npy": NumpyFile, ".zarr": ZarrFolder}
SUFFIXES = tuple(_STORES)
_SECONDS_BETWEEN_SYNCS = 120
_PROBED_EXAMPLES = 4


def _examples_hash(examples: Any) -> str:
    if isinstance(examples, ColumnTable):
        return repr({key: _examples_hash(column) for key, column in examples.by_key.items()})
    if not (isinstance(examples, list) and all(isinstance(example, Tree) for example in examples)):
        return joblib.hash(examples, hash_name="sha1")
    digest = hashlib.sha256()  # joblib would take longer over trees than the kernel does
    for tree in examples:
        digest.update("\0".join(tree.labels).encode("utf-8", "surrogatepass"))
        digest.update(bytes(tree.arities))
    return digest.hexdigest()


def _fingerprint(blocks: Blocks) -> str:
    """A hash of everything that decides the blocks. A few values stand for the kernel's code, which users edit."""
    start = slice(0, _PROBED_EXAMPLES)
    probe = blocks.kernel.against(part_of(blocks.columns, start))(part_of(blocks.rows, start))
    settings: list[Any] = [blocks.shape, blocks.block_shape, blocks.dtype.str]
    settings += [f"{value:.9g}" for value in np.ravel(probe)]
    try:
        settings += [blocks.kernel.fingerprint(), _examples_hash(blocks.rows)]
        if not blocks.is_symmetric:
            settings.append(_examples_hash(blocks.columns))
    except (pickle.PicklingError, AttributeError, TypeError):
        return uuid.uuid4().hex  # what cannot be recognised, such as a lambda, starts again
    return hashlib.sha256(repr(settings).encode()).hexdigest()


def _check_space(blocks: Blocks, target: Path) -> None:
    free = shutil.disk_usage(target.parent).free
    if blocks.n_bytes > free:
        raise OSError(
            f"{target} needs {gigabytes(blocks.n_bytes)} and its disk has {gigabytes(free)} free; "
            f"use {argument('dtype', 'float32')}, another disk, the nearest examples only, or TreeNystroem"
        )


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


class _Progress:
    """How many blocks are stored, recorded in the unfinished matrix itself.

    Waiting for the disk is slow, so it is seldom done. The blocks stored since then may be only in the system's
    memory, and count only until the machine starts again.
    """

    def __init__(self, store: NumpyFile | ZarrFolder, fingerprint: str) -> None:
        self._store = store
        self._label = f"unfinished {fingerprint} "
        self._boot = int(psutil.boot_time())
        self._last_sync = time.monotonic()
        self._synced = 0
        self.stored = 0

    def resume(self) -> None:
        recorded = self._store.progress()
        if recorded.startswith(self._label):
            self._synced, stored, boot = map(int, recorded.removeprefix(self._label).split())
            self.stored = stored if boot == self._boot else self._synced

    def advance(self) -> None:
        self.stored += 1
        if time.monotonic() - self._last_sync > _SECONDS_BETWEEN_SYNCS:
            self.sync()
        self._record()

    def sync(self) -> None:
        self._store.sync()
        self._synced = self.stored
        self._last_sync = time.monotonic()
        self._record()

    def _record(self) -> None:
        self._store.mark(f"{self._label}{self._synced} {self.stored} {self._boot}")


def _write_blocks(store: NumpyFile | ZarrFolder, progress: _Progress, total: int) -> None:
    from tqdm import tqdm  # which the light install lacks

    try:
        with closing(store.write(progress.stored)) as stored:
            for _ in tqdm(stored, "blocks", total, leave=False, initial=progress.stored, disable=None, delay=1):
                progress.advance()
    except BaseException:
        with suppress(OSError):  # which would hide the first error
            progress.sync()
        raise
    store.sync()
    store.mark(None)


def _write(blocks: Blocks, target: Path) -> None:
    unfinished = target.with_name(f"{target.name}.partial")
    store = _STORES[target.suffix.lower()](unfinished, blocks)
    progress = _Progress(store, _fingerprint(blocks))
    if unfinished.exists():
        progress.resume()
    if not progress.stored:
        _remove(unfinished)
        _check_space(blocks, target)
        store.create()
    if target.exists():  # the values of a private matrix are private from the start
        unfinished.chmod(stat.S_IMODE(target.stat().st_mode) | stat.S_IRUSR | stat.S_IWUSR)
    _write_blocks(store, progress, len(blocks.places))
    if target.exists():
        shutil.copymode(target, unfinished)
    if target.is_dir():
        _remove(target)
    unfinished.replace(target)


@contextmanager
def _only_writer(target: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # which the light install lacks

    path = target.with_name(f"{target.name}.lock")
    lock = FileLock(path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"another run is writing {target}; wait for it, or choose another name") from None
    try:
        yield
    finally:
        lock.release()
        path.unlink(missing_ok=True)


def write_matrix(blocks: Blocks, path: StrPath) -> Any:
    """Write a .npy file or a .zarr folder, which appears only once it is whole, and open it for reading."""
    target = Path(path).resolve()
    suffix = target.suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"cannot write a matrix to {path}; the name must end in {' or '.join(SUFFIXES)}")
    is_earlier_zarr = suffix == ".zarr" and (target / "zarr.json").is_file() and (target / "c").is_dir()
    if not is_earlier_zarr:
        check_writable(target)
    with _only_writer(target):
        _write(blocks, target)
    return _STORES[suffix].open(target)
