"""`TreeKernelSVC`: trees in, labels out."""

from typing import Any, Self

from stk.classify.base import TREE, KernelClassifier, Term, Views
from stk.io.archive import State
from stk.kernels.adapters import own_kernel
from stk.kernels.base import Kernel
from stk.utils.examples import as_examples


class TreeKernelSVC(KernelClassifier):
    """A support vector classifier on any stk kernel, each class against the rest.

    kernel        defaults to `SemanticTreeKernel()`
    C             the cost of a training error
    class_weight  "balanced", or a factor of C for each label
    landmarks     how many to approximate the kernel with; "auto" is exact if memory allows, and None always
    calibrate     whether to fit `predict_proba` too, which trains again on part of the data
    n_jobs        threads for the classes' machines; the kernel has its own
    """

    kind = "TreeKernelSVC"
    reads_trees = True

    def __init__(
        self,
        kernel: Kernel | None = None,
        C: float = 10.0,
        *,
        class_weight: Any = None,
        calibrate: bool = False,
        landmarks: int | str | None = "auto",
        n_jobs: int | None = -1,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.class_weight = class_weight
        self.calibrate = calibrate
        self.landmarks = landmarks
        self.n_jobs = n_jobs

    def _as_inputs(self, X: Any) -> Any:
        return as_examples(X)

    def _start_fit(self) -> dict[str, Term]:
        self.kernel_ = own_kernel(self.kernel)
        return {TREE: Term(1, self.kernel_)}

    def _views(self, inputs: Any, seconds: dict[str, float]) -> Views:
        return {TREE: self.kernel_.checked(inputs)}

    def _pack_settings(self) -> State:
        return {}

    @classmethod
    def _from_settings(cls, settings: State, terms: dict[str, Term]) -> Self:
        (term,) = terms.values()
        self = cls(term.kernel)
        self.kernel_ = term.kernel
        return self
