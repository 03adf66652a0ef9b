"""Many questions' words as arrays of numbers, and their TF-IDF vectors."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from stk.cqa.questions import Question
from stk.io.archive import State, checked_array
from stk.lexicon.vectors import unit_rows
from stk.lexicon.word_table import WordTable
from stk.text.tokens import pieces, split_words, stems


@dataclass(frozen=True)
class Posts:
    """Post i has `lengths[i]` words from `starts[i]` in `ids`, the first `title_lengths[i]` being its title's."""

    vocabulary: list[str]
    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    title_lengths: np.ndarray

    @classmethod
    def of(cls, questions: Iterable[Question]) -> "Posts":
        numbers: dict[str, int] = defaultdict(count().__next__)
        ids, ends = array("i"), [0]
        for question in questions:
            for text in (question.title, question.description):
                ids.extend(map(numbers.__getitem__, split_words(text)))
                ends.append(len(ids))
        starts, title_ends = np.array(ends[::2]), np.array(ends[1::2], np.int64)
        return cls(list(numbers), np.asarray(ids), starts[:-1], np.diff(starts), title_ends - starts[:-1])

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[list[str]]:
        for start, length in zip(self.starts.tolist(), self.lengths.tolist(), strict=True):
            yield [self.vocabulary[number] for number in self.ids[start : start + length].tolist()]

    def take(self, rows: np.ndarray) -> "Posts":
        return Posts(self.vocabulary, self.ids, self.starts[rows], self.lengths[rows], self.title_lengths[rows])

    @cached_property
    def counts(self) -> list[sparse.csr_array]:
        """Of each word in each post, and in each title."""
        matrices = []
        for lengths in (self.lengths, self.title_lengths):
            ends = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
            ids = self.ids[np.arange(ends[-1]) + (self.starts - ends[:-1]).repeat(lengths)]
            matrices.append(sparse.csr_array((np.ones(len(ids), "f"), ids, ends), (len(self), len(self.vocabulary))))
            matrices[-1].sum_duplicates()
        return matrices


def _terms(words: list[str]) -> list[list[list[str]]]:
    """For each kind of term, those of each word."""
    return [[[stem] for stem in stems(words)], list(map(pieces, words))]


def _incidence(terms: list[list[str]], columns: dict[str, int]) -> sparse.csr_array:
    known = [[columns[term] for term in own if term in columns] for own in terms]
    ends = np.cumsum([0, *map(len, known)], dtype=np.int32)
    indices = np.array([column for own in known for column in own], np.int32)
    return sparse.csr_array((np.ones(len(indices), "f"), indices, ends), (len(terms), len(columns)))


def _tf_idf(counts: Iterable[sparse.csr_array], rarities: np.ndarray) -> sparse.csr_array:
    """The sum of the post's vector and its title's, so that a short title weighs as much as the rest."""

    def unit(matrix: sparse.csr_array) -> sparse.csr_array:
        return normalize(matrix, copy=False) if all(matrix.shape) else matrix

    whole, title = (
        unit(sparse.csr_array(((1 + np.log(c.data)) * rarities[c.indices], c.indices, c.indptr), c.shape))
        for c in counts
    )
    return unit(whole + title)


@dataclass(frozen=True)
class TermWeights:
    """The stems and the character n-grams of training posts, with their inverse document frequencies."""

    columns: list[dict[str, int]]
    rarities: list[np.ndarray]

    @classmethod
    def fit(cls, posts: Posts) -> "TermWeights":
        fitted, used = cls([], []), np.unique(posts.counts[0].indices).tolist()
        for terms in _terms(posts.vocabulary):
            columns = {term: i for i, term in enumerate(sorted({term for word in used for term in terms[word]}))}
            frequencies = np.bincount((posts.counts[0] @ _incidence(terms, columns)).indices, minlength=len(columns))
            fitted.columns.append(columns)
            fitted.rarities.append((1 + np.log((len(posts) + 1) / (frequencies + 1))).astype(np.float32))
        return fitted

    @property
    def size(self) -> int:
        return sum(map(len, self.columns))

    def ngrams(self, posts: Posts) -> list[sparse.csr_array]:
        incidences = map(_incidence, _terms(posts.vocabulary), self.columns)
        return [
            _tf_idf((counts @ incidence for counts in posts.counts), rarities)
            for incidence, rarities in zip(incidences, self.rarities, strict=True)
        ]

    def mean_vectors(self, posts: Posts, table: WordTable) -> np.ndarray:
        rarities = np.append(self.rarities[0], self.rarities[0].max(initial=1))  # the last is for unseen words
        of_words = rarities[[self.columns[0].get(stem, -1) for stem in stems(posts.vocabulary)]]
        return unit_rows(_tf_idf(posts.counts, of_words) @ table.matrix[table.rows(posts.vocabulary)])

    def pack(self) -> State:
        return {"terms": [list(columns) for columns in self.columns], "rarities": self.rarities}

    @classmethod
    def unpack(cls, state: State) -> "TermWeights":
        columns = [{term: column for column, term in enumerate(dict.fromkeys(state["terms"][i]))} for i in (0, 1)]
        return cls(columns, [checked_array(state["rarities"][i], "f", (len(columns[i]),), "weights") for i in (0, 1)])
