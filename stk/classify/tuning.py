"""Chooses a classifier's parameters by cross-validation, one parameter at a time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from tqdm import tqdm

from stk.classify.base import KernelClassifier
from stk.classify.problem import TREE, Problem, used_parts
from stk.learning.folds import FOLDS, Fold, in_training_order
from stk.learning.svm import ExactSolver
from stk.utils.errors import parameter
from stk.utils.memory import fits
from stk.utils.threads import worker_count

_KERNEL_VALUES = {
    "lam": (0.2, 0.3, 0.4, 0.6),
    "mu": (0.4, 0.65, 0.8, 1.0),
    "sigma": (0.3, 0.5, 1.0),
    "kappa": (0.3, 0.6, 0.9),
    "leaves": (False, True),
}
_WEIGHT_FACTORS = (0.4, 2.5)
_C_VALUES = (1.0, 3.0, 10.0, 30.0, 100.0)
_SPARE_MATRICES = 3  # beside one for each kernel: a trial's tree kernel, the sum, and one weighted term of it


class Tuned(NamedTuple):
    """What `tune` chose.

    Attributes
    ----------
    classifier : estimator
        A copy with the chosen parameters, not yet fitted.
    parameters : dict
        The chosen value of each parameter and weight that was tried.
    accuracy : float
        Of cross-validation. It is optimistic, since the same folds made the choice.
    untuned_accuracy : float
    """

    classifier: Any
    parameters: dict[str, Any]
    accuracy: float
    untuned_accuracy: float


class _Trial(NamedTuple):
    """A problem, with the unweighted matrix of each of its kernels."""

    problem: Problem
    matrices: dict[str, np.ndarray]

    def value_of(self, name: str) -> Any:
        if name == "C":
            return self.problem.C
        if name in self.problem.parts:
            return self.problem.weights[name]
        return getattr(self.problem.parts[TREE].kernel, name)

    def changed(self, name: str, value: Any) -> "_Trial":
        if name == "C":
            return self._replace(problem=replace(self.problem, C=value))
        if name in self.problem.parts:
            return self._replace(problem=self.problem.with_weights({name: value}))
        tree = self.problem.parts[TREE]
        tree = tree._replace(kernel=clone(tree.kernel).set_params(**{name: value}))
        matrix = tree.kernel.gram(tree.select(self.problem.examples))
        return _Trial(replace(self.problem, parts=self.problem.parts | {TREE: tree}), self.matrices | {TREE: matrix})

    def accuracy(self, folds: list[Fold], threads: int) -> float:
        labels = self.problem.labels
        gram = np.zeros((len(labels), len(labels)))
        for name, matrix in self.matrices.items():
            gram += self.problem.weights[name] * matrix
        results = list(self.problem.held_out(ExactSolver(labels, self.problem.C, threads, gram), folds))
        values = in_training_order(results, [result.decisions.values for result in results])
        if labels.is_multilabel:
            return float(((values > 0) == labels.indicator).all(axis=1).mean())
        return float((values.argmax(axis=1) == labels.codes).mean())


def _grid(problem: Problem) -> dict[str, Any]:
    """The values to try: of the tree kernel's parameters, of the other kernels' weights, and of C."""
    grid: dict[str, Any] = {}
    if problem.weights.get(TREE):
        parameters = problem.parts[TREE].kernel.get_params()
        grid = {name: values for name, values in _KERNEL_VALUES.items() if name in parameters}
        if "classes" not in parameters.get("features", ()):
            grid.pop("kappa", None)
    used = list(used_parts(problem.parts))
    for name in used[1:]:  # to scale them all would only change C
        grid[name] = [problem.weights[name] * factor for factor in _WEIGHT_FACTORS]
    return grid | {"C": _C_VALUES}


def tune(classifier: KernelClassifier, X: Any, y: Any, folds: int = FOLDS) -> Tuned:
    """Search the tree kernel's parameters, the weights of the other kernels, and C.

    The search starts from what `fit` would use or learn. Texts are parsed once, and only the tree kernel's matrix
    is ever computed again. Examples that the classifier cannot tell apart share a fold.

    Parameters
    ----------
    classifier : QuestionClassifier or TreeKernelSVC
        It is not changed.
    X : sequence or table of examples
    y : sequence of labels, or of lists of labels
    folds : int, default=5

    Returns
    -------
    Tuned

    Examples
    --------
    >>> from stk import SubsetTreeKernel, TreeKernelSVC
    >>> trees = [f"({tag} (W {tag}) (X {number}))" for tag in "AB" for number in range(3)]
    >>> tune(TreeKernelSVC(SubsetTreeKernel()), trees, list("aaabbb"), folds=3).accuracy
    1.0
    """
    model = clone(classifier)
    model.seconds_ = {}
    inputs, labels = model._checked_training_set(X, y, None)
    matrix_size = 8 * len(labels) ** 2
    too_large = f"tuning holds several whole Gram matrices; tune on a sample, without {parameter('landmarks')}"
    if model.landmarks not in ("auto", None) or not fits(_SPARE_MATRICES * matrix_size):
        raise ValueError(too_large)
    problem = model._problem(inputs, labels)
    used = used_parts(problem.parts)
    if not fits((len(used) + _SPARE_MATRICES) * matrix_size):
        raise ValueError(too_large)

    splits = problem.folds(folds)
    threads = worker_count(model.n_jobs)
    best = _Trial(problem, {name: part.kernel.gram(part.select(problem.examples)) for name, part in used.items()})
    untuned_accuracy = best.accuracy(splits, threads)
    best_accuracy = untuned_accuracy
    grid = _grid(problem)
    changes = [(name, value) for name, values in grid.items() for value in values if value != best.value_of(name)]
    for name, value in tqdm(changes, desc="tuning", disable=None, leave=False):
        trial = best.changed(name, value)
        accuracy = trial.accuracy(splits, threads)
        if accuracy > best_accuracy:
            best = trial
            best_accuracy = accuracy
        del trial  # and its matrix, before the next is computed

    chosen = clone(classifier).set_params(C=best.problem.C, **model._tuned_parameters(best.problem))
    return Tuned(chosen, {name: best.value_of(name) for name in grid}, best_accuracy, untuned_accuracy)
