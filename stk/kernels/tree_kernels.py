"""The tree kernels. docs/kernels.md has their formulas."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from stk._core._forest import Grouping
from stk._core.engine import Constants, Engine
from stk._core.fragments import Fragment, heaviest_fragments
from stk.kernels.base import Kernel
from stk.kernels.prepared import Prepared
from stk.lexicon.classes import ClassSource, load_classes
from stk.lexicon.similarity import Lexicon
from stk.lexicon.vectors import VectorSource, load_vectors
from stk.trees.conversions import as_tree, as_trees
from stk.utils.checks import (
    Constraints,
    check_choice,
    check_number,
    check_parameters,
    check_positive,
    check_share,
    feature_names,
)
from stk.utils.threads import worker_count

WORD_FEATURES = ("classes", "wordnet")


class IndexedTrees(Prepared):
    """Trees in the index of the compiled loop."""

    def __init__(self, kernel: "TreeKernel", examples: Any) -> None:
        super().__init__(kernel, examples)
        self.engine = kernel.engine()
        self.columns = self.engine.prepare(self.examples)

    def __call__(self, X: Any) -> np.ndarray:
        """The rows of these trees."""
        rows = self.engine.prepare(as_trees(X), self.columns)
        return self.engine.gram(rows, self.columns)

    def between(self, rows: Any) -> np.ndarray:
        """The rows of trees that the same kernel has indexed, which may be these."""
        if rows is not self and self.engine.lexicon and self.engine.lexicon.vectors is not None:
            return self(rows.examples)  # a row's words list their neighbours among the columns' own
        return self.engine.gram(rows.columns, self.columns)


class TreeKernel(Kernel, ABC):
    """A kernel that the compiled loop computes. Its examples are anything that `as_tree` accepts."""

    input_type = "trees"
    lam: float
    normalize: bool
    n_jobs: int | None

    @abstractmethod
    def engine(self) -> Engine:
        """The checked parameters, with word lists and vectors loaded."""

    def _engine(self, grouping: Grouping, depth_decay: float = 1, **constants: float) -> Engine:
        check_parameters(self)
        return Engine(
            Constants(float(self.lam), **{name: float(value) for name, value in constants.items()}),
            grouping,
            normalize=bool(self.normalize),
            threads=worker_count(self.n_jobs),
            depth_decay=float(depth_decay),
            lexicon=self._lexicon(),
        )

    def _lexicon(self) -> Lexicon | None:
        """What makes different words similar, if anything does."""
        return None

    def _prepare(self, Y: Any) -> IndexedTrees:
        """Index the trees."""
        return IndexedTrees(self, Y)

    def _paired(self, X: Any, Y: Any) -> np.ndarray:
        engine = self.engine()
        return engine.diag(X) if Y is X else engine.paired(X, Y)

    def fragments(self, a: Any, b: Any, top: int = 10) -> list[Fragment]:
        """The heaviest fragments that two trees share.

        Parameters
        ----------
        a, b : tree
            Anything that `as_tree` accepts.
        top : int, default=10
            How many to give.

        Returns
        -------
        list of Fragment
            Each has its `text`, with the words of `a`, and its `weight`. The weights of all of them sum to K(a, b).

        Examples
        --------
        >>> from stk import SubsetTreeKernel
        >>> kernel = SubsetTreeKernel(lam=0.5, normalize=False)
        >>> sorted(text for text, weight in kernel.fragments("(NP (D a) (N dog))", "(NP (D a) (N cat))"))
        ['(D a)', '(NP (D a) (N))', '(NP (D) (N))']
        """
        engine = self.engine()
        return heaviest_fragments(engine, as_tree(a), engine.prepare([as_tree(b)]), np.ones(1), top)


class SubsetTreeKernel(TreeKernel):
    """Collins and Duffy's kernel, which counts shared fragments made of whole productions.

    Parameters
    ----------
    lam : float, default=0.4
        The weight of each production in a fragment. Lower values favour small fragments.
    leaves : bool, default=False
        Whether to add `lam` for each pair of equal leaves.
    normalize : bool, default=True
        Whether to divide K(a, b) by the square root of K(a, a) K(b, b).
    n_jobs : int or None, default=-1
        The number of threads; -1 is every core.

    References
    ----------
    M. Collins and N. Duffy, "Convolution Kernels for Natural Language", NIPS 2001.

    Examples
    --------
    >>> from stk import SubsetTreeKernel
    >>> SubsetTreeKernel(normalize=False).gram(["(NP (D a) (N dog))"], ["(NP (D a) (N cat))"])
    array([[0.96]])
    """

    short_name = "subset"
    _constraints: ClassVar[Constraints] = {"lam": check_positive}

    def __init__(
        self, lam: float = 0.4, *, leaves: bool = False, normalize: bool = True, n_jobs: int | None = -1
    ) -> None:
        self.lam = lam
        self.leaves = leaves
        self.normalize = normalize
        self.n_jobs = n_jobs

    def engine(self) -> Engine:
        """A fragment may end at any node."""
        return self._engine(Grouping.BY_PRODUCTION, sigma=1, leaf=self.lam if self.leaves else 0)


class SubtreeKernel(SubsetTreeKernel):
    """The subset-tree kernel restricted to fragments that reach down to the leaves.

    Parameters
    ----------
    lam, leaves, normalize, n_jobs
        As for `SubsetTreeKernel`.

    References
    ----------
    S. V. N. Vishwanathan and A. Smola, "Fast Kernels for String and Tree Matching", NIPS 2002.

    Examples
    --------
    >>> from stk import SubtreeKernel
    >>> SubtreeKernel(normalize=False).gram(["(NP (D a) (N dog))"], ["(NP (D a) (N cat))"])
    array([[0.4]])
    """

    short_name = "subtree"

    def engine(self) -> Engine:
        """No fragment ends at an inner node."""
        return self._engine(Grouping.BY_SUBTREE, sigma=0, leaf=self.lam if self.leaves else 0)


class PartialTreeKernel(TreeKernel):
    """Moschitti's kernel, which counts shared fragments whose nodes may keep any subsequence of their children.

    Parameters
    ----------
    lam : float, default=0.4
        The decay with the length of a sequence of children, gaps included.
    mu : float, default=0.4
        The weight of each node in a fragment.
    terminal_factor : float, default=1.0
        A factor for each pair of equal leaves.
    normalize : bool, default=True
        Whether to divide K(a, b) by the square root of K(a, a) K(b, b).
    n_jobs : int or None, default=-1
        The number of threads; -1 is every core.

    References
    ----------
    A. Moschitti, "Efficient Convolution Kernels for Dependency and Constituent Syntactic Trees", ECML 2006.

    Examples
    --------
    >>> from stk import PartialTreeKernel
    >>> PartialTreeKernel().gram(["(NP (D a) (N dog))"], ["(NP (D a) (A big) (N dog))"]).round(2)
    array([[0.83]])
    """

    short_name = "partial"
    _constraints: ClassVar[Constraints] = {"lam": check_positive, "mu": check_positive, "terminal_factor": check_number}

    def __init__(
        self,
        lam: float = 0.4,
        mu: float = 0.4,
        *,
        terminal_factor: float = 1.0,
        normalize: bool = True,
        n_jobs: int | None = -1,
    ) -> None:
        self.lam = lam
        self.mu = mu
        self.terminal_factor = terminal_factor
        self.normalize = normalize
        self.n_jobs = n_jobs

    def engine(self) -> Engine:
        """Nodes match by label, whatever their children."""
        return self._engine(Grouping.BY_LABEL, mu=self.mu, word=self.terminal_factor)


def _check_features(name: str, features: Any) -> None:
    for feature in feature_names(features):
        if feature == "ne":
            raise ValueError(
                "'ne' replaces names while text is parsed, so it cannot apply to ready-made trees; "
                "leave it out, or give text to QuestionClassifier or `stk train`"
            )
        check_choice("feature", feature, WORD_FEATURES)


class SimilarWords(TreeKernel):
    """The parameters of word similarity, which the semantic and the smoothed kernel share."""

    features: Iterable[str] | str
    classes: ClassSource
    vectors: VectorSource
    kappa: float
    alpha: float
    beta: float
    min_cosine: float
    _constraints: ClassVar[Constraints] = {
        "features": _check_features,
        "kappa": check_share,
        "alpha": check_share,
        "beta": check_share,
        "min_cosine": check_share,
    }

    def _frozen_parameters(self) -> dict[str, Any]:
        features = feature_names(self.features)
        classes = load_classes(self.classes).lists if "classes" in features else None
        loaded = {"features": features, "classes": classes, "vectors": load_vectors(self.vectors)}
        return super()._frozen_parameters() | loaded

    def _lexicon(self) -> Lexicon | None:
        features = feature_names(self.features)
        if not features and self.vectors is None:
            return None
        uses_wordnet = "wordnet" in features
        return Lexicon(
            classes=load_classes(self.classes) if "classes" in features else None,
            vectors=load_vectors(self.vectors),
            kappa=float(self.kappa),
            alpha=float(self.alpha) if uses_wordnet else 0,
            beta=float(self.beta) if uses_wordnet else 0,
            min_cosine=float(self.min_cosine),
        )


class SemanticTreeKernel(SimilarWords):
    """The kernel of Pan, Tang, Lin and Luo: subset trees in which similar words match, weighted by depth.

    Parameters
    ----------
    lam : float, default=0.4
        The weight of each production in a fragment.
    mu : float, default=0.65
        The decay with depth: two nodes weigh `mu` to the mean of their depths.
    sigma : float, default=0.5
        The weight of ending a fragment at an inner node. With 0 only whole subtrees count.
    gamma : float, default=1.0
        The similarity of equal words, and a factor of all other similarity.
    alpha : float, default=0.1
        The similarity of WordNet synonyms.
    beta : float, default=0.03
        The similarity of a word and its direct WordNet hypernym.
    kappa : float, default=0.6
        The similarity of words in one semantic class.
    leaves : bool, default=True
        Whether pairs of leaves count by themselves.
    features : iterable of str or str, default=("classes", "wordnet")
        Which of those two sources of similarity are used.
    classes : path or mapping, optional
        A folder or table of word lists, or a mapping from a name to its words, in place of the shipped lists.
    vectors : path, mapping or gensim object, optional
        Word vectors, by whose cosine words also match.
    min_cosine : float, default=0.5
        The cosine above which they do.
    normalize : bool, default=True
        Whether to divide K(a, b) by the square root of K(a, a) K(b, b).
    n_jobs : int or None, default=-1
        The number of threads; -1 is every core.

    References
    ----------
    Y. Pan, Y. Tang, L. Lin and Y. Luo, "Question Classification with Semantic Tree Kernel", SIGIR 2008.

    Examples
    --------
    >>> from stk import SemanticTreeKernel
    >>> SemanticTreeKernel().gram(["(NN dog)"], ["(NN dog)", "(NN cat)", "(NN city)"]).round(2)
    array([[1. , 0.6, 0. ]])
    """

    short_name = "semantic"
    _constraints: ClassVar[Constraints] = {
        "lam": check_positive,
        "mu": check_positive,
        "sigma": check_number,
        "gamma": check_positive,
        **SimilarWords._constraints,
    }

    def __init__(
        self,
        lam: float = 0.4,
        mu: float = 0.65,
        *,
        sigma: float = 0.5,
        gamma: float = 1.0,
        alpha: float = 0.1,
        beta: float = 0.03,
        kappa: float = 0.6,
        leaves: bool = True,
        features: Iterable[str] | str = WORD_FEATURES,
        classes: ClassSource = None,
        vectors: VectorSource = None,
        min_cosine: float = 0.5,
        normalize: bool = True,
        n_jobs: int | None = -1,
    ) -> None:
        self.lam = lam
        self.mu = mu
        self.sigma = sigma
        self.gamma = gamma
        self.alpha = alpha
        self.beta = beta
        self.kappa = kappa
        self.leaves = leaves
        self.features = features
        self.classes = classes
        self.vectors = vectors
        self.min_cosine = min_cosine
        self.normalize = normalize
        self.n_jobs = n_jobs

    def engine(self) -> Engine:
        """Nodes match by production, and their words by similarity."""
        leaf = 1 if self.leaves else 0
        return self._engine(Grouping.BY_PRODUCTION, self.mu, sigma=self.sigma, word=self.gamma, leaf=leaf)


class SmoothedPartialTreeKernel(SimilarWords, PartialTreeKernel):
    """The kernel of Croce, Moschitti and Basili: partial trees in which word nodes match by similarity.

    Word nodes are the leaves, and any node marked ``LEX##``.

    Parameters
    ----------
    lam, mu, terminal_factor, normalize, n_jobs
        As for `PartialTreeKernel`.
    alpha, beta, kappa, features, classes, vectors, min_cosine
        As for `SemanticTreeKernel`.

    References
    ----------
    D. Croce, A. Moschitti and R. Basili, "Structured Lexical Similarity via Convolution Kernels on Dependency
    Trees", EMNLP 2011.

    Examples
    --------
    >>> from stk import SmoothedPartialTreeKernel
    >>> SmoothedPartialTreeKernel().gram(["(NN dog)"], ["(NN cat)", "(NN city)"]).round(2)
    array([[0.77, 0.42]])
    """

    short_name = "smoothed"
    _constraints: ClassVar[Constraints] = {**PartialTreeKernel._constraints, **SimilarWords._constraints}

    def __init__(
        self,
        lam: float = 0.4,
        mu: float = 0.4,
        *,
        terminal_factor: float = 1.0,
        alpha: float = 0.1,
        beta: float = 0.03,
        kappa: float = 0.6,
        features: Iterable[str] | str = WORD_FEATURES,
        classes: ClassSource = None,
        vectors: VectorSource = None,
        min_cosine: float = 0.5,
        normalize: bool = True,
        n_jobs: int | None = -1,
    ) -> None:
        super().__init__(lam, mu, terminal_factor=terminal_factor, normalize=normalize, n_jobs=n_jobs)
        self.alpha = alpha
        self.beta = beta
        self.kappa = kappa
        self.features = features
        self.classes = classes
        self.vectors = vectors
        self.min_cosine = min_cosine
