"""The word vectors of the paper's model: for its CNN, its alignment and its categories."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from stk.cqa.ranking.profiles import Profile
from stk.io.archive import State
from stk.lexicon.forum_vectors import LEARN, learn_vectors, select_vectors
from stk.lexicon.vectors import WordVectors, pack_vectors, unit_rows, unpack_vectors
from stk.text.corpus import Corpus
from stk.text.memo import WordMemo
from stk.text.subwords import subword_ids, sum_subwords
from stk.text.tfidf import TfIdf
from stk.text.words import fold, split_words

_SUBWORD_DIMENSIONS = 128  # the table was trained so that its first ones serve alone, and they halve the CNN's work
_USUAL_SUBWORD_LENGTH = 8
_USUAL_IDF = 5
_HEAVIEST = 4  # times the usual weight, so that no hash or address outweighs the rest of its text

_subword_ids = WordMemo(subword_ids)


def subword_sums(words: list[str]) -> np.ndarray:
    """The sum of each word's subword vectors. That of a weighty word is long."""
    return sum_subwords(list(map(_subword_ids.__getitem__, words)))


def forum_texts(threads: list[Profile]) -> list[list[str]]:
    """The words of each distinct question, and of each distinct answer."""
    questions = dict.fromkeys(tuple(thread.words) for thread in threads)
    answers = dict.fromkeys(answer for thread in threads for answer in thread.question.answers)
    return [*map(list, questions), *map(split_words, answers)]


@dataclass(frozen=True)
class PaperVectors:
    """A vector for each word: the sum of its subword vectors, unless there is a `table`.

    Attributes
    ----------
    table : WordVectors or None
        Vectors of length 1, which the user gave or which were learnt from the forum.
    tfidf : TfIdf or None
        The weights of the table's words. Rankers of format 2 had none.
    """

    table: WordVectors | None = None
    tfidf: TfIdf | None = None

    @classmethod
    def learn(cls, source: Any, threads: list[Profile], seed: int) -> Self:
        """The vectors that a ranker's `vectors` parameter asks for."""
        if source is None:
            return cls()
        texts = forum_texts(threads)
        if isinstance(source, str) and source == LEARN:
            table = learn_vectors(texts, seed)
        else:
            table = select_vectors(source, chain.from_iterable(texts), lambda word: fold(word).casefold())
        return cls(table, TfIdf.fit(Corpus.of(texts), "words"))

    @property
    def dimensions(self) -> int:
        """The number of values in a word's vector."""
        return _SUBWORD_DIMENSIONS if self.table is None else self.table.dimensions

    def weighted(self, words: list[str]) -> np.ndarray:
        """Each word's vector, whose length is the word's weight. That is about 1, and 0 for an unknown word."""
        if self.table is None:
            vectors = subword_sums(words)[:, :_SUBWORD_DIMENSIONS] / _USUAL_SUBWORD_LENGTH
            return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) / _HEAVIEST).clip(min=1)
        if self.tfidf is None:
            return self.table.lookup(words)
        return self.table.lookup(words) * self.tfidf.idf_of(words)[:, None] / _USUAL_IDF

    def directions(self, words: list[str]) -> np.ndarray:
        """Each word's vector at length 1."""
        return unit_rows(self.weighted(words)) if self.table is None else self.table.lookup(words)

    def pack(self) -> State:
        """The vectors as the values of a model file."""
        return {"table": pack_vectors(self.table), "tfidf": None if self.tfidf is None else self.tfidf.pack()}

    @classmethod
    def unpack(cls, state: State) -> Self:
        """The vectors that `pack` described."""
        return cls(unpack_vectors(state["table"]), None if state["tfidf"] is None else TfIdf.unpack(state["tfidf"]))
