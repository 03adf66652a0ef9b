"""The ranking SVM of Joachims (2002): within each query, an example with a higher target should score higher."""

from typing import NamedTuple

import numpy as np
from scipy import optimize

_MOST_PAIRS_AN_EXAMPLE = 100  # a query with more pairs is represented by a sample of them
_MOST_ITERATIONS = 1000
_TOLERANCE = 1e-3  # libsvm's, in scores


class Preferences(NamedTuple):
    """Pairs of examples, by their positions, and how many of its query's pairs each one stands for."""

    better: np.ndarray
    worse: np.ndarray
    multiplicity: np.ndarray

    @classmethod
    def of(cls, queries: np.ndarray, targets: np.ndarray) -> "Preferences":
        """Those between the examples of each numbered query that have different targets."""
        order = np.lexsort((targets, queries))
        query_starts = np.flatnonzero(np.diff(queries[order])) + 1
        rng = np.random.default_rng(0)
        parts = [_query_pairs(rows, targets[rows], rng) for rows in np.split(order, query_starts)]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def share_in_order(self, scores: np.ndarray) -> float:
        """The share of the pairs that the scores order rightly. A tie counts as half."""
        signs = np.sign(scores[self.better] - scores[self.worse])
        return float(np.average((signs + 1) / 2, weights=self.multiplicity))


def _query_pairs(rows: np.ndarray, rising_targets: np.ndarray, rng: np.random.Generator) -> Preferences:
    """The pairs are numbered by their better example and then their worse one, so a sample needs no list of all."""
    n_worse = np.searchsorted(rising_targets, rising_targets)
    ends = n_worse.cumsum()
    n_pairs = int(n_worse.sum())
    n_kept = min(n_pairs, _MOST_PAIRS_AN_EXAMPLE * len(rows))
    numbers = rng.choice(n_pairs, n_kept, replace=False, shuffle=False)
    better = np.searchsorted(ends, numbers, side="right")
    worse = numbers - (ends - n_worse)[better]
    return Preferences(rows[better], rows[worse], np.full(n_kept, n_pairs / max(n_kept, 1)))


def solve_preferences(gram: np.ndarray, pairs: Preferences, costs: np.ndarray) -> np.ndarray:
    """Each example's coefficient in the ranking function. `costs` are the pairs' values of C.

    The dual problem has a variable for each pair, but its gradient needs only the examples' matrix. libsvm would
    need that of the pairs.
    """

    def coefficients_of(alphas: np.ndarray) -> np.ndarray:
        return np.bincount(pairs.better, alphas, len(gram)) - np.bincount(pairs.worse, alphas, len(gram))

    def dual(alphas: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = coefficients_of(alphas)
        scores = gram @ coefficients
        margins = scores[pairs.better] - scores[pairs.worse]
        return coefficients @ scores / 2 - alphas.sum(), margins - 1

    if not len(costs):
        return np.zeros(len(gram))
    found = optimize.minimize(
        dual,
        np.zeros(len(costs)),
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(0, costs),
        options={"maxiter": _MOST_ITERATIONS, "gtol": _TOLERANCE * min(costs.max(), 1), "ftol": 1e-7},
    )
    return coefficients_of(found.x)
