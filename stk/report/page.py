"""A summary as one self-contained web page."""

from typing import Any

import jinja2
import numpy as np

from stk.io.text import StrPath, replacing
from stk.report.summary import Summary

WORST_ERRORS = 12
_LARGEST_DRAWING = 150  # nodes


def _error(summary: Summary, position: int) -> dict[str, Any]:
    example, (predicted, confidence, model) = (
        summary.scored.inputs[position],
        (p[position] for p in summary.predictions),
    )
    why = model.explain(example, top=3) if model.can_explain() else None
    return {
        "text": str(example),
        "truth": summary.scored.labels[position],
        "predicted": predicted,
        "confidence": confidence if model.calibrate else None,
        "why": why,
        "tree": why.weighted_tree() if why and why.tree.n_nodes <= _LARGEST_DRAWING else None,
        "largest": (float(np.abs(why.nodes).max()) or 1) if why else 1,
    }


def write_page(path: StrPath, summary: Summary) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("stk.report", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    page = templates.get_template("page.html.jinja").render(
        facts=summary.readable_facts(),
        scores=summary.scores,
        errors=[_error(summary, position) for position in summary.errors()[:WORST_ERRORS]],
    )
    with replacing(path) as file:
        file.write(page.encode("utf-8", "replace"))
