"""A fitted linear classifier of scikit-learn's, as plain arrays."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from stk.io.archive import State, checked_array
from stk.learning.previous_labels import NEVER


class Linear(NamedTuple):
    coefficients: np.ndarray  # (features, classes)
    intercepts: np.ndarray

    @classmethod
    def fit(cls, estimator: Any, features: Any, codes: np.ndarray, classes: int, weights: Any = None) -> "Linear":
        """A class that `codes` lack is never predicted. Of two classes, one has minus the other's values."""
        present, fitted = np.unique(codes), cls(np.zeros((features.shape[1], classes)), np.full(classes, NEVER))
        fitted.intercepts[present] = 0
        if len(present) > 1 and features.shape[1]:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the last digits only
                estimator.fit(features, codes, sample_weight=weights)
            signs = np.array([-1, 1]) if len(present) == 2 else 1
            fitted.coefficients[:, present] = estimator.coef_.T * signs
            fitted.intercepts[present] = estimator.intercept_ * signs
        return fitted

    def decide(self, features: Any) -> np.ndarray:
        return features @ self.coefficients + self.intercepts

    @classmethod
    def unpack(cls, state: State, features: int, classes: int) -> "Linear":
        return cls(
            checked_array(state["coefficients"], "f", (features, classes), "coefficients"),
            checked_array(state["intercepts"], "f", (classes,), "intercepts"),
        )
