"""The tree kernels. docs/kernels.md has their formulas."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from stk._core._forest import Grouping
from stk._core.engine import Constants, Engine
from stk._core.fragments import Fragment, heaviest_fragments
from stk.kernels.base import Kernel, Prepared, check_same_length
from stk.lexicon.classes import ClassSource, load_classes
from stk.lexicon.similarity import Lexicon
from stk.lexicon.vectors import VectorSource, load_vectors
from stk.trees.conversions import as_tree, as_trees
from stk.utils.checks import check_choice, check_number, feature_names
from stk.utils.threads import worker_count

WORD_FEATURES = ("classes", "wordnet")


class IndexedTrees(Prepared):
    def __init__(self, kernel: "TreeKernel", examples: Any) -> None:
        super().__init__(kernel, as_trees(examples))
        self.engine = kernel.engine()
        self.columns = self.engine.prepare(self.examples)

    def __call__(self, X: Any) -> np.ndarray:
        return self.engine.gram(self.engine.prepare(as_trees(X), self.columns), self.columns)

    def between(self, rows: Any) -> np.ndarray:
        if rows is not self and self.engine.lexicon and self.engine.lexicon.vectors is not None:
            return self(rows.examples)  # a row's words list their neighbours among the columns' own
        return self.engine.gram(rows.columns, self.columns)


class TreeKernel(Kernel):
    """A kernel that the compiled loop computes. Its examples are anything that `as_tree` accepts."""

    lam: float
    normalize: bool
    n_jobs: int | None

    @abstractmethod
    def engine(self) -> Engine:
        """The checked parameters, with word lists and vectors loaded."""

    def _engine(
        self, grouping: Grouping, decay: float = 1, lexicon: Lexicon | None = None, **constants: float
    ) -> Engine:
        lam = check_number("lam", self.lam, positive=True)
        threads = worker_count(self.n_jobs)
        return Engine(Constants(lam, **constants), grouping, bool(self.normalize), threads, decay, lexicon)

    def _whole(self, X: Any, Y: Any) -> np.ndarray:
        columns = self.against(X if Y is None else Y)
        return columns.between(columns) if Y is None else columns(X)

    def against(self, Y: Any) -> IndexedTrees:
        return IndexedTrees(self, Y)

    def reads_trees(self) -> bool:
        return True

    def paired(self, X: Any, Y: Any) -> np.ndarray:
        if X is Y:
            return self.diag(X)
        first, second = as_trees(X), as_trees(Y)
        check_same_length(len(first), len(second))
        return self.engine().paired(first, second)

    def diag(self, X: Any) -> np.ndarray:
        return self.engine().diag(as_trees(X))

    def fragments(self, a: Any, b: Any, top: int = 10) -> list[Fragment]:
        """The heaviest fragments that two trees share, with `a`'s words. The weights of all of them sum to K(a, b)."""
        engine = self.engine()
        return heaviest_fragments(engine, as_tree(a), engine.prepare([as_tree(b)]), np.ones(1), top)


class SubsetTreeKernel(TreeKernel):
    """Collins and Duffy's kernel: shared fragments of whole productions, each weighing `lam` a production.

    `leaves=True` adds `lam` for each pair of equal leaves.
    """

    _sigma = 1.0

    def __init__(
        self, lam: float = 0.4, *, leaves: bool = False, normalize: bool = True, n_jobs: int | None = -1
    ) -> None:
        self.lam = lam
        self.leaves = leaves
        self.normalize = normalize
        self.n_jobs = n_jobs

    def engine(self) -> Engine:
        grouping = Grouping.BY_PRODUCTION if self._sigma else Grouping.BY_SUBTREE
        return self._engine(grouping, sigma=self._sigma, leaf=self.lam if self.leaves else 0)


class SubtreeKernel(SubsetTreeKernel):
    """The subset-tree kernel restricted to fragments that reach down to the leaves."""

    _sigma = 0.0


class PartialTreeKernel(TreeKernel):
    """Moschitti's kernel: shared fragments whose nodes may keep any subsequence of their children.

    `mu` weighs each node of a fragment, `lam` the length of child sequences with their gaps, and
    `terminal_factor` a pair of equal leaves.
    """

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

    def _lexicon(self) -> Lexicon | None:
        return None

    def engine(self) -> Engine:
        mu, word = check_number("mu", self.mu, positive=True), check_number("terminal_factor", self.terminal_factor)
        return self._engine(Grouping.BY_LABEL, lexicon=self._lexicon(), mu=mu, word=word)


class SimilarWords(TreeKernel):
    """The parameters of word similarity, which the semantic and the smoothed kernel share."""

    features: Iterable[str] | str
    classes: ClassSource
    vectors: VectorSource
    kappa: float
    alpha: float
    beta: float
    min_cosine: float

    def frozen(self) -> Self:
        features = feature_names(self.features)
        classes = load_classes(self.classes).lists if "classes" in features else None
        return super().frozen().set_params(features=features, classes=classes, vectors=load_vectors(self.vectors))

    def _lexicon(self) -> Lexicon | None:
        features = feature_names(self.features)
        if "ne" in features:
            raise ValueError(
                "'ne' replaces names while text is parsed, so it cannot apply to ready-made trees; "
                "leave it out, or give text to QuestionClassifier or `stk train`"
            )
        for name in features:
            check_choice("feature", name, WORD_FEATURES)
        kappa, alpha, beta, min_cosine = (
            check_number(name, getattr(self, name), at_most=1) for name in ("kappa", "alpha", "beta", "min_cosine")
        )
        if not features and self.vectors is None:
            return None
        return Lexicon(
            classes=load_classes(self.classes) if "classes" in features else None,
            vectors=load_vectors(self.vectors),
            kappa=kappa,
            alpha=alpha if "wordnet" in features else 0,
            beta=beta if "wordnet" in features else 0,
            min_cosine=min_cosine,
        )


class SemanticTreeKernel(SimilarWords):
    """The kernel of Pan, Tang, Lin and Luo: subset trees in which similar words match, weighted by depth.

    lam       weight of each production in a fragment
    mu        decay with depth: two nodes weigh mu ** (the mean of their depths)
    sigma     weight of ending a fragment at an inner node; 0 counts whole subtrees only
    gamma     similarity of equal words, and a factor of all other similarity
    kappa     similarity of words in one semantic class
    alpha     similarity of WordNet synonyms
    beta      similarity of a word and its direct WordNet hypernym
    leaves    whether pairs of leaves count by themselves
    features  any of "classes" and "wordnet"
    classes   a folder of word lists, or a mapping from name to words, in place of the shipped lists
    vectors   a file or mapping of word vectors; words also match by a cosine above `min_cosine`
    """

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
        return self._engine(
            Grouping.BY_PRODUCTION,
            check_number("mu", self.mu, positive=True),
            self._lexicon(),
            sigma=check_number("sigma", self.sigma),
            word=check_number("gamma", self.gamma, positive=True),
            leaf=1 if self.leaves else 0,
        )


class SmoothedPartialTreeKernel(SimilarWords, PartialTreeKernel):
    """The kernel of Croce, Moschitti and Basili: partial trees in which word nodes match by similarity.

    Word nodes are the leaves, and any node marked LEX##. The parameters of similarity are `SemanticTreeKernel`'s.
    """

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
