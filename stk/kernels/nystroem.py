"""`TreeNystroem`: vectors whose dot products approximate a kernel."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from stk.kernels.adapters import check_kernel, own_kernel, set_input_tags
from stk.kernels.base import Kernel
from stk.matrices.blocks import BLOCK_SIZE, KeptExamples, block_values, checked_dtype
from stk.utils.checks import Constraints, check_count, check_parameters, optional
from stk.utils.cluster import Shared, map_tasks
from stk.utils.examples import count, example_keys, part_of, spans, take
from stk.utils.memory import check_fits

LANDMARKS = 2000
_SMALLEST_EIGENVALUE = 1e-7  # of the largest, so that single precision is enough


def distinct_first(examples: Any, order: np.ndarray, wanted: int) -> np.ndarray:
    """The first positions of `order`, sorted, less those that repeat an earlier example and so would add nothing."""
    chosen: dict[Any, int] = {}
    for span in spans(len(order), wanted):
        positions = order[span]
        for key, position in zip(example_keys(take(examples, positions)), positions, strict=True):
            chosen.setdefault(key, position)
        if len(chosen) >= wanted:
            break
    first_positions = list(chosen.values())[:wanted]
    return np.array(sorted(first_positions), np.intp)


def _projection(gram: np.ndarray) -> np.ndarray:
    """The inverse square root of the landmarks' matrix, in the directions where that is sound, largest first."""
    eigenvalues, eigenvectors = linalg.eigh(gram, overwrite_a=True, driver="evd")
    # Negative eigenvalues are the kernel's error, and positive ones no larger than that would magnify it.
    threshold = max(_SMALLEST_EIGENVALUE * eigenvalues[-1], -eigenvalues[0])
    kept = np.flatnonzero(eigenvalues > threshold)[::-1]
    if not len(kept):
        raise ValueError("the kernel of the landmarks has no positive part; check the kernel and its parameters")
    return eigenvectors[:, kept] / np.sqrt(eigenvalues[kept])


def _features(examples: Any, landmarks: KeptExamples, projection: np.ndarray) -> np.ndarray:
    return block_values(examples, landmarks, projection.dtype) @ projection


class TreeNystroem(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Nystroem features for any stk kernel: vectors whose dot products approximate it.

    Parameters
    ----------
    kernel : Kernel, optional
        The default is ``SemanticTreeKernel()``.
    n_components : int, default=2000
        How many distinct training examples are drawn as landmarks. There are at most as many features.
    dtype : dtype, default="float32"
        The type of the features.
    random_state : int, RandomState or None, default=0
        Decides which landmarks are drawn.

    Attributes
    ----------
    component_indices_ : ndarray of shape (n_landmarks,)
        The landmarks' positions among the training examples.
    projection_ : ndarray of shape (n_landmarks, n_features_out)
        Maps an example's kernel values with the landmarks to its features.

    References
    ----------
    C. Williams and M. Seeger, "Using the Nystroem Method to Speed Up Kernel Machines", NIPS 2000.

    Examples
    --------
    >>> from stk import SubsetTreeKernel, TreeNystroem
    >>> trees = ["(NP (D a) (N dog))", "(NP (D a) (N cat))"]
    >>> features = TreeNystroem(SubsetTreeKernel(), dtype="float64").fit_transform(trees)
    >>> (features @ features.T).round(2)
    array([[1.  , 0.61],
           [0.61, 1.  ]])
    """

    _constraints: ClassVar[Constraints] = {
        "kernel": optional(check_kernel),
        "n_components": check_count,
        "dtype": lambda name, value: checked_dtype(value),
    }

    def __init__(
        self,
        kernel: Kernel | None = None,
        n_components: int = LANDMARKS,
        *,
        dtype: Any = "float32",
        random_state: Any = 0,
    ) -> None:
        self.kernel = kernel
        self.n_components = n_components
        self.dtype = dtype
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = set_input_tags(super().__sklearn_tags__(), self.kernel)
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the landmarks and decompose their matrix.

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
        >>> from stk import TreeNystroem
        >>> len(TreeNystroem().fit(["(NN dog)", "(NN dog)", "(NN cat)"]).component_indices_)
        2
        """
        check_parameters(self)
        kernel = own_kernel(self.kernel)
        examples = kernel.checked(X)
        if not count(examples):
            raise ValueError("there are no examples to draw landmarks from; give at least one")
        order = check_random_state(self.random_state).permutation(count(examples))
        indices = distinct_first(examples, order, self.n_components)
        landmarks = take(examples, indices)
        self.projection_ = _projection(kernel.gram(landmarks)).astype(checked_dtype(self.dtype))
        self.component_indices_ = indices
        self.landmarks_ = KeptExamples(kernel, landmarks)
        self._n_features_out = self.projection_.shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The examples' features.

        Parameters
        ----------
        X : sequence or table
            Examples of the kind that `fit` was given.

        Returns
        -------
        ndarray of shape (n_examples, n_features_out)

        Examples
        --------
        >>> from stk import TreeNystroem
        >>> TreeNystroem().fit(["(NN dog)", "(NN cat)"]).transform(["(NN cow)"]).shape
        (1, 2)
        """
        check_is_fitted(self)
        examples = self.landmarks_.kernel.checked(X)
        shape = (count(examples), self._n_features_out)
        check_fits(shape, self.projection_.dtype)
        features = np.empty(shape, self.projection_.dtype)
        runs = spans(count(examples), BLOCK_SIZE)
        calls = ((part_of(examples, run), Shared(self.landmarks_), Shared(self.projection_)) for run in runs)
        for run, block in zip(runs, map_tasks(_features, calls), strict=True):
            features[run] = block
        return features
