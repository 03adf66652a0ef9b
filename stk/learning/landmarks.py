"""A linear machine on Nystroem features, for training sets whose Gram matrix would not fit in memory."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, optimize
from threadpoolctl import threadpool_limits

from stk.kernels.base import Kernel
from stk.kernels.nystroem import TreeNystroem, distinct_first
from stk.learning.linear import LinearModel
from stk.learning.machine import KernelMachine, Solution
from stk.learning.svm import Solver
from stk.utils.examples import spans, take
from stk.utils.memory import scratch_array
from stk.utils.threads import run_all

_PILOT_EXAMPLES_A_LANDMARK = 10  # the pilot is a smaller machine, which shows which examples are hard
_PILOT_LANDMARK_SHARE = 0.25
_SQUARED_COST = 0.2  # times C: squaring makes large errors dearer
_ACTIVE_SHARE = 0.1  # about this many examples lie inside a margin
_CURVATURE_EXAMPLES_A_LANDMARK = 4
_ITERATIONS = 120
_ROWS_AT_ONCE = 512  # so that their kernel values are still in the cache when the gradient needs them
_PARTIAL_SUMS = 16  # whatever the number of threads, so that rounding does not depend on it


class _SquaredHinge:
    """The squared hinge loss on the features ``values @ projection``, which are never formed.

    liblinear would copy them at 16 bytes a value. A point has a row for each preconditioned feature and a last row
    for the intercepts, and a column for each class.
    """

    def __init__(
        self, values: np.ndarray, projection: np.ndarray, signs: np.ndarray, costs: np.ndarray, threads: int
    ) -> None:
        self._values = values
        self._signs = signs
        self._costs = costs.astype(np.float32)[:, None]
        self._threads = threads
        self._mean = values.mean(axis=0, dtype=np.float64).astype(np.float32)
        curvature = 2 * _ACTIVE_SHARE * costs.sum()
        axes = self._preconditioner(projection, curvature)
        self._to_landmarks = projection @ axes
        self._penalty = axes.T @ axes
        self._intercept_step = curvature**-0.5

    def _preconditioner(self, projection: np.ndarray, curvature: float) -> np.ndarray:
        """A change of the features' axes under which the loss curves about equally in all directions."""
        n_examples, n_landmarks = self._values.shape
        stride = math.ceil(n_examples / (_CURVATURE_EXAMPLES_A_LANDMARK * n_landmarks))
        sample = (self._values[::stride] - self._mean) @ projection.astype(np.float32)
        hessian = (sample.T @ sample).astype(np.float64) * (curvature / len(sample))
        hessian[np.diag_indices_from(hessian)] += 1 + 1e-6 * hessian.max()
        return linalg.solve_triangular(linalg.cholesky(hessian), np.eye(len(hessian)))

    def _model(self, point: np.ndarray) -> LinearModel:
        coefficients = self._to_landmarks @ point[:-1]
        return LinearModel(coefficients, self._intercept_step * point[-1] - self._mean @ coefficients)

    def _partial_sums(self, blocks: np.ndarray, model: LinearModel, _cancelled: object) -> np.ndarray:
        """A row for the gradient of each landmark's coefficients, one for the intercepts', and one for the loss."""
        sums = np.zeros((len(model.coefficients) + 2, len(model.intercepts)))
        for rows in blocks:
            values = self._values[rows]
            errors = (1 - self._signs[rows] * (values @ model.coefficients + model.intercepts)).clip(min=0)
            slopes = -2 * self._costs[rows] * self._signs[rows] * errors
            sums[:-2] += (slopes.T @ values).T
            sums[-2] += slopes.sum(axis=0)
            sums[-1] += (self._costs[rows] * errors**2).sum(axis=0)
        return sums

    def _loss_and_gradient(self, flat_point: np.ndarray) -> tuple[float, np.ndarray]:
        point = flat_point.reshape(-1, self._signs.shape[1])
        model = self._model(point)
        single = LinearModel(model.coefficients.astype(np.float32), model.intercepts.astype(np.float32))
        parts = np.array_split(np.array(spans(len(self._values), _ROWS_AT_ONCE)), _PARTIAL_SUMS)
        jobs = [partial(self._partial_sums, blocks, single) for blocks in parts]
        sums = np.sum(run_all(jobs, self._threads), axis=0)

        intercept_slopes = sums[-2]
        landmark_slopes = sums[:-2] - np.outer(self._mean, intercept_slopes)
        penalty_slopes = self._penalty @ point[:-1]
        loss = sums[-1].sum() + (penalty_slopes * point[:-1]).sum() / 2
        feature_slopes = penalty_slopes + self._to_landmarks.T @ landmark_slopes
        return loss, np.vstack([feature_slopes, self._intercept_step * intercept_slopes]).ravel()

    def minimize(self) -> LinearModel:
        """The best model, on kernel values with the landmarks."""
        start = np.zeros((self._to_landmarks.shape[1] + 1) * self._signs.shape[1])
        options = {"maxiter": _ITERATIONS, "ftol": 1e-5}
        with threadpool_limits(1):
            found = optimize.minimize(self._loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
        return self._model(found.x.reshape(-1, self._signs.shape[1]))


@dataclass(frozen=True)
class LandmarkSolver(Solver):
    """Its solutions have the landmarks as their support examples, so they predict and explain as exact ones do.

    Attributes
    ----------
    kernel : Kernel
    examples : sequence or table
        The whole training set.
    n_landmarks : int
    """

    kernel: Kernel
    examples: Any
    n_landmarks: int

    def decide(self, rows: np.ndarray, solution: Solution) -> np.ndarray:
        """The decision values of some of the training set's examples."""
        return KernelMachine.of(self.kernel, self.examples, solution).decide(take(self.examples, rows))

    def _solve(self, rows: np.ndarray) -> Solution:
        solution, _ = self._solve_with(rows, self._choose_landmarks(rows))
        return solution

    def _signs(self, rows: np.ndarray) -> np.ndarray:
        return np.where(self.labels.as_indicator()[rows], np.float32(1), np.float32(-1))

    def _solve_with(self, rows: np.ndarray, landmarks: np.ndarray) -> tuple[Solution, np.ndarray]:
        """The solution, and the rows' kernel values with its support examples."""
        nystroem = TreeNystroem(self.kernel, len(landmarks), dtype=np.float64).fit(take(self.examples, landmarks))
        support = landmarks[nystroem.component_indices_]
        values = scratch_array((len(rows), len(support)), np.float32)
        self.kernel.gram(take(self.examples, rows), take(self.examples, support), out=values)

        signs = self._signs(rows)
        present = np.flatnonzero((signs > 0).any(axis=0))
        costs = _SQUARED_COST * self.C * self.labels.weights[rows]
        found = _SquaredHinge(values, nystroem.projection_, signs[:, present], costs, self.threads).minimize()
        linear = LinearModel.untrained(len(support), len(self.labels.classes))
        linear.coefficients[:, present] = found.coefficients
        linear.intercepts[present] = found.intercepts
        if len(present) == 2:  # rounding aside, they are opposite already
            self._mirror_two_classes(linear)
        return Solution(support, linear), values

    def _choose_landmarks(self, rows: np.ndarray) -> np.ndarray:
        """An exact machine rests on its hard examples, so those that a smaller machine finds hard are preferred."""
        if len(rows) <= self.n_landmarks:
            return rows
        random = np.random.default_rng(0)
        sample = random.permutation(rows)[: _PILOT_EXAMPLES_A_LANDMARK * self.n_landmarks]
        pilot_landmarks = distinct_first(self.examples, sample, math.ceil(_PILOT_LANDMARK_SHARE * self.n_landmarks))
        pilot, values = self._solve_with(sample, pilot_landmarks)
        errors = (1 - self._signs(sample) * pilot.linear.decide(values)).clip(0, 1)
        hardness = 1e-3 + (errors**2).sum(axis=1)
        order = np.argsort(random.exponential(size=len(sample)) / hardness)  # a draw in proportion to hardness
        return distinct_first(self.examples, sample[order], self.n_landmarks)
