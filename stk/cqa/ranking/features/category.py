"""The paper's F4: whether a related question's category is the one that the new question would be filed in."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import sparse

from stk.cqa.ranking.features.base import FeatureGroup, Shared
from stk.cqa.ranking.profiles import Match, Profile, distinct_profiles
from stk.cqa.ranking.queries import query_folds
from stk.io.archive import State, checked_array
from stk.learning.labels import Labels
from stk.learning.linear import LinearModel, fit_linear
from stk.learning.parameters import Overrides
from stk.lexicon.vectors import unit_rows
from stk.text.corpus import Corpus
from stk.text.tfidf import TfIdf, unit_sparse_rows
from stk.utils.examples import take

_SVM_C = 0.3


def _term_features(tfidfs: list[TfIdf], profiles: list[Profile]) -> sparse.csr_array:
    """The sum of a question's vector and its title's, so that a short title weighs as much as the rest."""
    wholes = Corpus.of(profile.words for profile in profiles)
    titles = Corpus.of(profile.title_words for profile in profiles)
    parts = [unit_sparse_rows(tfidf.transform(wholes) + tfidf.transform(titles)) for tfidf in tfidfs]
    return sparse.hstack(parts, "csr")


@dataclass(eq=False)
class Category(FeatureGroup):
    """An SVM files the new question, and its choice is compared with the related question's category.

    Attributes
    ----------
    names : list of str
        The categories. There are none if no training question had one.
    tfidfs : list of TfIdf
        The SVM's terms.
    svm : LinearModel
    vectors : ndarray of shape (n_categories, n_dimensions)
        The direction in which each category's questions lie from the average question.
    """

    size = 2
    needs_word_vectors = True

    names: list[str] = field(default_factory=list)
    tfidfs: list[TfIdf] = field(default_factory=list)
    svm: LinearModel = field(default_factory=lambda: LinearModel.untrained(0, 0))
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))

    @classmethod
    def trained_on(cls, matches: list[Match], shared: Shared) -> Self:
        """Train on those of the pairs' questions that have a category."""
        from sklearn.svm import LinearSVC

        filed = [profile for profile in distinct_profiles(matches) if profile.question.category]
        if not filed:
            return cls()
        names, codes = np.unique([profile.question.category for profile in filed], return_inverse=True)
        corpus = Corpus.of(profile.words for profile in filed)
        tfidfs = [TfIdf.fit(corpus, "stems")]
        labels = Labels(names, codes, np.ones(len(codes)))
        svm = fit_linear(LinearSVC(C=_SVM_C, random_state=0), _term_features(tfidfs, filed), labels)
        means = unit_rows(corpus.counts() @ shared.word_vectors.weighted(corpus.vocabulary))
        vectors = unit_rows(labels.as_indicator().T @ (means - means.mean(axis=0)))
        return cls(names.tolist(), tfidfs, svm, vectors)

    def fit(self, matches: list[Match], shared: Shared) -> tuple[Self, np.ndarray]:
        """A training pair's values come from an SVM that saw no pair of its new question."""
        held_out = np.full((len(matches), 2), np.nan)
        for fold in query_folds(matches):
            of_fold = self.trained_on(take(matches, fold.train), shared)
            held_out[fold.test] = of_fold.values(take(matches, fold.test), shared)
        return self.trained_on(matches, shared), held_out

    def values(self, matches: list[Match], shared: Shared) -> np.ndarray:
        """The cosine of the two categories, and how far the SVM puts the related one behind its choice."""
        values = np.full((len(matches), 2), np.nan)
        codes = {name: code for code, name in enumerate(self.names)}
        rows = [row for row, match in enumerate(matches) if match.pair.related.category in codes]
        if not rows:
            return values
        theirs = [codes[matches[row].pair.related.category] for row in rows]
        decisions = self.svm.decide(_term_features(self.tfidfs, [matches[row].new for row in rows]))
        values[rows, 0] = (self.vectors[decisions.argmax(axis=1)] * self.vectors[theirs]).sum(axis=1)
        values[rows, 1] = decisions[np.arange(len(rows)), theirs] - decisions.max(axis=1)
        return values

    def pack(self) -> State:
        """The SVM with its terms, and the categories with their vectors."""
        tfidfs = [tfidf.pack() for tfidf in self.tfidfs]
        return {"names": self.names, "tfidfs": tfidfs, "svm": self.svm.pack(), "vectors": self.vectors}

    @classmethod
    def unpack(cls, state: State, overrides: Overrides) -> Self:
        """The group that `pack` described."""
        names = [str(name) for name in state["names"]]
        tfidfs = [TfIdf.unpack(tfidf) for tfidf in state["tfidfs"]]
        svm = LinearModel.unpack(state["svm"], sum(len(tfidf.columns) for tfidf in tfidfs), len(names))
        return cls(names, tfidfs, svm, checked_array(state["vectors"], "f", (len(names), None), "category vectors"))
