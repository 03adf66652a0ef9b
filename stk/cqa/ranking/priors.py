"""How a ranker changes the score that an index gives a pair, which is that pair's prior."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import optimize

from stk.io.archive import State, checked_array
from stk.learning.folds import make_folds
from stk.learning.ranking_scores import reciprocal_ranks
from stk.utils.checks import check_share

LARGEST_SHARE = 0.2  # the index knows the whole archive, and a ranker only one pair, so the index has most of the say
_HALF_TRUSTED_QUERIES = 30
_SELECTION_BIAS = 2.7  # by which a ranker's logits exceed an index's, as labelled pairs are picked to be often relevant
_PENALTIES = (300, 30, 3)  # the strongest first, so that it wins a tie
_FEWEST_QUERIES = 50
_STANDARD_ERRORS = 2  # by which a correction must beat the index, on queries that it did not learn from


class Candidates(NamedTuple):
    """Labelled pairs that an index found, as arrays with a row for each."""

    queries: np.ndarray  # a number for each new question
    priors: np.ndarray
    features: np.ndarray
    relevant: np.ndarray
    weights: np.ndarray

    def take(self, rows: np.ndarray) -> "Candidates":
        """Some of the pairs, with their queries numbered anew."""
        _, queries = np.unique(self.queries[rows], return_inverse=True)
        return Candidates(queries, self.priors[rows], self.features[rows], self.relevant[rows], self.weights[rows])


@dataclass(frozen=True)
class Correction:
    """Gives the logit of a pair that has a prior: that prior, plus a linear term, plus a share of the ranker's own.

    A ranker that learnt from an index's candidates has coefficients, and one that learnt from other pairs has a share.
    """

    coefficients: np.ndarray
    share: float = 0.0

    @classmethod
    def blend(cls, n_features: int, n_queries: int) -> Self:
        """The share of a ranker that has never seen a prior grows with the queries that it learnt from."""
        return cls(np.zeros(n_features), LARGEST_SHARE * n_queries / (n_queries + _HALF_TRUSTED_QUERIES))

    @classmethod
    def fit(cls, candidates: Candidates, seed: int) -> Self:
        """Learn a correction if one clearly beats the index's own order in cross-validation, and otherwise none."""
        unchanged = cls(np.zeros(candidates.features.shape[1]))
        answerable = candidates.queries[candidates.relevant & (candidates.weights > 0)]
        if len(np.unique(answerable)) < _FEWEST_QUERIES:
            return unchanged
        candidates = candidates.take(np.flatnonzero(np.isin(candidates.queries, answerable)))
        gains = {penalty: _held_out_gains(candidates, penalty, seed) for penalty in _PENALTIES}
        best = max(_PENALTIES, key=lambda penalty: _lower_bound(gains[penalty]))
        return cls(_coefficients(candidates, best)) if _lower_bound(gains[best]) > 0 else unchanged

    @property
    def changes_scores(self) -> bool:
        """Whether any prior is changed at all."""
        return bool(self.share or self.coefficients.any())

    @property
    def description(self) -> str:
        """What this does in an index, for a report."""
        if self.share:
            return f"has {self.share:.0%} of the score"
        if self.changes_scores:
            return "corrects the index's score"
        return "leaves the score as it is, since no correction was clearly better on held-out queries"

    def apply(self, priors: np.ndarray, features: np.ndarray, own_logits: np.ndarray) -> np.ndarray:
        """The corrected logits."""
        return priors + features @ self.coefficients + self.share * (own_logits - _SELECTION_BIAS - priors)

    def pack(self) -> State:
        """The correction as the values of a model file."""
        return {"coefficients": self.coefficients, "share": self.share}

    @classmethod
    def unpack(cls, state: State, n_features: int) -> Self:
        """The correction that `pack` described."""
        coefficients = checked_array(state["coefficients"], "f", (n_features,), "corrections of the index's score")
        return cls(coefficients, check_share("share", state["share"]))


def _coefficients(candidates: Candidates, penalty: float) -> np.ndarray:
    """Minimise the cross-entropy of a softmax over each query's candidates, whose logits start as their priors."""
    queries, priors, features, relevant, weights = candidates
    targets = relevant * weights / np.bincount(queries, relevant)[queries]
    query_weights = np.bincount(queries, targets)[queries]

    def loss_and_gradient(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits = priors + features @ coefficients
        totals = np.full(queries.max() + 1, -np.inf)
        np.logaddexp.at(totals, queries, logits)
        log_probabilities = logits - totals[queries]
        loss = penalty / 2 * coefficients @ coefficients - targets @ log_probabilities
        return loss, penalty * coefficients + (query_weights * np.exp(log_probabilities) - targets) @ features

    return optimize.minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x


def _held_out_gains(candidates: Candidates, penalty: float, seed: int) -> np.ndarray:
    """For each query, how much a correction that did not see it raises its reciprocal rank."""
    queries, priors, features, relevant, _ = candidates
    corrected = priors.copy()
    for fold in make_folds(queries, seed=seed):
        corrected[fold.test] += features[fold.test] @ _coefficients(candidates.take(fold.train), penalty)
    return reciprocal_ranks(queries, relevant, corrected) - reciprocal_ranks(queries, relevant, priors)


def _lower_bound(gains: np.ndarray) -> float:
    return gains.mean() - _STANDARD_ERRORS * gains.std(ddof=1) / np.sqrt(len(gains))
