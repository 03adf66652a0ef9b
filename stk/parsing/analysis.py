"""What a parser finds in one text."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from stk.trees.rewrites import Entity
from stk.trees.tree import Tree

_ENTITY_TYPES = {
    "PERSON": "PERSON", "PER": "PERSON",
    "ORGANIZATION": "ORGANIZATION", "ORG": "ORGANIZATION",
    "LOCATION": "LOCATION", "LOC": "LOCATION", "GPE": "LOCATION",
}  # fmt: skip


class Analysis(NamedTuple):
    """The words and their tags are in the text's order. Entities count the tree's leaves."""

    tree: Tree
    words: list[str]
    tags: list[str]
    entities: list[Entity]

    def as_json(self) -> list[Any]:
        return [str(self.tree), *self[1:]]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Analysis":
        tree, words, tags, entities = stored
        return cls(Tree.from_string(tree), words, tags, [Entity(*span) for span in entities])


def known_entities(spans: Iterable[tuple[int, int, str]]) -> list[Entity]:
    """The people, organisations and places among a model's entities, under one set of names."""
    return [Entity(start, end, _ENTITY_TYPES[kind]) for start, end, kind in spans if kind in _ENTITY_TYPES]


def join_sentences(trees: Iterable[Tree]) -> Tree:
    """One ROOT over the sentences of a text."""
    return Tree("ROOT", [child for tree in trees for child in (tree.children if tree.label == "ROOT" else [tree])])
