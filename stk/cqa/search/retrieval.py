"""BM25 over a growing list of texts."""

from functools import cached_property
from itertools import pairwise

import bm25s
import numpy as np
from scipy import sparse

from stk.io.archive import State, checked_array


def highest(scores: np.ndarray, count: int) -> list[int]:
    """The positions of the highest scores above 0. Of equal scores the earlier comes first."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else 0
    rows = ((scores >= least) & (scores > 0)).nonzero()[0]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]].tolist()


class KeywordIndex:
    """Every weight depends on the whole list, so they are computed again when next needed after an addition."""

    def __init__(self) -> None:
        self._vocabulary: dict[str, int] = {}
        self._terms, self._lengths = np.empty(0, np.int32), np.empty(0, np.int32)

    def numbered(self, terms: list[str]) -> list[int]:
        vars(self).pop("_bm25", None)  # even if the texts are then never added
        return [self._vocabulary.setdefault(term, len(self._vocabulary)) for term in terms]

    def add(self, texts: list[list[int]]) -> None:
        self._terms = np.append(self._terms, np.array([term for text in texts for term in text], np.int32))
        self._lengths = np.append(self._lengths, np.array(list(map(len, texts)), np.int32))
        vars(self).pop("_bm25", None)

    @cached_property
    def _bm25(self) -> bm25s.BM25 | None:
        if not len(self._terms):
            return None
        model, terms = bm25s.BM25(csc_backend="scipy"), self._terms.tolist()
        texts = [terms[start:end] for start, end in pairwise([0, *self._lengths.cumsum().tolist()])]
        model.index(
            bm25s.tokenization.Tokenized(texts, self._vocabulary), create_empty_token=False, show_progress=False
        )
        return model

    def frequencies(self) -> dict[str, int]:
        """In how many texts each term occurs."""
        counts = np.diff(self._bm25.scores["indptr"]).tolist() if self._bm25 else []
        return dict(zip(self._vocabulary, counts, strict=False))

    def best(self, terms: list[str], count: int) -> list[int]:
        known = [self._vocabulary[term] for term in terms if term in self._vocabulary]
        return highest(self._bm25.get_scores_from_ids(known), count) if known and self._bm25 else []

    def pack(self) -> State:
        weights = self._bm25 and {name: self._bm25.scores[name] for name in ("data", "indices", "indptr")}
        return {
            "vocabulary": list(self._vocabulary),
            "terms": self._terms,
            "lengths": self._lengths,
            "weights": weights,
        }

    @classmethod
    def unpack(cls, state: State, texts: int) -> "KeywordIndex":
        self = cls()
        self.numbered(state["vocabulary"])
        self._lengths = checked_array(state["lengths"], "i", (texts,), "lengths of the questions")
        self._terms = terms = checked_array(state["terms"], "i", (int(self._lengths.sum()),), "words of the questions")
        if (self._lengths < 0).any() or ((terms < 0) | (terms >= len(self._vocabulary))).any():
            raise ValueError("a question's length or word is out of range")
        if len(terms):
            weights = {name: state["weights"][name] for name in ("data", "indices", "indptr")}
            sparse.csc_array(tuple(weights.values()), (texts, len(self._vocabulary))).check_format()
            self._bm25 = model = bm25s.BM25()
            model.scores, model.nonoccurrence_array = weights | {"num_docs": texts}, None
        return self
