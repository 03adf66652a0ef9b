"""What training or evaluating a model found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stk.classify.datasets import Dataset
from stk.learning.evaluation import Scores
from stk.learning.previous_decisions import CrossValidation
from stk.learning.ranking_scores import ranking_scores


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

    @property
    def ranking(self) -> dict[str, float]:
        """The official measures, for a ranker."""
        if self.model.kind != "QuestionRanker":
            return {}
        yes, (predicted, confidence, _) = self.model.classes_[1], self.predictions
        scores = np.where(predicted == yes, confidence - 0.5, 0.5 - confidence)
        return ranking_scores((pair.new for pair in self.scored.inputs), np.array(self.scored.labels) == yes, scores)

    def errors(self) -> list[int]:
        """The positions of the wrong predictions, the most confident first."""
        wrong = (self.predictions.predicted.astype(str) != np.array(self.scored.labels, str)).nonzero()[0]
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
        facts["ranking"] = {name: f"{100 * value:.2f}" for name, value in self.ranking.items()} or None
        return {name.replace("_", " ").capitalize(): readable(v) for name, v in facts.items() if v is not None}

    def as_json(self) -> dict[str, Any]:
        return {**self._all_facts(), **self.scores.as_json(), **self.ranking, "seconds": self.seconds}

    def __str__(self) -> str:
        facts = self.readable_facts()
        width = max(map(len, facts)) + 2
        return "\n".join([*(f"{name + ':':{width}}{value}" for name, value in facts.items()), "", str(self.scores)])
