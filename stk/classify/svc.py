"""`TreeKernelSVC`: trees in, labels out."""

from typing import Any

from sklearn.base import clone
from sklearn.utils import Tags

from stk.classify.base import KernelClassifier
from stk.classify.migration import migrate_trees
from stk.classify.problem import Problem, named_parts
from stk.formats.readers import TREES, Reader
from stk.io.archive import State
from stk.kernels.adapters import own_kernel, set_input_tags
from stk.kernels.base import Kernel
from stk.kernels.sums import Summand, summands
from stk.learning.parameters import Overrides
from stk.trees.tree import Tree
from stk.utils.examples import ColumnTable


def _trees_of(examples: Any, position: int) -> list[Tree]:
    if isinstance(examples, ColumnTable):
        return [tree for column in examples.by_key.values() for tree in _trees_of(column, position)]
    if isinstance(examples, list) and isinstance(examples[position], Tree):
        return [examples[position]]
    return []


class TreeKernelSVC(KernelClassifier):
    """A support vector classifier on any stk kernel, each class against the rest.

    Parameters
    ----------
    kernel : Kernel, optional
        One kernel or any combination, over any columns. The default is ``SemanticTreeKernel()``.
    C : float, optional
        The cost of a training error. By default it is learnt with the weights, and is otherwise 10.
    learn_weights : bool, default=False
        Whether to learn the weights of a sum of kernels from the training examples. A kernel that is written with
        a number, as in ``0.5 * kernel``, keeps that weight. A kernel that gets next to none is dropped.
    class_weight : "balanced" or dict, optional
        A factor of C for each label.
    calibrate : bool, default=False
        Whether to fit `predict_proba` and `in_scope` too, which trains again on parts of the data.
    landmarks : int, "auto" or None, default="auto"
        How many examples to approximate the kernel with. "auto" is exact if memory allows, and None always.
    n_jobs : int or None, default=-1
        Threads for the classes' machines; -1 is all cores. The kernel has its own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    kernel_ : Kernel
        The fitted kernel, with its weights and without the kernels that were dropped.
    weights_ : dict of str to float
        The weight of each kernel of the sum, which is 0 for one that was dropped.
    C_ : float
    support_ : ndarray of shape (n_support,)
        The positions of the support examples in the training set.
    machine_ : KernelMachine
        Its `coefficients` have a row for each support example and a column for each class.
    landmarks_ : int or None
        The number of landmarks, or None if training was exact.

    References
    ----------
    A. Moschitti, "Making Tree Kernels Practical for Natural Language Learning", EACL 2006.

    Examples
    --------
    >>> from stk import SubsetTreeKernel, TreeKernelSVC, VectorKernel
    >>> model = TreeKernelSVC().fit(["(NP (D a) (N dog))", "(VP (V runs))"], ["noun", "verb"])
    >>> model.predict(["(NP (D a) (N cat))"]).tolist()
    ['noun']

    Here only the second column tells the classes apart, so it gets most of the weight.

    >>> rows = [(f"(N w{number % 7})", number % 2) for number in range(14)]
    >>> kernel = SubsetTreeKernel().on(0) + VectorKernel().on(1)
    >>> model = TreeKernelSVC(kernel, learn_weights=True).fit(rows, ["even", "odd"] * 7)
    >>> max(model.weights_, key=model.weights_.get)
    'VectorKernel.on(1)'
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        C: float | None = None,
        *,
        learn_weights: bool = False,
        class_weight: Any = None,
        calibrate: bool = False,
        landmarks: int | str | None = "auto",
        n_jobs: int | None = -1,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.learn_weights = learn_weights
        self.class_weight = class_weight
        self.calibrate = calibrate
        self.landmarks = landmarks
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        return set_input_tags(super().__sklearn_tags__(), self.kernel)

    @property
    def kernel_(self) -> Kernel:
        """The fitted kernel."""
        return self.machine_.kernel

    @property
    def reader(self) -> Reader:  # type: ignore[override]
        """Reads a file's lines into the form of the training examples."""
        return self.machine_.reader if self.__sklearn_is_fitted__() else TREES

    def _as_inputs(self, X: Any) -> Any:
        return own_kernel(self.kernel).checked(X)

    def _start_fit(self, inputs: Any) -> tuple[dict[str, Summand], Any]:
        return named_parts(own_kernel(self.kernel)), inputs

    def _examples(self, X: Any) -> Any:
        return self.kernel_.checked(X)

    def _used_parts(self) -> dict[str, Summand]:
        names = [name for name, weight in self.weights_.items() if weight]
        parts = [part for part in summands(self.kernel_) if part.weight]
        return dict(zip(names, parts, strict=True))

    def _shown_support(self, position: int) -> str:
        trees = _trees_of(self.machine_.kept.examples, position)
        return " ".join(map(str, trees)) or f"example {self.support_[position]}"

    def _tuned_parameters(self, problem: Problem) -> dict[str, Any]:
        return {"kernel": clone(problem.kernel), "learn_weights": False}

    def describe(self) -> dict[str, Any]:
        """The fitted model's settings, for reports."""
        return self._describe(self.kernel_)

    @classmethod
    def _migrate(cls, state: State, overrides: Overrides) -> tuple[dict[str, Any], State]:
        return migrate_trees(state)
