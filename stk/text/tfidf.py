"""The one TF-IDF.

Its values are those of scikit-learn's ``TfidfVectorizer(sublinear_tf=True)``, whose `TfidfTransformer` learns the
weights. The counting is `stk.text.terms`, which splits each distinct word once and not at each occurrence.
"""

from collections.abc import Iterable
from itertools import repeat
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from stk.io.archive import State, checked_array
from stk.text.corpus import Corpus
from stk.text.terms import TERMS, TermCounts, count_terms
from stk.utils.checks import check_choice, check_number


def inverse_document_frequencies(counts: sparse.csr_array) -> np.ndarray:
    """``1 + log((1 + texts) / (1 + texts that have the term))`` for each column."""
    from sklearn.feature_extraction.text import TfidfTransformer

    if not all(counts.shape):
        return np.ones(counts.shape[1], np.float32)
    return TfidfTransformer().fit(counts).idf_.astype(np.float32)


def unit_sparse_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to length 1, in place."""
    inplace_csr_row_normalize_l2(matrix)
    return matrix


def weigh(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """``(1 + log(count)) * idf``, with each row scaled to length 1."""
    weights = (1 + np.log(counts.data)) * idf[counts.indices]
    return unit_sparse_rows(sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape))


class TfIdf:
    """The terms of one kind in some training texts, with their inverse document frequencies.

    Attributes
    ----------
    kind : str
        A key of `stk.text.terms.TERMS`, such as "words", "stems", "stem_pairs" or "characters".
    columns : dict of str to int
        The column of each term.
    idf : ndarray of shape (n_terms,)
    unseen_idf : float
        The weight of a term that has no column.

    Examples
    --------
    >>> tfidf = TfIdf.fit(Corpus.read(["Turn on the light", "Turn off the light"]), "stems")
    >>> list(tfidf.columns)
    ['light', 'off', 'on', 'the', 'turn']
    >>> tfidf.transform(Corpus.read(["Lights off"])).toarray().round(2)
    array([[0.58, 0.81, 0.  , 0.  , 0.  ]], dtype=float32)
    """

    def __init__(self, kind: str, terms: Iterable[str], idf: np.ndarray, unseen_idf: float) -> None:
        self.kind = kind
        self.columns = {term: column for column, term in enumerate(terms)}
        self.idf = idf
        self.unseen_idf = unseen_idf

    @classmethod
    def fit(cls, corpus: Corpus, kind: str = "stems", min_texts: int = 1) -> Self:
        """Learn the terms that are in at least `min_texts` texts."""
        return cls.from_counts(count_terms(corpus, kind), kind, min_texts)

    @classmethod
    def from_counts(cls, counted: TermCounts, kind: str, min_texts: int = 1) -> Self:
        """As `fit`, from terms that are counted already."""
        terms, counts = counted
        frequencies = np.bincount(counts.indices, minlength=len(terms))
        kept = sorted((frequencies >= min_texts).nonzero()[0].tolist(), key=terms.__getitem__)
        idf = inverse_document_frequencies(counts)[kept]
        return cls(kind, [terms[column] for column in kept], idf, 1 + float(np.log1p(counts.shape[0])))

    def transform(self, corpus: Corpus, count_unseen: bool = False) -> sparse.csr_array:
        """A float32 row of length 1 for each text.

        With `count_unseen`, terms that have no column count towards that length too. A text of mostly unknown terms
        then has a short row, and is like no training text.
        """
        return self.transform_counts(count_terms(corpus, self.kind), count_unseen)

    def transform_counts(self, counted: TermCounts, count_unseen: bool = False) -> sparse.csr_array:
        """As `transform`, from terms that are counted already."""
        terms, counts = counted
        columns = self._columns_of(terms)
        weights = weigh(counts, self._idf_at(columns, self.unseen_idf if count_unseen else 0))
        entries = columns[weights.indices]
        is_known = entries >= 0
        bounds = np.concatenate([[0], is_known.cumsum()])[weights.indptr].astype(np.int32)
        matrix = sparse.csr_array((weights.data[is_known], entries[is_known], bounds), (counts.shape[0], len(self.idf)))
        matrix.sort_indices()
        return matrix

    def idf_of(self, terms: Iterable[str]) -> np.ndarray:
        """The weight of each term, which is `unseen_idf` if it has no column."""
        return self._idf_at(self._columns_of(terms), self.unseen_idf)

    def _columns_of(self, terms: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.columns.get, terms, repeat(-1)), np.int32)

    def _idf_at(self, columns: np.ndarray, unseen: float) -> np.ndarray:
        idf = np.full(len(columns), unseen, np.float32)
        is_known = columns >= 0
        idf[is_known] = self.idf[columns[is_known]]
        return idf

    def pack(self) -> State:
        """The saved form."""
        return {"kind": self.kind, "terms": list(self.columns), "idf": self.idf, "unseen_idf": self.unseen_idf}

    @classmethod
    def unpack(cls, state: State) -> Self:
        """The inverse of `pack`."""
        check_choice("kind of term", state["kind"], list(TERMS))
        idf = checked_array(state["idf"], "f", (len(state["terms"]),), "term weights")
        self = cls(state["kind"], state["terms"], idf, check_number("unseen_idf", state["unseen_idf"]))
        if len(self.columns) != len(idf):
            raise ValueError("a term is listed twice")
        return self
