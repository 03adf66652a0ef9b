"""Writing a file so that half of one is never left."""

import errno
import os
import re
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from stk.io.text import StrPath
from stk.io.workbooks import workbook_and_sheet

_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")
_STANDARD_DESCRIPTORS = {"/dev/stdout": 1, "/dev/stderr": 2}


def is_stream(path: StrPath) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor, which is written to and never replaced."""
    if _descriptor(path) is not None:
        return True
    place = Path(path)
    return place.exists() and not place.is_file() and not place.is_dir()


def _descriptor(path: StrPath) -> int | None:
    found = _DESCRIPTOR.fullmatch(os.fspath(path))
    return int(found[1]) if found else _STANDARD_DESCRIPTORS.get(os.fspath(path))


def check_writable(path: StrPath) -> None:
    """Fail now, rather than after the work whose result goes to `path`."""
    if workbook_and_sheet(path):
        raise ValueError(f"cannot write {path}: stk reads workbooks but does not write them; name a .csv file")
    if is_stream(path):
        return
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder; name a file")
    if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
        raise ValueError(
            f"cannot write {path}: the folder {target.parent} is missing or read-only; choose another place"
        )
    if target.exists() and not os.access(target, os.W_OK):
        raise ValueError(f"cannot write {path}: it is read-only; choose another name")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path`, with its permissions, only once it is whole.

    Examples
    --------
    >>> with replacing("note.txt") as file:
    ...     _ = file.write(b"whole")
    >>> Path("note.txt").read_text()
    'whole'
    """
    check_writable(path)
    if is_stream(path):
        descriptor = _descriptor(path)
        # Opening /dev/stdout anew would empty a file that the shell is appending to.
        with Path(path).open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    old = target.stat() if target.exists() else None
    unfinished = target.with_name(f".{target.name[:40]}.{uuid.uuid4().hex[:8]}.partial")
    first_mode = 0o666 if old is None else 0o600
    try:
        with open(unfinished, "xb", opener=partial(os.open, mode=first_mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old is not None:
            _copy_permissions(old, unfinished)
        unfinished.replace(target)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EFBIG):
            raise
        raise OSError(f"cannot write {path} ({error.strerror}), so it is unchanged; free some space") from error
    finally:
        unfinished.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # a user may set only a group of their own, and only root may set the owner
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    mode = stat.S_IMODE(old.st_mode)
    if path.stat().st_gid != old.st_gid:
        mode &= ~stat.S_IRWXG  # or another group would gain what was meant for the old one
    path.chmod(mode)
