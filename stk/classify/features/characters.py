"""Character n-grams."""

from typing import Any

from stk.classify.features.base import Feature, Questions
from stk.io.archive import State
from stk.kernels.base import Kernel
from stk.kernels.vector_kernel import VectorKernel
from stk.text.corpus import Corpus
from stk.text.terms import count_terms
from stk.text.tfidf import TfIdf

_KIND = "characters"


class CharacterNgrams(Feature):
    """The cosine of the TF-IDF vectors of the runs of 2 to 5 characters within a question's words."""

    first_weight = 0.5

    def fit_transform(self, questions: Questions) -> Any:
        """Learn the n-grams and their weights, and give the training questions' vectors."""
        counts = count_terms(Corpus.of(questions.words), _KIND)
        self._tfidf = TfIdf.from_counts(counts, _KIND)
        return self._tfidf.transform_counts(counts)

    def transform(self, questions: Questions) -> Any:
        """Each question's vector. Unseen n-grams shorten it, as rare ones do for a held-out training question."""
        return self._tfidf.transform(Corpus.of(questions.words), count_unseen=True)

    def kernel(self, view: Any, n_jobs: int | None) -> Kernel:
        """The dot product."""
        return VectorKernel("linear")

    def pack(self) -> State:
        """The n-grams and their weights."""
        return self._tfidf.pack()

    def unpack(self, state: State) -> None:
        """Restore the n-grams and their weights."""
        self._tfidf = TfIdf.unpack(state)
