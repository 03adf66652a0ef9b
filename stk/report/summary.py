"""What training or evaluating a model found, as text and as JSON."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Summary:
    """A model's `Evaluation`, with what to say of the model and how long each stage took."""

    evaluation: Any
    facts: dict[str, Any]  # shown first, in this order
    seconds: dict[str, float]

    def _all_facts(self) -> dict[str, Any]:
        return {**self.facts, "method": self.evaluation.method, "scored_on": self.evaluation.scored_on}

    def readable_facts(self) -> dict[str, str]:
        """The facts that apply, under their headings."""
        facts = self._all_facts()
        facts["seconds"] = {stage: round(taken, 1) for stage, taken in self.seconds.items()}
        scores = self.evaluation.scores
        if scores.ranking:
            facts["ranking"] = {name: f"{100 * value:.2f}" for name, value in scores.ranking.items()}
            facts["cut-off"] = f"the first {scores.cutoff} candidates of a query" if scores.cutoff else "none"
        return {
            name.replace("_", " ").capitalize(): _readable(value) for name, value in facts.items() if value is not None
        }

    def as_json(self) -> dict[str, Any]:
        """The facts and the scores as one object."""
        scores = self.evaluation.scores
        ranking = {**scores.ranking, "cutoff": scores.cutoff} if scores.ranking else {}
        return {**self._all_facts(), **scores.totals(), **ranking, "seconds": self.seconds}

    def __str__(self) -> str:
        scores = self.evaluation.scores
        facts = self.readable_facts()
        width = max(map(len, facts)) + 2
        paragraphs = [
            [f"{name + ':':{width}}{value}" for name, value in facts.items()],
            [f"{name}: {value}" for name, value in scores.headline().items()],
            _aligned(scores.table()),
        ]
        if scores.unseen:
            listed = ", ".join(f"{label} ({count})" for label, count in scores.unseen.items())
            paragraphs.append([f"Labels unseen in training, counted as wrong: {listed}"])
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _readable(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_readable(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_readable, value)) or "none"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _aligned(table: list[list[str]]) -> list[str]:
    """Names to the left, and numbers to the right of columns that have room for 100.0."""
    widths = [max(5, *map(len, column)) for column in zip(*table, strict=True)]
    lines = []
    for name, *cells in table:
        numbers = [cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True)]
        lines.append("  ".join([name.ljust(widths[0]), *numbers]))
    return lines
