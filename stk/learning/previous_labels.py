"""Training labels: their checks and weights, their folds, and calibration against them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

FOLDS = 5
NEVER = -1e9  # the decision value of a class that training did not have
_ENOUGH_TO_CALIBRATE = 1000  # held-out examples, for the one number that calibration fits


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
