"""A pretrained sentence encoder."""

import numpy as np

from stk.classify.features.base import DenseFeature, Questions


class Encoded(DenseFeature):
    """The vector that the classifier's `encoder` gives a question."""

    first_weight = 3.0

    def transform(self, questions: Questions) -> np.ndarray:
        """Each question's vector. All are read with one question mark, whatever they were written with."""
        assert questions.encoder is not None
        return questions.encoder.encode([f"{sentence}?" for sentence in questions.sentences])
