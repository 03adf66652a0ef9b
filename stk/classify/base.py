"""What the classifiers share: a weighted sum of kernels, one machine on top, and the model file."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from stk.classify.explanation import Explanation, explain
from stk.classify.machine import Learner, Machine
from stk.classify.stopwatch import timed
from stk.io.archive import State, checked_array, write_archive
from stk.io.choices import check_number
from stk.io.text import StrPath
from stk.kernels.adapters import KeptExamples
from stk.kernels.base import Kernel
from stk.kernels.examples import count, take
from stk.kernels.packing import pack_kernel, unpack_kernel
from stk.kernels.threads import worker_count
from stk.kernels.tree_kernels import TreeKernel
from stk.trees.packing import pack_trees, unpack_trees
from stk.trees.tree import Tree

Views = dict[str, Any]  # for each kernel of the sum, the examples as it reads them
TREE = "tree"
_VALUES_AT_ONCE = 1 << 23  # of the kernel, while predicting


class Term(NamedTuple):
    weight: float
    kernel: Kernel


class CrossValidation(NamedTuple):
    """For each training example: its prediction, and the fitted classifier that made it without having seen it."""

    predicted: np.ndarray
    confidence: np.ndarray
    models: list[Any]


def weighted_sum(weights: dict[str, float], matrix_of: Callable[[str], np.ndarray]) -> np.ndarray:
    """The matrices are overwritten, so that only two are alive at once."""
    total = None
    for name, weight in weights.items():
        matrix = matrix_of(name)
        if weight != 1:
            matrix *= weight
        total = matrix if total is None else np.add(total, matrix, out=total)
    assert total is not None
    return total


class KernelClassifier(ClassifierMixin, BaseEstimator, ABC):
    """One support vector machine for each class against the rest, on a precomputed matrix."""

    kind: str  # in the model file
    reads_trees: bool
    C: float
    class_weight: Any
    calibrate: bool
    n_jobs: int | None

    @abstractmethod
    def _as_inputs(self, X: Any) -> Any: ...

    @abstractmethod
    def _start_fit(self) -> dict[str, Term]:
        """Check the parameters, fix what `_views` will need, and give the terms of the sum."""

    @abstractmethod
    def _views(self, inputs: Any, seconds: dict[str, float]) -> Views: ...

    def _adapt(self, terms: dict[str, Term], views: Views) -> None:
        """Set those parameters of the kernels that follow from the training examples."""

    @abstractmethod
    def _pack_settings(self) -> State: ...

    @classmethod
    @abstractmethod
    def _from_settings(cls, settings: State, terms: dict[str, Term]) -> Self: ...

    def _learner(self, inputs: Any, y: Any, sample_weight: Any = None) -> tuple[np.ndarray, Learner]:
        labels = column_or_1d(y if hasattr(y, "shape") or y is None else list(y))
        if len(labels) != count(inputs):
            raise ValueError(f"there are {count(inputs)} examples and {len(labels)} labels; give one label each")
        if missing := [i for i, label in enumerate(labels.tolist()) if label is None or label != label]:
            raise ValueError(f"example {missing[0]} has no label; give it one, or leave it out")
        check_classification_targets(labels[:2] if labels.dtype.kind in "US" else labels)  # rare classes are fine
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"training needs examples of at least two classes, and these have {classes.tolist()}")
        weights = compute_sample_weight(self.class_weight, labels)
        if sample_weight is not None:
            weights = weights * np.asarray(sample_weight, np.float64)
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise ValueError("the weights of examples and classes must be finite, not negative, and not all zero")
        return classes, Learner(codes, weights, check_number("C", self.C, positive=True), worker_count(self.n_jobs))

    def _keep(self, machine: Machine, terms: dict[str, Term], views: Views, codes: np.ndarray) -> Self:
        self.machine_, self.support_ = machine, machine.support
        self.weights_ = {name: term.weight for name, term in terms.items()}
        self.kept_ = {name: KeptExamples(terms[name].kernel, take(views[name], machine.support)) for name in terms}
        self.support_codes_ = codes[machine.support]
        self.support_texts_ = take(views["text"], machine.support) if "text" in views else None
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> tuple[dict[str, Term], Views, Learner, np.ndarray]:
        """Fit without calibrating, and return what held-out machines are trained from."""
        inputs = self._as_inputs(X)
        classes, learner = self._learner(inputs, y, sample_weight)
        terms, seconds = self._start_fit(), dict[str, float]()
        views = self._views(inputs, seconds)
        self._adapt(terms, views)
        with timed(seconds, "kernel"):
            weights = {name: term.weight for name, term in terms.items()}
            gram = weighted_sum(weights, lambda name: terms[name].kernel.gram(views[name]))
        with timed(seconds, "svm"):
            self._keep(learner.fit(gram), terms, views, learner.codes)
        self.classes_, self.seconds_ = classes, seconds
        self.sharpness_: float | None = None
        return terms, views, learner, gram

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        *_, learner, gram = self._fit(X, y, sample_weight)
        if self.calibrate:
            with timed(self.seconds_, "calibration"):
                self.sharpness_ = learner.sharpness(learner.held_out(gram))
        return self

    def fit_cross_validated(self, X: Any, y: Any, folds: int = 5) -> CrossValidation:
        """Fit on everything, and also cross-validate on the same parses and the same matrix."""
        if folds < 2:
            raise ValueError(f"cross-validation needs at least 2 folds, not {folds}")
        terms, views, learner, gram = self._fit(X, y, None)
        with timed(self.seconds_, "cross-validation"):
            held_out = list(learner.held_out(gram, folds))
            self.sharpness_ = learner.sharpness(held_out)
        decisions, models = np.zeros((len(gram), len(self.classes_))), [self] * len(gram)
        for tested, machine, values in held_out:
            decisions[tested], model = values, copy.copy(self)._keep(machine, terms, views, learner.codes)
            for position in tested:
                models[position] = model
        predicted = self.classes_[decisions.argmax(axis=1)]
        return CrossValidation(predicted, self._probabilities(decisions).max(axis=1), models)

    def _decide(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "machine_")
        inputs = self._as_inputs(X)
        views, step = self._views(inputs, {}), _VALUES_AT_ONCE // (len(self.support_) + 1) + 1

        def block(start: int) -> np.ndarray:
            rows = {name: views[name][start : start + step] for name in self.kept_}
            return self.machine_.decide(weighted_sum(self.weights_, lambda name: self.kept_[name].gram(rows[name])))

        return np.vstack([np.empty((0, len(self.classes_))), *map(block, range(0, count(inputs), step))])

    def _probabilities(self, decisions: np.ndarray) -> np.ndarray:
        return special.softmax(decisions * (self.sharpness_ or 1), axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """A column for each class; for two classes, one value that is positive for the second."""
        decisions = self._decide(X)
        return decisions[:, 1] if len(self.classes_) == 2 else decisions

    def predict(self, X: Any) -> np.ndarray:
        best = self._decide(X).argmax(axis=1)
        return self.classes_[best]

    @available_if(lambda self: self.calibrate)
    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities calibrated on held-out training examples. The largest is always `predict`'s class."""
        decisions = self._decide(X)
        if self.sharpness_ is None:
            raise ValueError("this model was fitted with calibrate=False; fit it again to get probabilities")
        return self._probabilities(decisions)

    def rank(self, X: Any, top: int = 3) -> tuple[np.ndarray, np.ndarray]:
        """Each example's `top` labels, the likeliest first, and their probabilities (calibrated if the model is)."""
        decisions = self._decide(X)
        best = np.argsort(-decisions, axis=1, kind="stable")[:, :top]
        return self.classes_[best], np.take_along_axis(self._probabilities(decisions), best, axis=1)

    def describe(self) -> dict[str, Any]:
        """The fitted model's settings, for reports."""
        kernel = self.kept_[TREE].kernel
        numbers = {name: v for name, v in kernel.get_params().items() if isinstance(v, int | float)}
        unused = ["n_jobs", "normalize"] + ["min_cosine"] * (getattr(kernel, "vectors", None) is None)
        return {
            "features": getattr(kernel, "features", None),
            "kernel": type(kernel).__name__,
            "parameters": {name: v for name, v in numbers.items() if name not in unused} | {"C": self.C},
            "weights": self.weights_ if len(self.weights_) > 1 else None,
        }

    def can_explain(self) -> bool:
        return isinstance(self.kept_[TREE].kernel, TreeKernel)

    def explain(self, example: Any, label: Any = None, top: int = 8) -> Explanation:
        """The parts of one example's decision value for `label`, by default the predicted class."""
        check_is_fitted(self, "machine_")
        return explain(self, self._views(self._as_inputs([example]), {}), label, top)

    def save(self, path: StrPath) -> None:
        """Write the fitted model as one file, which `stk.load` reads."""
        check_is_fitted(self, "machine_")
        terms = {
            name: {"weight": self.weights_[name], "kernel": pack_kernel(kept.kernel), **_pack_examples(kept.examples)}
            for name, kept in self.kept_.items()
        }
        class_weight = list(self.class_weight.items()) if isinstance(self.class_weight, dict) else self.class_weight
        state = {
            "settings": self._pack_settings(),
            "C": self.C,
            "class_weight": class_weight,
            "terms": terms,
            "classes": self.classes_.tolist(),
            "machine": self.machine_.pack(),
            "sharpness": self.sharpness_,
            "support_codes": self.support_codes_,
            "support_texts": self.support_texts_,
        }
        write_archive(path, self.kind, state)

    @classmethod
    def unpack(cls, state: State, n_jobs: int | None) -> Self:
        """The model that `save` wrote. Nothing in `state` is trusted."""
        terms = {
            name: Term(check_number("a weight", term["weight"]), unpack_kernel(term["kernel"], n_jobs))
            for name, term in state["terms"].items()
        }
        self = cls._from_settings(state["settings"], terms)
        weight = state["class_weight"]
        self.C, self.class_weight = state["C"], dict(weight) if isinstance(weight, list) else weight
        self.n_jobs, self.calibrate = n_jobs, state["sharpness"] is not None
        self.sharpness_ = check_number("sharpness", state["sharpness"]) if self.calibrate else None
        self.classes_ = column_or_1d(state["classes"])
        self.support_codes_ = codes = checked_array(state["support_codes"], "i", (None,), "support labels")
        self.support_texts_ = state["support_texts"]
        self.machine_ = Machine.unpack(state["machine"], len(codes), len(self.classes_))
        self.support_ = self.machine_.support
        self.weights_ = {name: term.weight for name, term in terms.items()}
        self.kept_ = {name: KeptExamples(terms[name].kernel, _unpack_examples(state["terms"][name])) for name in terms}
        sizes = {len(self.support_texts_ or codes), *(count(kept.examples) for kept in self.kept_.values())}
        if TREE not in terms or sizes != {len(codes)} or ((codes < 0) | (codes >= len(self.classes_))).any():
            raise ValueError("the support examples do not fit their labels")
        for kept in self.kept_.values():
            kept.gram(kept.examples[:1])  # checks the kernel's parameters, and builds the index now
        return self


def _pack_examples(examples: Any) -> State:
    if isinstance(examples, np.ndarray) and examples.dtype.kind == "f":
        return {"vectors": examples}
    if isinstance(examples, list) and all(isinstance(example, Tree) for example in examples):
        return {"trees": pack_trees(examples)}
    raise TypeError("a model file holds trees, not examples with several columns; pickle this model instead")


def _unpack_examples(state: State) -> Any:
    if "trees" in state:
        return unpack_trees(state["trees"])
    return checked_array(state["vectors"], "f", (None, None), "support vectors")
