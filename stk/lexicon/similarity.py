"""Word similarity in the form that the compiled loop reads.

A word holds concepts: itself, its class, its senses, and a mark for each sense just above one of its own.
It also probes for concepts, each with a weight. The similarity of a to b is the heaviest of a's probes that b
holds, so no pair of words is ever listed, however large a class is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stk.lexicon.classes import WordClasses
from stk.lexicon.tags import Term, word_of
from stk.lexicon.vectors import unit_vectors
from stk.lexicon.wordnet import wordnet

_CLASS, _SENSE, _BELOW_SENSE, _VECTOR = (np.int64(kind << 32) for kind in range(1, 5))
_COSINES_AT_ONCE = 1 << 21


class Relations(NamedTuple):
    concept_start: np.ndarray
    concepts: np.ndarray
    probe_start: np.ndarray
    probes: np.ndarray
    probe_weights: np.ndarray


class _Collector:
    def __init__(self) -> None:
        self._parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def add(self, terms: np.ndarray, concepts: np.ndarray, weight: float | np.ndarray = 1.0) -> None:
        if isinstance(weight, np.ndarray) or weight:
            self._parts.append((terms, concepts, np.full(len(terms), weight, np.float64)))

    def by_term(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        terms, concepts, weights = map(np.concatenate, zip(*self._parts, strict=True))
        order = terms.argsort(kind="stable")
        starts = terms[order].searchsorted(np.arange(count + 1)).astype(np.int64, copy=False)
        return starts, concepts[order].view(np.uint64), weights[order]


def _identities(words: Sequence[str]) -> np.ndarray:
    return np.array([hash((word, len(word))) for word in words], np.int64)


@dataclass(frozen=True)
class Lexicon:
    """The sources of similarity and their weights. A source that is None, or has weight 0, is off."""

    classes: WordClasses | None
    vectors: Any
    kappa: float
    alpha: float
    beta: float
    min_cosine: float

    def relations(self, terms: Sequence[Term], others: Sequence[Term] = ()) -> Relations:
        """How `terms` relate to each other and to `others`."""
        held, probed = _Collector(), _Collector()
        everyone, themselves = np.arange(len(terms)), _identities([label for label, _ in terms])
        held.add(everyone, themselves)
        probed.add(everyone, themselves)
        if self.classes or self.alpha or self.beta:
            self._add_lists(terms, held, probed)
        if self.vectors is not None:
            self._add_vectors(terms, others, held, probed)
        return Relations(*held.by_term(len(terms))[:2], *probed.by_term(len(terms)))

    def matrix(self, terms: Sequence[Term], others: Sequence[Term]) -> np.ndarray:
        """The similarity of each of a few `terms` to each of the `others`."""
        own, theirs = self.relations(terms, others), self.relations(others)
        holders = np.arange(len(others)).repeat(np.diff(theirs.concept_start))
        probers = np.arange(len(terms)).repeat(np.diff(own.probe_start))
        matrix = np.zeros((len(terms), len(others)))
        for held in np.isin(theirs.concepts, own.probes).nonzero()[0]:
            probes = own.probes == theirs.concepts[held]
            np.maximum.at(matrix[:, holders[held]], probers[probes], own.probe_weights[probes])
        return matrix

    def _add_lists(self, terms: Sequence[Term], held: _Collector, probed: _Collector) -> None:
        table = wordnet()
        (members, numbers), in_wordnet = table.look_up(terms, self.classes or WordClasses({}))
        held.add(members, numbers + _CLASS)
        probed.add(members, numbers + _CLASS, self.kappa)
        if self.alpha or self.beta:
            owners, senses = table.senses.expand(*in_wordnet)
            held.add(owners, senses + _SENSE)
            probed.add(owners, senses + _SENSE, self.alpha)
        if self.beta:
            below, hypernyms = table.hypernyms.expand(owners, senses)
            held.add(below, hypernyms + _BELOW_SENSE)
            probed.add(below, hypernyms + _SENSE, self.beta)
            probed.add(owners, senses + _BELOW_SENSE, self.beta)

    def _embed(self, terms: Sequence[Term]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words = {position: word[0] for position, term in enumerate(terms) if (word := word_of(*term))}
        found, matrix = unit_vectors(self.vectors, words.values())
        positions = np.array(list(words), np.intp)[found]
        return positions, _identities([words[position] for position in positions]) ^ _VECTOR, matrix

    def _add_vectors(self, terms: Sequence[Term], others: Sequence[Term], held: _Collector, probed: _Collector) -> None:
        positions, names, matrix = own = self._embed(terms)
        held.add(positions, names)
        for _, targets, target_matrix in (own, self._embed(others)):
            step = _COSINES_AT_ONCE // (len(targets) + 1) + 1
            for start in range(0, len(names) if len(targets) else 0, step):
                cosines = matrix[start : start + step] @ target_matrix.T
                rows, columns = np.nonzero(cosines > self.min_cosine)
                probed.add(positions[start + rows], targets[columns], cosines[rows, columns].clip(max=1))
