"""The tree kernels in which only equal words match, and the base of all. docs/kernels.md has their formulas."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from stk._core._forest import Grouping
from stk._core.engine import Constants, Engine
from stk._core.fragments import Fragment, heaviest_fragments
from stk.kernels.base import Kernel
from stk.kernels.prepared import Prepared
from stk.lexicon.similarity import Lexicon
from stk.trees.conversions import as_tree, as_trees
from stk.utils.checks import (
    Constraints,
    check_number,
    check_parameters,
    check_positive,
)
from stk.utils.threads import worker_count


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
