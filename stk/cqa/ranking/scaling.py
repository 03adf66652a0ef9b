"""Features on one scale, with their gaps filled."""

from typing import NamedTuple, Self

import numpy as np

from stk.io.archive import State, checked_array

_ROUNDS = 4  # of filling the gaps and estimating the covariances again
_RIDGE = 0.1
_FARTHEST = 6  # standard deviations
_LEAST_DEVIATION = 1e-6


class Scaling(NamedTuple):
    """Standardises features. A gap gets the value that its row predicts, so that a gap as such tells a model nothing.

    Attributes
    ----------
    means : ndarray of shape (n_features,)
    factors : ndarray of shape (n_features,)
        The inverse standard deviations, and 0 for a feature that never varied in training.
    covariances : ndarray of shape (n_features, n_features)
        Of the standardised features.
    """

    means: np.ndarray
    factors: np.ndarray
    covariances: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray) -> Self:
        """Learn from training features, in which NaN is a gap."""
        known = np.ma.masked_invalid(features)
        means = np.ma.filled(known.mean(axis=0), 0)
        deviations = np.ma.filled(known.std(axis=0), 0)
        factors = np.where(deviations > _LEAST_DEVIATION, 1 / deviations.clip(min=_LEAST_DEVIATION), 0)
        scaling = cls(means, factors, np.eye(features.shape[1]))
        for _ in range(_ROUNDS):
            filled = scaling.apply(features)
            scaling = scaling._replace(covariances=filled.T @ filled / len(filled))
        return scaling

    def apply(self, features: np.ndarray) -> np.ndarray:
        """Standardise, and fill each gap by ridge regression on the rest of its row."""
        scaled = ((features - self.means) * self.factors).clip(-_FARTHEST, _FARTHEST)
        is_gap = np.isnan(scaled)
        patterns = {row.tobytes(): row for row in is_gap[is_gap.any(axis=1)]}
        for gaps in patterns.values():
            rows = (is_gap == gaps).all(axis=1)
            of_known = self.covariances[~gaps]
            slopes = np.linalg.solve(of_known[:, ~gaps] + _RIDGE * np.eye(len(of_known)), of_known[:, gaps])
            scaled[np.ix_(rows, gaps)] = scaled[np.ix_(rows, ~gaps)] @ slopes
        return scaled

    def pack(self) -> State:
        """The scaling as the arrays of a model file."""
        return self._asdict()

    @classmethod
    def unpack(cls, state: State) -> Self:
        """The scaling that `pack` described."""
        size = len(state["means"])
        return cls(
            checked_array(state["means"], "f", (size,), "means of the features"),
            checked_array(state["factors"], "f", (size,), "scales of the features"),
            checked_array(state["covariances"], "f", (size, size), "covariances of the features"),
        )
