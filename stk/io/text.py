"""Files as text, and writing that never leaves half a file."""

import gzip
import os
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

StrPath = str | os.PathLike[str]


def read_text(path: StrPath, encoding: str | None = None) -> str:
    """A file's text with "\\n" line ends. UTF-8, UTF-16 and Windows-1252 need no `encoding`; .gz is unpacked."""
    data = Path(path).read_bytes()
    try:
        if Path(path).suffix.lower() == ".gz":
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file ({error}); copy or compress it again") from None
    match = (
        charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() if not encoding else None
    )
    if match is None and not encoding:
        raise ValueError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text; name its encoding with --encoding")
    try:
        text = data.decode(encoding) if encoding else str(match)
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"{path} cannot be read as {encoding} ({error}); check --encoding") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def format_suffix(name: StrPath) -> str:
    """ ".csv" for both data.CSV and data.csv.gz."""
    return Path(os.fspath(name).lower().removesuffix(".gz")).suffix


def check_writable(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> None:
    """Fail now, rather than after the work whose result goes to `path`."""
    folder = Path(path).absolute().parent
    if any(source and os.path.realpath(source) == os.path.realpath(path) for source in inputs):
        raise ValueError(f"cannot write {path}: it is also an input; choose another name")
    if Path(path).is_dir():
        raise ValueError(f"cannot write {path}: it is a folder; name a file")
    if not (folder.is_dir() and os.access(path if Path(path).exists() else folder, os.W_OK)):
        raise ValueError(f"cannot write {path}: the folder {folder} is missing or read-only; choose another place")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    check_writable(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # a pipe or a device must not be replaced
        with Path(path).open("wb") as stream:
            yield stream
        return
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
