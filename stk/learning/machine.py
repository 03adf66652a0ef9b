"""Support vector machines on a finished Gram matrix, each class against the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import sklearn
from sklearn.svm import SVC

from stk.io.archive import State, checked_array
from stk.learning.previous_labels import FOLDS, NEVER, deal_folds, fit_sharpness
from stk.utils.threads import run_all

_LARGEST_VALUE = 1e30


@dataclass
class Machine:
    """A class's decision value is its intercept plus a weighted sum of kernel values with the support examples."""

    support: np.ndarray  # positions in the training set
    coefficients: np.ndarray  # (support, classes)
    intercepts: np.ndarray

    def decide(self, kernel_values: np.ndarray) -> np.ndarray:
        # Single-precision values can be gigabytes, which mixed types would copy.
        return kernel_values @ self.coefficients.astype(kernel_values.dtype, copy=False) + self.intercepts

    def pack(self) -> State:
        return dict(vars(self))

    @classmethod
    def unpack(cls, state: State, examples: int, classes: int) -> "Machine":
        return cls(
            checked_array(state["support"], "i", (examples,), "support positions"),
            checked_array(state["coefficients"], "f", (examples, classes), "coefficients"),
            checked_array(state["intercepts"], "f", (classes,), "intercepts"),
        )


HeldOut = tuple[np.ndarray, Machine, np.ndarray]


@dataclass(frozen=True)
class Learner:
    """`codes` number the classes from 0. `weights` scale C for each example."""

    codes: np.ndarray
    weights: np.ndarray
    C: float
    threads: int

    def _with_weight(self, examples: int, chosen: np.ndarray | None) -> np.ndarray:
        chosen = np.arange(examples) if chosen is None else chosen
        return chosen[self.weights[chosen] > 0]  # libsvm would drop the others and renumber the rest

    def _values(self, gram: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return gram[np.ix_(rows, columns)]

    def fit(self, gram: np.ndarray, chosen: np.ndarray | None = None) -> Machine:
        """Train on the `chosen` examples, or all. A class that they lack is never predicted."""
        if gram.diagonal().max() > _LARGEST_VALUE:
            raise ValueError(
                f"the kernel of example {gram.diagonal().argmax()} with itself is too large for the SVM solver's "
                "single precision; use normalize=True, or lower lam"
            )
        classes, chosen = int(self.codes.max()) + 1, self._with_weight(len(gram), chosen)
        if len(chosen) < len(gram):
            gram = gram[np.ix_(chosen, chosen)]
        coefficients, intercepts = np.zeros((len(chosen), classes)), np.zeros(classes)

        def fit_one(code: int, _: object) -> None:
            is_member = self.codes[chosen] == code
            if is_member.all() or not is_member.any():
                intercepts[code] = 1 if is_member.any() else NEVER
                return
            with sklearn.config_context(assume_finite=True):  # our kernels are, and the check reads the whole matrix
                svc = SVC(kernel="precomputed", C=self.C, shrinking=False, random_state=0)
                svc.fit(gram, is_member, self.weights[chosen])
            coefficients[svc.support_, code], intercepts[code] = svc.dual_coef_[0], svc.intercept_[0]

        run_all([partial(fit_one, code) for code in (range(classes) if classes > 2 else [1])], self.threads)
        if classes == 2:
            coefficients[:, 0], intercepts[0] = -coefficients[:, 1], -intercepts[1]
        is_used = coefficients.any(axis=1)
        return Machine(chosen[is_used], coefficients[is_used], intercepts)

    def held_out(self, gram: np.ndarray, count: int = FOLDS) -> Iterator[HeldOut]:
        """For each fold: its examples, the machine trained without them, and its decision values for them."""
        for fold in range(min(count, len(gram))):
            is_tested = deal_folds(self.codes, count) == fold
            tested, machine = is_tested.nonzero()[0], self.fit(gram, (~is_tested).nonzero()[0])
            yield tested, machine, machine.decide(self._values(gram, tested, machine.support))

    def cross_validate(self, gram: np.ndarray, count: int = FOLDS) -> np.ndarray:
        """The class predicted for each example by the machine that did not see it."""
        predicted = np.empty_like(self.codes)
        for tested, _, decisions in self.held_out(gram, count):
            predicted[tested] = decisions.argmax(axis=1)
        return predicted

    def sharpness(self, held_out: Iterable[HeldOut]) -> float:
        return fit_sharpness(self.codes, self.weights, ((tested, decisions) for tested, _, decisions in held_out))
