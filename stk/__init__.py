"""Tree kernels for scikit-learn, and the question classifier built on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stk.classify.questions import QuestionClassifier as QuestionClassifier

# Names load on first use, so that a program pays only for the libraries that it needs.
_MODULES = {
    "classify.questions": ["QuestionClassifier"],
    "classify.svc": ["TreeKernelSVC"],
    "kernels.adapters": ["GaussianProcessKernel", "KernelTransformer"],
    "kernels.combinations": ["PairKernel", "PreferenceKernel"],
    "kernels.tree_kernels": [
        "PartialTreeKernel",
        "SemanticTreeKernel",
        "SmoothedPartialTreeKernel",
        "SubsetTreeKernel",
        "SubtreeKernel",
    ],
    "kernels.vector_kernel": ["VectorKernel"],
    "loading": ["load"],
    "parsing.parser": ["Parser"],
    "trees.conversions": ["as_tree"],
    "trees.reading": ["read_labelled_trees", "read_trees", "write_trees"],
    "trees.tree": ["Tree"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("semantic-tree-kernel")
    if name not in _HOMES:
        raise AttributeError(f"module 'stk' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"stk.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
