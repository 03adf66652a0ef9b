"""Kernels inside scikit-learn: as an estimator's parameter, and as a step of a `Pipeline`."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from stk.kernels.base import Kernel
from stk.kernels.inputs import Input
from stk.kernels.similar_words import SemanticTreeKernel
from stk.matrices.blocks import KeptExamples
from stk.utils.checks import Constraints, check_parameters, optional
from stk.utils.errors import parameter
from stk.utils.examples import count, take


def check_kernel(name: str, kernel: Any) -> None:
    """The constraint that a parameter is a `Kernel`."""
    if not isinstance(kernel, Kernel):
        raise TypeError(f"{parameter(name)} must be one of stk's kernels, such as SubsetTreeKernel(), not {kernel!r}")


def own_kernel(kernel: Kernel | None) -> Kernel:
    """The copy of its `kernel` parameter that an estimator fits with."""
    if kernel is None:
        return SemanticTreeKernel()
    check_kernel("kernel", kernel)
    return clone(kernel).frozen()


def set_input_tags(tags: Tags, kernel: Any) -> Tags:
    """Make an estimator's tags say what its `kernel` parameter reads."""
    inputs = kernel._inputs() if isinstance(kernel, Kernel) else [Input((), "trees")]
    reads_vectors = all(read.input_type == "vectors" for read in inputs)
    reads_columns = any(read.columns for read in inputs)
    tags.input_tags.two_d_array = reads_vectors or reads_columns
    tags.input_tags.one_d_array = not tags.input_tags.two_d_array
    tags.input_tags.sparse = reads_vectors
    tags.input_tags.string = not reads_vectors
    tags.input_tags.dict = reads_columns
    return tags


class KernelTransformer(TransformerMixin, BaseEstimator):
    """Turns examples into their kernel values with the training examples, for any ``kernel="precomputed"`` step.

    Parameters
    ----------
    kernel : Kernel, optional
        The default is ``SemanticTreeKernel()``.

    Attributes
    ----------
    training_ : KeptExamples
        The kernel and the training examples, which are indexed once.

    Examples
    --------
    >>> from sklearn.kernel_ridge import KernelRidge
    >>> from sklearn.pipeline import make_pipeline
    >>> from stk import KernelTransformer, SubsetTreeKernel
    >>> model = make_pipeline(KernelTransformer(SubsetTreeKernel()), KernelRidge(kernel="precomputed"))
    >>> model.fit(["(N dog)", "(N cat)"], [2, 4]).predict(["(N cat)"])
    array([2.])
    """

    _constraints: ClassVar[Constraints] = {"kernel": optional(check_kernel)}

    def __init__(self, kernel: Kernel | None = None) -> None:
        self.kernel = kernel

    def __sklearn_tags__(self) -> Tags:
        return set_input_tags(super().__sklearn_tags__(), self.kernel)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep a copy of the training examples.

        Parameters
        ----------
        X : sequence or table
            The training examples.
        y : ignored

        Returns
        -------
        self

        Examples
        --------
        >>> from stk import KernelTransformer
        >>> KernelTransformer().fit(["(NN dog)", "(NN cat)"])
        KernelTransformer()
        """
        check_parameters(self)
        kernel = own_kernel(self.kernel)
        examples = kernel.checked(X)
        self.training_ = KeptExamples(kernel, take(examples, np.arange(count(examples))))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and give the training examples' Gram matrix, of which only half is computed.

        Parameters
        ----------
        X : sequence or table
            The training examples.
        y : ignored

        Returns
        -------
        ndarray of shape (n_examples, n_examples)

        Examples
        --------
        >>> from stk import KernelTransformer
        >>> KernelTransformer().fit_transform(["(NN dog)", "(NN cat)"])
        array([[1. , 0.6],
               [0.6, 1. ]])
        """
        self.fit(X)
        return self.training_.kernel.gram(self.training_.examples)

    def transform(self, X: Any) -> np.ndarray:
        """The examples' kernel values with the training examples.

        Parameters
        ----------
        X : sequence or table
            Examples of the kind that `fit` was given.

        Returns
        -------
        ndarray of shape (n_examples, n_training_examples)

        Examples
        --------
        >>> from stk import KernelTransformer
        >>> KernelTransformer().fit(["(NN dog)", "(NN cat)"]).transform(["(NN cat)"])
        array([[0.6, 1. ]])
        """
        check_is_fitted(self)
        return self.training_.gram(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names "kernel0", "kernel1" and so on, one for each training example.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str

        Examples
        --------
        >>> from stk import KernelTransformer
        >>> KernelTransformer().fit(["(NN dog)", "(NN cat)"]).get_feature_names_out().tolist()
        ['kernel0', 'kernel1']
        """
        check_is_fitted(self)
        return np.array([f"kernel{number}" for number in range(count(self.training_.examples))], object)
