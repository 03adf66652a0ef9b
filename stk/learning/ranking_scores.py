"""The measures of SemEval-2016 Task 3, as its official scorer computes them."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from stk.utils.checks import check_count
from stk.utils.lists import group_numbers

CUTOFF = 10  # the official scorer's


def ranking_scores(
    queries: Iterable[Hashable], relevant: Any, scores: Any, predicted: Any = None, cutoff: int | None = CUTOFF
) -> dict[str, float]:
    """Score a ranking of each query's candidates, and the decisions on them.

    Equal scores keep their order, and a query with no relevant candidate counts as 0.

    Parameters
    ----------
    queries : iterable of hashable
        The query of each candidate.
    relevant : array-like of bool, of shape (n_candidates,)
    scores : array-like of shape (n_candidates,)
        A higher score ranks first.
    predicted : array-like of bool, of shape (n_candidates,), optional
        Which candidates are said to be relevant. By default, those that score above 0.
    cutoff : int or None, default=10
        How many of a query's best candidates count for MAP, AvgRec and MRR; None for all. As in the official scorer,
        a query's average precision is the mean over the relevant candidates within the cut-off.

    Returns
    -------
    dict of str to float
        "MAP", "AvgRec" (recall, averaged over the depths up to the cut-off) and "MRR" of the ranking, and "Acc", "P",
        "R" and "F1" of the decisions. Each is from 0 to 1.

    References
    ----------
    Nakov et al. 2016. SemEval-2016 Task 3: Community Question Answering.

    Examples
    --------
    >>> queries = ["bank", "bank", "bus", "bus"]
    >>> relevant = [True, False, False, True]
    >>> ranking_scores(queries, relevant, [2, -1, 1, 0.5])["MAP"]
    0.75
    >>> ranking_scores(queries, relevant, [2, -1, 1, 0.5], cutoff=1)["MAP"]
    0.5
    """
    query_numbers = group_numbers(queries)
    relevant = np.asarray(relevant, bool)
    scores = np.asarray(scores, float)
    predicted = scores > 0 if predicted is None else np.asarray(predicted, bool)
    if not len(query_numbers) or any(part.shape != query_numbers.shape for part in (relevant, scores, predicted)):
        raise ValueError(
            f"there are {len(query_numbers)} queries, {relevant.size} labels, {scores.size} scores and "
            f"{predicted.size} decisions; give one of each for every candidate"
        )
    if np.isnan(scores).any():
        raise ValueError(f"the score of candidate {np.isnan(scores).argmax()} is NaN; give a number for each")
    depth = np.bincount(query_numbers).max() if cutoff is None else check_count("cutoff", cutoff)
    return _ranking_measures(query_numbers, relevant, scores, depth) | _decision_measures(relevant, predicted)


def places(queries: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each candidate's place, from 1, among those of its query. Queries are numbered, and ties keep their order."""
    order = np.lexsort((-scores, queries))
    first_of_query = np.searchsorted(queries[order], queries[order])
    found = np.empty(len(order), np.intp)
    found[order] = np.arange(1, len(order) + 1) - first_of_query
    return found


def reciprocal_ranks(queries: np.ndarray, relevant: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each numbered query, 1 over the place of its first relevant candidate, or 0 if it has none."""
    best = np.zeros(queries.max() + 1)
    np.maximum.at(best, queries[relevant], 1 / places(queries, scores)[relevant])
    return best


def _ranking_measures(queries: np.ndarray, relevant: np.ndarray, scores: np.ndarray, depth: int) -> dict[str, float]:
    n_queries = queries.max() + 1
    place = places(queries, scores)
    is_hit = relevant & (place <= depth)
    hit_queries = queries[is_hit]
    precisions = places(hit_queries, scores[is_hit]) / place[is_hit]
    hits = np.bincount(hit_queries, minlength=n_queries)
    average_precisions = np.bincount(hit_queries, precisions, n_queries) / hits.clip(min=1)

    best_places = places(queries[relevant], scores[relevant])  # which a perfect ranking would give them
    found = np.bincount(place[is_hit] - 1, minlength=depth).cumsum()
    possible = np.bincount(best_places - 1, minlength=depth).cumsum()[:depth]
    return {
        "MAP": float(average_precisions.mean()),
        "AvgRec": float((found / possible.clip(min=1)).mean()),
        "MRR": float(reciprocal_ranks(queries, is_hit, scores).mean()),
    }


def _decision_measures(relevant: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    from sklearn.metrics import precision_recall_fscore_support

    precision, recall, f1, _ = precision_recall_fscore_support(relevant, predicted, average="binary", zero_division=0)
    return {"Acc": float((predicted == relevant).mean()), "P": float(precision), "R": float(recall), "F1": float(f1)}
