"""`TreeNystroem`: vectors whose dot products approximate a kernel."""

from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from stk.kernels.adapters import own_kernel
from stk.kernels.base import Kernel
from stk.matrices.blocks import BLOCK, KeptExamples, checked_dtype, tile_values
from stk.utils.checks import check_count
from stk.utils.cluster import Shared, map_tasks
from stk.utils.examples import count, part_of, take
from stk.utils.memory import check_fits

LANDMARKS = 2000
_SMALLEST_EIGENVALUE = 1e-7  # of the largest, so that single precision is enough


def distinct_first(examples: Any, order: np.ndarray, wanted: int) -> np.ndarray:
    """The first positions of `order`, less those that repeat an earlier tree, which would add nothing."""
    chosen: dict[Any, int] = {}
    for position in order.tolist():
        if len(chosen) == wanted:
            break
        example = examples[position] if isinstance(examples, list) else None
        chosen.setdefault(example if hasattr(example, "n_nodes") else position, position)
    return np.array(sorted(chosen.values()), np.intp)


class TreeNystroem(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Nystroem features for any stk kernel, by default `SemanticTreeKernel()`.

    n_components  how many training examples are drawn as landmarks; there are at most as many features
    dtype         of the features
    """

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

    def fit(self, X: Any, y: Any = None) -> Self:
        kernel = own_kernel(self.kernel)
        examples = kernel.checked(X)
        if not count(examples):
            raise ValueError("there are no examples to draw landmarks from; give at least one")
        order = check_random_state(self.random_state).permutation(count(examples))
        self.component_indices_ = distinct_first(examples, order, check_count("n_components", self.n_components))
        self.landmarks_ = KeptExamples(kernel, take(examples, self.component_indices_))
        values, vectors = linalg.eigh(kernel.gram(self.landmarks_.examples), overwrite_a=True, driver="evd")
        # Negative eigenvalues are the kernel's error, and positive ones no larger than that would magnify it.
        kept = (values > max(_SMALLEST_EIGENVALUE * values[-1], -values[0])).nonzero()[0][::-1]
        if not len(kept):
            raise ValueError("the kernel of the landmarks has no positive part; check the kernel and its parameters")
        self.projection_ = (vectors[:, kept] / np.sqrt(values[kept])).astype(checked_dtype(self.dtype))
        self._n_features_out = len(kept)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        examples = self.landmarks_.kernel.checked(X)
        check_fits(shape := (count(examples), self._n_features_out), self.projection_.dtype)
        features, spans = (
            np.empty(shape, self.projection_.dtype),
            [slice(s, s + BLOCK) for s in range(0, shape[0], BLOCK)],
        )
        calls = ((part_of(examples, span), Shared(self.landmarks_), Shared(self.projection_)) for span in spans)
        for span, block in zip(spans, map_tasks(_features, calls), strict=True):
            features[span] = block
        return features


def _features(examples: Any, landmarks: KeptExamples, projection: np.ndarray) -> np.ndarray:
    return tile_values(examples, landmarks, projection.dtype) @ projection
