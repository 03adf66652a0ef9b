"""What the kernel classifiers share: a weighted sum of kernels, and one machine on top."""

import copy
from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from stk.classify.attribution import Attributor
from stk.classify.explanation import Explanation, Neighbour
from stk.classify.problem import Problem, check_landmarks, count_landmarks, used_parts
from stk.io.archive import State, checked_array
from stk.kernels.adapters import check_kernel
from stk.kernels.base import Kernel
from stk.kernels.sums import Summand
from stk.learning.calibration import Calibration
from stk.learning.classifier import Classifier
from stk.learning.folds import FOLDS, Decisions, HeldOut
from stk.learning.kernel_weights import learn_weights
from stk.learning.labels import Labels, checked_labels
from stk.learning.landmarks import LandmarkSolver
from stk.learning.machine import KernelMachine, Solution
from stk.learning.predictor import Predictions
from stk.learning.scope import ClassCentroids
from stk.learning.svm import ExactSolver, Solver
from stk.utils.checks import Constraints, check_number, check_parameters, check_positive, optional
from stk.utils.examples import count, example_keys, take
from stk.utils.lists import group_numbers
from stk.utils.threads import worker_count
from stk.utils.timing import timed

DEFAULT_C = 10.0  # where it is neither given nor learnt


class KernelClassifier(Classifier):
    """One support vector machine for each class against the rest.

    A subclass turns the user's input into *inputs*, which are checked and can be indexed, and those into *examples*,
    which its kernels read.
    """

    _constraints: ClassVar[Constraints] = {
        "kernel": optional(check_kernel),
        "C": optional(check_positive),
        "landmarks": check_landmarks,
        "n_jobs": lambda name, n_jobs: worker_count(n_jobs),
    }

    kernel: Any
    C: float | None
    learn_weights: bool
    class_weight: Any
    landmarks: int | str | None
    n_jobs: int | None

    @abstractmethod
    def _as_inputs(self, X: Any) -> Any:
        """The user's input, checked."""

    @abstractmethod
    def _start_fit(self, inputs: Any) -> tuple[dict[str, Summand], Any]:
        """The kernels of the sum by name, and the training examples as they read them."""

    @abstractmethod
    def _examples(self, X: Any) -> Any:
        """New input, as the fitted kernel reads it."""

    @abstractmethod
    def _used_parts(self) -> dict[str, Summand]:
        """The fitted kernel taken apart again, under the names that have weight in `weights_`."""

    @abstractmethod
    def _shown_support(self, position: int) -> str:
        """A support example, as an explanation lists it."""

    @abstractmethod
    def _tuned_parameters(self, problem: Problem) -> dict[str, Any]:
        """The parameters, other than C, under which a fit has the kernels and weights of this problem."""

    def _groups(self, inputs: Any, examples: Any) -> np.ndarray:
        return group_numbers(example_keys(examples))

    def _learns(self, parts: dict[str, Summand]) -> bool:
        has_free_weight = any(not part.is_weighted for part in parts.values())
        return bool(self.learn_weights) and (has_free_weight or self.C is None)

    def _is_costly(self, name: str) -> bool:
        """Whether this part needs work, such as parsing, that only dropping all such parts would save."""
        return False

    def _sentence_vectors(self, inputs: Any) -> np.ndarray | None:
        """Vectors of length 1 for the scope score, if the inputs have any."""
        return None

    def _shows_tree_of(self, name: str) -> bool:
        """Whether an explanation shares this part out among the nodes of the trees that it reads."""
        return True

    def _problem(self, inputs: Any, labels: Labels) -> Problem:
        parts, examples = self._start_fit(inputs)
        problem = Problem(parts, examples, labels, self._groups(inputs, examples), float(self.C or DEFAULT_C))
        used = used_parts(parts)
        if self._learns(used):
            with timed(self.seconds_, "kernel weights"):
                costly = [position for position, name in enumerate(used) if self._is_costly(name)]
                learnt = learn_weights(list(used.values()), examples, labels, problem.groups, costly)
            if learnt is not None:
                problem = problem.with_weights(dict(zip(used, learnt.weights, strict=True)))
                problem = replace(problem, C=float(self.C or learnt.C))
        if len(used) < len(parts) or not all(problem.weights.values()):
            problem = replace(problem, groups=self._groups(inputs, problem.kernel.checked(examples)))
        return problem

    def _solver(self, problem: Problem, n_landmarks: int | None) -> Solver:
        threads = worker_count(self.n_jobs)
        if n_landmarks:
            return LandmarkSolver(problem.labels, problem.C, threads, problem.kernel, problem.examples, n_landmarks)
        with timed(self.seconds_, "kernel"):
            return ExactSolver(problem.labels, problem.C, threads, problem.kernel.gram(problem.examples))

    def _keep(self, inputs: Any, problem: Problem, solution: Solution, rows: np.ndarray) -> None:
        """Become the model that was trained on these rows."""
        self.machine_ = KernelMachine.of(problem.kernel, problem.examples, solution)
        self.weights_ = problem.weights
        self.C_ = problem.C
        self._support_labels = problem.labels.take(solution.support).as_indicator()
        self._centroids = problem.centroids(rows)
        self._attributor = self._new_attributor()

    def _fit(self, inputs: Any, labels: Labels, n_folds: int | None) -> list[HeldOut]:
        """Fit, and calibrate if the model should. With `n_folds`, also return each fold's fitted copy."""
        self.seconds_ = {}
        self.__dict__.pop("classes_", None)  # so that a fit which fails leaves no mixture of two models
        n_landmarks = count_landmarks(self.landmarks, len(labels))
        problem = self._problem(inputs, labels)
        if self.calibrate or n_folds is not None:
            problem = replace(problem, sentence_vectors=self._sentence_vectors(inputs))
        folds = problem.folds(FOLDS if n_folds is None else n_folds)
        solver = self._solver(problem, n_landmarks)
        with timed(self.seconds_, "nystroem and svm" if n_landmarks else "svm"):
            self._keep(inputs, problem, solver.fit(), np.arange(len(labels)))
        self.landmarks_ = len(self.support_) if n_landmarks else None
        self._keep_classes(labels)

        if n_folds is None:
            if self.calibrate:
                with timed(self.seconds_, "calibration"):
                    self.calibration_ = Calibration.fit(labels, problem.held_out(solver, folds))
            return []
        with timed(self.seconds_, "cross-validation"):
            results = list(problem.held_out(solver, folds))
            self.calibration_ = Calibration.fit(labels, results)
        with_models = []
        for fold, result in zip(folds, results, strict=True):
            model = copy.copy(self)
            model._keep(inputs, problem, result.model, fold.train)
            with_models.append(result._replace(model=model))
        return with_models

    def _checked_training_set(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, Labels]:
        check_parameters(self)
        inputs = self._as_inputs(X)
        return inputs, checked_labels(y, count(inputs), self.class_weight, sample_weight)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from examples and their labels.

        Parameters
        ----------
        X : sequence or table of examples
            Texts for a `QuestionClassifier`, and for a `TreeKernelSVC` whatever its kernel reads.
        y : sequence of labels, or of lists of labels
        sample_weight : array-like of shape (n_examples,), optional
            A factor of C for each example. One whose weight is 0 is left out.

        Returns
        -------
        self

        Examples
        --------
        >>> from stk import TreeKernelSVC
        >>> TreeKernelSVC().fit(["(N dog)", "(V runs)"], ["noun", "verb"]).classes_.tolist()
        ['noun', 'verb']
        """
        inputs, labels = self._checked_training_set(X, y, sample_weight)
        rows = np.flatnonzero(labels.weights)
        if len(rows) < len(labels):
            inputs = take(inputs, rows)
        self._fit(inputs, labels.take(rows), None)
        self.machine_.support = rows[self.machine_.support]
        return self

    def fit_cross_validated(self, X: Any, y: Any, folds: int = FOLDS, sample_weight: Any = None) -> Predictions:
        """Fit on everything, and also cross-validate on the same parses and the same matrix.

        Examples that the model cannot tell apart share a fold. Kernel weights and C, where they are learnt, are
        learnt once and serve every fold.

        Parameters
        ----------
        X : sequence or table of examples
        y : sequence of labels, or of lists of labels
        folds : int, default=5
        sample_weight : array-like of shape (n_examples,), optional

        Returns
        -------
        Predictions
            For each example its `predicted` label, the `confidence`, and among `models` the one that made it.

        Examples
        --------
        >>> from stk import TreeKernelSVC
        >>> trees = [f"({tag} (W {tag}) (X {number}))" for tag in "AB" for number in range(3)]
        >>> TreeKernelSVC().fit_cross_validated(trees, list("aaabbb"), folds=3).predicted.tolist()
        ['a', 'a', 'a', 'b', 'b', 'b']
        """
        inputs, labels = self._checked_training_set(X, y, sample_weight)
        return Predictions.of_folds(self._fit(inputs, labels, folds))

    @property
    def support_(self) -> np.ndarray:
        """The positions of the support examples in the training set."""
        return self.machine_.support

    def _decide(self, X: Any) -> Decisions:
        return Decisions.of(self._decide_values(X))

    def _decide_values(self, X: Any) -> np.ndarray:
        return self.machine_.decide(self._examples(X))

    def _describe(self, kernel: Kernel | None) -> dict[str, Any]:
        """The facts of the sum, with the parameters of the kernel that stands for it, if there is one."""
        parameters = {} if kernel is None else kernel.get_params(deep=False)
        unused = {"n_jobs", "normalize"}
        if parameters.get("vectors") is None:
            unused.add("min_cosine")
        numbers = {name: value for name, value in parameters.items() if isinstance(value, int | float)}
        return {
            "features": parameters.get("features"),
            "kernel": None if kernel is None else type(kernel).__name__,
            "parameters": {name: numbers[name] for name in numbers if name not in unused} | {"C": _rounded(self.C_)},
            "weights": {name: _rounded(w) for name, w in self.weights_.items()} if len(self.weights_) > 1 else None,
            "nystroem_landmarks": self.landmarks_,
        }

    def can_explain(self) -> bool:
        """Whether this model has `explain`, as a model on any kernel does."""
        return True

    def _new_attributor(self) -> Attributor:
        parts = self._used_parts()
        with_trees = [name for name in parts if self._shows_tree_of(name)]
        return Attributor(parts, with_trees, self.machine_.kept.examples)

    def explain(self, example: Any, label: Any = None, top: int = 8) -> Explanation:
        """Take one example's decision value apart.

        Parameters
        ----------
        example : text, tree or row
            One example, in any form that `fit` takes.
        label : optional
            The class whose decision value is explained. The default is the likeliest.
        top : int, default=8
            How many fragments and training examples to list.

        Returns
        -------
        Explanation

        Examples
        --------
        >>> from stk import SubsetTreeKernel, TreeKernelSVC
        >>> model = TreeKernelSVC(SubsetTreeKernel()).fit(["(NP (N dog))", "(VP (V runs))"], ["noun", "verb"])
        >>> why = model.explain("(S (V runs))")
        >>> why.label, why.fragments[0].text
        ('verb', '(V runs)')
        """
        check_is_fitted(self)
        classes = self.classes_.tolist()
        if label is not None and label not in classes:
            raise ValueError(f"the model has no class {label!r}; its classes are {', '.join(map(str, classes))}")
        top = int(check_number("top", top))
        examples = self._examples([example])
        row = self.machine_.kept.gram(examples)[0]
        values = self.machine_.linear.decide(row)
        code = int(values.argmax()) if label is None else classes.index(label)
        coefficients = self.machine_.coefficients[:, code]
        shares = self._attributor.attribute(examples, coefficients, top)
        return Explanation(
            label=classes[code],
            decision=float(values[code]),
            intercept=float(self.machine_.intercepts[code]),
            neighbours=self._neighbours(coefficients * row, top),
            **shares._asdict(),
        )

    def _neighbours(self, contributions: np.ndarray, top: int) -> list[Neighbour]:
        neighbours = []
        for position in np.argsort(-np.abs(contributions), kind="stable")[:top].tolist():
            if contributions[position]:
                labels = self.classes_[self._support_labels[position]].tolist()
                label = labels if self.multilabel_ else labels[0]
                neighbours.append(Neighbour(self._shown_support(position), label, float(contributions[position])))
        return neighbours

    def _pack_fitted(self) -> State:
        return {
            **self._pack_classes(),
            "machine": self.machine_.pack(),
            "weights": self.weights_,
            "C": self.C_,
            "landmarks": self.landmarks_,
            "support_labels": self._support_labels,
            "centroids": None if self._centroids is None else self._centroids.directions,
        }

    def _unpack_fitted(self, state: State) -> None:
        self._unpack_classes(state)
        self.machine_ = KernelMachine.unpack(state["machine"], len(self.classes_), self.n_jobs)
        self.weights_ = {name: check_number("a weight", weight) for name, weight in state["weights"].items()}
        self._attributor = self._new_attributor()
        self.C_ = check_positive("C", state["C"])
        self.landmarks_ = state["landmarks"]
        centroids = state["centroids"]
        self._centroids = None if centroids is None else ClassCentroids.unpack(centroids, len(self.classes_))
        shape = (len(self.support_), len(self.classes_))
        self._support_labels = checked_array(state["support_labels"], "b", shape, "support labels")
        if not self.multilabel_ and (self._support_labels.sum(axis=1) != 1).any():
            raise ValueError("the support examples do not fit their labels")


def _rounded(number: float) -> float:
    return float(f"{number:.3g}")
