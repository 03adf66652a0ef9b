"""Training labels, checked and numbered, with the weight of each example."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d


@dataclass(frozen=True)
class Labels:
    """The labels of a training set.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    codes : ndarray of shape (n_examples,)
        The position in `classes` of each example's label. Of several labels it is the rarest, by which folds are
        stratified.
    weights : ndarray of shape (n_examples,)
        The product of each example's own weight and its class's.
    indicator : ndarray of shape (n_examples, n_classes), or None
        Which labels each example has, if examples may have several.
    """

    classes: np.ndarray
    codes: np.ndarray
    weights: np.ndarray
    indicator: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def is_multilabel(self) -> bool:
        """Whether each example has a list of labels."""
        return self.indicator is not None

    def has(self, code: int) -> np.ndarray:
        """Which examples have this class."""
        if self.indicator is None:
            return self.codes == code
        return self.indicator[:, code]

    def as_indicator(self) -> np.ndarray:
        """A row for each example and a column for each class, true where the example has the class."""
        if self.indicator is None:
            return self.codes[:, None] == np.arange(len(self.classes))
        return self.indicator

    def take(self, rows: np.ndarray) -> Self:
        """The labels of some examples. The classes stay, whether or not these examples have them."""
        indicator = None if self.indicator is None else self.indicator[rows]
        return type(self)(self.classes, self.codes[rows], self.weights[rows], indicator)


def is_label_list(label: Any) -> bool:
    """Whether an example's label is a collection of labels."""
    return not isinstance(label, str | bytes) and isinstance(label, Collection)


def is_missing(label: Any) -> bool:
    """Whether a label is None, NaN, NaT or ``pd.NA``."""
    try:
        return label is None or bool(label != label)
    except TypeError:  # pd.NA is neither equal nor unequal to itself
        return True


def label_list(y: Any, n_examples: int) -> list[Any]:
    """Each example's label, or list of labels, as Python objects. None of them is missing."""
    if y is None or isinstance(y, str):
        raise ValueError(f"training requires y to be passed, but the target y is {y!r}; give a label for each example")
    if len(getattr(y, "shape", ())) == 2:
        if y.shape[1] != 1:
            raise ValueError(
                f"y has {y.shape[1]} columns; give one label for each example, or a list of labels for each, "
                "such as MultiLabelBinarizer.inverse_transform returns"
            )
        y = np.asarray(y)[:, 0]
    # Not an array, which would turn the NaN in a list of strings into the class "nan".
    labels = y.tolist() if isinstance(y, np.ma.MaskedArray) else list(y)
    if len(labels) != n_examples:
        raise ValueError(f"there are {n_examples} examples and {len(labels)} labels; give one label each")
    for position, label in enumerate(labels):
        own_labels = label if is_label_list(label) else [label]
        if any(map(is_missing, own_labels)):
            raise ValueError(f"example {position} has no label ({label!r}); give it one, or leave it out")
    return labels


def checked_weights(sample_weight: Any, n_examples: int) -> np.ndarray:
    """One weight for each example; all 1 for None."""
    if sample_weight is None:
        return np.ones(n_examples)
    weights = np.asarray(sample_weight, np.float64)
    if weights.ndim == 0:  # as in scikit-learn, a number is every example's weight
        weights = np.full(n_examples, weights)
    if weights.shape != (n_examples,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, and there are {n_examples} examples; give one weight each"
        )
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise ValueError("the weights of examples and classes must be finite, not negative, and not all zero")
    return weights


def checked_labels(y: Any, n_examples: int, class_weight: Any = None, sample_weight: Any = None) -> Labels:
    """Check and number the labels. If any example has a list of labels, all are taken to."""
    labels = label_list(y, n_examples)
    indicator = None
    if any(map(is_label_list, labels)):
        classes, indicator = _indicator(labels)
        codes = _rarest_labels(indicator)
    else:
        classes, codes = _numbered(labels)
    weights = compute_sample_weight(class_weight, classes[codes]) * checked_weights(sample_weight, n_examples)
    return Labels(classes, codes, checked_weights(weights, n_examples), indicator)


def _numbered(labels: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    classes, codes = np.unique(column_or_1d(np.array(labels)), return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"training needs examples of at least two classes, and these have {classes.tolist()}")
    check_classification_targets(classes.repeat(3))  # repeated, or it would warn that the classes are rare
    return classes, codes


def _indicator(labels: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    lists = [list(label) if is_label_list(label) else [label] for label in labels]
    classes, codes = _numbered([label for own in lists for label in own])
    rows = np.repeat(np.arange(len(lists)), [len(own) for own in lists])
    indicator = np.zeros((len(lists), len(classes)), bool)
    indicator[rows, codes] = True
    return classes, indicator


def _rarest_labels(indicator: np.ndarray) -> np.ndarray:
    """An example with no label at all counts with the commonest class."""
    rarest_first = np.argsort(indicator.sum(axis=0), kind="stable")
    codes = rarest_first[indicator[:, rarest_first].argmax(axis=1)]
    codes[~indicator.any(axis=1)] = rarest_first[-1]
    return codes
