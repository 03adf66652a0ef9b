"""What every classifier makes of its decision values."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from stk.io.archive import State, write_archive
from stk.io.text import StrPath


class CrossValidation(NamedTuple):
    """For each training example: its prediction, and the fitted classifier that made it without having seen it."""

    predicted: np.ndarray
    confidence: np.ndarray
    models: list[Any]


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """Probabilities are the softmax of `sharpness_` times the decision values."""

    kind: str  # in the model file
    reads_trees = False
    calibrate = True
    classes_: np.ndarray
    sharpness_: float | None

    @abstractmethod
    def _decide(self, X: Any) -> np.ndarray:
        """A column for each class. With two classes, one is minus the other."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The fitted model's settings, for reports."""

    @abstractmethod
    def pack(self) -> State: ...

    @classmethod
    @abstractmethod
    def unpack(cls, state: State, n_jobs: int | None) -> Self:
        """The model that `pack` described. Nothing in `state` is trusted."""

    def can_explain(self) -> bool:
        return False

    def save(self, path: StrPath) -> None:
        """Write the fitted model as one file, which `stk.load` reads."""
        check_is_fitted(self, "classes_")
        write_archive(path, self.kind, self.pack())

    def _decisions(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "classes_")
        return self._decide(X)

    def _probabilities(self, decisions: np.ndarray) -> np.ndarray:
        return special.softmax(decisions * (self.sharpness_ or 1), axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """A column for each class; for two classes, one value that is positive for the second."""
        decisions = self._decisions(X)
        return decisions[:, 1] if len(self.classes_) == 2 else decisions

    def predict(self, X: Any) -> np.ndarray:
        best = self._decisions(X).argmax(axis=1)
        return self.classes_[best]

    @available_if(lambda self: self.calibrate)
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each class. The largest is always `predict`'s class."""
        decisions = self._decisions(X)
        if self.sharpness_ is None:
            raise ValueError("this model was fitted with calibrate=False; fit it again to get probabilities")
        return self._probabilities(decisions)

    def rank(self, X: Any, top: int = 3) -> tuple[np.ndarray, np.ndarray]:
        """Each example's `top` labels, the likeliest first, and their probabilities (calibrated if the model is)."""
        decisions = self._decisions(X)
        best = np.argsort(-decisions, axis=1, kind="stable")[:, :top]
        return self.classes_[best], np.take_along_axis(self._probabilities(decisions), best, axis=1)
