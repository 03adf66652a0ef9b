"""How alike the words of two texts are: by TF-IDF, and softly, through word vectors."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stk.cqa.ranking.profiles import Profile, Terms
from stk.io.archive import State, checked_array
from stk.lexicon.word_table import WordTable, english_table

MEASURES = ("mean", "soft", "covered", "covering")  # for each table of vectors, after the TF-IDF cosine


class _Embedded(NamedTuple):
    vectors: np.ndarray
    mean: np.ndarray  # of length 1
    soft_length: float


class _Bag(NamedTuple):
    identities: np.ndarray
    weights: np.ndarray  # TF-IDF, of length 1
    embedded: list[_Embedded]


def _similarities(first: np.ndarray, second: np.ndarray, is_equal: np.ndarray) -> np.ndarray:
    return np.maximum(first @ second.T, is_equal)


@dataclass(eq=False)
class Wording:
    """`frequencies` say in how many of `texts` texts each stem occurs. `learnt` has vectors of stems."""

    frequencies: Mapping[str, int]
    texts: int
    learnt: WordTable | None = None

    @classmethod
    def of(cls, texts: Iterable[Terms], learnt: WordTable | None) -> "Wording":
        counts = [terms.counts for terms in texts]
        return cls(Counter(stem for own in counts for stem in own), len(counts), learnt)

    def _bag(self, profile: Profile, part: str) -> _Bag:
        if (self, part) not in profile.memo:
            terms, find = getattr(profile, part), self.frequencies.get
            rarities = 1 + np.log((self.texts + 1) / np.array([find(stem, 0) + 1 for stem in terms.counts]))
            weights = (rarities * (1 + np.log(list(terms.counts.values())))).astype(np.float32)
            weights /= math.sqrt(weights @ weights) or 1
            tables = [(english_table(), terms.spellings.values())] + [(self.learnt, terms.counts)] * bool(self.learnt)
            embedded = [self._embed(table.matrix[table.rows(keys)], weights) for table, keys in tables if table]
            profile.memo[self, part] = _Bag(np.array(list(map(hash, terms.counts))), weights, embedded)
        return profile.memo[self, part]

    @staticmethod
    def _embed(vectors: np.ndarray, weights: np.ndarray) -> _Embedded:
        mean, own = weights @ vectors, _similarities(vectors, vectors, np.eye(len(weights), dtype=bool))
        return _Embedded(vectors, mean / (math.sqrt(mean @ mean) or 1), math.sqrt(weights @ own**2 @ weights))

    def compare(self, first: Profile, first_part: str, second: Profile, second_part: str) -> list[float]:
        """The TF-IDF cosine, then `MEASURES` for each table. All are NaN if either text is empty."""
        a, b = self._bag(first, first_part), self._bag(second, second_part)
        if not (len(a.weights) and len(b.weights)):
            return [math.nan] * (1 + len(MEASURES) * len(a.embedded))
        is_equal = a.identities[:, None] == b.identities
        values = [a.weights @ is_equal @ b.weights]
        for ours, theirs in zip(a.embedded, b.embedded, strict=True):
            similar = _similarities(ours.vectors, theirs.vectors, is_equal)
            values += [
                ours.mean @ theirs.mean,
                a.weights @ similar**2 @ b.weights / (ours.soft_length * theirs.soft_length),
                similar.max(axis=1) @ a.weights**2,
                similar.max(axis=0) @ b.weights**2,
            ]
        return values

    def pack(self) -> State:
        counts = np.array(list(self.frequencies.values()), np.int64)
        learnt = self.learnt and self.learnt.pack()
        return {"stems": list(self.frequencies), "counts": counts, "texts": self.texts, "learnt": learnt}

    @classmethod
    def unpack(cls, state: State) -> "Wording":
        counts, texts = checked_array(state["counts"], "i", (None,), "word counts"), int(state["texts"])
        if not (0 <= counts.min(initial=0) <= counts.max(initial=0) <= texts < 2**53):
            raise ValueError("a word count is out of range")
        frequencies = dict(zip(state["stems"], counts.tolist(), strict=True))
        return cls(frequencies, texts, WordTable.unpack(state["learnt"]) if state["learnt"] is not None else None)
