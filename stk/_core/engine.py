"""Drives the compiled loop: indexes trees, shares the matrix out among threads, and normalises.

Values are computed in doubles. A tree is *extreme* if its value with itself comes near the ends of a double's range,
and its rows and columns are then computed in `Wide` numbers, which have an exponent of their own.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from stk._core._forest import Forest, Grouping
from stk._core._tile import Tile
from stk._core.wide_numbers import WIDE, as_doubles, inverse_roots, ones, product
from stk._kernel import WIDTHS, Loop
from stk.lexicon.similarity import Lexicon, Vocabulary
from stk.lexicon.tags import tag_kind
from stk.trees.tree import Tree
from stk.utils.errors import KernelOverflowError, argument, parameter
from stk.utils.memory import check_fits
from stk.utils.threads import Cancelled, Job, run_all

WIDTH = WIDTHS[-1]  # of the vector instructions in use
LARGEST_TREE = 5_000_000  # nodes
TILE_NODES = 131_072  # smaller tiles repeat the work on each row, and larger ones fall out of the cache
TASK_NODES = 6_144  # of the rows that a thread takes at once
_SMALLEST_TASK = 256
_PAIRS_WORTH_A_THREAD = 40_000_000  # of nodes

_SAFE_VALUE = 1e150  # this and its inverse bound the values of trees that are not extreme
_SAFE_CONSTANT = 1e30  # past this or its inverse, a product of a few constants may already leave a double's range

_NO_POSITIONS = np.empty(0, np.intp)
_tag_kind = lru_cache(maxsize=1024)(tag_kind)


class Constants(NamedTuple):
    """The numbers in a kernel's recurrence.

    Attributes
    ----------
    lam : float
        The weight of a production, or in the partial-tree kernel the decay with a sequence's length.
    mu : float
        The weight of a node, in the partial-tree kernel only.
    sigma : float
        The weight of ending a fragment at an inner node, in the other kernels only.
    word : float
        The factor for two equal words, which in the partial-tree kernel is the terminal factor.
    leaf : float
        What a pair of leaves counts for in the sum.
    """

    lam: float
    mu: float = 1.0
    sigma: float = 1.0
    word: float = 1.0
    leaf: float = 1.0


@dataclass(eq=False)
class PreparedTrees:
    """Trees that are ready to be rows and, if they have tiles, columns."""

    trees: list[Tree]
    forest: Forest
    tiles: list[Tile]
    self_values: np.ndarray  # each tree's raw value with itself, in wide numbers
    scales: np.ndarray  # what normalises it, in wide numbers
    extreme: np.ndarray  # the positions of the extreme trees
    null: np.ndarray  # the positions of the trees that have no fragment

    def __len__(self) -> int:
        return len(self.trees)


def _cut(forest: Forest, nodes: int) -> list[tuple[int, int]]:
    """Cut a forest into even runs of trees with at most about this many nodes."""
    if forest.n_nodes == 0:
        return []
    if forest.n_nodes <= nodes:
        return [(0, len(forest))]
    even_starts = np.linspace(0, forest.n_nodes, ceil(forest.n_nodes / nodes) + 1)
    cuts = np.unique(forest.starts.searchsorted(even_starts))
    return list(pairwise(cuts.tolist()))


def _index(forest: Forest, begin: int, end: int, _: Cancelled) -> Tile:
    return Tile.of(forest, begin, end)


def _indexing_jobs(forest: Forest) -> list[Job[Tile]]:
    return [partial(_index, forest, begin, end) for begin, end in _cut(forest, TILE_NODES)]


def _match_null_trees(rows: PreparedTrees, columns: PreparedTrees, out: np.ndarray) -> None:
    """A tree with no fragment has the normalised value 1 with an equal tree."""
    columns_of = defaultdict(list)
    for column in columns.null:
        columns_of[columns.trees[column]].append(column)
    for row in rows.null:
        out[row, columns_of[rows.trees[row]]] = 1


@dataclass
class Engine:
    """One kernel's settings. It holds no trees, and several threads may share it.

    Attributes
    ----------
    constants : Constants
    grouping : Grouping
        What two nodes must share to match, which also chooses the recurrence.
    normalize : bool
    threads : int
    depth_decay : float
        Two nodes weigh this to the power of the mean of their depths.
    lexicon : Lexicon or None
        The similarity of words. Without it only equal words match.
    """

    constants: Constants
    grouping: Grouping
    normalize: bool
    threads: int
    depth_decay: float = 1.0
    lexicon: Lexicon | None = None
    _idle_loops: list[Loop] = field(default_factory=list)

    def prepare(self, trees: list[Tree], columns: PreparedTrees | None = None, index: bool = True) -> PreparedTrees:
        """Make trees ready to be rows against `columns`. Without those, `index` them to be columns themselves."""
        forest = self._forest(trees, columns)
        self_values = np.empty(len(trees), WIDE)
        indexing = _indexing_jobs(forest) if index and columns is None else []
        pairing = self._pair_jobs(forest, forest, self_values, wide=self._is_always_wide)
        results: list[Any] = run_all([*indexing, *pairing], self.threads if len(pairing) > 1 else 1)
        tiles = results[: len(indexing)]

        extreme, null = self._settle_extreme_values(trees, self_values)
        scales = inverse_roots(self_values) if self.normalize else ones(len(trees))
        return PreparedTrees(trees, forest, tiles, self_values, scales, extreme, null)

    def gram(self, rows: PreparedTrees, columns: PreparedTrees) -> np.ndarray:
        """Return the matrix. If `rows` is `columns`, only half of it is computed."""
        check_fits((len(rows), len(columns)), np.float64)
        if len(rows.extreme) == len(rows) or len(columns.extreme) == len(columns):
            out = self._fill(rows, columns, wide=True)
        else:
            out = self._fill(rows, columns, wide=False)
            self._refill_extreme(rows, columns, out)
        if rows is columns:
            np.fill_diagonal(out, 1 if self.normalize else self._raw_diagonal(rows))
        if self.normalize and len(rows.null) and len(columns.null):
            _match_null_trees(rows, columns, out)
        if not self.normalize and (len(rows.extreme) or len(columns.extreme)):
            self._check_finite(out)
        return out

    def paired(self, first: list[Tree], second: list[Tree]) -> np.ndarray:
        """Return the value of each tree of `first` with the tree of `second` at the same position."""
        columns = self.prepare(second, index=False)
        rows = self.prepare(first, columns)
        values = self._pairs(rows.forest, columns.forest, wide=self._is_always_wide)
        extreme = np.union1d(rows.extreme, columns.extreme)
        if len(extreme) and not self._is_always_wide:
            extreme_rows = self._forest([first[i] for i in extreme], columns)
            extreme_columns = self._forest([second[i] for i in extreme])
            values[extreme] = self._pairs(extreme_rows, extreme_columns, wide=True)
        out = as_doubles(product(values, rows.scales, columns.scales))
        if self.normalize:
            out[[i for i in rows.null if first[i] == second[i]]] = 1
        self._check_finite(out)
        return out

    def diag(self, trees: list[Tree]) -> np.ndarray:
        """Return each tree's value with itself."""
        if self.normalize:
            return np.ones(len(trees))
        return self._raw_diagonal(self.prepare(trees, index=False))

    def shares(self, tree: Tree, columns: PreparedTrees, weights: np.ndarray) -> np.ndarray:
        """Return what each node, in post-order, gives to `weights` times the tree's row of the matrix."""
        row = self.prepare([tree], columns)
        out = np.zeros(tree.n_nodes)
        if len(row.null):
            out[-1] = self.gram(row, columns)[0] @ weights
            return out

        factors = product(columns.scales, row.scales)
        factors["fraction"] *= weights
        wide = bool(len(row.extreme) or len(columns.extreme))
        shares = np.zeros(row.forest.n_nodes)
        run_all([self._job(Loop.attribute, row.forest, tile, factors, shares, wide) for tile in columns.tiles], 1)

        is_in_forest = np.ones(tree.n_nodes, bool)
        if row.forest.merges_leaves:  # then a pre-terminal has its leaf's share
            arities = np.asarray(tree.arities)
            is_in_forest[:-1] = (arities[:-1] != 0) | (arities[1:] != 1)
        out[is_in_forest] = shares
        return out

    @cached_property
    def _is_always_wide(self) -> bool:
        constants = (*self.constants, self.depth_decay)
        return not all(1 / _SAFE_CONSTANT <= constant <= _SAFE_CONSTANT for constant in constants if constant)

    def _forest(self, trees: list[Tree], columns: PreparedTrees | None = None) -> Forest:
        """Read trees, and relate their words to each other and to those of `columns`."""
        counts_leaves = self.constants.leaf > 0
        forest = Forest(trees, self.grouping, counts_leaves, self.depth_decay, _tag_kind if self.lexicon else None)
        if forest.n_nodes > LARGEST_TREE:
            sizes = np.diff(forest.starts)
            if sizes.max() > LARGEST_TREE:
                raise ValueError(
                    f"tree {sizes.argmax()} has {sizes.max():,} nodes and the limit is {LARGEST_TREE:,}; "
                    "compare its parts"
                )
        if self.lexicon:
            forest.vocabulary = Vocabulary(self.lexicon, forest.terms)
            forest.relate(*forest.vocabulary.relations(None if columns is None else columns.forest.vocabulary))
        return forest

    def _job(self, method: Callable[..., None], *arguments: Any) -> Job[None]:
        """Wrap a call of one of `Loop`'s methods, so that it finds a loop that no other thread is using."""

        def job(cancelled: Cancelled) -> None:
            try:
                loop = self._idle_loops.pop()
            except IndexError:
                loop = Loop(*self.constants, WIDTH)
            method(loop, *arguments, cancelled)
            self._idle_loops.append(loop)  # not after an exception, which leaves its memory dirty

        return job

    def _pair_jobs(self, rows: Forest, columns: Forest, out: np.ndarray, wide: bool) -> list[Job[None]]:
        tasks = _cut(rows, TASK_NODES)
        return [self._job(Loop.pairs, rows, columns, begin, end, out, wide) for begin, end in tasks]

    def _pairs(self, rows: Forest, columns: Forest, wide: bool) -> np.ndarray:
        """The raw values of the trees at equal positions."""
        out = np.empty(len(rows), WIDE)
        run_all(self._pair_jobs(rows, columns, out, wide), self.threads)
        return out

    def _settle_extreme_values(self, trees: list[Tree], self_values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Compute again the self-values that doubles cannot hold. Return the extreme trees, and the null ones."""
        if self._is_always_wide:
            suspects = np.arange(len(trees))
        else:
            fractions = self_values["fraction"]
            is_safe = (fractions > 1 / _SAFE_VALUE) & (fractions < _SAFE_VALUE)
            if is_safe.all():
                return _NO_POSITIONS, _NO_POSITIONS
            suspects = np.flatnonzero(~is_safe)
            forest = self._forest([trees[i] for i in suspects])
            self_values[suspects] = self._pairs(forest, forest, wide=True)
        is_null = self_values["fraction"][suspects] == 0
        null = suspects[is_null]
        # In doubles, constants past the safe ones could give even a null tree NaN.
        return (suspects if self._is_always_wide else suspects[~is_null]), null

    def _fill(self, rows: PreparedTrees, columns: PreparedTrees, wide: bool) -> np.ndarray:
        """The matrix in one kind of number. If it is symmetric, its diagonal is left unset."""
        out = np.empty((len(rows), len(columns)))
        symmetric = rows is columns
        row_nodes = rows.forest.n_nodes
        threads = self.threads if row_nodes * columns.forest.n_nodes >= _PAIRS_WORTH_A_THREAD else 1
        task_nodes = row_nodes
        if threads > 1:  # several tasks a thread, so that all end at about the same time
            task_nodes = min(TASK_NODES, max(row_nodes // (4 * threads), _SMALLEST_TASK))
        tasks = _cut(rows.forest, task_nodes)
        jobs = [
            self._job(Loop.fill, rows.forest, begin, end, tile, rows.scales, columns.scales, out, symmetric, wide)
            for tile in columns.tiles
            for begin, end in reversed(tasks)  # in a triangle the last rows are the longest
            if not symmetric or tile.first_tree < end
        ]
        run_all(jobs, threads)
        return out

    def _refill_extreme(self, rows: PreparedTrees, columns: PreparedTrees, out: np.ndarray) -> None:
        if len(rows.extreme):
            out[rows.extreme] = self._fill(self._extreme_part(rows, columns), columns, wide=True)
        if len(columns.extreme) and rows is columns:
            out[:, rows.extreme] = out[rows.extreme].T
        elif len(columns.extreme):
            out[:, columns.extreme] = self._fill(rows, self._extreme_part(columns), wide=True)

    def _extreme_part(self, whole: PreparedTrees, columns: PreparedTrees | None = None) -> PreparedTrees:
        """The extreme trees alone, as rows against `columns`, or else as columns."""
        trees = [whole.trees[i] for i in whole.extreme]
        forest = self._forest(trees, columns)
        tiles = run_all(_indexing_jobs(forest), self.threads) if columns is None else []
        self_values = whole.self_values[whole.extreme]
        scales = whole.scales[whole.extreme]
        return PreparedTrees(trees, forest, tiles, self_values, scales, np.arange(len(trees)), _NO_POSITIONS)

    def _raw_diagonal(self, prepared: PreparedTrees) -> np.ndarray:
        diagonal = as_doubles(prepared.self_values)
        self._check_finite(diagonal)
        return diagonal

    def _check_finite(self, values: np.ndarray) -> None:
        if values.size and values.max() == np.inf:
            place = np.unravel_index(values.argmax(), values.shape)
            raise KernelOverflowError(
                f"the kernel of tree {place[0]} with tree {place[-1]} is past the range of a double; "
                f"lower {parameter('lam')} (now {self.constants.lam:g}), or use {argument('normalize', True)}, "
                "which works at any size"
            )
