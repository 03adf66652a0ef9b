# The public names. Each is imported from its module on first use.
from stk.classify.questions import QuestionClassifier as QuestionClassifier
from stk.classify.regression import TreeKernelSVR as TreeKernelSVR
from stk.classify.reranking import TreeKernelRanker as TreeKernelRanker
from stk.classify.svc import TreeKernelSVC as TreeKernelSVC
from stk.cqa.questions import Pair as Pair
from stk.cqa.questions import Question as Question
from stk.cqa.ranking.ranker import QuestionRanker as QuestionRanker
from stk.cqa.reading import read_pairs as read_pairs
from stk.cqa.reading import read_threads as read_threads
from stk.cqa.reading import read_topics as read_topics
from stk.cqa.search.index import QuestionIndex as QuestionIndex
from stk.cqa.topics.classifier import TopicClassifier as TopicClassifier
from stk.formats.reading import read_examples as read_examples
from stk.formats.reading import read_labelled_trees as read_labelled_trees
from stk.formats.reading import read_trees as read_trees
from stk.formats.reading import write_trees as write_trees
from stk.kernels.adapters import KernelTransformer as KernelTransformer
from stk.kernels.base import Kernel as Kernel
from stk.kernels.combinations import PairKernel as PairKernel
from stk.kernels.combinations import PreferenceKernel as PreferenceKernel
from stk.kernels.documents import DocumentKernel as DocumentKernel
from stk.kernels.gaussian_process import GaussianProcessKernel as GaussianProcessKernel
from stk.kernels.geometry import NormalizedKernel as NormalizedKernel
from stk.kernels.geometry import RBFKernel as RBFKernel
from stk.kernels.nystroem import TreeNystroem as TreeNystroem
from stk.kernels.similar_words import SemanticTreeKernel as SemanticTreeKernel
from stk.kernels.similar_words import SmoothedPartialTreeKernel as SmoothedPartialTreeKernel
from stk.kernels.tree_kernels import PartialTreeKernel as PartialTreeKernel
from stk.kernels.tree_kernels import SubsetTreeKernel as SubsetTreeKernel
from stk.kernels.tree_kernels import SubtreeKernel as SubtreeKernel
from stk.kernels.vector_kernel import VectorKernel as VectorKernel
from stk.learning.model import load as load
from stk.learning.ranking_scores import ranking_scores as ranking_scores
from stk.parsing.parser import Parser as Parser
from stk.parsing.path_enclosed import PathEnclosedTrees as PathEnclosedTrees
from stk.parsing.relational import RelationalTrees as RelationalTrees
from stk.trees.conversions import as_tree as as_tree
from stk.trees.tree import Tree as Tree
from stk.utils.cluster import on_cluster as on_cluster

__all__: list[str]
__version__: str
