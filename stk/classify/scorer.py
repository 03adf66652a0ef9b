"""What regression and preference ranking share: a kernel machine with one real output."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from stk.formats.dataset import Dataset
from stk.formats.readers import TREES, Reader
from stk.io.archive import State
from stk.kernels.adapters import check_kernel, own_kernel, set_input_tags
from stk.learning.folds import Decisions, Fold, run_folds
from stk.learning.labels import label_list
from stk.learning.linear import LinearModel
from stk.learning.machine import KernelMachine, Solution
from stk.learning.predictor import Predictions, Predictor
from stk.utils.checks import Constraints, check_parameters, check_positive, optional
from stk.utils.errors import argument
from stk.utils.timing import timed

# From the Gram matrix and the positions to learn from, to a coefficient for every example and the intercept.
Solve = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, float]]


def real_targets(y: Any, n_examples: int) -> np.ndarray:
    """One finite number for each example. A file's targets arrive as text."""
    targets = np.empty(n_examples)
    for position, target in enumerate(label_list(y, n_examples)):
        try:
            targets[position] = float(target)
        except (TypeError, ValueError):
            targets[position] = np.nan
        if not np.isfinite(targets[position]):
            raise ValueError(f"example {position} has the target {target!r}; give each example a finite number")
    return targets


class KernelScorer(Predictor):
    """A subclass checks its targets, and gives `_fit` the function that solves for them."""

    _constraints: ClassVar[Constraints] = {"kernel": optional(check_kernel), "C": check_positive}

    kernel: Any
    C: float
    n_jobs: int | None
    _task: str  # as reports name it

    def _fit(self, examples: Any, solve: Solve, folds: list[Fold] | None = None) -> Any:
        """Fit on all the examples. With `folds`, also return the held-out `Predictions`."""
        kernel = own_kernel(self.kernel)
        if self.kernel is None:
            kernel.set_params(n_jobs=self.n_jobs)
        self.seconds_ = {}
        with timed(self.seconds_, "kernel"):
            gram = kernel.gram(examples)

        def solution_of(rows: np.ndarray) -> Solution:
            coefficients, intercept = solve(gram, rows)
            support = np.flatnonzero(coefficients)
            return Solution(support, LinearModel(coefficients[support, None], np.array([intercept], float)))

        def fit_and_decide(fold: Fold) -> tuple[Self, Decisions]:
            solution = solution_of(fold.train)
            values = solution.linear.decide(gram[np.ix_(fold.test, solution.support)])
            return self, Decisions.of(values)

        with timed(self.seconds_, "svm"):
            self.machine_ = KernelMachine.of(kernel, examples, solution_of(np.arange(len(gram))))
        if folds is None:
            return None
        with timed(self.seconds_, "cross-validation"):
            return Predictions.of_folds(run_folds(folds, fit_and_decide))

    def _checked_examples(self, X: Any) -> Any:
        check_parameters(self)
        return own_kernel(self.kernel).checked(X)

    def _predictions(self, decisions: Decisions) -> Predictions:
        values = decisions.values[:, 0]
        no_confidence = np.full(len(values), np.nan)
        models = np.full(len(values), self, object)
        return Predictions(values, no_confidence, decisions.values, decisions.scope, models)

    def _pack_fitted(self) -> State:
        return {"machine": self.machine_.pack()}

    def _unpack_fitted(self, state: State) -> None:
        self.machine_ = KernelMachine.unpack(state["machine"], 1, self.n_jobs)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "machine_")

    def __sklearn_tags__(self) -> Tags:
        tags = set_input_tags(super().__sklearn_tags__(), self.kernel)
        tags.target_tags.required = True
        return tags

    @property
    def reader(self) -> Reader:  # type: ignore[override]
        """Reads a file's lines into the form of the training examples."""
        return self.machine_.reader if self.__sklearn_is_fitted__() else TREES

    @property
    def support_(self) -> np.ndarray:
        """The positions of the support examples in the training set."""
        return self.machine_.support

    def predict(self, X: Any) -> np.ndarray:
        """Compute each example's value.

        Parameters
        ----------
        X : sequence or table of examples
            Whatever the kernel reads.

        Returns
        -------
        ndarray of shape (n_examples,)

        Examples
        --------
        >>> from stk import TreeKernelSVR
        >>> model = TreeKernelSVR().fit(["(A good)", "(A bad)"], [5, 1])
        >>> model.predict(["(A good)"]).round().tolist()
        [5.0]
        """
        return self.predictions(X).predicted

    def predictions(self, X: Any) -> Predictions:
        """Predictions in the form that cross-validation gives its own."""
        check_is_fitted(self)
        values = self.machine_.decide(self.machine_.kernel.checked(X))
        return self._predictions(Decisions.of(values))

    def own_labels(self, labels: list[Any]) -> list[Any]:
        """A file's targets as numbers."""
        return Dataset("the file", [], labels).targets()

    def answers(self, X: Any, top: int = 1, share: float | None = None) -> list[dict[str, Any]]:
        """Each input's value."""
        if top > 1 or share is not None:
            option = argument("top" if top > 1 else "abstain")
            raise ValueError(f"{option} is for a model of classes, and a {self.kind} gives numbers; leave it out")
        return [{"predicted": float(f"{value:.7g}")} for value in self.predict(X)]

    def describe(self) -> dict[str, Any]:
        """The fitted model's settings, for reports."""
        numbers = {name: getattr(self, name) for name in self._constraints if name != "kernel"}
        return {"task": self._task, "kernel": type(self.machine_.kernel).__name__, "parameters": numbers}
