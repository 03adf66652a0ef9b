"""A training set as a kernel classifier sees it, and the solver that suits its size."""

import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from stk.kernels.base import Kernel
from stk.kernels.nystroem import LANDMARKS
from stk.kernels.sums import Summand, summands, weighted_sum
from stk.learning.folds import Decisions, Fold, HeldOut, make_folds, run_folds
from stk.learning.labels import Labels
from stk.learning.machine import Solution
from stk.learning.scope import ClassCentroids
from stk.learning.svm import Solver
from stk.utils.checks import check_count
from stk.utils.errors import argument, parameter
from stk.utils.examples import take
from stk.utils.memory import fits, gigabytes

TREE = "tree"  # the name of a classifier's one tree kernel
_WORKING_MEMORY = 1.25  # of an exact fit, in Gram matrices


@dataclass(frozen=True)
class Problem:
    """All that a solver is given.

    Attributes
    ----------
    parts : dict of str to Summand
        The kernels of the sum, by name. One whose weight is 0 takes no part.
    examples : sequence or table
        As the kernels read them.
    labels : Labels
    groups : ndarray of shape (n_examples,)
        One number for the examples that the classifier cannot tell apart.
    C : float
    sentence_vectors : ndarray of shape (n_examples, n_dimensions), or None
        For the scope score, which without them is the best decision value.
    """

    parts: dict[str, Summand]
    examples: Any
    labels: Labels
    groups: np.ndarray
    C: float
    sentence_vectors: np.ndarray | None = None

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each kernel."""
        return {name: part.weight for name, part in self.parts.items()}

    @property
    def kernel(self) -> Kernel:
        """The weighted sum."""
        return weighted_sum(used_parts(self.parts).values())

    def with_weights(self, weights: dict[str, float]) -> Self:
        """The same problem, with these weights fixed."""
        changed = {name: self.parts[name]._replace(weight=weights[name], is_weighted=True) for name in weights}
        return replace(self, parts=self.parts | changed)

    def folds(self, n_folds: int) -> list[Fold]:
        """Folds that keep each group together."""
        return make_folds(self.groups, self.labels.codes, n_folds)

    def centroids(self, rows: np.ndarray) -> ClassCentroids | None:
        """The class centroids of some of the examples."""
        if self.sentence_vectors is None:
            return None
        return ClassCentroids.fit(self.sentence_vectors[rows], self.labels.take(rows))

    def held_out(self, solver: Solver, folds: list[Fold]) -> Iterator[HeldOut]:
        """Each fold's decisions, with the `Solution` that made them as its model."""

        def fit_and_decide(fold: Fold) -> tuple[Solution, Decisions]:
            solution = solver.fit(fold.train)
            values = solver.decide(fold.test, solution)
            centroids = self.centroids(fold.train)
            if centroids is None:
                return solution, Decisions.of(values)
            return solution, centroids.decisions(values, take(self.sentence_vectors, fold.test))

        return run_folds(folds, fit_and_decide)


def named_parts(kernel: Kernel) -> dict[str, Summand]:
    """A kernel's summands, each named by its class and its columns. A tree kernel by itself is "tree"."""
    parts = summands(kernel)
    if len(parts) == 1 and kernel.reads_trees():
        return {TREE: parts[0]}
    named = {}
    seen = Counter[str]()
    for part in parts:
        name = type(part.kernel).__name__ + "".join(f".on({column!r})" for column in reversed(part.columns))
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} {seen[name]}"] = part
    return named


def used_parts(parts: dict[str, Summand]) -> dict[str, Summand]:
    """The parts that have weight, of which there must be one."""
    used = {name: part for name, part in parts.items() if part.weight}
    if not used:
        raise ValueError("every kernel has the weight 0; give one a weight above 0")
    return used


def joined_groups(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The smallest groups that split no group of either numbering."""
    n_examples = len(first)
    links = (np.ones(n_examples), (first, n_examples + second))
    _, components = csgraph.connected_components(sparse.coo_array(links, shape=(2 * n_examples, 2 * n_examples)))
    return components[first]


def check_landmarks(name: str, landmarks: Any) -> None:
    """The constraint on the parameter `landmarks`."""
    if landmarks not in ("auto", None):
        check_count(f"{parameter(name)}, unless it is 'auto' or None,", landmarks)


def count_landmarks(landmarks: int | str | None, n_examples: int) -> int | None:
    """How many landmarks the parameter `landmarks` stands for, or None for the exact problem."""
    if landmarks not in ("auto", None):
        return int(landmarks)
    size = _WORKING_MEMORY * 8 * n_examples**2
    if fits(size):
        return None
    cause = f"exact training on {n_examples:,} examples takes {gigabytes(size)}, too much for this machine's memory"
    if landmarks is None:
        raise MemoryError(f"{cause}; use {argument('landmarks', 'auto')} or a number of landmarks")
    warnings.warn(f"{cause}; using a Nystroem approximation with {LANDMARKS:,} landmarks", stacklevel=4)
    return LANDMARKS
