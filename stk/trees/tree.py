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
_NO_BREAK_SPACE = "\xa0"
_NO_BREAK_SPACE_BETWEEN_TOKENS = re.compile(r"(?<=[() \n\xa0])\xa0|\xa0(?=[() \n\xa0])")


class Tree:
    """A labelled, ordered tree, which cannot be changed. A node with no children is a leaf.

    It is not a sequence, so NumPy and scikit-learn treat each tree as one example.

    Parameters
    ----------
    label : str
        The root's label.
    children : iterable of Tree or str, default=()
        The subtrees from left to right. A string is a leaf.

    Examples
    --------
    >>> tree = Tree("NP", [Tree("D", ["a"]), Tree("N", ["dog"])])
    >>> print(tree)
    (NP (D a) (N dog))
    >>> tree == Tree.from_string("(NP (D a) (N dog))")
    True
    """

    __slots__ = ("_arities", "_labels")
    _labels: tuple[str, ...]  # in post-order
    _arities: bytes  # one C int a node

    def __init__(self, label: str, children: Iterable["Tree | str"] = ()) -> None:
        if not isinstance(label, str) or isinstance(children, str):
            raise TypeError("a Tree takes a string and a list of children, as in Tree('N', ['dog'])")
        subtrees = [child if isinstance(child, Tree) else Tree(child) for child in children]
        labels_below = [name for subtree in subtrees for name in subtree._labels]
        arities_below = b"".join(subtree._arities for subtree in subtrees)
        self._labels = (*labels_below, BRACKETS.get(label, str(label)))
        self._arities = arities_below + array("i", [len(subtrees)]).tobytes()

    @classmethod
    def _of(cls, labels: tuple[str, ...], arities: bytes) -> "Tree":
        """A tree from parts that are known to be right."""
        tree = object.__new__(cls)
        tree._labels = labels
        tree._arities = arities
        return tree

    @classmethod
    def from_postorder(cls, labels: Iterable[str], arities: Iterable[int]) -> "Tree":
        """Make a tree from a list of its nodes, in which each comes after its children.

        Parameters
        ----------
        labels : iterable of str
        arities : iterable of int
            Each node's number of children.

        Returns
        -------
        Tree

        Examples
        --------
        >>> print(Tree.from_postorder(["a", "dog", "NP"], [0, 0, 2]))
        (NP a dog)
        """
        label_tuple = tuple(labels)
        arity_bytes = array("i", arities).tobytes()
        if not is_one_tree(label_tuple, arity_bytes):
            raise ValueError("the labels and arities do not describe one tree in post-order")
        return cls._of(label_tuple, arity_bytes)

    @classmethod
    def from_string(cls, text: str) -> "Tree":
        """Read one tree in Penn brackets.

        Parameters
        ----------
        text : str
            An outermost bracket with no label is called ROOT.

        Returns
        -------
        Tree

        Examples
        --------
        >>> Tree.from_string("( (N dog))").label
        'ROOT'
        """
        trees = trees_in(text)
        if len(trees) != 1:
            raise ValueError(f"expected one bracketed tree and found {len(trees)}; read_trees reads any number")
        return trees[0]

    @classmethod
    def build(cls, root: Source, expand: Callable[[Source], tuple[str, Sequence[Source]]]) -> "Tree":
        """Copy any nested structure.

        Parameters
        ----------
        root : object
        expand : callable
            Gives a node's label and its children.

        Returns
        -------
        Tree

        Examples
        --------
        >>> print(Tree.build([1, [2, 3]], lambda node: ("list", node) if isinstance(node, list) else (node, [])))
        (list 1 (list 2 3))
        """
        labels = []
        arities = []
        waiting = [root]
        while waiting:  # parents first and from right to left, which is post-order backwards
            label, children = expand(waiting.pop())
            labels.append(str(label))
            arities.append(len(children))
            waiting.extend(children)
        return cls.from_postorder(reversed(labels), reversed(arities))

    @property
    def label(self) -> str:
        """The root's label."""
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
        """The number of nodes, leaves included."""
        return len(self._labels)

    @property
    def children(self) -> tuple["Tree", ...]:
        """The subtrees under the root, from left to right."""
        arities = self.arities
        children = []
        end = self.n_nodes - 1
        n_missing = 1  # nodes that the child ending at `end` still lacks
        for start in reversed(range(end)):
            n_missing += arities[start] - 1
            if n_missing == 0:
                children.append(Tree._of(self._labels[start:end], bytes(arities[start:end])))
                end = start
                n_missing = 1
        return tuple(reversed(children))

    def leaves(self) -> list[str]:
        """List the leaves' labels from left to right.

        Returns
        -------
        list of str

        Examples
        --------
        >>> Tree.from_string("(NP (D a) (N dog))").leaves()
        ['a', 'dog']
        """
        return [label for label, arity in zip(self._labels, self.arities, strict=True) if arity == 0]

    def fold(self, combine: Callable[[str, list[Result]], Result]) -> Result:
        """Compute a value for each node from those of its children.

        Parameters
        ----------
        combine : callable
            Is called in post-order, with a node's label and the list of its children's values.

        Returns
        -------
        object
            The root's value.

        Examples
        --------
        >>> Tree.from_string("(NP (D a) (N dog))").fold(lambda label, heights: 1 + max(heights, default=0))
        3
        """
        results: list[Result] = []
        for label, arity in zip(self._labels, self.arities, strict=True):
            first_child = len(results) - arity
            results[first_child:] = [combine(label, results[first_child:])]
        return results[0]

    def __str__(self) -> str:
        """Penn brackets on one line, which `from_string` reads back equal."""
        if self.n_nodes == 1:
            return f"({escape(self.label)})"
        pieces: list[str] = []  # from right to left
        open_labels: list[str] = []
        children_left: list[int] = []  # to be written, for each of `open_labels`
        for label, arity in zip(reversed(self._labels), reversed(self.arities), strict=True):
            if arity:
                pieces.append(")")
                open_labels.append(label)
                children_left.append(arity)
                continue
            pieces.append(" " + escape(label))
            while children_left:  # a leaf may be the first child of several nodes at once
                children_left[-1] -= 1
                if children_left[-1]:
                    break
                children_left.pop()
                pieces.append(" (" + escape(open_labels.pop()))
        return "".join(reversed(pieces)).removeprefix(" ")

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

        nested = self.fold(lambda label, children: (label, *children))
        drawing = svgling.draw_tree(nested, average_glyph_width=1.4)  # letters an em; labels are mostly wide capitals
        return drawing.get_svg().tostring()


def trees_in(text: str, source: str = "", first_line: int = 1) -> list[Tree]:
    """Every bracketed tree in a text. An error names `source`, the line and the column.

    Examples
    --------
    >>> [tree.label for tree in trees_in("(N dog) (V barks)")]
    ['N', 'V']
    """
    if _NO_BREAK_SPACE in text:
        text = _with_plain_spaces(text)
    try:
        return [Tree._of(labels, arities) for labels, arities in scan(str(text))]
    except BracketError as error:
        offset, cause = error.args
        line = first_line + text.count("\n", 0, offset)
        column = offset - text.rfind("\n", 0, offset)
        place = f"{source}, line {line}" if source else f"line {line}"
        raise ValueError(f"{place}, column {column}: {cause}") from None


def _with_plain_spaces(text: str) -> str:
    """A no-break space holds a token together, but pasting can also put one in the place of any space."""
    if " " not in text:
        return text.replace(_NO_BREAK_SPACE, " ")
    return _NO_BREAK_SPACE_BETWEEN_TOKENS.sub(" ", text)
