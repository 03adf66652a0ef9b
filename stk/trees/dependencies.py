"""Dependency parses as trees, in the shapes of Croce, Moschitti and Basili (2011) and with KeLP's labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

from stk.trees.tree import Tree
from stk.utils.checks import check_choice

Shape = Literal["relation", "word"]
WORD_MARK, TAG_MARK, RELATION_MARK = "LEX##", "POS##", "SYNT##"
_LETTERS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "j", "ADV": "r"}


class Token(NamedTuple):
    lemma: str
    tag: str
    universal_tag: str
    head: int  # a position in the sentence, or -1 for a root
    relation: str


def dependency_tree(tokens: Sequence[Token], shape: Shape = "relation") -> Tree:
    """Relation-centred (GRCT) or word-centred (LCT). Several roots go under one ROOT."""
    check_choice("shape", shape, ("relation", "word"))
    dependents = defaultdict(list)
    for position, token in enumerate(tokens):
        dependents[token.head].append(position)
    reached = 0

    def expand(node: Any) -> tuple[str, Sequence[Any]]:
        nonlocal reached
        if not isinstance(node, int):
            return node
        reached += 1
        token, below = tokens[node], dependents[node]
        tag = token.tag or token.universal_tag
        letter = _LETTERS.get(token.universal_tag) or (
            "x" if token.universal_tag and not token.tag else tag[:1].lower()
        )
        word, relation = f"{WORD_MARK}{token.lemma.lower()}::{letter}", RELATION_MARK + token.relation
        if shape == "word":
            return word, [*below, (TAG_MARK + tag, ()), (relation, ())]
        own = (TAG_MARK + tag, [(word, ())])
        return relation, [*(i for i in below if i < node), own, *(i for i in below if i > node)]

    roots = dependents[-1]
    tree = Tree.build(roots[0] if len(roots) == 1 else ("ROOT", roots), expand)
    if reached < len(tokens):
        raise ValueError("some words do not lead to the root; correct the heads that form a cycle or point outside")
    return tree


def leaf_order(tokens: Sequence[Token]) -> list[int]:
    """The tokens' positions, in the order of the relation-centred tree's leaves."""
    numbered = dependency_tree([token._replace(lemma=str(position)) for position, token in enumerate(tokens)])
    return [int(leaf.removeprefix(WORD_MARK).partition(":")[0]) for leaf in numbered.leaves()]


def spacy_tokens(words: Any) -> list[Token]:
    if len(words) and not words[0].doc.has_annotation("DEP"):
        raise ValueError("this spaCy document has no dependency parse; use a pipeline with a parser")
    kept = [word for word in words if not word.is_space]
    positions = {word.i: position for position, word in enumerate(kept)}
    heads = [-1 if word.head.i == word.i else positions.get(word.head.i, -1) for word in kept]
    return [
        Token(w.lemma_ or w.text, w.tag_, w.pos_, head, w.dep_.lower()) for w, head in zip(kept, heads, strict=True)
    ]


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
