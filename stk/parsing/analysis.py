"""What a parser finds in one text."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from stk.trees.rewrites import Entity
from stk.trees.tree import Tree

Span = tuple[int, int]  # from a start up to an end
TaggedSentence = Sequence[tuple[str, str]]  # each word with its tag

# The names that the corpora behind spaCy's and stanza's models give to each of the three types.
_ENTITY_LABELS = {
    "PERSON": ("person", "per", "pers", "prs", "ps", "persname"),
    "ORGANIZATION": ("organization", "organisation", "org", "og", "orgname", "gpe_org"),
    "LOCATION": ("location", "loc", "gpe", "lc", "placename", "geogname", "gpe_loc"),
}
_ENTITY_TYPES = {label: kind for kind, labels in _ENTITY_LABELS.items() for label in labels}


class Analysis(NamedTuple):
    """A text's tree, with its words, tags, named entities, lemmas and character offsets.

    Attributes
    ----------
    tree : Tree
        One tree over all of the text's sentences.
    words, tags : list of str
        The tokens and their part-of-speech tags, in the text's order.
    entities : list of Entity
        The people, organisations and places. Their `start` and `end` count the tree's leaves.
    lemmas : list of str
        Each word's dictionary form, in lower case.
    offsets : list of (int, int)
        Where each word starts and ends in the text as it was given, or in a list of tokens joined by spaces.
    leaf_words : list of int
        The position in `words` of each leaf. Only crossing dependencies put them out of order.

    Examples
    --------
    >>> from stk import Parser
    >>> (analysis,) = Parser().analyse(["Who wrote Hamlet?"])
    >>> analysis.lemmas
    ['who', 'write', 'hamlet', '?']
    >>> analysis.offsets
    [(0, 3), (4, 9), (10, 16), (16, 17)]
    """

    tree: Tree
    words: list[str]
    tags: list[str]
    entities: list[Entity]
    lemmas: Sequence[str] = ()
    offsets: Sequence[Span] = ()
    leaf_words: Sequence[int] = ()

    def as_json(self) -> list[Any]:
        """The analysis as a list that JSON can hold."""
        entities = [list(entity) for entity in self.entities]
        return [str(self.tree), self.words, self.tags, entities, self.lemmas, self.offsets, self.leaf_words]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Analysis":
        """Read the result of `as_json`, or its first four items, which leave the other attributes empty."""
        tree, words, tags, entities, *details = stored
        analysis = cls(Tree.from_string(tree), words, tags, [Entity(*entity) for entity in entities], *details)
        if analysis.offsets:
            return analysis._replace(offsets=[(start, end) for start, end in analysis.offsets])
        return analysis


def entity_type(label: str) -> str | None:
    """PERSON, ORGANIZATION or LOCATION for a model's own name for one of them, and otherwise None."""
    return _ENTITY_TYPES.get(label.lower())


def known_entities(spans: Iterable[tuple[int, int, str]]) -> list[Entity]:
    """The people, organisations and places among a model's entities, under one set of names."""
    entities = []
    for start, end, label in spans:
        kind = entity_type(label)
        if kind is not None:
            entities.append(Entity(start, end, kind))
    return entities


def join_sentences(trees: Iterable[Tree]) -> Tree:
    """One ROOT over the sentences of a text."""
    sentences: list[Tree] = []
    for tree in trees:
        sentences += tree.children if tree.label == "ROOT" else [tree]
    return Tree("ROOT", sentences)


def flat_tree(sentence: TaggedSentence) -> Tree:
    """The tree of a sentence that the parser gave up on: its tagged words under X, Penn's label for the unknown."""
    return Tree("X", [Tree(tag, [word]) for word, tag in sentence])


def find_offsets(words: Iterable[str], text: str) -> list[Span]:
    """The place of each word in a text that has them all, in this order."""
    offsets = []
    end = 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        offsets.append((start, end))
    return offsets
