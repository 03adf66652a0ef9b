"""Chooses a classifier's parameters by cross-validation, one parameter at a time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from tqdm import tqdm

from stk.classify.base import TREE, KernelClassifier, weighted_sum
from stk.kernels.tree_kernels import SemanticTreeKernel
from stk.learning.previous_labels import FOLDS
from stk.utils.examples import count
from stk.utils.memory import fits

_KERNEL_VALUES = {
    "lam": (0.2, 0.3, 0.4, 0.6),
    "mu": (0.4, 0.65, 0.8, 1.0),
    "sigma": (0.3, 0.5, 1.0),
    "kappa": (0.3, 0.6, 0.9),
    "leaves": (False, True),
}
_WEIGHT_FACTORS = (0.4, 2.5)
_C_VALUES = (1.0, 3.0, 10.0, 30.0, 100.0)


class Tuned(NamedTuple):
    classifier: Any  # not yet fitted
    parameters: dict[str, Any]
    accuracy: float  # of cross-validation; optimistic, since the same folds made the choice
    untuned_accuracy: float


def tune(classifier: KernelClassifier, X: Any, y: Any, folds: int = FOLDS) -> Tuned:
    """Search the tree kernel's parameters, the weights of the other kernels, and C.

    Texts are parsed once. Only the tree kernel's matrix is ever computed again.
    """
    model = clone(classifier)
    inputs = model._as_inputs(X)
    learner, terms = model._learner(inputs, y)[1], model._start_fit()
    if model.landmarks not in ("auto", None) or not fits(8 * (len(terms) + 4) * count(inputs) ** 2):
        raise ValueError("tuning needs several whole Gram matrices in memory; tune on a sample, without landmarks")
    views, kernel = model._views(inputs, {}), terms[TREE].kernel
    model._adapt(terms, views)
    matrices = {name: term.kernel.gram(views[name]) for name, term in terms.items()}

    own = kernel.get_params()
    grid: dict[str, Any] = {name: values for name, values in _KERNEL_VALUES.items() if name in own}
    if "classes" not in own.get("features", ()):
        grid.pop("kappa", None)
    kernel_names, others = list(grid), [name for name in terms if name != TREE]
    grid |= {name: [terms[name].weight * factor for factor in _WEIGHT_FACTORS] for name in others} | {"C": _C_VALUES}
    best = {name: own[name] for name in kernel_names} | {name: terms[name].weight for name in others} | {"C": learner.C}

    def accuracy(values: dict[str, Any], tree_matrix: np.ndarray) -> float:
        weights = {TREE: terms[TREE].weight} | {name: values[name] for name in others}
        gram = weighted_sum(weights, lambda name: (tree_matrix if name == TREE else matrices[name]).copy())
        return float((replace(learner, C=values["C"]).cross_validate(gram, folds) == learner.codes).mean())

    highest = untuned = accuracy(best, matrices[TREE])
    trials = [(name, value) for name, values in grid.items() for value in values if value != best[name]]
    for name, value in tqdm(trials, desc="tuning", disable=None, leave=False):
        trial, tree_matrix = best | {name: value}, matrices[TREE]
        if name in kernel_names:
            tree_matrix = kernel.set_params(**{key: trial[key] for key in kernel_names}).gram(views[TREE])
        if (score := accuracy(trial, tree_matrix)) > highest:
            best, highest, matrices[TREE] = trial, score, tree_matrix

    chosen = clone(classifier).set_params(C=best["C"])
    chosen.kernel = (chosen.kernel or SemanticTreeKernel(n_jobs=chosen.n_jobs)).set_params(
        **{n: best[n] for n in kernel_names}
    )
    if others:
        chosen.weights = {TREE: terms[TREE].weight} | {name: best[name] for name in others}
    return Tuned(chosen, best, highest, untuned)
