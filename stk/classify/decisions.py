"""What every classifier does with labels and decision values."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import optimize, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from stk.io.archive import State, write_archive
from stk.io.text import StrPath

FOLDS = 5
NEVER = -1e9  # the decision value of a class that training did not have
_ENOUGH_TO_CALIBRATE = 1000  # held-out examples, for the one number that calibration fits


class CrossValidation(NamedTuple):
    """For each training example: its prediction, and the fitted classifier that made it without having seen it."""

    predicted: np.ndarray
    confidence: np.ndarray
    models: list[Any]


class Labels(NamedTuple):
    classes: np.ndarray
    codes: np.ndarray  # number the classes from 0
    weights: np.ndarray


def checked_labels(y: Any, examples: int, class_weight: Any = None, sample_weight: Any = None) -> Labels:
    labels = column_or_1d(y if hasattr(y, "shape") or y is None else list(y))
    if len(labels) != examples:
        raise ValueError(f"there are {examples} examples and {len(labels)} labels; give one label each")
    if missing := [i for i, label in enumerate(labels.tolist()) if label is None or label != label]:
        raise ValueError(f"example {missing[0]} has no label; give it one, or leave it out")
    check_classification_targets(labels[:2] if labels.dtype.kind in "US" else labels)  # rare classes are fine
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"training needs examples of at least two classes, and these have {classes.tolist()}")
    weights = compute_sample_weight(class_weight, labels)
    if sample_weight is not None:
        weights = weights * np.asarray(sample_weight, np.float64)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("the weights of examples and classes must be finite, not negative, and not all zero")
    return Labels(classes, codes, weights)


def deal_folds(codes: np.ndarray, count: int = FOLDS, seed: int = 0) -> np.ndarray:
    """Each example's fold. Classes are dealt out evenly, however few examples they have."""
    if count < 2:
        raise ValueError(f"cross-validation needs at least 2 folds, not {count}")
    order = np.random.RandomState(seed).permutation(len(codes))
    folds = np.empty(len(order), np.intp)
    folds[order[codes[order].argsort(kind="stable")]] = np.arange(len(order)) % count
    return folds


def fit_sharpness(codes: np.ndarray, weights: np.ndarray, held_out: Iterable[tuple[np.ndarray, np.ndarray]]) -> float:
    """The factor under which the softmax is most likely. `held_out` gives folds' positions and decision values."""
    margins = np.empty((0, codes.max() + 1))
    for tested, decisions in held_out:
        right = decisions[np.arange(len(tested)), codes[tested], None]
        is_fair = (right[:, 0] > NEVER / 10) & (weights[tested] > 0)  # its class was there to be learnt
        margins = np.vstack([margins, (decisions - right)[is_fair]])
        if len(margins) >= _ENOUGH_TO_CALIBRATE:
            break

    def loss(log_factor: float) -> float:
        # The prior keeps a small set with no held-out error from claiming certainty.
        return special.logsumexp(margins * np.exp(log_factor), axis=1).sum() + (log_factor - 0.5) ** 2

    return float(np.exp(optimize.minimize_scalar(loss, bounds=(-4, 4), method="bounded").x))


def pack_class_weight(class_weight: Any) -> Any:
    """JSON would turn a mapping's keys into text."""
    return list(class_weight.items()) if isinstance(class_weight, dict) else class_weight


def unpack_class_weight(packed: Any) -> Any:
    return dict(packed) if isinstance(packed, list) else packed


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
