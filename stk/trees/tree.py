"""The immutable `Tree`. Nothing here recurses, so depth is no limit."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from stk.trees._brackets import BracketError, is_one_tree, scan
from stk.trees.escapes import BRACKETS, escape

Result = TypeVar("Result")
Source = TypeVar("Source")
_LARGEST_DRAWING = 300  # nodes
_BY_A_BRACKET = re.compile(r"(?<=[() \n\xa0])\xa0|\xa0(?=[() \n\xa0])")


class Tree:
    """A labelled, ordered tree. A node with no children is a leaf.

    >>> Tree("NP", [Tree("D", ["a"]), Tree("N", ["dog"])]) == Tree.from_string("(NP (D a) (N dog))")
    True

    It is not a sequence, so NumPy and scikit-learn treat each tree as one example.
    """

    __slots__ = ("_arities", "_labels")
    _labels: tuple[str, ...]  # in post-order
    _arities: bytes  # one C int a node

    def __init__(self, label: str, children: Iterable["Tree | str"] = ()) -> None:
        """A child that is a string is a leaf."""
        if not isinstance(label, str) or isinstance(children, str):
            raise TypeError("a Tree takes a string and a list of children, as in Tree('N', ['dog'])")
        parts = [child if isinstance(child, Tree) else Tree(child) for child in children]
        self._labels = (*(name for part in parts for name in part._labels), BRACKETS.get(label, str(label)))
        self._arities = b"".join(part._arities for part in parts) + array("i", [len(parts)]).tobytes()

    @classmethod
    def _of(cls, labels: tuple[str, ...], arities: bytes) -> "Tree":
        tree = object.__new__(cls)
        tree._labels, tree._arities = labels, arities
        return tree

    @classmethod
    def from_postorder(cls, labels: Iterable[str], arities: Iterable[int]) -> "Tree":
        """The tree whose nodes, children first, have these labels and numbers of children."""
        names, counts = tuple(labels), array("i", arities).tobytes()
        if not is_one_tree(names, counts):
            raise ValueError("the labels and arities do not describe one tree in post-order")
        return cls._of(names, counts)

    @classmethod
    def from_string(cls, text: str) -> "Tree":
        """Read one tree in Penn brackets."""
        trees = trees_in(text)
        if len(trees) != 1:
            raise ValueError(f"expected one bracketed tree and found {len(trees)}; read_trees reads any number")
        return trees[0]

    @classmethod
    def build(cls, root: Source, expand: Callable[[Source], tuple[str, Sequence[Source]]]) -> "Tree":
        """Copy any nested structure. `expand` gives a node's label and children."""
        labels, arities, waiting = [], [], [root]
        while waiting:
            label, children = expand(waiting.pop())
            labels.append(str(label))
            arities.append(len(children))
            waiting.extend(children)
        return cls.from_postorder(reversed(labels), reversed(arities))

    @property
    def label(self) -> str:
        return self._labels[-1]

    @property
    def labels(self) -> tuple[str, ...]:
        """Every node's label, in post-order."""
        return self._labels

    @property
    def arities(self) -> Sequence[int]:
        """Every node's number of children, in post-order."""
        return memoryview(self._arities).cast("i")

    @property
    def n_nodes(self) -> int:
        return len(self._labels)

    @property
    def children(self) -> tuple["Tree", ...]:
        arities, found, end, missing = self.arities, [], self.n_nodes - 1, 1
        for start in range(end - 1, -1, -1):
            missing += arities[start] - 1
            if not missing:
                found.append(Tree._of(self._labels[start:end], bytes(arities[start:end])))
                end, missing = start, 1
        return tuple(reversed(found))

    def leaves(self) -> list[str]:
        return [label for label, arity in zip(self._labels, self.arities, strict=True) if not arity]

    def fold(self, combine: Callable[[str, list[Result]], Result]) -> Result:
        """Call `combine(label, results of the children)` at each node in post-order; return the root's result."""
        results: list[Result] = []
        for label, arity in zip(self._labels, self.arities, strict=True):
            first = len(results) - arity
            results[first:] = [combine(label, results[first:])]
        return results[0]

    def __str__(self) -> str:
        """Penn brackets on one line, which `from_string` reads back equal."""
        if self.n_nodes == 1:
            return f"({escape(self.label)})"
        pieces: list[str] = []  # from right to left
        unfinished: list[list[Any]] = []
        for label, arity in zip(reversed(self._labels), reversed(self.arities), strict=True):
            if arity:
                pieces.append(")")
                unfinished.append([label, arity])
                continue
            pieces.append(" " + escape(label))
            while unfinished:
                unfinished[-1][1] -= 1
                if unfinished[-1][1]:
                    break
                pieces.append(" (" + escape(unfinished.pop()[0]))
        return "".join(reversed(pieces))[1:]

    def __repr__(self) -> str:
        return f"Tree.from_string({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        return self._arities == other._arities and self._labels == other._labels

    def __hash__(self) -> int:
        return hash((self._labels, self._arities))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree.from_postorder, (self._labels, list(self.arities))

    def __deepcopy__(self, memo: object) -> "Tree":
        return self

    def _repr_svg_(self) -> str | None:
        """The drawing that notebooks show. They fall back on the brackets for a tree too large to read."""
        if self.n_nodes > _LARGEST_DRAWING:
            return None
        import svgling

        return svgling.draw_tree(self.fold(lambda label, children: (label, *children))).get_svg().tostring()


def trees_in(text: str, source: str = "", first_line: int = 1) -> list[Tree]:
    """Every bracketed tree in a text. Errors name `source`, the line and the column."""
    if "\xa0" in text:  # a no-break space holds a token together, but pasting can also put one for any space
        text = _BY_A_BRACKET.sub(" ", text) if " " in text else text.replace("\xa0", " ")
    try:
        return [Tree._of(labels, arities) for labels, arities in scan(str(text))]
    except BracketError as error:
        offset, cause = error.args
        line, column = first_line + text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset)
        raise ValueError(f"{source}{', ' if source else ''}line {line}, column {column}: {cause}") from None
