"""Kernels inside scikit-learn: as a step of a `Pipeline`, and in a Gaussian process."""

from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.gaussian_process import kernels as gaussian
from sklearn.utils.validation import check_is_fitted

from stk.kernels.base import Kernel
from stk.kernels.tree_kernels import SemanticTreeKernel
from stk.matrices.blocks import KeptExamples
from stk.utils.examples import as_examples, count, take


def own_kernel(kernel: Kernel | None) -> Kernel:
    """The copy of its `kernel` parameter that an estimator fits with."""
    if kernel is not None and not isinstance(kernel, Kernel):
        raise TypeError(f"kernel must be one of stk's kernels, such as SubsetTreeKernel(), not {kernel!r}")
    return SemanticTreeKernel() if kernel is None else clone(kernel).frozen()


class KernelTransformer(TransformerMixin, BaseEstimator):
    """Turns examples into their kernel values with the training examples, for any `kernel="precomputed"` step.

    `kernel` defaults to `SemanticTreeKernel()`.
    """

    def __init__(self, kernel: Kernel | None = None) -> None:
        self.kernel = kernel

    def fit(self, X: Any, y: Any = None) -> Self:
        examples = as_examples(X)
        self.training_ = KeptExamples(own_kernel(self.kernel), take(examples, np.arange(count(examples))))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).training_.kernel.gram(self.training_.examples)

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.training_.gram(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"kernel{i}" for i in range(count(self.training_.examples))], object)


def clip_negative_eigenvalues(matrix: np.ndarray) -> np.ndarray:
    """The nearest positive semi-definite matrix. Word similarity is not transitive, so a Gram matrix may not be one."""
    try:
        linalg.cholesky(matrix + 1e-11 * np.eye(len(matrix)))
    except linalg.LinAlgError:
        values, vectors = linalg.eigh(matrix, subset_by_value=(-np.inf, 0))
        return matrix - (vectors * values) @ vectors.T
    return matrix


class GaussianProcessKernel(gaussian.GenericKernelMixin, gaussian.Kernel):
    """An stk kernel for scikit-learn's Gaussian processes.

    Its own parameters stay fixed in `fit`; multiply by `ConstantKernel` and add `WhiteKernel` to learn scale and noise.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def __call__(self, X: Any, Y: Any = None, eval_gradient: bool = False) -> Any:
        matrix = clip_negative_eigenvalues(self.kernel.gram(X)) if Y is None else self.kernel.gram(X, Y)
        return (matrix, np.empty((*matrix.shape, 0))) if eval_gradient else matrix

    def diag(self, X: Any) -> np.ndarray:
        return self.kernel.diag(X)

    def is_stationary(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"GaussianProcessKernel({self.kernel!r})"
