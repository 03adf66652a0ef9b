"""The words of many texts as arrays of numbers, so that each distinct word is worked on once."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
from scipy import sparse

from stk.text.words import split_words


@dataclass(frozen=True)
class Corpus:
    """Text i is the words ``ids[starts[i] : starts[i] + lengths[i]]`` of the vocabulary.

    Examples
    --------
    >>> corpus = Corpus.read(["To be or not to be", "Not now"])
    >>> corpus.vocabulary
    ['to', 'be', 'or', 'not', 'now']
    >>> corpus.counts().toarray()
    array([[2., 2., 1., 1., 0.],
           [0., 0., 0., 1., 1.]], dtype=float32)
    """

    vocabulary: list[str]
    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[Iterable[str]]) -> Self:
        """From each text's words."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids = array("i")
        ends = [0]
        for words in texts:
            ids.extend(map(numbers.__getitem__, words))
            ends.append(len(ids))
        bounds = np.array(ends, np.int64)
        return cls(list(numbers), np.array(ids, np.int32), bounds[:-1], bounds[1:] - bounds[:-1])

    @classmethod
    def read(cls, texts: Iterable[str]) -> Self:
        """From texts, by `split_words`."""
        return cls.of(map(split_words, texts))

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[list[str]]:
        for start, length in zip(self.starts.tolist(), self.lengths.tolist(), strict=True):
            yield [self.vocabulary[number] for number in self.ids[start : start + length].tolist()]

    def take(self, rows: np.ndarray) -> Self:
        """Some of the texts, with the vocabulary of all."""
        return type(self)(self.vocabulary, self.ids, self.starts[rows], self.lengths[rows])

    def flattened(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids of all the texts' words in a row, and the bounds of the texts in it."""
        bounds = np.concatenate([[0], self.lengths.cumsum()])
        positions = np.arange(bounds[-1]) + (self.starts - bounds[:-1]).repeat(self.lengths)
        return self.ids[positions], bounds

    def counts(self) -> sparse.csr_array:
        """How often each text has each word of the vocabulary."""
        ids, bounds = self.flattened()
        return count_matrix(ids, bounds, len(self.vocabulary))


def count_matrix(columns: np.ndarray, bounds: np.ndarray, width: int) -> sparse.csr_array:
    """How often each column is among ``columns[bounds[i] : bounds[i + 1]]``, for each row i."""
    ones = np.ones(len(columns), np.float32)
    # scikit-learn's linear models take only 32-bit indices.
    matrix = sparse.csr_array((ones, columns.astype(np.int32), bounds.astype(np.int32)), (len(bounds) - 1, width))
    matrix.sum_duplicates()
    return matrix
