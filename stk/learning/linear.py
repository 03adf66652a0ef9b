"""The one linear model: on features, or on kernel values with support examples."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from stk.io.archive import State, checked_array
from stk.learning.labels import Labels

NEVER = -1e9  # the decision value of a class that training did not have


@dataclass
class LinearModel:
    """A class's decision value is its intercept plus a weighted sum of the example's features.

    Attributes
    ----------
    coefficients : ndarray of shape (n_features, n_classes)
        For a kernel machine these are the dual coefficients, and the features are kernel values.
    intercepts : ndarray of shape (n_classes,)
    """

    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def untrained(cls, n_features: int, n_classes: int) -> Self:
        """A model that never predicts a class until that class's column is filled in."""
        return cls(np.zeros((n_features, n_classes)), np.full(n_classes, NEVER))

    def decide(self, features: Any) -> np.ndarray:
        """The decision values of dense or sparse rows of features."""
        coefficients = self.coefficients
        if isinstance(features, np.ndarray) and features.dtype == np.float32:
            coefficients = coefficients.astype(np.float32)  # or NumPy would copy the features, which can be gigabytes
        return features @ coefficients + self.intercepts

    def pack(self) -> State:
        """The model as the arrays of a model file."""
        return {"coefficients": self.coefficients, "intercepts": self.intercepts}

    @classmethod
    def unpack(cls, state: State, n_features: int | None, n_classes: int) -> Self:
        """The model that `pack` described, if it has this shape."""
        return cls(
            checked_array(state["coefficients"], "f", (n_features, n_classes), "coefficients"),
            checked_array(state["intercepts"], "f", (n_classes,), "intercepts"),
        )


def logistic_regression(C: float, **settings: Any) -> Any:
    """scikit-learn's estimator with this inverse penalty, which from version 1.10 it takes as `alpha`."""
    from sklearn.linear_model import LogisticRegression  # slow to import, and predicting has no need of it

    estimator = LogisticRegression(**settings)
    if "alpha" in estimator.get_params():
        return estimator.set_params(alpha=1 / C)
    return estimator.set_params(C=C)


def fit_linear(estimator: Any, features: Any, labels: Labels) -> LinearModel:
    """Train one of scikit-learn's linear classifiers, and keep only its coefficients.

    A class that the labels lack is never predicted. With several labels an example, each class is trained against
    the rest.
    """
    model = LinearModel.untrained(features.shape[1], len(labels.classes))
    if not labels.weights.all():  # liblinear would drop a class with no weight, and renumber the rest
        rows = np.flatnonzero(labels.weights)
        features = features[rows]
        labels = labels.take(rows)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it concerns the last digits only
        if labels.is_multilabel:
            _fit_each_class(model, estimator, features, labels)
        else:
            _fit_exclusive_classes(model, estimator, features, labels)
    return model


def _fit_exclusive_classes(model: LinearModel, estimator: Any, features: Any, labels: Labels) -> None:
    present = np.unique(labels.codes)
    model.intercepts[present] = 0
    if len(present) < 2 or not features.shape[1]:
        return
    estimator.fit(features, labels.codes, sample_weight=labels.weights)
    signs = np.array([-1, 1]) if len(present) == 2 else 1  # of two classes scikit-learn keeps only the second
    model.coefficients[:, present] = estimator.coef_.T * signs
    model.intercepts[present] = estimator.intercept_ * signs


def _fit_each_class(model: LinearModel, estimator: Any, features: Any, labels: Labels) -> None:
    for code in range(len(labels.classes)):
        is_member = labels.has(code)
        if not is_member.any():
            continue
        if is_member.all() or not features.shape[1]:
            model.intercepts[code] = 2 * is_member.mean() - 1
            continue
        estimator.fit(features, is_member, sample_weight=labels.weights)
        model.coefficients[:, code] = estimator.coef_[0]
        model.intercepts[code] = estimator.intercept_[0]
