"""Tree kernels for scikit-learn, and the question-answering systems built on them."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stk.classify.questions import QuestionClassifier as QuestionClassifier
    from stk.classify.svc import TreeKernelSVC as TreeKernelSVC
    from stk.cqa.index import QuestionIndex as QuestionIndex
    from stk.cqa.metrics import ranking_scores as ranking_scores
    from stk.cqa.questions import Pair as Pair
    from stk.cqa.questions import Question as Question
    from stk.cqa.ranker import QuestionRanker as QuestionRanker
    from stk.cqa.reading import read_pairs as read_pairs
    from stk.cqa.reading import read_threads as read_threads
    from stk.cqa.reading import read_topics as read_topics
    from stk.cqa.topics import TopicClassifier as TopicClassifier
    from stk.kernels.adapters import GaussianProcessKernel as GaussianProcessKernel
    from stk.kernels.adapters import KernelTransformer as KernelTransformer
    from stk.kernels.cluster import on_cluster as on_cluster
    from stk.kernels.combinations import PairKernel as PairKernel
    from stk.kernels.combinations import PreferenceKernel as PreferenceKernel
    from stk.kernels.nystroem import TreeNystroem as TreeNystroem
    from stk.kernels.tree_kernels import PartialTreeKernel as PartialTreeKernel
    from stk.kernels.tree_kernels import SemanticTreeKernel as SemanticTreeKernel
    from stk.kernels.tree_kernels import SmoothedPartialTreeKernel as SmoothedPartialTreeKernel
    from stk.kernels.tree_kernels import SubsetTreeKernel as SubsetTreeKernel
    from stk.kernels.tree_kernels import SubtreeKernel as SubtreeKernel
    from stk.kernels.vector_kernel import VectorKernel as VectorKernel
    from stk.loading import load as load
    from stk.parsing.parser import Parser as Parser
    from stk.trees.conversions import as_tree as as_tree
    from stk.trees.reading import read_labelled_trees as read_labelled_trees
    from stk.trees.reading import read_trees as read_trees
    from stk.trees.reading import write_trees as write_trees
    from stk.trees.tree import Tree as Tree

# Names load on first use, so that a program pays only for the libraries that it needs.
_MODULES = {
    "classify.questions": ["QuestionClassifier"],
    "classify.svc": ["TreeKernelSVC"],
    "cqa.index": ["QuestionIndex"],
    "cqa.metrics": ["ranking_scores"],
    "cqa.questions": ["Pair", "Question"],
    "cqa.ranker": ["QuestionRanker"],
    "cqa.reading": ["read_pairs", "read_threads", "read_topics"],
    "cqa.topics": ["TopicClassifier"],
    "kernels.adapters": ["GaussianProcessKernel", "KernelTransformer"],
    "kernels.cluster": ["on_cluster"],
    "kernels.combinations": ["PairKernel", "PreferenceKernel"],
    "kernels.nystroem": ["TreeNystroem"],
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
    if find_spec("stk._kernel") is None:
        raise ImportError(
            f"the stk in {__path__[0]} is source that has not been built; "
            "run `pip install -e .` in the clone, or start Python in another folder"
        )
    globals()[name] = getattr(import_module(f"stk.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
