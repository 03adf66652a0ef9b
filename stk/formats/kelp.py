"""The lines of KeLP: labels, and then named representations such as ``|BT:grct| tree |ET|``.

A pair is ``|<| example |,| example |>|``, which may be followed by representations of its own.
"""

import hashlib
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np

from stk.formats.examples import DENSE, SPARSE, SPARSE_WIDTH, TREE, Column, sparse_row
from stk.formats.peer_lines import Part, has_lines_like, line_records, read_number, read_tree
from stk.formats.source import Source
from stk.io.records import Record

_OPEN_PAIR = "|<|"
_BETWEEN_PAIR = "|,|"
_CLOSE_PAIR = "|>|"
_DEEPEST_PAIR = 8
_TEXT = "S"  # the type of a representation that is only there for people to read
_BEGIN = re.compile(r"\|B([A-Z]+)(?::([^|]*))?\|")
_SPACE = re.compile(r"\s*")
_LINE_START = re.compile(r"[^|,;\"]*\|(?:<|B[A-Z]+(?::[^|]*)?)\|")
# What no line of SVM-Light-TK has: a pair, a name, another type, a second |ET|, or a feature that is a word.
_OWN_MARK = re.compile(r"\|<\||\|B[A-Z]+:[^|]*\||\|B(?![TV]\|)[A-Z]+\||\|ET\|\s*\|BT\||\|BV\|\s*[^\s\d|]")
_END = re.compile(r"\|E[A-Z]+\|")


def is_kelp(source: Source) -> bool:
    """Whether the examples have KeLP's marks."""
    return has_lines_like(_is_kelp_line, source)


def _is_kelp_line(line: str) -> bool:
    return bool(_LINE_START.match(line) and _OWN_MARK.search(line) and _END.search(line))


def records(source: Source) -> Iterator[Record]:
    """Each line's labels, trees and vectors."""
    unread_types: set[str] = set()
    yield from line_records(source, partial(_split, unread_types=unread_types), targets_are_numbers=False)
    if unread_types and source.options.column is None:
        kinds = ", ".join(f"|B{kind}|" for kind in sorted(unread_types))
        warnings.warn(f"stk has no kernel for the {kinds} of {source.name}, which are not read", stacklevel=2)


def _split(line: str, unread_types: set[str]) -> tuple[str, list[Part]]:
    head = line.partition("|")[0]
    scanner = _Scanner(line, len(head), unread_types)
    parts = scanner.example(depth=0)
    if scanner.rest() and not scanner.rest().startswith("#"):
        raise ValueError(f"{scanner.rest()!r:.40} is outside any representation; remove it")
    if not parts:
        raise ValueError("there is no tree or vector; each line needs one, as in |BT:name| (S (N dog)) |ET|")
    return head, parts


class _Scanner:
    """Goes through a line from left to right."""

    def __init__(self, line: str, position: int, unread_types: set[str]) -> None:
        self._line = line
        self._position = position
        self._unread_types = unread_types

    def rest(self) -> str:
        return self._line[self._position :].strip()

    def _skip_spaces(self) -> None:
        if spaces := _SPACE.match(self._line, self._position):
            self._position = spaces.end()

    def _take(self, mark: str) -> bool:
        self._skip_spaces()
        is_next = self._line.startswith(mark, self._position)
        if is_next:
            self._position += len(mark)
        return is_next

    def example(self, depth: int) -> list[Part]:
        parts = self._pair(depth) if self._take(_OPEN_PAIR) else []
        counts = Counter[str]()
        while representation := self._representation():
            kind, name, text = representation
            counts[kind] += 1
            if kind in _READERS:
                column_kind, prefix, read = _READERS[kind]
                column = Column(name or f"{prefix}{counts[kind]}", column_kind)
                parts.append(Part(column, text, partial(read, text)))
            elif kind != _TEXT:
                self._unread_types.add(kind)
        if len({part.column for part in parts}) < len(parts):
            raise ValueError("two representations have the same name; rename one")
        return parts

    def _pair(self, depth: int) -> list[Part]:
        if depth == _DEEPEST_PAIR:
            raise ValueError(f"pairs are nested more than {_DEEPEST_PAIR} deep; check the line's {_OPEN_PAIR} marks")
        sides = []
        for mark in (_BETWEEN_PAIR, _CLOSE_PAIR):
            # A side may have labels of its own, which say nothing of the pair.
            self._position = max(self._line.find("|", self._position), self._position)
            sides.append(self.example(depth + 1))
            if not self._take(mark):
                raise ValueError(f"a pair lacks its {mark}; write {_OPEN_PAIR} ... {_BETWEEN_PAIR} ... {_CLOSE_PAIR}")
        return _paired(*sides)

    def _representation(self) -> tuple[str, str | None, str] | None:
        """The type, name and content of the next one."""
        self._skip_spaces()
        begin = _BEGIN.match(self._line, self._position)
        if begin is None:
            return None
        end_mark = f"|E{begin[1]}|"
        end = self._line.find(end_mark, begin.end())
        if end < 0:
            raise ValueError(f"{begin[0]} is not closed; end it with {end_mark}")
        self._position = end + len(end_mark)
        return begin[1], begin[2], self._line[begin.end() : end].strip()


def _paired(left: list[Part], right: list[Part]) -> list[Part]:
    """What both sides have becomes a column of pairs. What only one has is a column named after its side."""
    unmatched = {part.column: part for part in right}
    parts = []
    for part in left:
        if other := unmatched.pop(part.column, None):
            column = part.column._replace(depth=part.column.depth + 1)
            parts.append(Part(column, f"{part.text} {other.text}", partial(_read_pair, part, other)))
        else:
            parts.append(_of_side("left", part))
    return parts + [_of_side("right", part) for part in unmatched.values()]


def _of_side(side: str, part: Part) -> Part:
    return part._replace(column=part.column._replace(name=f"{side}.{part.column.name}"))


def _read_pair(left: Part, right: Part) -> tuple[Any, Any]:
    return left.read(), right.read()


def _read_dense(text: str) -> np.ndarray:
    return np.array([read_number(word, "the vector's value") for word in re.findall(r"[^\s,;]+", text)])


@lru_cache(maxsize=1 << 16)
def _feature_column(name: str) -> int:
    digest = hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) % SPARSE_WIDTH


def _read_sparse(text: str) -> Any:
    features = {}
    for word in text.split():
        name, has_value, value = word.rpartition(":")
        if not has_value:
            raise ValueError(f"{word!r:.40} is not a feature; write its name and its value, as in dog:0.5")
        features[_feature_column(name)] = read_number(value, f"the value of {name!r:.40},")
    return sparse_row(features)


# For each of KeLP's types: the kind of column, what an unnamed one's number is prefixed with, and how it is read.
_READERS: dict[str, tuple[str, str, Callable[[str], Any]]] = {
    "T": (TREE, "", read_tree),
    "DV": (DENSE, "d", _read_dense),
    "V": (SPARSE, "v", _read_sparse),
}
