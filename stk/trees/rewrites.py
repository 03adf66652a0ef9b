"""Functions from a parse tree to a simpler or a marked one.

All but `keep_heads` serve the labels of any treebank, and relation-centred dependency trees too.
"""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from stk.trees.dependencies import TAG_MARK, WORD_MARK, word_of_leaf
from stk.trees.penn import NOUN_PHRASES, PHRASES, QUESTION_TAGS, TAGS
from stk.trees.tree import Tree

QUESTION_WORDS = frozenset({"what", "which", "who", "whom", "whose", "when", "where", "why", "how"})
SHARED_MARK = "REL-"
_UNMARKED_PHRASES = PHRASES - {"NP", "VP", "PP", "ADJP", "ADVP", "WHNP"}
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=][^-=].*")
_END_MARKS = re.compile("[.?!¿¡。．？！؟۔।]+")


class Entity(NamedTuple):
    """The leaves from `start` up to `end` name a PERSON, an ORGANIZATION or a LOCATION."""

    start: int
    end: int
    type: str


class Node(NamedTuple):
    """A node as `rewrite` shows it."""

    label: str
    children: list["Node"]

    @property
    def word(self) -> str | None:
        """The word under a pre-terminal, or None for any other node."""
        is_preterminal = len(self.children) == 1 and not self.children[0].children
        return self.children[0].label if is_preterminal else None


def rewrite(tree: Tree, change: Callable[[Node], Node | None]) -> Tree:
    """Apply `change` to each node, children first. None removes a node, and so does losing every child."""

    def combine(label: str, children: list[Node | None]) -> Node | None:
        kept = [child for child in children if child is not None]
        if children and not kept:
            return None
        return change(Node(label, kept))

    root = tree.fold(combine)
    return Tree(tree.label) if root is None else Tree.build(root, lambda node: node)


def leaf_nodes(tree: Tree) -> list[int]:
    """The place of each leaf among the tree's nodes in post-order. A pre-terminal comes just after its leaf."""
    return [node for node, arity in enumerate(tree.arities) if not arity]


def remove_nodes(tree: Tree, leaves: Container[int]) -> Tree:
    """Remove the leaves at these places in post-order, and every node but the root that is left without children."""
    labels = []
    arities = []
    is_kept: list[bool] = []  # for each node that still waits for its parent
    for node, (label, arity) in enumerate(zip(tree.labels, tree.arities, strict=True)):
        if arity:
            arity_left = sum(is_kept[-arity:])
            is_kept[-arity:] = [arity_left > 0]
        else:
            arity_left = 0
            is_kept.append(node not in leaves)
        if is_kept[-1]:
            labels.append(label)
            arities.append(arity_left)
    return Tree.from_postorder(labels, arities) if labels else Tree(tree.label)


def strip_annotations(tree: Tree) -> Tree:
    """Remove a treebank's traces (-NONE-), and the function tags and indices of labels such as NP-SBJ-1."""

    def change(node: Node) -> Node | None:
        if not node.children:
            return node
        if node.label == "-NONE-":
            return None
        return Node(_FUNCTION_TAGS.sub("", node.label), node.children)

    return rewrite(tree, change)


def replace_leaves(tree: Tree, words: Iterable[str]) -> Tree:
    """Put these words in the places of the leaves, from left to right."""
    remaining = iter(words)
    labels = [label if arity else next(remaining) for label, arity in zip(tree.labels, tree.arities, strict=True)]
    return Tree.from_postorder(labels, tree.arities)


def lower_case(tree: Tree) -> Tree:
    """Put the words in lower case.

    Examples
    --------
    >>> print(lower_case(Tree.from_string("(NP (DT The) (NNP Alps))")))
    (NP (DT the) (NNP alps))
    """
    labels = [
        label if arity or label.startswith(WORD_MARK) else label.lower()
        for label, arity in zip(tree.labels, tree.arities, strict=True)
    ]
    return Tree.from_postorder(labels, tree.arities)


def _is_end_mark(leaf: str, tag: str) -> bool:
    tag = tag.removeprefix(TAG_MARK)
    if tag in TAGS:
        return tag == "."
    return _END_MARKS.fullmatch(word_of_leaf(leaf)) is not None


def drop_end_marks(tree: Tree) -> Tree:
    """Remove the marks that end sentences, which people often leave out.

    Examples
    --------
    >>> print(drop_end_marks(Tree.from_string("(S (PWS Wer) (VVFIN kam) ($. ?))")))
    (S (PWS Wer) (VVFIN kam))
    """
    labels = tree.labels
    arities = tree.arities
    marks = {
        node
        for node in range(len(labels) - 1)
        if arities[node] == 0 and arities[node + 1] == 1 and _is_end_mark(labels[node], labels[node + 1])
    }
    return remove_nodes(tree, marks) if marks else tree


def replace_entities(tree: Tree, entities: Sequence[Entity]) -> Tree:
    """Turn each entity into one proper noun in the place of its last word.

    Examples
    --------
    >>> print(replace_entities(Tree.from_string("(NP (NNP Johnny) (NN Cash))"), [Entity(0, 2, "PERSON")]))
    (NP (NNP NE_PERSON))
    """
    if not entities:
        return tree
    labels = list(tree.labels)
    leaves = leaf_nodes(tree)
    removed = set()
    for start, end, kind in entities:
        *others, last = leaves[start:end]
        removed.update(others)
        labels[last] = f"NE_{kind}"
        has_tag = last + 1 < len(labels) and tree.arities[last + 1] == 1
        if has_tag:
            labels[last + 1] = "NNP"
    renamed = Tree.from_postorder(labels, tree.arities)
    return remove_nodes(renamed, removed) if removed else renamed


def _asks(node: Node) -> bool:
    word = (node.word or "").lower()
    return node.label.startswith("WH") or node.label in QUESTION_TAGS or word in QUESTION_WORDS


def keep_heads(tree: Tree) -> Tree:
    """Keep only the last noun of each noun chunk. Question words and possessors stay. The labels must be Penn's.

    Examples
    --------
    >>> print(keep_heads(Tree.from_string("(WHNP (WDT Which) (JJ famous) (NN rock) (NN band))")))
    (WHNP (WDT Which) (NN band))
    """

    def change(node: Node) -> Node:
        if node.label not in NOUN_PHRASES:
            return node
        nouns = [i for i, child in enumerate(node.children) if child.label.startswith("NN") and child.children]
        if not nouns:
            return node
        kept = []
        for i, child in enumerate(node.children[: nouns[-1]]):
            follows_how = i > 0 and node.children[i - 1].label == "WRB"
            if _asks(child) or child.label == "NP" or follows_how:
                kept.append(child)
        return Node(node.label, kept + node.children[nouns[-1] :])

    return rewrite(tree, change)


def mark_words(tree: Tree, marks: Iterable[str]) -> Tree:
    """Put each leaf's mark, which may be empty, before its tag and before the phrase or relation just above that.

    A phrase over several marked words takes the longest of their marks. Of Penn's phrases, only noun, verb,
    prepositional, adjective and adverb phrases are marked.

    Examples
    --------
    >>> print(mark_words(Tree.from_string("(S (NP (DT the) (NN dog)) (VBZ barks))"), ["", "REL-", "REL-"]))
    (S (REL-NP (DT the) (REL-NN dog)) (REL-VBZ barks))
    """
    labels = list(tree.labels)
    remaining = iter(marks)
    # For each node that still waits for its parent: its mark if it is a word, and its mark if it is a tag.
    word_marks: list[str] = []
    tag_marks: list[str] = []
    for node, arity in enumerate(tree.arities):
        if not arity:
            word_marks.append(next(remaining))
            tag_marks.append("")
            continue
        from_word = max(word_marks[-arity:], key=len)
        from_tag = max(tag_marks[-arity:], key=len)
        if from_word:
            labels[node] = from_word + labels[node]
        elif from_tag and labels[node] not in _UNMARKED_PHRASES:
            labels[node] = from_tag + labels[node]
        word_marks[-arity:] = [""]
        tag_marks[-arity:] = [from_word]
    return Tree.from_postorder(labels, tree.arities)
