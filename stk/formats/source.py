"""A file or a stream that is about to be read."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from stk.formats.options import ReadOptions
from stk.io.columns import Layout
from stk.io.records import BLANK, SAMPLE_LINES, Record
from stk.io.text import StrPath, format_suffix, look_ahead, read_lines

_GLANCE_LINES = 200
_GLANCE_CHARACTERS = 10_000


class Source:
    """What a format is given: the input's name, its first lines to judge by, and then all of its lines.

    Parameters
    ----------
    name : path
        The file, or what messages call the stream.
    options : ReadOptions
    layout : Layout
        The parts of a row that the reader wants.
    stream : iterable of str, optional
        Lines that are read in place of a file's. Each may wait for the answer to the one before, so only the first
        that is not blank tells the format.
    needs_labels : bool, default=False
        Whether the examples are of no use without labels.
    line_by_line : bool, default=False
        Whether every line of a stream expects a reply of its own.
    """

    def __init__(
        self,
        name: StrPath,
        options: ReadOptions,
        layout: Layout,
        *,
        stream: Iterable[str] | None = None,
        needs_labels: bool = False,
        line_by_line: bool = False,
    ) -> None:
        self.name = str(name)
        self.path = Path(name)
        self.suffix = format_suffix(name)
        self.options = options
        self.columns = options.columns_in(layout)
        self.needs_labels = needs_labels
        self.line_by_line = line_by_line
        self.is_stream = stream is not None
        self._stream = stream

    @cached_property
    def _opened(self) -> tuple[list[str], Iterator[str]]:
        if self._stream is not None:
            return look_ahead(self._stream, 1)
        return look_ahead(read_lines(self.name, self.options.encoding, self.columns.input_keys), SAMPLE_LINES)

    @property
    def head(self) -> list[str]:
        """The first lines, as they are."""
        return self._opened[0]

    @cached_property
    def glance(self) -> list[str]:
        """The first lines that are not blank, without their ends and with the middle cut out of any very long one."""
        filled = [line.rstrip() for line in self.head if line.strip()][:_GLANCE_LINES]
        return [_shortened(line) for line in filled]

    @cached_property
    def first_line(self) -> str:
        """The whole of the first line that is not blank, or else an empty string."""
        return next((line for line in self.head if line.strip()), "")

    def lines(self) -> Iterator[str]:
        """All the lines, with their ends. They can be read only once."""
        return self._opened[1]

    def each_line(self, read_line: Callable[[int, str], Record | None]) -> Iterator[Record]:
        """The records of a format that has an example on each line.

        `read_line` gets a line's number and its stripped text. It returns None for a comment, and raises a
        ValueError with the cause if the line is faulty.
        """
        for number, line in enumerate(self.lines(), 1):
            text = line.strip()
            try:
                record = read_line(number, text) if text else Record.of_error(number, BLANK)
            except ValueError as error:
                record = Record.of_error(number, str(error))
            if record is not None:
                yield record


def _shortened(line: str) -> str:
    if len(line) <= 2 * _GLANCE_CHARACTERS:
        return line
    return line[:_GLANCE_CHARACTERS] + line[-_GLANCE_CHARACTERS:]


def share(test: Callable[[str], object], lines: list[str]) -> float:
    """The share of lines that pass a test."""
    return sum(bool(test(line)) for line in lines) / max(len(lines), 1)
