"""Word vectors as one matrix: learnt from the user's text, read from a file, or the shipped English ones."""

from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from stk.io.archive import State, checked_array
from stk.lexicon.vectors import all_words, english_vectors, load_vectors, unit_rows, unit_vectors

LEARN = "learn"
_COMMON_WORDS = 50_000  # of a file's, kept beside those of the training text
_ENOUGH_WORDS = 100_000  # of text, to do without the rare ones
_WORDS_OF_WORK = 5_000_000  # larger texts get fewer epochs


class WordTable:
    """Vectors have length 1. Row 0 is zeros, for unknown words."""

    def __init__(self, words: list[str], vectors: np.ndarray) -> None:
        self._rows = {word: row for row, word in enumerate(words, 1)}
        # Rounded as the model file will round them.
        self.matrix = np.vstack([np.zeros((1, vectors.shape[1])), vectors]).astype(np.float16).astype(np.float32)

    def rows(self, words: Iterable[str]) -> np.ndarray:
        find = self._rows.get
        return np.array([find(word, 0) for word in words], np.int32)

    @classmethod
    def learn(cls, texts: Any, seed: int, window: int = 5, min_count: int = 5, dimensions: int = 200) -> "WordTable":
        """Skip-gram vectors. `texts` are lists of words, and are read several times."""
        from gensim.models import Word2Vec

        size = sum(map(len, texts))
        model = Word2Vec(  # more workers would make each run differ
            vector_size=dimensions, window=window, min_count=min_count if size >= _ENOUGH_WORDS else 1, sg=1, seed=seed,
            workers=1,
        )  # fmt: skip
        model.build_vocab(texts)
        if not len(model.wv):
            return cls([], np.zeros((0, dimensions)))
        model.train(texts, total_examples=model.corpus_count, epochs=min(max(_WORDS_OF_WORK // size, 2), 10))
        return cls(model.wv.index_to_key, unit_rows(model.wv.vectors - model.wv.vectors.mean(axis=0)))

    @classmethod
    def read(cls, source: Any, wanted: Iterable[str]) -> "WordTable":
        """The `wanted` words of a file or mapping, and its commonest. Case is ignored."""
        vectors, wanted = load_vectors(source), set(wanted)
        every, spellings = all_words(vectors), dict[str, str]()
        for word in chain(every[:_COMMON_WORDS], (w for w in every[_COMMON_WORDS:] if w.lower() in wanted)):
            if word.islower() or word.lower() not in spellings:
                spellings[word.lower()] = word
        if wanted.isdisjoint(spellings):
            raise ValueError("the word vectors have none of the training text's words; give vectors of its language")
        return cls(list(spellings), unit_vectors(vectors, spellings.values())[1])

    def pack(self) -> State | str:
        if self is english_table():
            return "english"
        return {"words": list(self._rows), "vectors": self.matrix[1:].astype(np.float16)}

    @classmethod
    def unpack(cls, state: Any) -> "WordTable":
        if state == "english":
            return english_table()
        return cls(state["words"], checked_array(state["vectors"], "f", (len(state["words"]), None), "word vectors"))


@cache
def english_table() -> WordTable:
    vectors = english_vectors()
    return WordTable(list(vectors), unit_rows(np.array(list(vectors.values()), np.float32)))
