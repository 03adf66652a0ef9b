"""Learns the weights of a sum of kernels, and C, from labelled examples.

Kernel ridge regression stands in for the SVM, because its leave-one-out predictions need no refitting. For a Gram
matrix K, ``G = (K + noise I)^-1`` and one-hot labels Y, they are ``Y - (G Y) / diag(G)``. Their cross-entropy is
minimised over the logarithms of the weights, of the noise and of a scale. C then follows from the noise and
the errors.

References
----------
C. E. Rasmussen and C. K. I. Williams, "Gaussian Processes for Machine Learning", 2006, section 5.4.2.
"""

import math
from collections.abc import Collection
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
_SMALLEST_SHARE = 0.03  # of the sum's variance, for a kernel to be kept
_SMALL_COSTLY_SHARE = 0.3  # below this, the costly kernels are kept only if they lower the loss...
_SMALLEST_COSTLY_GAIN = 0.01  # ...by this share of it
_NEGLIGIBLE_LOSS = 0.1  # in all, where one example that is guessed between two classes costs 0.7
_PRIOR_STRENGTH = 0.1  # the precision of a Gaussian around the start, in examples' worth of cross-entropy
_INTERCEPT_VARIANCE = 0.1
_FIRST_NOISE = 0.1
_FIRST_SCALE = 8.0
_FIRST_OFFSET = -4.0  # of the logits, which matters only with several labels
_C_RANGE = (0.5, 30.0)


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


class _Regression(NamedTuple):
    inverse: np.ndarray
    coefficients: np.ndarray
    residuals: np.ndarray  # of each example, when it is left out
    logits: np.ndarray


class _LeaveOneOut:
    """The loss as a function of a point: each kernel's log weight, the log noise, the log scale and an offset."""

    def __init__(self, grams: np.ndarray, labels: Labels, first_shares: np.ndarray) -> None:
        self._n_examples = len(labels)
        self._flat_grams = grams.reshape(len(grams), -1)
        self._is_multilabel = labels.is_multilabel
        indicator = labels.as_indicator()
        self._targets = indicator[:, indicator.any(axis=0)].astype(np.float32)
        is_predictable = np.bincount(labels.codes)[labels.codes] > 1
        weights = labels.weights / labels.weights.mean() * is_predictable
        self._weights = weights.astype(np.float32)[:, None]
        self.start = np.array([*np.log(first_shares), np.log(_FIRST_NOISE), np.log(_FIRST_SCALE), _FIRST_OFFSET])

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

    def _predict(self, shares: np.ndarray, point: np.ndarray) -> _Regression:
        noise, scale = np.exp(point[-3:-1]).tolist()
        gram = (shares.astype(np.float32) @ self._flat_grams).reshape(self._n_examples, -1)
        inverse = _regularised_inverse(gram, noise)
        coefficients = inverse @ self._targets
        residuals = coefficients / inverse.diagonal()[:, None]
        logits = scale * (self._targets - residuals) + float(point[-1])
        return _Regression(inverse, coefficients, residuals, logits)

    def loss_with(self, shares: np.ndarray, point: np.ndarray) -> float:
        """The cross-entropy with other shares than the point's own."""
        loss, _ = self._cross_entropy(self._predict(shares / shares.sum(), point).logits)
        return loss

    def relative_error(self, shares: np.ndarray, point: np.ndarray) -> float:
        """How many examples do not have their best label, for each that does not have the commonest."""
        best = self._predict(shares, point).logits.argmax(axis=1)
        weights = self._weights[:, 0]
        errors = weights @ (1 - self._targets[np.arange(len(best)), best])
        guessing_errors = (weights @ (1 - self._targets)).min()
        return float((errors + 1) / (guessing_errors + 1))

    def loss_and_gradient(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The logarithm of the loss with its prior, so that easy and hard tasks are solved to one tolerance.

        A name ``by_x`` stands for the derivative of the loss by x.
        """
        shares = special.softmax(point[:-3])
        noise, scale = np.exp(point[-3:-1]).tolist()
        inverse, coefficients, residuals, logits = self._predict(shares, point)
        loss, by_logit = self._cross_entropy(logits)

        by_residual = -scale * by_logit
        by_coefficient = by_residual / inverse.diagonal()[:, None]
        by_diagonal = -(by_coefficient * residuals).sum(axis=1)
        by_gram = (inverse @ -by_coefficient) @ coefficients.T
        by_gram -= (inverse * by_diagonal) @ inverse
        by_share = self._flat_grams @ by_gram.ravel()
        by_log_weight = shares * (by_share - shares @ by_share)
        by_log_scale = -(by_residual * (self._targets - residuals)).sum()
        gradient = np.array([*by_log_weight, noise * by_gram.trace(), by_log_scale, by_logit.sum()])

        distances = point - self.start
        loss += _PRIOR_STRENGTH * (distances**2).sum() / 2
        gradient += _PRIOR_STRENGTH * distances
        return math.log1p(loss), gradient / (1 + loss)


def _best_shares(
    grams: np.ndarray, labels: Labels, first_shares: np.ndarray, is_costly: np.ndarray
) -> tuple[np.ndarray, float]:
    """The share of each of some centred matrices of variance 1 in their best sum, and its C."""
    regression = _LeaveOneOut(grams, labels, first_shares / first_shares.sum())
    bounds = [(-12, 6)] * len(grams) + [(-5, 4), (-2, 5), (-30, 10)]
    options = {"maxfun": _MOST_STEPS, "ftol": 3e-5}
    point = optimize.minimize(
        regression.loss_and_gradient, regression.start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    ).x
    shares = special.softmax(point[:-3])
    if 0 < shares[is_costly].sum() < _SMALL_COSTLY_SHARE:
        cheap_shares = np.where(is_costly, 0, shares)
        highest_loss = (1 + _SMALLEST_COSTLY_GAIN) * regression.loss_with(shares, point) + _NEGLIGIBLE_LOSS
        if regression.loss_with(cheap_shares, point) < highest_loss:
            shares = cheap_shares / cheap_shares.sum()
    return shares, _cost(math.exp(point[-3]), regression.relative_error(shares, point))


def _cost(noise: float, relative_error: float) -> float:
    """The C for a kernel of variance 1. A low C harms an SVM on clean labels, and a high one on wrong labels.

    Under a squared loss C would be inverse to the noise; the hinge loss did best with a steeper law. But on an easy
    task the regression does well with any noise, so few errors also call for a high C.
    """
    return float(np.clip(max(1.2 * noise**-1.5, 0.1 * relative_error**-2), *_C_RANGE))


def _centre(gram: np.ndarray) -> float:
    """Move the examples' mean to the origin of the kernel's space, in place, and return their variance there."""
    size = np.abs(gram.diagonal()).mean()
    means = gram.mean(axis=0)
    gram -= means
    gram -= (means - means.mean())[:, None]
    variance = float(gram.diagonal().mean())
    return variance if variance > 1e-10 * size else 0.0


def learn_weights(
    parts: list[Summand], examples: Any, labels: Labels, groups: np.ndarray, costly: Collection[int] = ()
) -> LearntWeights | None:
    """Learn the weights of the summands that are not `is_weighted`, and C.

    Parameters
    ----------
    parts : list of Summand
        The weight of one that is to be learnt is the share of the sum's variance at which it starts.
    examples : sequence or table
    labels : Labels
    groups : ndarray of shape (n_examples,)
        One number for the examples that the kernels cannot tell apart.
    costly : collection of int
        The positions of summands that share a cost, such as parsing, which is saved only if all of them go. They
        are dropped together unless they are worth it.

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
    is_costly = np.array([unit[0] in costly and not set(fixed) & set(costly) for unit in units])
    shares[is_varied], C = _best_shares(
        grams[is_varied], labels.take(rows), first_shares[is_varied], is_costly[is_varied]
    )
    factors = shares / np.where(is_varied, variances, 1)

    is_dropped = shares < min(_SMALLEST_SHARE, shares.max() / 2)
    mean_diagonal = (factors * diagonals)[~is_dropped].sum()
    scale = 1 / (factors[-1] if fixed and is_varied[-1] else mean_diagonal)
    factors[is_dropped] = 0
    for unit, factor in zip(units, factors, strict=True):
        if unit is not fixed:
            weights[unit] *= factor * scale
    return LearntWeights(weights.tolist(), C / scale)
