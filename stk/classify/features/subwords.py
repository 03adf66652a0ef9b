"""Sentence vectors from subword tokens, which know unseen and misspelt words."""

import numpy as np

from stk.classify.features.base import DenseFeature, Questions
from stk.io.archive import State
from stk.text.subwords import check_same_subwords, subword_fingerprint, subword_vectors

_LENGTH_EXPONENT = 0.6  # small words say more of a question's intent than of a text's meaning


class Subwords(DenseFeature):
    """The mean of the vectors of a question's subword tokens."""

    first_weight = 1.0

    def fit_transform(self, questions: Questions) -> np.ndarray:
        """Record which table is installed, and give each question's vector."""
        self._fingerprint = subword_fingerprint()
        return self.transform(questions)

    def transform(self, questions: Questions) -> np.ndarray:
        """Each question's vector."""
        check_same_subwords(self._fingerprint)
        return subword_vectors([" ".join(words) for words in questions.words], _LENGTH_EXPONENT)

    def pack(self) -> State:
        """The fingerprint of the table."""
        return {"fingerprint": self._fingerprint}

    def unpack(self, state: State) -> None:
        """Restore the fingerprint."""
        self._fingerprint = str(state["fingerprint"])
