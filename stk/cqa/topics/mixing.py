"""How much a network's logits and a linear model's scores each count in their sum."""

import numpy as np
from scipy import optimize, special

from stk.learning.labels import Labels

_USUAL_WEIGHTS = np.array([0.6, 2.5])  # the network's and an SVM's, whose scores are margins and not logits
_PRIOR_STRENGTH = 2.0


def mixing_weights(logits: np.ndarray, scores: np.ndarray, labels: Labels) -> np.ndarray:
    """The two weights with the least cross-entropy on held-out examples. A few examples move them only a little."""
    is_member = labels.as_indicator()

    def cross_entropy(log_ratios: np.ndarray) -> float:
        network_weight, score_weight = _USUAL_WEIGHTS * np.exp(log_ratios)
        mixed = network_weight * logits + score_weight * scores
        if labels.is_multilabel:
            log_likelihoods = special.log_expit(np.where(is_member, mixed, -mixed)).sum(axis=1)
        else:
            log_likelihoods = special.log_softmax(mixed, axis=1)[is_member]
        return _PRIOR_STRENGTH * log_ratios @ log_ratios - log_likelihoods[labels.weights > 0].sum()

    return _USUAL_WEIGHTS * np.exp(optimize.minimize(cross_entropy, [0, 0], bounds=[(-4, 4)] * 2).x)
