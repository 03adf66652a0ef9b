"""Texts as the mean of their word vectors."""

from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from stk.lexicon.vectors import all_words, unit_rows, unit_vectors


def mean_vectors(vectors: Any, texts: list[list[str]]) -> np.ndarray:
    """The direction of each text's words; zero where none has a vector."""
    words = sorted(set(chain.from_iterable(texts)))
    found, matrix = unit_vectors(vectors, words)
    if not found:
        return np.zeros((len(texts), len(vectors[all_words(vectors)[0]])))
    rows = {words[position]: row for row, position in enumerate(found)}
    known = [[rows[word] for word in text if word in rows] for text in texts]
    starts = np.cumsum([0, *map(len, known)])
    counts = sparse.csr_array((np.ones(starts[-1]), list(chain(*known)), starts), (len(texts), len(found)))
    return unit_rows(counts @ matrix)
