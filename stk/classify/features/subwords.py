"""Sentence vectors from subword tokens, which know unseen and misspelt words."""

import numpy as np

from stk.classify.features.base import DenseFeature, Questions


class Subwords(DenseFeature):
    """The mean of the vectors of a question's subword tokens."""

    first_weight = 1.0
    decay = 2.0

    def transform(self, questions: Questions) -> np.ndarray:
        """Each question's vector."""
        return questions.subword_vectors
