"""`TreeKernelSVR`: trees in, real values out."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from scipy import stats
from sklearn import metrics
from sklearn.base import RegressorMixin
from sklearn.svm import SVR

from stk.classify.scorer import KernelScorer, Solve, real_targets
from stk.kernels.base import Kernel
from stk.learning.folds import FOLDS, make_folds
from stk.learning.labels import checked_weights
from stk.learning.predictor import Predictions
from stk.learning.scores import Scores
from stk.utils.checks import Constraints, check_number
from stk.utils.examples import count, example_keys
from stk.utils.lists import group_numbers


class RegressionScores(Scores):
    """Errors and correlations of real predictions."""

    def __init__(self, truth: np.ndarray, predicted: np.ndarray) -> None:
        super().__init__()
        self._totals: dict[str, Any] = {
            "mean_absolute_error": float(metrics.mean_absolute_error(truth, predicted)),
            "root_mean_squared_error": float(metrics.root_mean_squared_error(truth, predicted)),
            "r2": float(metrics.r2_score(truth, predicted)) if np.ptp(truth) else None,
            "pearson": None,
            "spearman": None,
            "total": len(truth),
        }
        if np.ptp(truth) and np.ptp(predicted):
            self._totals["pearson"] = float(stats.pearsonr(truth, predicted).statistic)
            self._totals["spearman"] = float(stats.spearmanr(truth, predicted).statistic)

    def headline(self) -> dict[str, str]:
        """The errors, and those of the other measures that are defined."""
        headings = {
            "mean_absolute_error": "Mean absolute error",
            "root_mean_squared_error": "Root mean squared error",
            "r2": "R squared",
            "pearson": "Pearson's r",
            "spearman": "Spearman's rho",
        }
        totals = self._totals
        return {heading: f"{totals[name]:.4g}" for name, heading in headings.items() if totals[name] is not None}

    def totals(self) -> dict[str, Any]:
        """The same as numbers."""
        return self._totals


class TreeKernelSVR(RegressorMixin, KernelScorer):
    """Support vector regression on any stk kernel.

    The targets are standardised for training, so the same `C` and `epsilon` suit targets in any unit.

    Parameters
    ----------
    kernel : Kernel, optional
        One kernel or any combination, over any columns. The default is ``SemanticTreeKernel()``.
    C : float, default=1
        The cost of a training error of one standard deviation.
    epsilon : float, default=0.1
        Errors smaller than this many standard deviations cost nothing.
    n_jobs : int or None, default=-1
        Threads for the default kernel; -1 is all cores.

    Attributes
    ----------
    support_ : ndarray of shape (n_support,)
        The positions of the support examples in the training set.
    machine_ : KernelMachine
        Its `coefficients` and `intercepts` are in the targets' own unit.

    References
    ----------
    A. Smola and B. Schölkopf, "A Tutorial on Support Vector Regression", Statistics and Computing 14, 2004.

    Examples
    --------
    >>> from stk import SubsetTreeKernel, TreeKernelSVR
    >>> trees = ["(S (N film) (A good))", "(S (N film) (A bad))"]
    >>> model = TreeKernelSVR(SubsetTreeKernel(), C=10).fit(trees, [5, 1])
    >>> model.predict(["(S (N book) (A good))"]).round().tolist()
    [5.0]
    """

    _constraints: ClassVar[Constraints] = {**KernelScorer._constraints, "epsilon": check_number}
    _task = "regression"

    def __init__(
        self, kernel: Kernel | None = None, C: float = 1.0, *, epsilon: float = 0.1, n_jobs: int | None = -1
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.n_jobs = n_jobs

    def _solver(self, n_examples: int, y: Any, sample_weight: Any) -> Solve:
        if not n_examples:
            raise ValueError("there are no examples to learn from; give at least one")
        return partial(self._solve, real_targets(y, n_examples), checked_weights(sample_weight, n_examples))

    def _solve(
        self, targets: np.ndarray, weights: np.ndarray, gram: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, float]:
        coefficients = np.zeros(len(gram))
        rows = rows[weights[rows] > 0]
        if not len(rows):
            return coefficients, 0.0
        mean = targets[rows].mean()
        deviation = targets[rows].std() or 1.0
        # libsvm passes over the examples that have no weight, and numbers the others from 0, so nothing is copied.
        own_weights = np.zeros(len(gram))
        own_weights[rows] = weights[rows]
        svr = SVR(kernel="precomputed", C=self.C, epsilon=self.epsilon, shrinking=False)
        svr.fit(gram, (targets - mean) / deviation, own_weights)
        coefficients[rows[svr.support_]] = deviation * svr.dual_coef_[0]
        return coefficients, mean + deviation * svr.intercept_[0]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from examples and their real targets.

        Parameters
        ----------
        X : sequence or table of examples
            Whatever the kernel reads.
        y : array-like of shape (n_examples,)
        sample_weight : array-like of shape (n_examples,), optional
            A factor of C for each example.

        Returns
        -------
        self

        Examples
        --------
        >>> from stk import TreeKernelSVR
        >>> TreeKernelSVR().fit(["(A good)", "(A bad)"], [5, 1]).support_.tolist()
        [0, 1]
        """
        examples = self._checked_examples(X)
        self._fit(examples, self._solver(count(examples), y, sample_weight))
        return self

    def fit_cross_validated(self, X: Any, y: Any, folds: int = FOLDS, sample_weight: Any = None) -> Predictions:
        """Fit on everything, and also cross-validate on the same matrix. Equal examples share a fold.

        Parameters
        ----------
        X : sequence or table of examples
        y : array-like of shape (n_examples,)
        folds : int, default=5
        sample_weight : array-like of shape (n_examples,), optional

        Returns
        -------
        Predictions
            Its `predicted` has each example's held-out value.

        Examples
        --------
        >>> from stk import TreeKernelSVR
        >>> TreeKernelSVR().fit_cross_validated(["(A good)", "(A bad)"], [5, 1]).predicted.tolist()
        [1.0, 5.0]
        """
        examples = self._checked_examples(X)
        solve = self._solver(count(examples), y, sample_weight)
        groups = group_numbers(example_keys(examples))
        return self._fit(examples, solve, make_folds(groups, n_folds=folds))

    def scores(self, X: Any, y: Any, predictions: Predictions) -> Scores:
        """Errors and correlations."""
        return RegressionScores(real_targets(y, len(predictions.predicted)), predictions.predicted)
