"""Learns the weights of a sum of kernels, and C, from labelled examples.

Kernel ridge regression stands in for the SVM, because its leave-one-out predictions need no refitting. For a Gram
matrix K, ``G = (K + noise I)^-1`` and one-hot labels Y, they are ``Y - (G Y) / diag(G)``. Their cross-entropy is
minimised over the logarithms of the weights, of the noise and of a scale. C then follows from the noise.

References
----------
C. E. Rasmussen and C. K. I. Williams, "Gaussian Processes for Machine Learning", 2006, section 5.4.2.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special
from scipy.linalg import lapack

from stk.kernels.sums import Summand
from stk.learning.labels import Labels
from stk.utils.examples import take

_SAMPLE_FACTOR = 20  # times the square root of the number of examples, which keeps this cheaper than the fit itself
_LARGEST_SAMPLE = 2000
_EXAMPLES_A_DRAW = 10  # of one class
_MOST_STEPS = 16
_SMALLEST_SHARE = 0.03
_PRIOR_STRENGTH = 0.25  # the precision of a Gaussian around the start, in examples' worth of cross-entropy
_INTERCEPT_VARIANCE = 0.1
_FIRST_NOISE = 0.1
_FIRST_SCALE = 8.0
_FIRST_THRESHOLD = 0.4
_C_TIMES_NOISE = 1.5
_LARGEST_C = 30.0


class LearntWeights(NamedTuple):
    """A weight for each summand, which is 0 for one that is dropped, and the C that suits their sum."""

    weights: list[float]
    C: float


def draw_sample(labels: Labels, groups: np.ndarray) -> np.ndarray:
    """The positions of the examples to learn weights from.

    It has one example of a group at most, since a twin would give a left-out example away. The examples of a class
    are drawn several at a time, so that each has others to be predicted from however many classes there are.
    """
    random = np.random.RandomState(0)
    rows = random.permutation(np.flatnonzero(labels.weights))
    _, first_of_group = np.unique(groups[rows], return_index=True)
    rows = rows[np.sort(first_of_group)]
    rows = rows[np.argsort(labels.codes[rows], kind="stable")]
    draws = np.split(rows, range(_EXAMPLES_A_DRAW, len(rows), _EXAMPLES_A_DRAW))
    drawn = np.concatenate([draws[number] for number in random.permutation(len(draws))])
    size = min(round(_SAMPLE_FACTOR * math.sqrt(len(rows))), _LARGEST_SAMPLE)
    return np.sort(drawn[:size])


def _regularised_inverse(gram: np.ndarray, noise: float) -> np.ndarray:
    """The inverse of ``gram + noise I``. A kernel that is not quite positive definite gets more noise."""
    while True:
        matrix = gram + np.float32(_INTERCEPT_VARIANCE)
        matrix[np.diag_indices_from(matrix)] += noise
        factor, failure = lapack.spotrf(matrix.T, overwrite_a=True)
        if not failure:
            triangle, _ = lapack.spotri(factor, overwrite_c=True)
            return triangle + np.triu(triangle, 1).T
        noise *= 4


class _LeaveOneOut:
    """The loss as a function of a point: each kernel's log weight, the log noise, the log scale and a threshold."""

    def __init__(self, grams: np.ndarray, labels: Labels, first_shares: np.ndarray) -> None:
        self._n_examples = len(labels)
        self._flat_grams = grams.reshape(len(grams), -1)
        self._is_multilabel = labels.is_multilabel
        indicator = labels.as_indicator()
        self._targets = indicator[:, indicator.any(axis=0)].astype(np.float32)
        is_predictable = np.bincount(labels.codes)[labels.codes] > 1
        weights = labels.weights / labels.weights.mean() * is_predictable
        self._weights = weights.astype(np.float32)[:, None]
        self.start = np.array([*np.log(first_shares), np.log(_FIRST_NOISE), np.log(_FIRST_SCALE), _FIRST_THRESHOLD])

    def _cross_entropy(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """Its sum over the examples, and its derivative by each logit."""
        if self._is_multilabel:
            losses = np.logaddexp(0, logits) - self._targets * logits
            probabilities = special.expit(logits)
        else:
            log_probabilities = special.log_softmax(logits, axis=1)
            losses = -self._targets * log_probabilities
            probabilities = np.exp(log_probabilities)
        return (self._weights * losses).sum(dtype=np.float64), self._weights * (probabilities - self._targets)

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean loss and its gradient."""
        shares = special.softmax(point[:-3])
        noise, scale = np.exp(point[-3:-1]).tolist()
        threshold = float(point[-1])

        gram = (shares.astype(np.float32) @ self._flat_grams).reshape(self._n_examples, -1)
        inverse = _regularised_inverse(gram, noise)
        precisions = inverse.diagonal()[:, None]
        coefficients = inverse @ self._targets
        residuals = coefficients / precisions
        logits = scale * (self._targets - residuals - threshold)
        loss, by_logit = self._cross_entropy(logits)

        by_coefficient = by_logit * scale / precisions
        by_precision = (by_coefficient * residuals).sum(axis=1)
        by_gram = (inverse @ by_coefficient) @ coefficients.T
        by_gram -= (inverse * by_precision) @ inverse
        by_share = self._flat_grams @ by_gram.ravel()
        by_log_weight = shares * (by_share - shares @ by_share)
        gradient = np.array(
            [*by_log_weight, noise * by_gram.trace(), (by_logit * logits).sum(), -scale * by_logit.sum()]
        )

        offset = point - self.start
        loss += _PRIOR_STRENGTH * (offset**2).sum() / 2
        gradient += _PRIOR_STRENGTH * offset
        return loss / self._n_examples, gradient / self._n_examples


def _best_shares(grams: np.ndarray, labels: Labels, first_shares: np.ndarray) -> tuple[np.ndarray, float]:
    """The share of each of some centred matrices of variance 1 in their best sum, and the noise."""
    loss = _LeaveOneOut(grams, labels, first_shares / first_shares.sum())
    bounds = [(-12, 6)] * len(grams) + [(-5, 4), (-2, 5), (0, 1)]
    options = {"maxfun": _MOST_STEPS, "ftol": 2e-4}
    point = optimize.minimize(loss, loss.start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return special.softmax(point[:-3]), math.exp(point[-3])


def _centre(gram: np.ndarray) -> float:
    """Move the examples' mean to the origin of the kernel's space, in place, and return their variance there."""
    size = np.abs(gram.diagonal()).mean()
    means = gram.mean(axis=0)
    gram -= means
    gram -= (means - means.mean())[:, None]
    variance = float(gram.diagonal().mean())
    return variance if variance > 1e-10 * size else 0.0


def learn_weights(parts: list[Summand], examples: Any, labels: Labels, groups: np.ndarray) -> LearntWeights | None:
    """Learn the weights of the summands that are not `is_weighted`, and C.

    Parameters
    ----------
    parts : list of Summand
        The weight of one that is to be learnt is the share of the sum's variance at which it starts.
    examples : sequence or table
    labels : Labels
    groups : ndarray of shape (n_examples,)
        One number for the examples that the kernels cannot tell apart.

    Returns
    -------
    LearntWeights or None
        None if no kernel tells any two examples apart. If no weight is fixed, the weights are scaled so that the
        sum's diagonal has the mean 1; those of normalised kernels then add up to 1.
    """
    rows = draw_sample(labels, groups)
    sample = take(examples, rows)
    # The fixed summands are one unit, since only their common factor is free, and any other is a unit of its own.
    fixed = [number for number, part in enumerate(parts) if part.is_weighted]
    units = [[number] for number, part in enumerate(parts) if not part.is_weighted]
    if fixed:
        units.append(fixed)
    weights = np.array([part.weight for part in parts], np.float64)

    grams = np.empty((len(units), len(rows), len(rows)), np.float32)
    variances = np.zeros(len(units))
    diagonals = np.zeros(len(units))
    for position, unit in enumerate(units):
        gram = sum(weights[number] * parts[number].kernel.gram(parts[number].select(sample)) for number in unit)
        diagonals[position] = np.mean(np.diagonal(gram))
        variances[position] = _centre(np.asarray(gram))
        grams[position] = gram / (variances[position] or 1)
    is_varied = variances > 0
    if not is_varied.any():
        return None

    first_shares = np.array([weights[unit].sum() for unit in units])
    shares = np.zeros(len(units))
    shares[is_varied], noise = _best_shares(grams[is_varied], labels.take(rows), first_shares[is_varied])
    factors = shares / np.where(is_varied, variances, 1)

    is_dropped = shares < min(_SMALLEST_SHARE, shares.max() / 2)
    mean_diagonal = (factors * diagonals)[~is_dropped].sum()
    scale = 1 / (factors[-1] if fixed and is_varied[-1] else mean_diagonal)
    factors[is_dropped] = 0
    for unit, factor in zip(units, factors, strict=True):
        if unit is not fixed:
            weights[unit] *= factor * scale
    return LearntWeights(weights.tolist(), min(_C_TIMES_NOISE / noise, _LARGEST_C) / scale)
