"""What training or evaluating a model found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stk.classify.base import CrossValidation
from stk.classify.datasets import Dataset
from stk.classify.evaluation import Scores


def predict_dataset(model: Any, dataset: Dataset) -> CrossValidation:
    """A test set's predictions, in the form that cross-validation gives its own."""
    ranked, confidence = model.rank(dataset.inputs, top=1)
    return CrossValidation(ranked[:, 0], confidence[:, 0], [model] * len(ranked))


@dataclass
class Summary:
    model: Any
    method: str  # how the predictions were made, such as "5-fold cross-validation"
    scored: Dataset
    predictions: CrossValidation
    seconds: dict[str, float]
    facts: dict[str, Any] = field(default_factory=dict)  # shown first, in this order

    @property
    def scores(self) -> Scores:
        return Scores.of(self.scored.labels, self.predictions.predicted.tolist(), self.model.classes_.tolist())

    def errors(self) -> list[int]:
        """The positions of the wrong predictions, the most confident first."""
        wrong = (self.predictions.predicted.astype(str) != np.array(self.scored.labels)).nonzero()[0]
        return wrong[np.argsort(-self.predictions.confidence[wrong], kind="stable")].tolist()

    def _all_facts(self) -> dict[str, Any]:
        return {**self.facts, **self.model.describe(), "method": self.method, "scored_on": self.scored.name}

    def readable_facts(self) -> dict[str, str]:
        def readable(value: Any) -> str:
            if isinstance(value, dict):
                return ", ".join(f"{name} {readable(item)}" for name, item in value.items())
            if isinstance(value, list | tuple):
                return ", ".join(map(readable, value)) or "none"
            return f"{value:.4g}" if isinstance(value, float) else str(value)

        facts = self._all_facts() | {"seconds": {stage: round(taken, 1) for stage, taken in self.seconds.items()}}
        return {name.replace("_", " ").capitalize(): readable(v) for name, v in facts.items() if v is not None}

    def as_json(self) -> dict[str, Any]:
        return {**self._all_facts(), **self.scores.as_json(), "seconds": self.seconds}

    def __str__(self) -> str:
        facts = self.readable_facts()
        width = max(map(len, facts)) + 2
        return "\n".join([*(f"{name + ':':{width}}{value}" for name, value in facts.items()), "", str(self.scores)])
