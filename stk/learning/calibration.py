"""What held-out examples teach about decision values: their probabilities, and when to refuse an input."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import optimize, special
from sklearn.metrics import precision_recall_curve

from stk.io.archive import State, checked_array
from stk.learning.folds import Decisions, HeldOut
from stk.learning.labels import Labels
from stk.learning.linear import NEVER
from stk.utils.checks import check_positive

ENOUGH_EXAMPLES = 1000  # held out, for the few numbers that are fitted


@dataclass(frozen=True)
class Calibration:
    """Temperature scaling for exclusive classes, and Platt scaling for several labels.

    Attributes
    ----------
    temperature : float
        Decision values are divided by it before the softmax or the sigmoid.
    offset : float
        With several labels, the decision value at which a label's probability is a half.
    threshold : float
        With several labels, the decision value from which a label is given. It had the best held-out micro F1.
    scope_scores : ndarray
        Those of the held-out examples, among which `scope_threshold` is a quantile.
    """

    temperature: float = 1.0
    offset: float = 0.0
    threshold: float = 0.0
    scope_scores: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def fit(cls, labels: Labels, held_out: Iterable[HeldOut]) -> Self:
        """Fit on as many folds as it takes to have enough examples."""
        rows, decisions = _usable_examples(labels, held_out)
        if labels.indicator is None:
            return cls(_fit_temperature(decisions.values, labels.codes[rows]), scope_scores=decisions.scope)
        was_learnt = decisions.values > NEVER / 10
        values = decisions.values[was_learnt]
        is_member = labels.indicator[rows][was_learnt]
        temperature, offset = _fit_sigmoid(values, is_member)
        return cls(temperature, offset, _best_threshold(values, is_member), decisions.scope)

    def probabilities(self, values: np.ndarray, is_multilabel: bool) -> np.ndarray:
        """The probability of each class, from its decision value."""
        if is_multilabel:
            return special.expit((values - self.offset) / self.temperature)
        return special.softmax(values / self.temperature, axis=1)

    def scope_threshold(self, share: float) -> float:
        """The scope score that this share of held-out examples reached."""
        if share == 1:
            return -np.inf
        return float(np.quantile(self.scope_scores, 1 - share, method="weibull"))  # unbiased for a new example

    def pack(self) -> State:
        """The calibration as the values of a model file."""
        return dict(vars(self))

    @classmethod
    def unpack(cls, state: State) -> Self:
        """The calibration that `pack` described."""
        return cls(
            check_positive("temperature", state["temperature"]),
            float(state["offset"]),
            float(state["threshold"]),
            checked_array(state["scope_scores"], "f", (None,), "scope scores"),
        )


def _usable_examples(labels: Labels, held_out: Iterable[HeldOut]) -> tuple[np.ndarray, Decisions]:
    """Held-out examples that have weight, and whose class was there to be learnt."""
    rows = np.empty(0, np.intp)
    parts = []
    for fold in held_out:
        values, scope = fold.decisions
        own_values = values[np.arange(len(values)), labels.codes[fold.rows]]
        is_usable = (own_values > NEVER / 10) & (labels.weights[fold.rows] > 0)
        rows = np.append(rows, fold.rows[is_usable])
        parts.append(Decisions(values[is_usable], scope[is_usable]))
        if len(rows) >= ENOUGH_EXAMPLES:
            break
    return rows, Decisions.stack(parts, len(labels.classes))


def _prior(log_scale: float) -> float:
    """Keeps a small set with no held-out error from claiming certainty."""
    return (log_scale - 0.5) ** 2


def _fit_temperature(values: np.ndarray, codes: np.ndarray) -> float:
    margins = values - values[np.arange(len(values)), codes, None]

    def cross_entropy(log_scale: float) -> float:
        return special.logsumexp(margins * np.exp(log_scale), axis=1).sum() + _prior(log_scale)

    best = optimize.minimize_scalar(cross_entropy, bounds=(-4, 4), method="bounded")
    return float(np.exp(-best.x))


def _fit_sigmoid(values: np.ndarray, is_member: np.ndarray) -> tuple[float, float]:
    signs = np.where(is_member, 1, -1)

    def cross_entropy(point: np.ndarray) -> float:
        log_scale, offset = point
        logits = (values - offset) * np.exp(log_scale)
        return -special.log_expit(signs * logits).sum() + _prior(log_scale) + offset**2

    log_scale, offset = optimize.minimize(cross_entropy, [0.5, 0], bounds=[(-4, 4), (None, None)]).x
    return float(np.exp(-log_scale)), float(offset)


def _best_threshold(values: np.ndarray, is_member: np.ndarray) -> float:
    if is_member.all() or not is_member.any():
        return 0.0
    precision, recall, thresholds = precision_recall_curve(is_member, values)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    best = f1[:-1].argmax()
    return float(thresholds[max(best - 1, 0) : best + 1].mean())  # halfway to the highest value that is left out
