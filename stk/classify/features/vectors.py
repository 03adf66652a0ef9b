"""The means of whole words' vectors."""

from itertools import chain
from typing import Any

import numpy as np

from stk.classify.features.base import DenseFeature, Questions
from stk.io.archive import State
from stk.lexicon.vectors import all_words, check_same_english_vectors, english_vectors, unit_rows, unit_vectors
from stk.parsing.focus import find_focus


def mean_vectors(vectors: Any, texts: list[list[str]]) -> np.ndarray:
    """The direction of the mean of each text's word vectors, or zeros where no word has one."""
    vocabulary = list(dict.fromkeys(chain.from_iterable(texts)))
    found, table = unit_vectors(vectors, vocabulary)
    if not found:
        any_word = all_words(vectors)[0]
        return np.zeros((len(texts), len(vectors[any_word])), np.float32)
    rows = {vocabulary[position]: row for row, position in enumerate(found)}
    sums = [table[[rows[word] for word in words if word in rows]].sum(axis=0) for words in texts]
    return unit_rows(np.array(sums)).astype(np.float32)


class _UsesShippedVectors(DenseFeature):
    needs_english = True

    def pack(self) -> State:
        """The fingerprint of the shipped vectors."""
        return {"fingerprint": english_vectors().fingerprint()}

    def unpack(self, state: State) -> None:
        """Refuse shipped vectors that have changed. Formats 1 and 2 had no fingerprint."""
        if state:
            check_same_english_vectors(state["fingerprint"])


class MeanWordVector(_UsesShippedVectors):
    """The mean of the shipped vectors of a question's words. It needs no parse."""

    first_weight = 0.5

    def transform(self, questions: Questions) -> np.ndarray:
        """Each question's mean vector."""
        return mean_vectors(english_vectors(), questions.words)


class FocusVectors(_UsesShippedVectors):
    """The mean vector of a question, which follows its topic, and that of its opening, which follows its type.

    The opening runs up to the head noun, and is left out where the parser's tags cannot show that.
    """

    first_weight = 1.0
    needs_parse = True

    def transform(self, questions: Questions) -> np.ndarray:
        """Each question's two means, side by side."""
        settings = questions.settings
        vectors = english_vectors() if settings.vectors is None else settings.vectors
        wholes = [words for words, _ in questions.tagged]
        if not settings.has_penn_tags:
            return mean_vectors(vectors, wholes)
        openings = [words[: find_focus(words, tags).end] for words, tags in questions.tagged]
        return np.hstack(np.split(mean_vectors(vectors, wholes + openings), 2))
