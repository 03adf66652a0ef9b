"""Features on one scale, with their gaps filled."""

from typing import NamedTuple

import numpy as np

from stk.io.archive import State, checked_array

_ROUNDS = 4
_RIDGE = 0.1
_FARTHEST = 6  # standard deviations


class Scaling(NamedTuple):
    """A gap gets the value that the row's other features predict, so that a gap as such tells a model nothing."""

    means: np.ndarray
    factors: np.ndarray  # 0 for a feature that never varied in training
    covariances: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray) -> "Scaling":
        known = np.ma.masked_invalid(features)
        means, deviations = (np.ma.filled(values, 0) for values in (known.mean(axis=0), known.std(axis=0)))
        scaling = cls(means, (deviations > 1e-6) / deviations.clip(min=1e-6), np.eye(features.shape[1]))
        for _ in range(_ROUNDS):
            filled = scaling.apply(features)
            scaling = scaling._replace(covariances=filled.T @ filled / len(filled))
        return scaling

    def apply(self, features: np.ndarray) -> np.ndarray:
        scaled = ((features - self.means) * self.factors).clip(-_FARTHEST, _FARTHEST)
        is_gap = np.isnan(scaled)
        for gaps in {row.tobytes(): row for row in is_gap if row.any()}.values():
            rows, known = (is_gap == gaps).all(axis=1), self.covariances[~gaps]
            slopes = np.linalg.solve(known[:, ~gaps] + _RIDGE * np.eye(len(known)), known[:, gaps])
            scaled[np.ix_(rows, gaps)] = scaled[np.ix_(rows, ~gaps)] @ slopes
        return scaled

    @classmethod
    def unpack(cls, state: State) -> "Scaling":
        size = len(state["means"])
        shapes = ((size,), (size,), (size, size))
        return cls(*(checked_array(state[name], "f", s, name) for name, s in zip(cls._fields, shapes, strict=True)))
