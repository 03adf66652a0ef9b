"""Files as text, and writing that never leaves half a file."""

import errno
import gzip
import io
import os
import uuid
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from stk.io.workbooks import sheet_lines, workbook_and_sheet

StrPath = str | os.PathLike[str]
LONGEST_LINE = 100_000_000  # characters
_SAMPLE_BYTES = 8 << 20


def _encoding_of(file: Any, path: StrPath) -> str:
    """Judged from the first part of the file that is not plain ASCII, cut at the end of a line."""
    while sample := file.read(_SAMPLE_BYTES) + file.readline(LONGEST_LINE):
        if b"\0" in sample:  # UTF-16's line ends have two bytes
            sample += file.read(len(sample) % 2)
        elif sample.isascii():
            continue
        import charset_normalizer

        if match := charset_normalizer.from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"]).best():
            return match.encoding
        raise ValueError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text; name its encoding with --encoding")
    return "utf_8"


def read_lines(path: StrPath, encoding: str | None = None, headers: Collection[str] = ()) -> Iterator[str]:
    """A file's lines, as they are needed, ending in "\\n". A .gz file is unpacked, and a workbook is read as CSV.

    `headers` are column keys that tell a workbook's sheet of data from its others.
    """
    if workbook := workbook_and_sheet(path):
        yield from sheet_lines(*workbook, headers)
        return
    with Path(path).open("rb") as raw:
        file: Any = raw if raw.seekable() else io.BytesIO(raw.read())
        if Path(path).suffix.lower() == ".gz":
            file = gzip.GzipFile(fileobj=file)
        try:
            encoding = encoding or _encoding_of(file, path)
            file.seek(0)
            with io.TextIOWrapper(file, encoding) as lines:
                for number, line in enumerate(iter(partial(lines.readline, LONGEST_LINE), ""), 1):
                    if len(line) == LONGEST_LINE:
                        raise ValueError(
                            f"{path}, line {number} reaches the limit of {len(line):,} characters; split it"
                        )
                    yield line.removeprefix("\ufeff")  # joined files have one at each join
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"{path} is not a whole gzip file ({error}); copy or compress it again") from None
        except (LookupError, UnicodeError) as error:
            raise ValueError(f"{path} cannot be read as {encoding} ({error}); check --encoding") from None


def look_ahead(lines: Iterable[str], count: int) -> tuple[list[str], Iterator[str]]:
    """At least `count` first lines, up to one that is not blank; and all the lines again."""
    lines, head = iter(lines), []
    for line in lines:
        head.append(line)
        if line.strip() and len(head) >= count:
            break
    return head, chain(head, lines)


def format_suffix(name: StrPath) -> str:
    """ ".csv" for both data.CSV and data.csv.gz."""
    return Path(os.fspath(name).lower().removesuffix(".gz")).suffix


def is_table(name: StrPath) -> bool:
    return format_suffix(name) in (".csv", ".tsv") or bool(workbook_and_sheet(name))


def check_writable(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> None:
    """Fail now, rather than after the work whose result goes to `path`."""
    folder = Path(path).absolute().parent
    if workbook_and_sheet(path):
        raise ValueError(f"cannot write {path}: stk reads workbooks but does not write them; name a .csv file")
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
    unfinished = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with unfinished.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(target)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EFBIG):
            raise
        raise OSError(f"cannot write {path} ({error.strerror}), so it is unchanged; free some space") from error
    finally:
        unfinished.unlink(missing_ok=True)
