"""Support vector classifiers, each class against the rest."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np
import sklearn
from scipy import sparse

from stk.learning.labels import Labels
from stk.learning.linear import LinearModel
from stk.learning.machine import Solution
from stk.utils.errors import argument, parameter
from stk.utils.examples import spans
from stk.utils.threads import run_all

_LARGEST_VALUE = 1e30
_TOLERANCE = 1e-3  # libsvm's own, in decision values
_ROWS_AT_ONCE = 256
_CACHE_SHARE = 0.1  # of the matrix's size, for the caches of all threads
_SMALLEST_CACHE = 8  # megabytes

# A small class is first trained against only the examples nearest to it.
_NEAREST_A_MEMBER = 6
_FEWEST_NEAREST = 500
_LARGEST_WORKING_SHARE = 0.25  # of all examples; a larger working set saves less than its repeats cost
_NEAR_MARGIN = 0.05


@dataclass(frozen=True)
class Solver(ABC):
    """Trains on any part of one training set.

    Attributes
    ----------
    labels : Labels
        Of the whole set. An example's weight is a factor of its `C`.
    C : float
    threads : int
    """

    labels: Labels
    C: float
    threads: int

    @abstractmethod
    def _solve(self, rows: np.ndarray) -> Solution:
        """Train on these examples, which all have weight."""

    @abstractmethod
    def decide(self, rows: np.ndarray, solution: Solution) -> np.ndarray:
        """The decision values of some of the training set's examples."""

    def fit(self, rows: np.ndarray | None = None) -> Solution:
        """Train on the examples at these rising positions, or on all. A class that they lack is never predicted."""
        if rows is None:
            rows = np.arange(len(self.labels))
        return self._solve(rows[self.labels.weights[rows] > 0])

    def _mirror_two_classes(self, linear: LinearModel) -> None:
        """Of two exclusive classes, the first has minus the values of the second."""
        if self._has_two_classes:
            linear.coefficients[:, 0] = -linear.coefficients[:, 1]
            linear.intercepts[0] = -linear.intercepts[1]

    @property
    def _has_two_classes(self) -> bool:
        return len(self.labels.classes) == 2 and not self.labels.is_multilabel


@dataclass(frozen=True)
class ExactSolver(Solver):
    """libsvm on a finished Gram matrix, of which no part is ever copied.

    Attributes
    ----------
    gram : ndarray of shape (n_examples, n_examples)
        In double precision and C order, as libsvm reads it.
    """

    gram: np.ndarray

    def __post_init__(self) -> None:
        diagonal = self.gram.diagonal()
        if diagonal.max() > _LARGEST_VALUE:
            raise ValueError(
                f"the kernel of example {diagonal.argmax()} with itself is too large for the SVM solver's "
                f"single precision; use {argument('normalize', True)}, or lower {parameter('lam')}"
            )

    def decide(self, rows: np.ndarray, solution: Solution) -> np.ndarray:
        """The decision values of some of the training set's examples."""
        blocks = (self.gram[np.ix_(rows[span], solution.support)] for span in spans(len(rows), _ROWS_AT_ONCE))
        return np.vstack([solution.linear.decide(block) for block in blocks])

    def _solve(self, rows: np.ndarray) -> Solution:
        n_classes = len(self.labels.classes)
        linear = LinearModel.untrained(len(self.gram), n_classes)
        class_sizes = self.labels.as_indicator()[rows].sum(axis=0)
        linear.intercepts[class_sizes == len(rows)] = 1
        codes = np.flatnonzero((class_sizes > 0) & (class_sizes < len(rows)))
        if self._has_two_classes:
            codes = codes[1:]
        jobs = [partial(self._fit_class, rows, code, linear) for code in codes.tolist()]
        run_all(jobs, self.threads)
        if len(codes):
            self._mirror_two_classes(linear)
        support = np.flatnonzero(linear.coefficients.any(axis=1))
        return Solution(support, LinearModel(linear.coefficients[support], linear.intercepts))

    def _fit_class(self, rows: np.ndarray, code: int, linear: LinearModel, _cancelled: object) -> None:
        """Fill in one column of the model.

        An example outside the margin has no part in the solution. So the working set grows until none that is left
        out lies inside the margin, and the solution is then that of all the rows.
        """
        is_member = self.labels.has(code)
        working = self._first_working_set(rows, is_member)
        while True:
            coefficients, intercept = self._run_libsvm(working, is_member)
            left_out = np.setdiff1d(rows, working, assume_unique=True)
            if not len(left_out):
                break
            values = self._row_sum(coefficients)[left_out] + intercept
            if values.max() < -1 + _TOLERANCE:
                break
            working = np.union1d(working, left_out[values > -1 - _NEAR_MARGIN])
        linear.coefficients[:, code] = coefficients
        linear.intercepts[code] = intercept

    def _first_working_set(self, rows: np.ndarray, is_member: np.ndarray) -> np.ndarray:
        members = rows[is_member[rows]]
        n_nearest = max(_NEAREST_A_MEMBER * len(members), _FEWEST_NEAREST)
        if n_nearest > _LARGEST_WORKING_SHARE * len(rows):
            return rows
        is_counted = np.zeros(len(self.gram))
        is_counted[members] = 1
        nearness = self._row_sum(is_counted)[rows]
        return np.union1d(members, rows[np.argpartition(-nearness, n_nearest)[:n_nearest]])

    def _row_sum(self, factors: np.ndarray) -> np.ndarray:
        """``factors @ gram``, reading only the rows whose factor is not zero."""
        return (sparse.csr_array(factors[None]) @ self.gram)[0]

    def _run_libsvm(self, rows: np.ndarray, is_member: np.ndarray) -> tuple[np.ndarray, float]:
        """A coefficient for each example of the whole set, and the intercept."""
        from sklearn.svm import SVC

        # libsvm passes over the examples that have no weight, and numbers the others from 0.
        weights = np.zeros(len(self.gram))
        weights[rows] = self.labels.weights[rows]
        cache_size = max(_CACHE_SHARE * self.gram.nbytes / 1e6 / self.threads, _SMALLEST_CACHE)
        svc = SVC(
            kernel="precomputed", C=self.C, tol=_TOLERANCE, shrinking=False, cache_size=cache_size, random_state=0
        )
        # Kernel values are finite, and the check would read the whole matrix.
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            svc.fit(self.gram, is_member, weights)
        coefficients = np.zeros(len(self.gram))
        coefficients[rows[svc.support_]] = svc.dual_coef_[0]
        return coefficients, svc.intercept_[0]
