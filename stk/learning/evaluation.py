"""Scores of predicted labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

_Z_95 = 1.959964


class ClassScores(NamedTuple):
    precision: float
    recall: float
    f1: float
    examples: int


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    centre, spread = right + _Z_95**2 / 2, _Z_95 * math.sqrt(right * (total - right) / total + _Z_95**2 / 4)
    return max(0, (centre - spread) / (total + _Z_95**2)), min(1, (centre + spread) / (total + _Z_95**2))


@dataclass(frozen=True)
class Scores:
    labels: list[str]
    confusion: np.ndarray  # true labels down, predicted ones across
    unseen: dict[str, int]  # true labels that the model does not have; their examples count as wrong

    @classmethod
    def of(cls, truth: Sequence[Any], predicted: Sequence[Any], known: Sequence[Any]) -> "Scores":
        labels, codes = np.unique([str(label) for label in [*truth, *predicted]], return_inverse=True)
        confusion = np.zeros((len(labels), len(labels)), int)
        np.add.at(confusion, tuple(codes.reshape(2, -1)), 1)
        counts, names = dict(zip(labels.tolist(), confusion.sum(axis=1).tolist(), strict=True)), set(map(str, known))
        return cls(labels.tolist(), confusion, {label: n for label, n in counts.items() if label not in names})

    @property
    def total(self) -> int:
        return int(self.confusion.sum())

    @property
    def right(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.right / self.total

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.right, self.total)

    @property
    def by_class(self) -> dict[str, ClassScores]:
        counts = (self.confusion.diagonal(), self.confusion.sum(axis=0), self.confusion.sum(axis=1))
        return {
            label: ClassScores(right / max(said, 1), right / max(true, 1), 2 * right / (said + true), true)
            for label, right, said, true in zip(self.labels, *(count.tolist() for count in counts), strict=True)
        }

    @property
    def macro_f1(self) -> float:
        return float(np.mean([scores.f1 for scores in self.by_class.values()]))

    def as_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "interval": self.interval,
            "right": self.right,
            "total": self.total,
            "macro_f1": self.macro_f1,
            "per_class": {label: scores._asdict() for label, scores in self.by_class.items()},
            "unseen_labels": self.unseen,
        }

    def __str__(self) -> str:
        low, high = self.interval
        width = max(map(len, [*self.labels, "class"]))
        lines = [
            f"Accuracy: {self.accuracy:.1%} ({self.right} of {self.total}; 95% interval {low:.1%} to {high:.1%})",
            f"Macro F1: {100 * self.macro_f1:.1f}",
            "",
            f"{'class':{width}}  precision  recall     F1  examples",
        ]
        for label, (precision, recall, f1, examples) in self.by_class.items():
            lines.append(f"{label:{width}}  {100 * precision:9.1f}  {100 * recall:6.1f}  {100 * f1:5.1f}  {examples:8}")
        if self.unseen:
            listed = ", ".join(f"{label} ({count})" for label, count in self.unseen.items())
            lines += ["", f"Labels unseen in training, counted as wrong: {listed}"]
        return "\n".join(lines)
