"""A linear machine on Nystroem features, for training sets whose Gram matrix would not fit in memory."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, optimize
from threadpoolctl import threadpool_limits

from stk.kernels.base import Kernel
from stk.kernels.nystroem import TreeNystroem, distinct_first
from stk.learning.machine import Learner, Machine
from stk.learning.previous_labels import NEVER
from stk.utils.examples import count, take
from stk.utils.memory import scratch_array
from stk.utils.threads import run_all

_PILOT = 10  # examples a landmark, for the machine that shows which examples are hard
_SQUARED_COST = 0.2  # times C: squaring makes large errors dearer
_ACTIVE_SHARE = 0.1  # about this many examples lie inside a margin
_ITERATIONS = 120
_ROWS_AT_ONCE = 512  # so that their kernel values are still in the cache when the gradient needs them


@dataclass(frozen=True)
class Examples:
    """What stands for the Gram matrix."""

    kernel: Kernel
    examples: Any

    def __len__(self) -> int:
        return count(self.examples)

    def values(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = scratch_array((len(rows), len(columns)), np.float32)
        return self.kernel.gram(take(self.examples, rows), take(self.examples, columns), out=out)


def _preconditioner(values: np.ndarray, mean: np.ndarray, projection: np.ndarray, cost: float) -> np.ndarray:
    """A change of the features' axes under which the loss curves about equally in all directions."""
    sample = (values[:: -(-len(values) // (4 * values.shape[1]))] - mean) @ projection.astype(np.float32)
    curvature = (sample.T @ sample).astype(np.float64) * (2 * cost * _ACTIVE_SHARE / len(sample))
    curvature[np.diag_indices_from(curvature)] += 1 + 1e-6 * curvature.max()
    return linalg.solve_triangular(linalg.cholesky(curvature), np.eye(len(curvature)))


def _solve(
    values: np.ndarray, projection: np.ndarray, signs: np.ndarray, costs: np.ndarray, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise the squared hinge loss on the features `values @ projection`, which are never formed.

    liblinear would copy them at 16 bytes a value. Returns the landmarks' coefficients, and the intercepts.
    """
    mean = values.mean(axis=0, dtype=np.float64).astype(np.float32)
    axes = _preconditioner(values, mean, projection, costs.sum())
    to_landmarks, step = projection @ axes, (2 * _ACTIVE_SHARE * costs.sum()) ** -0.5
    penalty, costs = axes.T @ axes, costs.astype(np.float32)[:, None]

    def machine(point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        coefficients = to_landmarks @ point[:-1]
        return coefficients, step * point[-1] - mean @ coefficients

    def part(starts: np.ndarray, coefficients: np.ndarray, intercepts: np.ndarray, _: object) -> np.ndarray:
        sums = np.zeros((len(coefficients) + 2, len(intercepts)))  # the gradient, the intercepts', and the loss
        for rows in (slice(start, start + _ROWS_AT_ONCE) for start in starts):
            errors = (1 - signs[rows] * (values[rows] @ coefficients + intercepts)).clip(min=0)
            slopes = -2 * costs[rows] * signs[rows] * errors
            sums[:-2] += (slopes.T @ values[rows]).T
            sums[-2:] += slopes.sum(axis=0), (costs[rows] * errors**2).sum(axis=0)
        return sums

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        point = flat.reshape(-1, signs.shape[1])
        single = [array.astype(np.float32) for array in machine(point)]
        shares = np.array_split(np.arange(0, len(values), _ROWS_AT_ONCE), 16)  # whatever the threads, the same sums
        sums = np.sum(run_all([partial(part, starts, *single) for starts in shares], threads), axis=0)
        pulled = penalty @ point[:-1]
        gradient = pulled + to_landmarks.T @ (sums[:-2] - np.outer(mean, sums[-2]))
        return sums[-1].sum() + (pulled * point[:-1]).sum() / 2, np.vstack([gradient, step * sums[-2]]).ravel()

    start = np.zeros((projection.shape[1] + 1) * signs.shape[1])
    with threadpool_limits(1):
        found = optimize.minimize(
            loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS, "ftol": 1e-5}
        )
    return machine(found.x.reshape(-1, signs.shape[1]))


@dataclass(frozen=True)
class LandmarkLearner(Learner):
    """Its machines have the landmarks as their support examples, so they predict and explain as exact ones do."""

    landmarks: int

    def _fit_on(self, gram: Examples, rows: np.ndarray, landmarks: np.ndarray) -> tuple[Machine, np.ndarray]:
        nystroem = TreeNystroem(gram.kernel, len(landmarks), dtype=np.float64).fit(take(gram.examples, landmarks))
        support, classes = landmarks[nystroem.component_indices_], int(self.codes.max()) + 1
        values, present = gram.values(rows, support), np.unique(self.codes[rows])
        machine = Machine(support, np.zeros((len(support), classes)), np.full(classes, NEVER))
        signs = np.where(self.codes[rows, None] == present, 1, -1).astype(np.float32)
        costs = _SQUARED_COST * self.C * self.weights[rows]
        machine.coefficients[:, present], machine.intercepts[present] = _solve(
            values, nystroem.projection_, signs, costs, self.threads
        )
        if len(present) == 2:  # rounding aside, they are so already
            machine.coefficients[:, present[0]] = -machine.coefficients[:, present[1]]
            machine.intercepts[present[0]] = -machine.intercepts[present[1]]
        return machine, values

    def _choose_landmarks(self, gram: Examples, chosen: np.ndarray) -> np.ndarray:
        """An exact machine rests on its hard examples, so those that a smaller machine finds hard are preferred."""
        if len(chosen) <= self.landmarks:
            return chosen
        rng = np.random.default_rng(0)
        rows = rng.permutation(chosen)[: _PILOT * self.landmarks]
        pilot, values = self._fit_on(gram, rows, distinct_first(gram.examples, rows, -(-self.landmarks // 4)))
        signs = np.where(self.codes[rows, None] == np.arange(len(pilot.intercepts)), 1, -1)
        hardness = 1e-3 + ((1 - signs * pilot.decide(values)).clip(0, 1) ** 2).sum(axis=1)
        order = np.argsort(rng.exponential(size=len(rows)) / hardness)
        return distinct_first(gram.examples, rows[order], self.landmarks)

    def fit(self, gram: Any, chosen: np.ndarray | None = None) -> Machine:
        chosen = self._with_weight(len(gram), chosen)
        return self._fit_on(gram, chosen, self._choose_landmarks(gram, chosen))[0]

    def _values(self, gram: Any, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return gram.values(rows, columns)
