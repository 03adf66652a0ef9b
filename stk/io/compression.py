"""Compressed files, which are known by the end of their name."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

_STREAMS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
SUFFIXES = (*_STREAMS, ".zip")
_NAMES = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zip": "zip"}
# bz2 raises a plain OSError. zipfile raises a RuntimeError for a password, or for a method that it lacks.
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@contextmanager
def decompressed(path: Path) -> Iterator[BinaryIO]:
    """A file's bytes, as a stream that can seek. A zip archive stands for the one file in it."""
    suffix = path.suffix.lower()
    with path.open("rb") as raw:
        file = raw if raw.seekable() else io.BytesIO(raw.read())
        if suffix not in SUFFIXES:
            yield file
            return
        try:
            with _STREAMS[suffix].open(file) if suffix in _STREAMS else _only_member(file, path) as content:
                yield content
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is not a whole {_NAMES[suffix]} file ({error}); copy or compress it again"
            ) from None


def _only_member(file: BinaryIO, path: Path) -> Any:
    archive = zipfile.ZipFile(file)
    # macOS adds hidden files of its own to an archive.
    members = [item for item in archive.infolist() if not item.is_dir() and Path(item.filename).name[:1] != "."]
    if len(members) != 1:
        raise ValueError(f"{path} is a zip archive of {len(members)} files; unpack it, and name the one to read")
    return archive.open(members[0])


@contextmanager
def compressing(file: BinaryIO, path: Path) -> Iterator[BinaryIO]:
    """A stream into `file` that is compressed as the name `path` asks."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        raise ValueError(f"cannot write {path}: stk does not write zip archives; end the name with .gz")
    if suffix not in _STREAMS:
        yield file
        return
    with _STREAMS[suffix].open(file, "wb") as stream:
        yield stream
