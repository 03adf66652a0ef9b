"""How alike the words of two texts are: by TF-IDF, and softly, word by word, through word vectors."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from stk.cqa.ranking.features.base import FeatureGroup, Forum, Shared
from stk.cqa.ranking.profiles import Match, Terms
from stk.cqa.ranking.word_vectors import forum_texts
from stk.io.archive import State
from stk.learning.parameters import Overrides
from stk.lexicon.forum_vectors import learn_vectors
from stk.lexicon.vectors import WordVectors, english_unit_vectors, pack_vectors, unpack_vectors
from stk.text.corpus import Corpus
from stk.text.tfidf import TfIdf
from stk.text.words import stems

_SOFT_MEASURES = 4  # for each table of vectors
_BAGS_KEPT = 64  # a bag takes a hundred times the memory of its text


class _Embedded(NamedTuple):
    vectors: np.ndarray
    mean: np.ndarray  # of length 1
    soft_length: float


class _Bag(NamedTuple):
    hashes: np.ndarray  # of its stems
    weights: np.ndarray  # TF-IDF, of length 1
    embedded: list[_Embedded]


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (math.sqrt(vector @ vector) or 1)


def _similarities(first: np.ndarray, second: np.ndarray, is_equal: np.ndarray) -> np.ndarray:
    """The positive cosines of words. A word is like itself even if it has no vector."""
    return np.maximum(first @ second.T, is_equal)


def _embed(vectors: np.ndarray, weights: np.ndarray) -> _Embedded:
    similar = _similarities(vectors, vectors, np.eye(len(weights), dtype=bool))
    return _Embedded(vectors, _unit(weights @ vectors), math.sqrt(weights @ similar**2 @ weights))


def _compare(first: _Bag, second: _Bag) -> list[float]:
    """The TF-IDF cosine; then for each table the cosine of the means, the soft cosine and the coverage each way."""
    if not (len(first.weights) and len(second.weights)):
        return [math.nan] * (1 + _SOFT_MEASURES * len(first.embedded))
    is_equal = first.hashes[:, None] == second.hashes
    values = [first.weights @ is_equal @ second.weights]
    for ours, theirs in zip(first.embedded, second.embedded, strict=True):
        similar = _similarities(ours.vectors, theirs.vectors, is_equal)
        values += [
            ours.mean @ theirs.mean,
            first.weights @ similar**2 @ second.weights / (ours.soft_length * theirs.soft_length),
            similar.max(axis=1) @ first.weights**2,
            similar.max(axis=0) @ second.weights**2,
        ]
    return values


@dataclass(eq=False)
class Wording(FeatureGroup):
    """Compares wholes, titles and answers by the shipped English vectors, and by vectors learnt from the threads.

    Attributes
    ----------
    tfidf : TfIdf
        Of stems.
    topical : WordVectors
        Skip-gram vectors of stems.
    """

    size = 4 * (1 + 2 * _SOFT_MEASURES) + 2

    tfidf: TfIdf
    topical: WordVectors

    @classmethod
    def learn(cls, forum: Forum) -> Self:
        """Wide windows over whole threads group words by subject, and not by grammar."""
        threads = dict.fromkeys(tuple(stems(thread.words + thread.answer_words)) for thread in forum.threads)
        topical = learn_vectors(list(map(list, threads)), forum.seed, window=15, min_count=3)
        return cls(TfIdf.fit(Corpus.of(forum_texts(forum.threads)), "stems"), topical)

    def _bag(self, terms: Terms) -> _Bag:
        frequencies = 1 + np.log(np.array(list(terms.counts.values()), np.float32))
        weights = _unit(frequencies * self.tfidf.idf_of(terms.counts))
        tables = (english_unit_vectors().lookup(terms.spellings.values()), self.topical.lookup(terms.counts))
        return _Bag(np.array(list(map(hash, terms.counts))), weights, [_embed(table, weights) for table in tables])

    def values(self, matches: list[Match], shared: Shared) -> list[list[float]]:
        """The measures between four pairs of parts, and the lengths of both questions."""
        bag = lru_cache(_BAGS_KEPT)(self._bag)
        rows = []
        for _, new, related in matches:
            parts = (
                (new.whole, related.whole),
                (new.title, related.title),
                (new.whole, related.title),
                (new.whole, related.answers),
            )
            measures = [value for ours, theirs in parts for value in _compare(bag(ours), bag(theirs))]
            rows.append([*measures, math.log1p(len(new.words)), math.log1p(len(related.words))])
        return rows

    def pack(self) -> State:
        """The stems' weights and vectors."""
        return {"tfidf": self.tfidf.pack(), "topical": pack_vectors(self.topical)}

    @classmethod
    def unpack(cls, state: State, overrides: Overrides) -> Self:
        """The group that `pack` described."""
        topical = unpack_vectors(state["topical"])
        if topical is None:
            raise ValueError("the learnt word vectors are missing")
        return cls(TfIdf.unpack(state["tfidf"]), topical)
