"""Standard input, read as it arrives."""

import queue
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import TypeVar

from stk.io.text import BYTE_ORDER_MARK, LONGEST_LINE
from stk.utils.errors import argument

Item = TypeVar("Item")
STANDARD_INPUT = "standard input"
_PAUSE_SECONDS = 0.02
_UNDECODED = re.compile("[\udc80-\udcff]|\0[^\0]\0")  # what surrogateescape leaves of a bad byte; and UTF-16


def standard_input_lines(encoding: str | None, on_bad_line: Callable[[int, str], None] | None = None) -> Iterator[str]:
    """The lines of standard input, each as soon as it arrives.

    Parameters
    ----------
    encoding : str, optional
        By default UTF-8.
    on_bad_line : callable, optional
        Is told the number and the fault of each line that is too long or cannot be decoded, which then counts as
        blank. Only a line feed then ends a line, so that a program can count on one reply to each that it sends.
        Without this, such a line is an error.
    """
    encoding = encoding or "UTF-8"
    not_decoded = f"it is not {encoding} text; name its encoding with {argument('encoding')}"
    newline = "\n" if on_bad_line else None
    try:
        with open(
            sys.stdin.fileno(), encoding=encoding, errors="surrogateescape", newline=newline, closefd=False
        ) as stream:
            for number in count(1):
                line = stream.readline(LONGEST_LINE)
                if not line:
                    return
                if len(line) == LONGEST_LINE:
                    fault = f"it reaches the limit of {LONGEST_LINE:,} characters; split it"
                elif _UNDECODED.search(line):
                    fault = not_decoded
                else:
                    yield line.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n")
                    continue
                if on_bad_line is None:
                    raise ValueError(f"{STANDARD_INPUT}, line {number}: {fault}")
                while line and not line.endswith("\n"):
                    line = stream.readline(LONGEST_LINE)
                on_bad_line(number, fault)
                yield "\n"
    except (LookupError, UnicodeError) as error:
        raise ValueError(f"{STANDARD_INPUT}: {not_decoded} ({error})") from None


class _End:
    """The end of a source, with the error that brought it about, if any."""

    def __init__(self, error: Exception | None = None) -> None:
        self.error = error


def as_they_arrive(items: Iterable[Item], largest: int) -> Iterator[list[Item]]:
    """Batches that end when the source pauses, so that a pipe gets each answer without sending more."""
    waiting: queue.Queue[Item | _End] = queue.Queue(largest)

    def read() -> None:
        try:
            for item in items:
                waiting.put(item)
            waiting.put(_End())
        except Exception as error:
            waiting.put(_End(error))

    threading.Thread(target=read, daemon=True).start()
    batch: list[Item] = []
    while True:
        try:
            arrived = waiting.get(timeout=_PAUSE_SECONDS if batch else None)
        except queue.Empty:
            yield batch
            batch = []
            continue
        if isinstance(arrived, _End):
            break
        batch.append(arrived)
        if len(batch) == largest:
            yield batch
            batch = []
    if batch:
        yield batch
    if arrived.error is not None:
        raise arrived.error
