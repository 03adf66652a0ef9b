"""Reading a file as text."""

import io
import os
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from stk.io import compression
from stk.io.workbooks import sheet_lines, workbook_and_sheet
from stk.utils.errors import argument

StrPath = str | os.PathLike[str]
LONGEST_LINE = 100_000_000  # characters
LONGEST_TEXT = 100_000
BYTE_ORDER_MARK = "\ufeff"
_SAMPLE_BYTES = 8 << 20
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030")
_CLEAR_LEAD = 0.1  # in confidence. Any bytes can pass for Windows-1252, so a likelier encoding is a reason to refuse


def check_length(text: str, what: str) -> str:
    """Refuse a text that is too long to be one example. The message calls it `what`."""
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"{what} has {len(text):,} characters and the limit is {LONGEST_TEXT:,}; split it")
    return text


def format_suffix(name: StrPath) -> str:
    """The suffix that tells a file's format.

    Examples
    --------
    >>> format_suffix("data.CSV"), format_suffix("data.csv.gz")
    ('.csv', '.csv')
    """
    path = Path(os.fspath(name).lower())
    return Path(path.stem).suffix if path.suffix in compression.SUFFIXES else path.suffix


def is_table(name: StrPath) -> bool:
    """Whether this is the name of a CSV file, a TSV file or a workbook."""
    return format_suffix(name) in (".csv", ".tsv") or bool(workbook_and_sheet(name))


def read_lines(path: StrPath, encoding: str | None = None, headers: Collection[str] = ()) -> Iterator[str]:
    """A file's lines, as they are needed, with every kind of line end made a line feed.

    Parameters
    ----------
    path : path
        A compressed file is unpacked, and a workbook is read as CSV.
    encoding : str, optional
        By default it is one of UTF-8, UTF-16, Windows-1252 and GB18030.
    headers : collection of str
        Column keys that tell a workbook's sheet of data from its other sheets.
    """
    if workbook := workbook_and_sheet(path):
        yield from sheet_lines(*workbook, headers)
        return
    with compression.decompressed(Path(path)) as file:
        if encoding is None:
            encoding = _encoding_of(_telling_sample(file), path)
            file.seek(0)
        try:
            with io.TextIOWrapper(file, encoding) as text:
                for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), 1):
                    if len(line) == LONGEST_LINE:
                        raise ValueError(
                            f"{path}, line {number} reaches the limit of {LONGEST_LINE:,} characters; split it"
                        )
                    yield line.removeprefix(BYTE_ORDER_MARK)  # joined files have one at each join
        except (LookupError, UnicodeError) as error:
            raise ValueError(
                f"{path} cannot be read as {encoding} ({error}); name its encoding with {argument('encoding')}"
            ) from None


def _telling_sample(file: BinaryIO) -> bytes:
    """The first of a file's lines that are not plain ASCII, since only those show its encoding."""
    while block := file.read(_SAMPLE_BYTES) + file.readline(LONGEST_LINE):
        if b"\0" in block:  # UTF-16 cannot be split at single bytes
            return block + file.read(len(block) % 2)
        if not block.isascii():
            return b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return b""


def _encoding_of(sample: bytes, path: StrPath) -> str:
    if not sample:
        return "utf-8"
    import chardet  # slow to load, and most files have no need of it

    guesses = chardet.detect_all(sample, ignore_threshold=True, max_bytes=len(sample), compat_names=False)
    likeliest = guesses[0]
    for guess in guesses:
        if guess["encoding"] in _ENCODINGS and guess["confidence"] > likeliest["confidence"] - _CLEAR_LEAD:
            return str(guess["encoding"])
    if likeliest["encoding"] is None:
        raise ValueError(
            f"{path} holds binary data ({likeliest['mime_type']}), not text; save it as CSV or JSON Lines, "
            f"or if it is text, name its encoding with {argument('encoding')}"
        )
    raise ValueError(
        f"{path} is not UTF-8, UTF-16, Windows-1252 or GB18030; name its encoding, "
        f"perhaps with {argument('encoding', likeliest['encoding'])}"
    )


def look_ahead(lines: Iterable[str], count: int) -> tuple[list[str], Iterator[str]]:
    """At least `count` first lines, up to one that is not blank; and all the lines again."""
    remaining = iter(lines)
    head = []
    for line in remaining:
        head.append(line)
        if line.strip() and len(head) >= count:
            break
    return head, chain(head, remaining)
