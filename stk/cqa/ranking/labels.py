"""A pair's label, which says yes or no in any of several spellings."""

from typing import Any

import numpy as np

from stk.cqa.questions import Pair
from stk.cqa.reading import relevance
from stk.learning.labels import label_list
from stk.utils.errors import argument


def relevances(y: Any, n_pairs: int) -> list[bool]:
    """Whether each label says that its pair is relevant."""
    if y is None:
        raise ValueError(
            "training requires y to be passed, but the target y is None: the pairs have no labels; "
            f"add a column named relevant, or name it with {argument('columns')}"
        )
    return [relevance(label) for label in label_list(y, n_pairs)]


def spelt_classes(labels: list[Any]) -> np.ndarray:
    """No and yes as these labels spell them, so that predictions compare equal to them. Booleans if they vary."""
    spellings = np.unique(labels).tolist()
    return np.array(sorted(spellings, key=relevance) if len(spellings) == 2 else [False, True])


def scorer_line(pair: Pair, logit: float) -> str:
    """A line of a run, for SemEval's official scorer."""
    if len(pair.new.id.split()) != 1 or len(pair.related.id.split()) != 1:
        raise ValueError("the scorer's format needs an id without spaces for both questions; add new_id and related_id")
    return f"{pair.new.id}\t{pair.related.id}\t0\t{logit!r}\t{'true' if logit > 0 else 'false'}"
