"""What the lines of SVM-Light-TK and KeLP have in common: labels, a query and a cost, and then trees and vectors."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from stk.formats.examples import EMPTY_TREE, TREE, Column
from stk.formats.source import Source, share
from stk.io.cells import Label, read_label
from stk.io.records import Record
from stk.trees.tree import Tree, trees_in
from stk.utils.errors import argument

NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d+)?")


class Part(NamedTuple):
    """A tree or a vector, or a pair of them, as it is written and with the function that reads it."""

    column: Column
    text: str
    read: Callable[[], Any]


def example_lines(source: Source) -> list[str]:
    """The first lines, but for comments."""
    return [line for line in source.glance if not line.lstrip().startswith("#")]


def has_lines_like(test: Callable[[str], object], source: Source) -> bool:
    """Whether the first example passes a test, or most do. A stray title then is an error, and not the first text."""
    lines = example_lines(source)
    return bool(lines and test(lines[0])) or share(test, lines) > 0.5


def read_number(text: str, what: str) -> float:
    """A finite number. The message calls it `what`."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{what} {text!r:.40} is not a number; correct it")
    return number


def read_tree(text: str) -> Tree:
    """The one tree in a text, or the empty tree."""
    try:
        trees = trees_in(text)
    except ValueError as error:
        raise ValueError(f"in the tree {text!r:.30}, {str(error).removeprefix('line 1, ')}") from None
    if len(trees) > 1:
        raise ValueError(f"there are {len(trees)} trees where one is expected; begin each with its own |BT|")
    return trees[0] if trees else EMPTY_TREE


def _chosen(parts: list[Part], wanted: str | None) -> list[Part]:
    """The parts that the user names, with commas between them. A tree also has its number as a name."""
    if wanted is None:
        return parts
    trees = [part for part in parts if part.column.kind == TREE]
    named = {str(number): part for number, part in enumerate(trees, 1)} | {part.column.name: part for part in parts}
    names = [name.strip() for name in str(wanted).split(",")]
    for name in names:
        if name not in named:
            raise ValueError(
                f"there is no tree or vector {name!r}; the names here are "
                f"[{', '.join(part.column.name for part in parts)}], so choose among them with {argument('column')}"
            )
    return [named[name] for name in names]


class _Heads:
    """Reads what stands before the first tree. A target is a number, so +1 and 1 get the spelling that came first."""

    def __init__(self, *, are_numbers: bool) -> None:
        self._are_numbers = are_numbers
        self._spellings: dict[float, str] = {}

    def read(self, head: str) -> tuple[Label, dict[str, Any]]:
        labels = []
        values: dict[str, Any] = {}
        for word in head.split():
            name, _, value = word.partition(":")
            if name == "qid" and value:
                values["group"] = str(int(value)) if value.isdecimal() else value
            elif name == "cost" and value:
                values["cost"] = read_number(value, "the cost")
                if values["cost"] < 0:
                    raise ValueError(f"the cost {value} is negative; correct it")
            elif name != "sid" or not value:  # SVM-Light's id of a slack variable
                labels.append(word)
        return self._label(labels), values

    def _label(self, words: list[str]) -> Label:
        if not words:
            return None
        if len(words) == 1 and NUMBER.fullmatch(words[0]):
            return self._spellings.setdefault(float(words[0]), words[0])
        if self._are_numbers:
            raise ValueError(f"the target {' '.join(words)!r:.40} is not a number, as SVM-Light-TK's are; correct it")
        return read_label(words if len(set(words)) > 1 else words[0])


def line_records(
    source: Source, split: Callable[[str], tuple[str, list[Part]]], *, targets_are_numbers: bool
) -> Iterator[Record]:
    """The records of either format. `split` divides a line into what stands before its parts, and those parts."""
    heads = _Heads(are_numbers=targets_are_numbers)

    def read_line(number: int, line: str) -> Record | None:
        if line.startswith("#"):
            return None
        head, parts = split(line)
        label, values = heads.read(head)
        parts = _chosen(parts, source.options.column)
        trees = " ".join(part.text for part in parts if part.column.kind == TREE)
        fields: dict[str, Any] = {"label": label or ""}
        if "group" in values:
            fields["qid"] = values["group"]
        fields["tree"] = trees
        example = {part.column: part.read() for part in parts}
        return Record(number, trees, label, fields, "tree", values, example=example)

    return source.each_line(read_line)
