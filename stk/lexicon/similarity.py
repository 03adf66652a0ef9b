"""Word similarity in the form that the compiled loop reads.

A word *holds* concepts: itself, its class, its senses, and a mark for each sense just above one of its own.
It also *probes* for concepts, each with a weight. The similarity of a to b is the heaviest of a's probes that b
holds, so no pair of words is ever listed, however large a class is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from stk.lexicon.classes import WordClasses
from stk.lexicon.tags import Term, word_of
from stk.lexicon.vectors import unit_vectors
from stk.lexicon.wordnet import wordnet

# A concept is a number of its kind plus one of these.
_CLASS = np.int64(1 << 32)
_SENSE = np.int64(2 << 32)
_BELOW_SENSE = np.int64(3 << 32)
_VECTOR = np.int64(4 << 32)

_COSINES_AT_ONCE = 1 << 21
_NO_CLASSES = WordClasses({})


class Relations(NamedTuple):
    """Term `holders[i]` holds `concepts[i]`, and term `probers[i]` probes for `probes[i]` with `probe_weights[i]`."""

    holders: np.ndarray
    concepts: np.ndarray
    probers: np.ndarray
    probes: np.ndarray
    probe_weights: np.ndarray


class _Collector:
    """Gathers the parts of `Relations`. Terms are given by their positions."""

    def __init__(self) -> None:
        self._held: list[tuple[np.ndarray, np.ndarray]] = []
        self._probed: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def hold(self, terms: np.ndarray, concepts: np.ndarray) -> None:
        self._held.append((terms, concepts))

    def probe(self, terms: np.ndarray, concepts: np.ndarray, weight: float | np.ndarray) -> None:
        weights = np.empty(len(terms))
        weights[:] = weight
        self._probed.append((terms, concepts, weights))

    def share(self, terms: np.ndarray, concepts: np.ndarray, weight: float) -> None:
        """Make any two terms with one of these concepts similar by `weight`."""
        self.hold(terms, concepts)
        if weight:
            self.probe(terms, concepts, weight)

    def relations(self) -> Relations:
        columns = [*zip(*self._held, strict=True), *zip(*self._probed, strict=True)]
        return Relations(*map(np.concatenate, columns))


class _Embedded(NamedTuple):
    """Those of some terms that have a word vector."""

    positions: np.ndarray
    concepts: np.ndarray
    vectors: np.ndarray


def _identities(words: Sequence[str]) -> np.ndarray:
    """The concept of each word itself. Its length tells apart two strings that have the same bytes."""
    return np.array([hash((word, len(word))) for word in words], np.int64)


@dataclass(frozen=True)
class Lexicon:
    """The sources of similarity and their weights. A source that is None, or has weight 0, is off.

    Attributes
    ----------
    classes : WordClasses or None
    vectors : mapping from words to vectors, or None
    kappa : float
        The similarity of words in one class.
    alpha : float
        The similarity of WordNet synonyms.
    beta : float
        The similarity of a word and its direct WordNet hypernym.
    min_cosine : float
        Words are similar by the cosine of their vectors, where that is above this.
    """

    classes: WordClasses | None
    vectors: Any
    kappa: float
    alpha: float
    beta: float
    min_cosine: float


EQUAL_WORDS = Lexicon(classes=None, vectors=None, kappa=0, alpha=0, beta=0, min_cosine=1)


class Vocabulary:
    """The terms of some trees, which keeps what relating other terms to them needs."""

    def __init__(self, lexicon: Lexicon, terms: Sequence[Term]) -> None:
        self.lexicon = lexicon
        self.terms = terms

    def relations(self, others: "Vocabulary | None" = None) -> Relations:
        """Return how these terms relate to each other and to `others`."""
        found = self._without_cosines()
        if self.lexicon.vectors is not None:
            self._probe_by_cosine(self._embedded, found)
            if others is not None:
                self._probe_by_cosine(others._embedded, found)
        return found.relations()

    def similarities(self, terms: Sequence[Term]) -> csr_array:
        """Return the similarity of each of `terms`, by row, to each of these."""
        relations = Vocabulary(self.lexicon, terms).relations(self)
        concepts, holders = self._holders_by_concept
        firsts = concepts.searchsorted(relations.probes, "left")
        counts = concepts.searchsorted(relations.probes, "right") - firsts
        probes = np.arange(len(counts)).repeat(counts)  # each once for every term that holds it
        places = (firsts - counts.cumsum() + counts)[probes] + np.arange(len(probes))

        pairs, pair_of = np.unique(relations.probers[probes] * len(self.terms) + holders[places], return_inverse=True)
        heaviest = np.zeros(len(pairs))
        np.maximum.at(heaviest, pair_of, relations.probe_weights[probes])
        return csr_array((heaviest, np.divmod(pairs, len(self.terms))), shape=(len(terms), len(self.terms)))

    @cached_property
    def _holders_by_concept(self) -> tuple[np.ndarray, np.ndarray]:
        """All concepts that are held, in rising order, and the terms that hold them."""
        relations = self._without_cosines().relations()
        order = relations.concepts.argsort()
        return relations.concepts[order], relations.holders[order]

    @cached_property
    def _embedded(self) -> _Embedded:
        words = {}
        for position, term in enumerate(self.terms):
            word = word_of(*term)
            if word is not None:
                words[position] = word[0]
        has_vector, vectors = unit_vectors(self.lexicon.vectors, words.values())
        positions = np.array(list(words), np.int64)[has_vector]
        concepts = _identities([words[position] for position in positions]) ^ _VECTOR
        return _Embedded(positions, concepts, vectors)

    def _without_cosines(self) -> _Collector:
        lexicon = self.lexicon
        found = _Collector()
        found.share(np.arange(len(self.terms)), _identities([label for label, _ in self.terms]), weight=1)
        if lexicon.classes or lexicon.alpha or lexicon.beta:
            self._add_classes_and_senses(found)
        if lexicon.vectors is not None:
            found.hold(self._embedded.positions, self._embedded.concepts)
        return found

    def _add_classes_and_senses(self, found: _Collector) -> None:
        lexicon = self.lexicon
        table = wordnet()
        (members, class_numbers), (known, lemmas) = table.look_up(self.terms, lexicon.classes or _NO_CLASSES)
        found.share(members, class_numbers + _CLASS, lexicon.kappa)
        if not (lexicon.alpha or lexicon.beta):
            return
        owners, senses = table.senses.expand(known, lemmas)
        found.share(owners, senses + _SENSE, lexicon.alpha)
        if lexicon.beta:
            hyponyms, hypernyms = table.hypernyms.expand(owners, senses)
            found.probe(hyponyms, hypernyms + _SENSE, lexicon.beta)  # a word finds those above it
            found.hold(hyponyms, hypernyms + _BELOW_SENSE)
            found.probe(owners, senses + _BELOW_SENSE, lexicon.beta)  # and those below it

    def _probe_by_cosine(self, targets: _Embedded, found: _Collector) -> None:
        own = self._embedded
        if not len(targets.positions):
            return
        step = _COSINES_AT_ONCE // len(targets.positions) + 1
        for start in range(0, len(own.positions), step):
            cosines = own.vectors[start : start + step] @ targets.vectors.T
            rows, columns = np.nonzero(cosines > self.lexicon.min_cosine)
            weights = cosines[rows, columns].clip(max=1)
            found.probe(own.positions[start + rows], targets.concepts[columns], weights)
