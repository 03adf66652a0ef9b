"""What the kernel classifiers share: a weighted sum of kernels, and one machine on top."""

import copy
import operator
import warnings
from abc import abstractmethod
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted, column_or_1d

from stk.classify.explanation import Explanation, explain
from stk.io.archive import State, checked_array
from stk.kernels.base import Kernel
from stk.kernels.nystroem import LANDMARKS
from stk.kernels.packing import pack_examples, pack_kernel, unpack_examples, unpack_kernel
from stk.kernels.tree_kernels import TreeKernel
from stk.learning.landmarks import Examples, LandmarkLearner
from stk.learning.machine import Learner, Machine
from stk.learning.previous_decisions import Classifier, CrossValidation
from stk.learning.previous_labels import checked_labels, pack_class_weight, unpack_class_weight
from stk.matrices.blocks import KeptExamples
from stk.utils.checks import check_count, check_number
from stk.utils.cluster import Shared, map_tasks
from stk.utils.examples import count, part_of, take
from stk.utils.memory import fits, gigabytes
from stk.utils.threads import worker_count
from stk.utils.timing import timed

Views = dict[str, Any]  # for each kernel of the sum, the examples as it reads them
TREE = "tree"
_VALUES_AT_ONCE = 1 << 23  # of the kernel, while predicting


class Term(NamedTuple):
    weight: float
    kernel: Kernel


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


def _as_one_kernel(terms: dict[str, Term], views: Views) -> Examples:
    if len(terms) == 1 and terms[TREE].weight == 1:
        return Examples(terms[TREE].kernel, views[TREE])
    parts: Any = (weight * kernel.on(column) for column, (weight, kernel) in enumerate(terms.values()))
    return Examples(reduce(operator.add, parts), list(zip(*(views[name] for name in terms), strict=True)))


def _decide_block(
    rows: Views, weights: dict[str, float], kept: dict[str, KeptExamples], machine: Machine
) -> np.ndarray:
    return machine.decide(weighted_sum(weights, lambda name: kept[name].gram(rows[name])))


class KernelClassifier(Classifier):
    """One support vector machine for each class against the rest."""

    C: float
    class_weight: Any
    landmarks: int | str | None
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
        classes, codes, weights = checked_labels(y, count(inputs), self.class_weight, sample_weight)
        return classes, Learner(codes, weights, check_number("C", self.C, positive=True), worker_count(self.n_jobs))

    def _count_landmarks(self, examples: int, matrices: float) -> int | None:
        """None for the exact problem, which holds this many `matrices` at once."""
        if self.landmarks not in ("auto", None):
            return check_count("landmarks, unless it is 'auto' or None,", self.landmarks)
        if fits(size := 8 * matrices * examples**2):
            return None
        cause = f"exact training on {examples:,} examples takes {gigabytes(size)}, too much for this machine's memory"
        if self.landmarks is None:
            raise MemoryError(f"{cause}; set landmarks to 'auto' or to a number")
        warnings.warn(f"{cause}; using a Nystroem approximation with {LANDMARKS:,} landmarks", stacklevel=4)
        return LANDMARKS

    def _keep(self, machine: Machine, terms: dict[str, Term], views: Views, codes: np.ndarray) -> Self:
        self.machine_, self.support_ = machine, machine.support
        self.weights_ = {name: term.weight for name, term in terms.items()}
        self.kept_ = {name: KeptExamples(terms[name].kernel, take(views[name], machine.support)) for name in terms}
        self.support_codes_ = codes[machine.support]
        self.support_texts_ = take(views["text"], machine.support) if "text" in views else None
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any, holds_out: bool) -> tuple[dict[str, Term], Views, Learner, Any]:
        """Fit without calibrating, and return what held-out machines are trained from."""
        inputs = self._as_inputs(X)
        classes, learner = self._learner(inputs, y, sample_weight)
        terms, seconds = self._start_fit(), dict[str, float]()
        is_one = len(terms) == 1 and isinstance(terms[TREE].kernel, TreeKernel)
        landmarks = self._count_landmarks(count(inputs), (2 if holds_out else 1) if is_one else 3)
        views = self._views(inputs, seconds)
        self._adapt(terms, views)
        gram: Any
        if landmarks:
            gram, learner = _as_one_kernel(terms, views), LandmarkLearner(**vars(learner), landmarks=landmarks)
        else:
            with timed(seconds, "kernel"):
                weights = {name: term.weight for name, term in terms.items()}
                gram = weighted_sum(weights, lambda name: terms[name].kernel.gram(views[name]))
        with timed(seconds, "nystroem and svm" if landmarks else "svm"):
            self._keep(learner.fit(gram), terms, views, learner.codes)
        self.classes_, self.seconds_, self.sharpness_ = classes, seconds, None
        self.landmarks_ = landmarks and len(self.support_)
        return terms, views, learner, gram

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        *_, learner, gram = self._fit(X, y, sample_weight, self.calibrate)
        if self.calibrate:
            with timed(self.seconds_, "calibration"):
                self.sharpness_ = learner.sharpness(learner.held_out(gram))
        return self

    def fit_cross_validated(self, X: Any, y: Any, folds: int = 5) -> CrossValidation:
        """Fit on everything, and also cross-validate on the same parses and the same matrix."""
        if folds < 2:
            raise ValueError(f"cross-validation needs at least 2 folds, not {folds}")
        terms, views, learner, gram = self._fit(X, y, None, True)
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
        inputs = self._as_inputs(X)
        return self._decide_views(self._views(inputs, {}), count(inputs))

    def _decide_views(self, views: Views, examples: int) -> np.ndarray:
        step, fitted = _VALUES_AT_ONCE // (len(self.support_) + 1) + 1, (Shared(self.kept_), Shared(self.machine_))
        blocks = ({n: part_of(views[n], slice(at, at + step)) for n in self.kept_} for at in range(0, examples, step))
        decisions = map_tasks(_decide_block, ((rows, self.weights_, *fitted) for rows in blocks))
        return np.vstack([np.empty((0, len(self.classes_))), *decisions])

    def describe(self) -> dict[str, Any]:
        kernel = self.kept_[TREE].kernel
        numbers = {name: v for name, v in kernel.get_params().items() if isinstance(v, int | float)}
        unused = ["n_jobs", "normalize"] + ["min_cosine"] * (getattr(kernel, "vectors", None) is None)
        return {
            "features": getattr(kernel, "features", None),
            "kernel": type(kernel).__name__,
            "parameters": {name: v for name, v in numbers.items() if name not in unused} | {"C": self.C},
            "weights": self.weights_ if len(self.weights_) > 1 else None,
            "nystroem_landmarks": self.landmarks_,
        }

    def can_explain(self) -> bool:
        return isinstance(self.kept_[TREE].kernel, TreeKernel)

    def explain(self, example: Any, label: Any = None, top: int = 8) -> Explanation:
        """The parts of one example's decision value for `label`, by default the predicted class."""
        check_is_fitted(self, "machine_")
        return explain(self, self._views(self._as_inputs([example]), {}), label, top)

    def pack(self) -> State:
        terms = {
            name: {"weight": self.weights_[name], "kernel": pack_kernel(kept.kernel), **pack_examples(kept.examples)}
            for name, kept in self.kept_.items()
        }
        return {
            "settings": self._pack_settings(),
            "C": self.C,
            "class_weight": pack_class_weight(self.class_weight),
            "landmarks": self.landmarks_,
            "terms": terms,
            "classes": self.classes_.tolist(),
            "machine": self.machine_.pack(),
            "sharpness": self.sharpness_,
            "support_codes": self.support_codes_,
            "support_texts": self.support_texts_,
        }

    @classmethod
    def unpack(cls, state: State, n_jobs: int | None) -> Self:
        terms = {
            name: Term(check_number("a weight", term["weight"]), unpack_kernel(term["kernel"], n_jobs))
            for name, term in state["terms"].items()
        }
        self = cls._from_settings(state["settings"], terms)
        self.C, self.class_weight = state["C"], unpack_class_weight(state["class_weight"])
        self.landmarks_ = state.get("landmarks")  # format 1 has only exact models
        self.n_jobs, self.calibrate, self.landmarks = n_jobs, state["sharpness"] is not None, self.landmarks_ or "auto"
        self.sharpness_ = check_number("sharpness", state["sharpness"]) if self.calibrate else None
        self.classes_ = column_or_1d(state["classes"])
        self.support_codes_ = codes = checked_array(state["support_codes"], "i", (None,), "support labels")
        self.support_texts_ = state["support_texts"]
        self.machine_ = Machine.unpack(state["machine"], len(codes), len(self.classes_))
        self.support_ = self.machine_.support
        self.weights_ = {name: term.weight for name, term in terms.items()}
        self.kept_ = {name: KeptExamples(terms[name].kernel, unpack_examples(state["terms"][name])) for name in terms}
        sizes = {len(self.support_texts_ or codes), *(count(kept.examples) for kept in self.kept_.values())}
        if TREE not in terms or sizes != {len(codes)} or ((codes < 0) | (codes >= len(self.classes_))).any():
            raise ValueError("the support examples do not fit their labels")
        for kept in self.kept_.values():
            kept.gram(kept.examples[:1])  # checks the kernel's parameters, and builds the index now
        return self
