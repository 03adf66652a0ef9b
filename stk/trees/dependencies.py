"""Dependency parses as trees, in the shapes of Croce, Moschitti and Basili (2011) and with KeLP's labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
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


def conllu_trees(lines: Iterable[str], source: str, shape: Shape = "relation") -> Iterator[Tree]:
    """One tree a sentence. Multi-word tokens and empty nodes are no part of the basic tree."""
    tokens: list[Token] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        fields = ["" if field == "_" else field.strip() for field in line.split("\t")]
        if not line.strip() and tokens:
            try:
                yield dependency_tree(tokens, shape)
            except ValueError as error:
                raise ValueError(f"{source}, the sentence that ends on line {number - 1}: {error}") from None
            tokens = []
        elif line.strip() and not line.startswith("#") and not (len(fields) > 1 and set(fields[0]) & set("-.")):
            if len(fields) < 8 or fields[0] != str(len(tokens) + 1) or not fields[6].isdecimal():
                raise ValueError(
                    f"{source}, line {number}: expected word {len(tokens) + 1} of a sentence, in CoNLL-U's "
                    "tab-separated columns and with a number as its head"
                )
            tokens.append(Token(fields[2] or fields[1] or "_", fields[4], fields[3], int(fields[6]) - 1, fields[7]))
