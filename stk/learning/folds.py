"""The one way to make folds and to run them, for cross-validation, calibration, tuning and dev sets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from stk.utils.checks import check_count
from stk.utils.errors import parameter

FOLDS = 5


class Fold(NamedTuple):
    """The positions of the examples to learn from, and of those held out."""

    train: np.ndarray
    test: np.ndarray


class Decisions(NamedTuple):
    """What a model makes of some examples.

    Attributes
    ----------
    values : ndarray of shape (n_examples, n_classes)
        The decision value of each class. Of two exclusive classes, one has minus the other's.
    scope : ndarray of shape (n_examples,)
        A score that is low for an example unlike any class.
    """

    values: np.ndarray
    scope: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Decisions":
        """Decision values, with the best one of each example as its scope score."""
        return cls(values, values.max(axis=1))

    @classmethod
    def stack(cls, parts: Iterable["Decisions"], n_classes: int) -> "Decisions":
        """Those of several batches, or of none, in order."""
        empty = cls(np.empty((0, n_classes)), np.empty(0))
        values, scope = zip(empty, *parts, strict=True)
        return cls(np.vstack(values), np.concatenate(scope))


class HeldOut(NamedTuple):
    """A fold's held-out examples, the model that did not see them, and its decisions on them."""

    rows: np.ndarray
    model: Any
    decisions: Decisions


def make_folds(groups: np.ndarray, codes: np.ndarray | None = None, n_folds: int = FOLDS, seed: int = 0) -> list[Fold]:
    """Deal groups of examples into folds, each class as evenly as it can be.

    scikit-learn's ``StratifiedGroupKFold`` refuses a set whose classes are all smaller than `n_folds`, and loops
    over the groups in Python.

    Parameters
    ----------
    groups : ndarray of shape (n_examples,)
        Examples with one number share a fold. Those that the model cannot tell apart must have one number, or it
        would be tested on what it has learnt.
    codes : ndarray of shape (n_examples,), optional
        Each example's class. A group counts with its first example's.
    n_folds : int
    seed : int

    Returns
    -------
    list of Fold
        Fewer than `n_folds` if there are fewer groups, and none if there is only one.
    """
    if check_count("folds", n_folds) < 2:
        raise ValueError(f"cross-validation needs at least 2 folds, and {parameter('folds')} is {n_folds}")
    _, first_examples, group_of_example = np.unique(groups, return_index=True, return_inverse=True)
    n_groups = len(first_examples)
    if n_groups < 2:
        return []
    order = np.random.RandomState(seed).permutation(n_groups)
    if codes is not None:
        order = order[np.argsort(codes[first_examples[order]], kind="stable")]
    fold_of_group = np.empty(n_groups, np.intp)
    fold_of_group[order] = np.arange(n_groups) % n_folds
    fold_of_example = fold_of_group[group_of_example]
    return [
        Fold(train=np.flatnonzero(fold_of_example != fold), test=np.flatnonzero(fold_of_example == fold))
        for fold in range(min(n_folds, n_groups))
    ]


def run_folds(folds: Iterable[Fold], fit_and_decide: Callable[[Fold], tuple[Any, Decisions]]) -> Iterator[HeldOut]:
    """Each fold's result, computed when it is asked for, so that a caller may stop early."""
    for fold in folds:
        model, decisions = fit_and_decide(fold)
        yield HeldOut(fold.test, model, decisions)


def in_training_order(held_out: Sequence[HeldOut], values: Sequence[np.ndarray]) -> np.ndarray:
    """Join an array for each fold, with a row for each example that it held out, into one for the training set."""
    if not held_out:
        raise ValueError("cross-validation needs at least 2 examples that differ; give more, or score on a test set")
    rows = np.concatenate([fold.rows for fold in held_out])
    return np.concatenate(values)[np.argsort(rows)]
