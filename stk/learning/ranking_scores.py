"""The measures of SemEval-2016 Task 3, as its official scorer computes them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

_DEPTH = 10  # candidates that count for a query


def ranking_scores(queries: Iterable[Hashable], relevant: Any, scores: Any, predicted: Any = None) -> dict[str, float]:
    """Each argument has an item for each pair. `predicted` defaults to the scores being above 0.

    Equal scores keep their order, and a query with no relevant candidate counts as 0.
    """
    relevant, scores = np.asarray(relevant, bool), np.asarray(scores, float)
    predicted = scores > 0 if predicted is None else np.asarray(predicted, bool)
    candidates = defaultdict(list)
    for position, query in enumerate(queries):
        candidates[query].append(position)
    hits, places = np.zeros((len(candidates), _DEPTH)), np.arange(1, _DEPTH + 1)
    for row, positions in zip(hits, candidates.values(), strict=True):
        row[: len(positions)] = relevant[positions][np.argsort(-scores[positions], kind="stable")][:_DEPTH]
    found = hits.cumsum(axis=1)
    possible = np.minimum.outer([relevant[positions].sum() for positions in candidates.values()], places)
    right, said, true = (int(flags.sum()) for flags in (predicted & relevant, predicted, relevant))
    return {
        "MAP": float(((hits * found / places).sum(axis=1) / found[:, -1].clip(min=1)).mean()),
        "AvgRec": float((found.sum(axis=0) / possible.sum(axis=0).clip(min=1)).mean()),
        "MRR": float((hits / places).max(axis=1).mean()),
        "Acc": float((predicted == relevant).mean()),
        "P": right / max(said, 1),
        "R": right / max(true, 1),
        "F1": 2 * right / max(said + true, 1),
    }
