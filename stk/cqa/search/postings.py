"""An inverted index, and BM25 over several of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from stk.cqa.search._scan import add_bm25
from stk.cqa.search.keys import text_keys
from stk.io.archive import State, checked_array

_K1 = 1.5  # BM25's two usual parameters
_B = 0.75


@dataclass(frozen=True)
class Postings:
    """For each stem, the documents that have it and how often. There are at most 65,536 documents.

    Only counts are kept. The weights depend on the whole archive, so a query works out those that it needs.

    Attributes
    ----------
    terms : ndarray
        The keys of the stems, in rising order.
    bounds : ndarray
        Term t's postings are those from ``bounds[t]`` to ``bounds[t + 1]``.
    rows, counts : ndarray
        Each posting's document, and the term's weighted count in it.
    lengths : ndarray
        The sum of each document's counts.
    """

    terms: np.ndarray
    bounds: np.ndarray
    rows: np.ndarray
    counts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, stems: list[str], counts: sparse.csr_array) -> Self:
        """From a matrix of documents by stems."""
        terms = text_keys(stems)
        order = terms.argsort()
        return cls._of_matrix(terms[order], counts.T.tocsr()[order], counts.sum(axis=1))

    @classmethod
    def _of_matrix(cls, terms: np.ndarray, matrix: sparse.csr_array, lengths: np.ndarray) -> Self:
        """From a matrix of terms by documents. A term that no document has is left out."""
        is_used = np.diff(matrix.indptr) > 0
        bounds = np.append(matrix.indptr[:-1][is_used].astype(np.int64), matrix.nnz)
        return cls(terms[is_used], bounds, matrix.indices.astype(np.uint16), matrix.data, lengths)

    def _matrix(self, terms: np.ndarray) -> sparse.csr_array:
        """The counts with a row for each of `terms`, which are sorted and include this index's own."""
        bounds = np.append(self.bounds[self.terms.searchsorted(terms)], len(self.rows))
        parts = (self.counts, self.rows.astype(np.int32), bounds.astype(np.int32))
        return sparse.csr_array(parts, (len(terms), len(self.lengths)))

    def take(self, rows: np.ndarray) -> Self:
        """The index of some of the documents."""
        return self._of_matrix(self.terms, self._matrix(self.terms)[:, rows], self.lengths[rows])

    def join(self, other: Self) -> Self:
        """The index of these documents and then the other's."""
        terms = np.union1d(self.terms, other.terms)
        matrix = sparse.hstack([self._matrix(terms), other._matrix(terms)], format="csr")
        return self._of_matrix(terms, matrix, np.concatenate([self.lengths, other.lengths]))

    def spans(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the postings of each term start and end. An unknown term's span is empty."""
        starts = self.bounds[self.terms.searchsorted(terms, "left")]
        ends = self.bounds[self.terms.searchsorted(terms, "right")]
        return starts, ends

    def pack(self) -> State:
        """The arrays, for a model file."""
        return dict(vars(self))

    @classmethod
    def unpack(cls, state: State, n_documents: int) -> Self:
        """What `pack` gave. The compiled loop relies on these checks."""
        terms = checked_array(state["terms"], "i", (None,), "terms")
        bounds = checked_array(state["bounds"], "i", (len(terms) + 1,), "bounds of the postings")
        rows = checked_array(state["rows"], "u", (int(bounds[-1]),), "postings")
        counts = checked_array(state["counts"], "f", rows.shape, "counts of the terms")
        lengths = checked_array(state["lengths"], "f", (n_documents,), "lengths of the questions")
        is_ordered = bounds[0] == 0 and (bounds[:-1] < bounds[1:]).all() and (terms[:-1] < terms[1:]).all()
        is_in_range = rows.max(initial=0) < n_documents and counts.min(initial=1) > 0 and lengths.min(initial=0) >= 0
        if not (is_ordered and is_in_range):
            raise ValueError("the postings are out of order or out of range")
        return cls(
            terms.astype(np.int64, copy=False),
            bounds.astype(np.int64, copy=False),
            rows.astype(np.uint16, copy=False),
            counts.astype(np.float32, copy=False),
            lengths.astype(np.float32, copy=False),
        )


class Bm25(NamedTuple):
    """A query's score for each document, and the limit that the scores approach as the counts grow.

    The unit of both is the weight of a term that is in no document.
    """

    scores: np.ndarray
    limit: float


def _idf(frequencies: np.ndarray | int, n_documents: int) -> np.ndarray:
    return np.log(1 + (n_documents - frequencies + 0.5) / (frequencies + 0.5))


def mean_length(parts: Sequence[Postings]) -> float:
    """The mean weighted count of words in the documents of all the parts."""
    total = sum(float(part.lengths.sum(dtype=np.float64)) for part in parts)
    return total / sum(len(part.lengths) for part in parts)


def bm25(parts: Sequence[Postings], query: Mapping[str, float], n_unseen: int = 0) -> Bm25:
    """Score the documents of all the parts, in order, for the counts of a query's stems.

    The inverse document frequencies assume `n_unseen` more documents that have none of the terms.

    References
    ----------
    Robertson, Zaragoza and Taylor, "Simple BM25 Extension to Multiple Weighted Fields", CIKM 2004.
    """
    terms = text_keys(query)
    spans = [part.spans(terms) for part in parts]
    frequencies = sum(ends - starts for starts, ends in spans)
    n_documents = sum(len(part.lengths) for part in parts)
    idf = _idf(frequencies, n_documents + n_unseen) / _idf(0, n_documents + n_unseen)
    term_weights = (np.array(list(query.values())) * idf).astype(np.float32)
    usual_length = mean_length(parts) or 1
    scores = []
    for part, (starts, ends) in zip(parts, spans, strict=True):
        saturations = _K1 * (1 - _B + _B / usual_length * part.lengths)
        scores.append(np.zeros(len(part.lengths), np.float32))
        add_bm25(starts, ends, term_weights, part.rows, part.counts, saturations, scores[-1])
    return Bm25(np.concatenate(scores), float(term_weights.sum()))
