"""A score that is low for a text unlike any class, on which `in_scope` sets its threshold."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from stk.io.archive import checked_array
from stk.learning.folds import Decisions
from stk.learning.labels import Labels
from stk.lexicon.vectors import unit_rows

_COSINE_WEIGHT = 2.0  # beside an SVM's decision value, whose spread is about four times a cosine's


@dataclass(frozen=True)
class ClassCentroids:
    """The mean direction of each class's training texts.

    The best decision value alone is a poor scope score. For a text like no training text it is about the largest
    intercept, which some real questions score less than. So the score adds the text's cosine with its best class.

    Attributes
    ----------
    directions : ndarray of shape (n_classes, n_dimensions)
        Of length 1, or 0 for a class with no example.
    """

    directions: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, labels: Labels) -> Self:
        """From the training texts' sentence vectors, which have length 1."""
        memberships = sparse.csr_array(labels.as_indicator().T) * labels.weights
        return cls(unit_rows(memberships @ vectors).astype(np.float32))

    def decisions(self, values: np.ndarray, vectors: np.ndarray) -> Decisions:
        """Some texts' decision values, on the scale of an SVM's, together with their scope scores."""
        cosines = (vectors * self.directions[values.argmax(axis=1)]).sum(axis=1)
        return Decisions(values, values.max(axis=1) + _COSINE_WEIGHT * cosines)

    @classmethod
    def unpack(cls, directions: np.ndarray, n_classes: int) -> Self:
        """The centroids whose `directions` a model file holds."""
        return cls(checked_array(directions, "f", (n_classes, None), "class centroids"))
