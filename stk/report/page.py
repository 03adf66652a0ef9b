"""A summary as one self-contained web page."""

from typing import Any

import jinja2
import numpy as np

from stk.io.text import StrPath
from stk.io.writing import replacing
from stk.report.summary import Summary

WORST_ERRORS = 12
_LARGEST_DRAWING = 150  # nodes
_CURVE_POINTS = 100


def write_html(path: StrPath, template: str, **values: Any) -> None:
    """Fill in one of this package's templates. Every value is escaped, so users' text stays text."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("stk.report", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    page = templates.get_template(template).render(**values)
    with replacing(path) as file:
        file.write(page.encode("utf-8", "replace"))


def write_page(path: StrPath, summary: Summary) -> None:
    """Write the scores, the kernels' weights, the effect of abstaining, and the most confident errors."""
    evaluation = summary.evaluation
    has_examples = evaluation.predictions is not None and evaluation.scores.is_right is not None
    write_html(
        path,
        "page.html.jinja",
        facts=summary.readable_facts(),
        scores=evaluation.scores,
        weights=summary.facts.get("weights"),
        curve=accuracy_by_share(evaluation.scores.is_right, evaluation.predictions.scope) if has_examples else None,
        errors=_worst_errors(evaluation) if has_examples else None,
    )


def accuracy_by_share(is_right: np.ndarray, scope: np.ndarray) -> list[tuple[float, float]]:
    """Shares of the examples, each with the accuracy when only that share with the best scope scores is answered."""
    right_so_far = is_right[np.argsort(-scope, kind="stable")].cumsum()
    total = len(is_right)
    answered = np.unique(np.ceil(np.arange(1, _CURVE_POINTS + 1) * total / _CURVE_POINTS).astype(int))
    return [(count / total, right_so_far[count - 1] / count) for count in answered.tolist()]


def _worst_errors(evaluation: Any) -> list[dict[str, Any]]:
    wrong = np.flatnonzero(~evaluation.scores.is_right)
    most_confident_first = np.argsort(-evaluation.predictions.confidence[wrong], kind="stable")
    return [_error(evaluation, position) for position in wrong[most_confident_first[:WORST_ERRORS]]]


def _error(evaluation: Any, position: int) -> dict[str, Any]:
    example = evaluation.dataset.inputs[position]
    model = evaluation.predictions.models[position]
    confidence = evaluation.predictions.confidence[position]
    error = {
        "text": _as_text(example),
        "truth": _as_text(evaluation.dataset.labels[position]),
        "predicted": _as_text(evaluation.predictions.predicted[position]),
        "confidence": None if np.isnan(confidence) else confidence,
    }
    if model.can_explain():
        error["why"] = why = model.explain(example, top=3)
        if why.tree is not None and why.tree.n_nodes <= _LARGEST_DRAWING:
            error["tree"] = why.weighted_tree()
            error["largest"] = float(np.abs(why.nodes).max()) or 1
    return error


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_as_text, value)) or "nothing"
    return str(value)
