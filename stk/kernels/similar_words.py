"""The tree kernels in which similar words match. docs/kernels.md has their formulas."""

from collections.abc import Iterable
from typing import Any, ClassVar

from stk._core._forest import Grouping
from stk._core.engine import Engine
from stk.kernels.tree_kernels import PartialTreeKernel, TreeKernel
from stk.lexicon.classes import ClassSource, load_classes
from stk.lexicon.similarity import Lexicon
from stk.lexicon.vectors import VectorSource, load_vectors
from stk.utils.checks import (
    Constraints,
    check_choice,
    check_number,
    check_positive,
    check_share,
    feature_names,
)

WORD_FEATURES = ("classes", "wordnet")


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
