"""Dependency parses as trees, in the shapes of Croce, Moschitti and Basili (2011) and with KeLP's labels."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, Literal, NamedTuple

from stk.trees.tree import Tree
from stk.utils.checks import check_choice

Shape = Literal["relation", "word"]
WORD_MARK = "LEX##"
TAG_MARK = "POS##"
RELATION_MARK = "SYNT##"
_ROOT = -1  # the head of a sentence's main word
_LETTERS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "j", "ADV": "r"}


class Token(NamedTuple):
    """A word of a dependency parse. Its `head` is a position in the sentence, or -1 for a root."""

    lemma: str
    tag: str
    universal_tag: str
    head: int
    relation: str


class Arc(NamedTuple):
    """What a word depends on, and by which relation. The `head` of a root is -1."""

    head: int
    relation: str


def _word_label(token: Token) -> str:
    """The lemma with a letter for its part of speech, as in LEX##dog::n."""
    if token.universal_tag in _LETTERS:
        letter = _LETTERS[token.universal_tag]
    elif token.universal_tag and not token.tag:
        letter = "x"
    else:
        letter = token.tag[:1].lower()
    return f"{WORD_MARK}{token.lemma.lower()}::{letter}"


def word_of_leaf(leaf: str) -> str:
    """The word that a leaf stands for: "dog" for LEX##dog::n, and any other leaf as it is."""
    if not leaf.startswith(WORD_MARK):
        return leaf
    word, separator, rest = leaf.removeprefix(WORD_MARK).rpartition("::")
    return word if separator else rest


def dependency_tree(tokens: Sequence[Token], shape: Shape = "relation") -> Tree:
    """The relation-centred (GRCT) or word-centred (LCT) tree of a parse. Several roots go under one ROOT."""
    check_choice("shape", shape, ("relation", "word"))
    dependents = defaultdict(list)
    for position, token in enumerate(tokens):
        dependents[token.head].append(position)
    n_reached = 0

    def expand(node: Any) -> tuple[str, Sequence[Any]]:
        """A node is a token's position, or a label with its children."""
        nonlocal n_reached
        if not isinstance(node, int):
            return node
        n_reached += 1
        token = tokens[node]
        tag = TAG_MARK + (token.tag or token.universal_tag)
        relation = RELATION_MARK + token.relation
        if shape == "word":
            return _word_label(token), [*dependents[node], (tag, ()), (relation, ())]
        before = [position for position in dependents[node] if position < node]
        after = [position for position in dependents[node] if position > node]
        return relation, [*before, (tag, [(_word_label(token), ())]), *after]

    roots = dependents[_ROOT]
    tree = Tree.build(roots[0] if len(roots) == 1 else ("ROOT", roots), expand)
    if n_reached < len(tokens):
        raise ValueError("some words do not lead to the root; correct the heads that form a cycle or point outside")
    return tree


def leaf_order(tokens: Sequence[Token]) -> list[int]:
    """The tokens' positions, in the order of the relation-centred tree's leaves."""
    if not tokens:
        return []
    numbered = dependency_tree([Token(str(position), "", "", token.head, "") for position, token in enumerate(tokens)])
    return [int(word_of_leaf(leaf)) for leaf in numbered.leaves()]


def is_dependency_tree(tree: Tree) -> bool:
    """Whether a tree is a relation-centred dependency tree."""
    return any(label.startswith(RELATION_MARK) for label in tree.labels[-2:])


def leaf_arcs(tree: Tree) -> dict[int, Arc]:
    """The arc to each leaf of a relation-centred tree. Leaves are numbered from the left."""
    arcs: dict[int, Arc] = {}
    leaves = count()

    def own_leaf(label: str, below: list[int]) -> int:
        """The leaf that a node stands for. Under a relation, that is the only one that has no arc yet."""
        if not below:
            return next(leaves)
        if not label.startswith(RELATION_MARK):
            return below[0]
        (head,) = (leaf for leaf in below if leaf not in arcs)
        for leaf in below:
            if leaf != head:
                arcs[leaf] = Arc(head, arcs[leaf].relation)
        arcs[head] = Arc(_ROOT, label.removeprefix(RELATION_MARK))
        return head

    tree.fold(own_leaf)
    return arcs


def ancestors(arcs: dict[int, Arc], leaf: int) -> list[int]:
    """A leaf, its head, that one's head, and so on up to the main word of its sentence."""
    path = [leaf]
    while arcs[path[-1]].head != _ROOT:
        path.append(arcs[path[-1]].head)
    return path


def spacy_tokens(words: Any) -> list[Token]:
    """The tokens of a spaCy `Doc` or `Span`, without its white space."""
    if len(words) and not words[0].doc.has_annotation("DEP"):
        raise ValueError("this spaCy document has no dependency parse; use a pipeline with a parser")
    kept = [word for word in words if not word.is_space]
    positions = {word.i: position for position, word in enumerate(kept)}
    tokens = []
    for word in kept:
        head = _ROOT if word.head.i == word.i else positions.get(word.head.i, _ROOT)
        tokens.append(Token(word.lemma_ or word.text, word.tag_, word.pos_, head, word.dep_.lower()))
    return tokens


def from_spacy(words: Any, shape: Shape = "relation") -> Tree:
    """The dependency tree of a spaCy `Doc` or `Span`."""
    return dependency_tree(spacy_tokens(words), shape)
