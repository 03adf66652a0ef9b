"""Functions from a parse tree to a simpler one."""

import re
from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

from stk.trees.dependencies import TAG_MARK, WORD_MARK
from stk.trees.tree import Tree

NOUN_PHRASES = frozenset({"NP", "WHNP", "NX", "NML"})
QUESTION_TAGS = frozenset({"WDT", "WP", "WP$", "WRB"})
QUESTION_WORDS = frozenset({"what", "which", "who", "whom", "whose", "when", "where", "why", "how"})
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=][^-=].*")


class Entity(NamedTuple):
    """The leaves from `start` up to `end` name a PERSON, an ORGANIZATION or a LOCATION."""

    start: int
    end: int
    type: str


class Node(NamedTuple):
    label: str
    children: list["Node"]

    @property
    def word(self) -> str | None:
        """The word under a pre-terminal."""
        return self.children[0].label if len(self.children) == 1 and not self.children[0].children else None


def rewrite(tree: Tree, change: Callable[[Node], Node | None]) -> Tree:
    """Apply `change` to each node, children first. None removes a node, and so does losing every child."""

    def combine(label: str, children: list[Node | None]) -> Node | None:
        kept = [child for child in children if child is not None]
        return change(Node(label, kept)) if kept or not children else None

    root = tree.fold(combine)
    return Tree(tree.label) if root is None else Tree.build(root, lambda node: node)


def strip_annotations(tree: Tree) -> Tree:
    """Remove a treebank's traces (-NONE-), and the function tags and indices of labels such as NP-SBJ-1."""

    def change(node: Node) -> Node | None:
        if not node.children:
            return node
        return None if node.label == "-NONE-" else Node(_FUNCTION_TAGS.sub("", node.label), node.children)

    return rewrite(tree, change)


def replace_leaves(tree: Tree, words: Iterable[str]) -> Tree:
    remaining = iter(words)
    labels = [label if arity else next(remaining) for label, arity in zip(tree.labels, tree.arities, strict=True)]
    return Tree.from_postorder(labels, tree.arities)


def lower_case(tree: Tree) -> Tree:
    return replace_leaves(tree, (word if word.startswith(WORD_MARK) else word.lower() for word in tree.leaves()))


def drop_end_marks(tree: Tree) -> Tree:
    """Remove the marks that end sentences, which people often leave out."""
    return rewrite(tree, lambda node: None if node.children and node.label.removeprefix(TAG_MARK) == "." else node)


def replace_entities(tree: Tree, entities: Iterable[Entity]) -> Tree:
    """Turn each entity into one proper noun, such as (NNP NE_PERSON), in the place of its last word."""
    words: dict[int, str | None] = {}
    for start, end, kind in entities:
        words |= dict.fromkeys(range(start, end - 1)) | {end - 1: f"NE_{kind}"}
    if not words:
        return tree
    positions = count()

    def change(node: Node) -> Node | None:
        if node.children:
            return Node("NNP", node.children) if node.word and node.word in words.values() else node
        word = words.get(next(positions), node.label)
        return None if word is None else Node(word, [])

    return rewrite(tree, change)


def _asks(node: Node) -> bool:
    word = (node.word or "").lower()
    return node.label.startswith("WH") or node.label in QUESTION_TAGS or word in QUESTION_WORDS


def keep_heads(tree: Tree) -> Tree:
    """Keep only the last noun of each noun chunk. Question words and possessors stay."""

    def change(node: Node) -> Node:
        nouns = [i for i, child in enumerate(node.children) if child.label.startswith("NN") and child.children]
        if node.label not in NOUN_PHRASES or not nouns:
            return node
        before = node.children[: nouns[-1]]
        kept = [
            child
            for i, child in enumerate(before)
            if _asks(child) or child.label == "NP" or (i and before[i - 1].label == "WRB")  # how *many*
        ]
        return Node(node.label, kept + node.children[nouns[-1] :])

    return rewrite(tree, change)
