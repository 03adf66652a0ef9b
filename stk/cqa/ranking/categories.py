"""The paper's F4: whether a related question's category is the one that the new question would be filed in."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from stk.cqa.posts import Posts, TermWeights
from stk.cqa.questions import Pair
from stk.io.archive import State, checked_array
from stk.learning.previous_linear import Linear
from stk.lexicon.vectors import unit_rows
from stk.lexicon.word_table import WordTable


@dataclass(frozen=True)
class Categories:
    names: list[str]
    terms: TermWeights
    svm: Linear
    vectors: np.ndarray  # of each category: the mean word vector of its questions, less that of all

    @classmethod
    def fit(cls, pairs: list[Pair], table: WordTable) -> "Categories":
        filed = list(
            dict.fromkeys(question for pair in pairs for question in (pair.new, pair.related) if question.category)
        )
        names, posts = sorted({question.category for question in filed}), Posts.of(filed)
        codes, terms = np.array([names.index(question.category) for question in filed], int), TermWeights.fit(posts)
        svm = Linear.fit(LinearSVC(C=0.3, random_state=0), sparse.hstack(terms.ngrams(posts), "csr"), codes, len(names))
        means, vectors = terms.mean_vectors(posts, table), np.zeros((len(names), table.matrix.shape[1]))
        np.add.at(vectors, codes, means - means.sum(axis=0) / max(len(means), 1))
        return cls(names, terms, svm, unit_rows(vectors))

    def features(self, pairs: list[Pair]) -> np.ndarray:
        """The cosine of the two categories, and how far the SVM puts the related one behind its choice."""
        values, codes = np.full((len(pairs), 2), np.nan), {name: code for code, name in enumerate(self.names)}
        if rows := [row for row, pair in enumerate(pairs) if pair.related.category in codes]:
            theirs = [codes[pairs[row].related.category] for row in rows]
            decisions = self.svm.decide(sparse.hstack(self.terms.ngrams(Posts.of(pairs[r].new for r in rows)), "csr"))
            values[rows, 0] = (self.vectors[decisions.argmax(axis=1)] * self.vectors[theirs]).sum(axis=1)
            values[rows, 1] = decisions[np.arange(len(rows)), theirs] - decisions.max(axis=1)
        return values

    def pack(self) -> State:
        return {"names": self.names, "terms": self.terms.pack(), "svm": self.svm._asdict(), "vectors": self.vectors}

    @classmethod
    def unpack(cls, state: State) -> "Categories":
        names, terms = list(state["names"]), TermWeights.unpack(state["terms"])
        vectors = checked_array(state["vectors"], "f", (len(names), None), "category vectors")
        return cls(names, terms, Linear.unpack(state["svm"], terms.size, len(names)), vectors)
