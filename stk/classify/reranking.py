"""`TreeKernelRanker`: a score that orders the candidates of each query."""

from typing import Any, Self

import numpy as np

from stk.classify.scorer import KernelScorer, Solve, real_targets
from stk.formats.dataset import Dataset
from stk.io.archive import State
from stk.kernels.base import Kernel
from stk.learning.folds import FOLDS, make_folds
from stk.learning.labels import checked_weights
from stk.learning.predictor import Evaluation, Predictions
from stk.learning.preferences import Preferences, solve_preferences
from stk.learning.ranking_scores import ranking_scores
from stk.learning.scores import Scores
from stk.utils.examples import count, example_keys
from stk.utils.lists import group_numbers


def _query_numbers(groups: Any, n_examples: int) -> np.ndarray:
    if groups is None:
        return np.zeros(n_examples, np.intp)
    queries = group_numbers(groups)
    if len(queries) != n_examples:
        raise ValueError(f"there are {n_examples} examples and {len(queries)} groups; give each example its query")
    return queries


def _checked_preferences(queries: np.ndarray, targets: np.ndarray) -> Preferences:
    pairs = Preferences.of(queries, targets)
    if not len(pairs.better):
        raise ValueError("no query has two examples with different targets, so there is no order; check the groups")
    return pairs


def _fold_groups(queries: np.ndarray, examples: Any) -> np.ndarray:
    """Queries with the same candidates are one query to the model, whatever their ids."""
    candidates: dict[int, set[Any]] = {}
    for query, key in zip(queries.tolist(), example_keys(examples), strict=True):
        candidates.setdefault(query, set()).add(key)
    return group_numbers(map(frozenset, candidates.values()))[queries]


class PreferenceScores(Scores):
    """MAP and MRR over all of each query's candidates, and the share of pairs that are in order."""

    def __init__(self, queries: np.ndarray, targets: np.ndarray, relevant: np.ndarray, scores: np.ndarray) -> None:
        super().__init__()
        # Files often list the right answers first, so ties go against the model.
        order = np.argsort(targets, kind="stable")
        measures = ranking_scores(queries[order], relevant[order], scores[order], cutoff=None)
        self.ranking = {name: measures[name] for name in ("MAP", "MRR")}
        self.queries = int(queries.max()) + 1
        pairs = Preferences.of(queries, targets)
        self.pairs_in_order = pairs.share_in_order(scores) if len(pairs.better) else None

    def headline(self) -> dict[str, str]:
        """MAP, and the share of pairs in order."""
        headline = {"MAP": f"{100 * self.ranking['MAP']:.2f} ({self.queries} queries, no cut-off)"}
        if self.pairs_in_order is not None:
            headline["Pairs in order"] = f"{self.pairs_in_order:.1%}"
        return headline

    def totals(self) -> dict[str, Any]:
        """What `ranking` does not hold."""
        return {"pairs_in_order": self.pairs_in_order, "queries": self.queries}


class TreeKernelRanker(KernelScorer):
    """A ranking SVM on any stk kernel. Within a query, an example with a higher target learns a higher score.

    It solves the problem of a `PreferenceKernel` over all such pairs, but holds only the matrix of the examples.
    A query with more than 100 pairs an example is represented by a fixed sample of them.

    Parameters
    ----------
    kernel : Kernel, optional
        One kernel or any combination, over any columns. The default is ``SemanticTreeKernel()``.
    C : float, default=1
        The cost of a pair that is in the wrong order, or inside the margin.
    n_jobs : int or None, default=-1
        Threads for the default kernel; -1 is all cores.

    Attributes
    ----------
    support_ : ndarray of shape (n_support,)
        The positions of the support examples in the training set.
    machine_ : KernelMachine
    lowest_target_ : float
        For MAP, an example is relevant if its target is above this, the lowest of the training set.

    References
    ----------
    T. Joachims, "Optimizing Search Engines using Clickthrough Data", KDD 2002.

    Examples
    --------
    >>> from stk import SubsetTreeKernel, TreeKernelRanker
    >>> trees = ["(S (REL who) (N poet))", "(S (W who) (N city))", "(S (REL when) (N year))", "(S (W when) (N dog))"]
    >>> ranker = TreeKernelRanker(SubsetTreeKernel()).fit(trees, [1, 0, 1, 0], groups=["q1", "q1", "q2", "q2"])
    >>> ranker.predict(["(S (W why) (N cat))", "(S (REL why) (N cause))"]).argmax().item()
    1
    """

    _task = "preference ranking"

    def __init__(self, kernel: Kernel | None = None, C: float = 1.0, *, n_jobs: int | None = -1) -> None:
        self.kernel = kernel
        self.C = C
        self.n_jobs = n_jobs

    def _solver(self, queries: np.ndarray, y: Any, sample_weight: Any) -> Solve:
        targets = real_targets(y, len(queries))
        pairs = _checked_preferences(queries, targets)
        weights = checked_weights(sample_weight, len(queries))
        costs = self.C * pairs.multiplicity * np.sqrt(weights[pairs.better] * weights[pairs.worse])
        self.lowest_target_ = float(targets.min())

        def solve(gram: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, float]:
            is_used = np.isin(pairs.better, rows) & (costs > 0)  # a query is wholly in a fold, or not at all
            used_pairs = Preferences(*(part[is_used] for part in pairs))
            return solve_preferences(gram, used_pairs, costs[is_used]), 0.0

        return solve

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Learn to order the examples of each query by their targets.

        Parameters
        ----------
        X : sequence or table of examples
            Whatever the kernel reads.
        y : array-like of shape (n_examples,)
            Numbers, of which only the order within a query counts.
        groups : sequence of length n_examples, optional
            Each example's query. By default all belong to one.
        sample_weight : array-like of shape (n_examples,), optional
            The cost of a pair is C times the geometric mean of its examples' weights.

        Returns
        -------
        self

        Examples
        --------
        >>> from stk import TreeKernelRanker
        >>> TreeKernelRanker().fit(["(A good)", "(B bad)"], [1, 0]).predict(["(A good)", "(B bad)"]).round(2).tolist()
        [0.5, -0.5]
        """
        examples = self._checked_examples(X)
        queries = _query_numbers(groups, count(examples))
        self._fit(examples, self._solver(queries, y, sample_weight))
        return self

    def fit_cross_validated(
        self, X: Any, y: Any, folds: int = FOLDS, groups: Any = None, sample_weight: Any = None
    ) -> Predictions:
        """Fit on everything, and also cross-validate by query on the same matrix.

        Parameters
        ----------
        X : sequence or table of examples
        y : array-like of shape (n_examples,)
        folds : int, default=5
        groups : sequence of length n_examples
            Each example's query. There must be at least two.
        sample_weight : array-like of shape (n_examples,), optional

        Returns
        -------
        Predictions
            Its `predicted` has each example's held-out score.

        Examples
        --------
        >>> from stk import TreeKernelRanker
        >>> trees = ["(A good)", "(B bad)", "(A good)", "(C poor)"]
        >>> held_out = TreeKernelRanker().fit_cross_validated(trees, [1, 0, 1, 0], groups=[1, 1, 2, 2])
        >>> held_out.predicted.round(2).tolist()
        [0.5, 0.0, 0.5, 0.0]
        """
        examples = self._checked_examples(X)
        queries = _query_numbers(groups, count(examples))
        solve = self._solver(queries, y, sample_weight)
        query_folds = make_folds(_fold_groups(queries, examples), n_folds=folds)
        if not query_folds:
            raise ValueError("cross-validation needs at least 2 queries that differ; give more, or score on a test set")
        return self._fit(examples, solve, query_folds)

    def score(self, X: Any, y: Any, groups: Any = None) -> float:
        """Compute the share of each query's pairs that are put in the order of their targets.

        Parameters
        ----------
        X : sequence or table of examples
        y : array-like of shape (n_examples,)
        groups : sequence of length n_examples, optional

        Returns
        -------
        float

        Examples
        --------
        >>> from stk import TreeKernelRanker
        >>> TreeKernelRanker().fit(["(A good)", "(B bad)"], [1, 0]).score(["(A good)", "(C new)", "(B bad)"], [3, 2, 1])
        1.0
        """
        scores = self.predict(X)
        pairs = _checked_preferences(_query_numbers(groups, len(scores)), real_targets(y, len(scores)))
        return pairs.share_in_order(scores)

    def scores(self, X: Any, y: Any, predictions: Predictions, groups: Any = None) -> Scores:
        """MAP, MRR and the share of pairs in order."""
        n_examples = len(predictions.predicted)
        targets = real_targets(y, n_examples)
        relevant = targets > self.lowest_target_
        return PreferenceScores(_query_numbers(groups, n_examples), targets, relevant, predictions.predicted)

    def evaluation_on(self, dataset: Dataset, method: str, predictions: Predictions | None = None) -> Evaluation:
        """The scores within the data set's queries."""
        if dataset.groups is None:
            raise ValueError(f"{dataset.name} does not say which query each example belongs to; give each line a qid:")
        if predictions is None:
            predictions = self.predictions(dataset.inputs)
        scores = self.scores(dataset.inputs, dataset.targets(), predictions, dataset.groups)
        return Evaluation(method, dataset.name, scores)

    def _pack_fitted(self) -> State:
        return super()._pack_fitted() | {"lowest_target": self.lowest_target_}

    def _unpack_fitted(self, state: State) -> None:
        super()._unpack_fitted(state)
        self.lowest_target_ = float(state["lowest_target"])
