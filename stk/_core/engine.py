"""Drives the compiled loop: indexes trees, cuts the matrix into tiles, and normalises.

Values are computed in doubles. The rows and columns of trees whose self-kernels come near the ends of a
double's range are then computed again in `Wide` numbers.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stk._core._forest import Forest, Grouping
from stk._core._tile import Tile
from stk._kernel import Loop
from stk.lexicon.similarity import Lexicon
from stk.lexicon.tags import Term, tag_kind
from stk.trees.tree import Tree
from stk.utils.errors import KernelOverflowError
from stk.utils.memory import check_fits
from stk.utils.threads import Cancelled, Job, run_all

WIDE = np.dtype([("fraction", np.float64), ("exponent", np.int64)])
LARGEST_TREE = 5_000_000  # nodes
TILE_NODES = 131_072  # smaller tiles repeat the work on each row; larger ones fall out of the cache
TASK_NODES = 6_144
_PAIRS_WORTH_A_THREAD = 20_000_000  # of nodes
_SAFE_VALUE = 1e150


class Constants(NamedTuple):
    """The arguments of `Loop`."""

    lam: float
    mu: float = 1.0
    sigma: float = 1.0
    word: float = 1.0
    leaf: float = 1.0


def _runs(forest: Forest, nodes: int) -> list[tuple[int, int]]:
    """Cut a forest into even runs of trees with at most about this many nodes."""
    total = int(forest.starts[-1])
    if total <= nodes:
        return [(0, len(forest))] if total else []
    cuts = forest.starts.searchsorted(np.linspace(0, total, -(-total // nodes) + 1))
    return list(pairwise(np.unique(cuts).tolist()))


def _tile(forest: Forest, run: tuple[int, int], _: Cancelled) -> Tile:
    return Tile.of(forest, *run)


def _is_extreme(values: np.ndarray) -> np.ndarray:
    return ~((values["exponent"] == 0) & (values["fraction"] > 1 / _SAFE_VALUE) & (values["fraction"] < _SAFE_VALUE))


def _as_doubles(fractions: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.ldexp(fractions, exponents.clip(-4096, 4096).astype(np.intc))


class Corpus(NamedTuple):
    """Trees that are ready to be rows and, if they have tiles, columns."""

    trees: list[Tree]
    forest: Forest
    tiles: list[Tile]
    own: np.ndarray  # each tree's raw value with itself
    scales: np.ndarray  # what normalises it
    extreme: np.ndarray  # positions of the trees that need wide numbers
    null: np.ndarray  # positions of the trees that have no fragment


@dataclass
class Engine:
    """One kernel's settings. It holds no trees, and several threads may share it."""

    constants: Constants
    grouping: Grouping
    normalize: bool
    threads: int
    depth_decay: float = 1.0
    lexicon: Lexicon | None = None
    _idle_loops: list[Loop] = field(default_factory=list)

    def _forest(self, trees: list[Tree], others: Sequence[Term] = (), every_node: bool = False) -> Forest:
        leaves, word_class = self.constants.leaf > 0, tag_kind if self.lexicon else None
        forest = Forest(trees, self.grouping, leaves, self.depth_decay, word_class, every_node)
        if forest.starts[-1] > LARGEST_TREE and (sizes := np.diff(forest.starts)).max() > LARGEST_TREE:
            raise ValueError(
                f"tree {sizes.argmax()} has {sizes.max():,} nodes and the limit is {LARGEST_TREE:,}; compare its parts"
            )
        if self.lexicon:
            forest.relate(*self.lexicon.relations(forest.terms, others))
        return forest

    def _job(self, method: Callable[..., None], *arguments: Any) -> Job[None]:
        def job(cancelled: Cancelled) -> None:
            try:
                loop = self._idle_loops.pop()
            except IndexError:
                loop = Loop(*self.constants)
            method(loop, *arguments, cancelled)
            self._idle_loops.append(loop)  # not after an exception, which leaves its memory dirty

        return job

    def _pairs(self, rows: Forest, columns: Forest, wide: bool, index: bool = False) -> tuple[np.ndarray, list[Tile]]:
        """Raw values of the trees at equal positions. Meanwhile other threads can index the columns."""
        out = np.empty(len(rows), WIDE)
        tiles = [partial(_tile, columns, run) for run in _runs(columns, TILE_NODES)] if index else []
        pairs = [self._job(Loop.pairs, rows, columns, *run, out, wide) for run in _runs(rows, TASK_NODES)]
        results: list[Any] = run_all([*tiles, *pairs], self.threads if len(pairs) > 1 else 1)
        return out, results[: len(tiles)]

    def prepare(self, trees: list[Tree], columns: Corpus | None = None, index: bool = True) -> Corpus:
        """Make trees ready to be rows against `columns`. Without those, index them to be columns themselves."""
        forest = self._forest(trees, columns.forest.terms if columns else ())
        own, tiles = self._pairs(forest, forest, wide=False, index=index and not columns)
        null = extreme = _is_extreme(own).nonzero()[0]
        if len(extreme):
            again = self._forest([trees[i] for i in extreme])
            own[extreme] = self._pairs(again, again, wide=True)[0]
            is_zero = own["fraction"][extreme] == 0
            null, extreme = extreme[is_zero], extreme[~is_zero]
        scales = np.zeros(len(trees), WIDE)
        scales["fraction"] = 1
        if self.normalize:
            scales["fraction"] /= np.sqrt(np.ldexp(own["fraction"], own["exponent"] % 2) + (own["fraction"] == 0))
            scales["exponent"] = -(own["exponent"] // 2)
        return Corpus(trees, forest, tiles, own, scales, extreme, null)

    def _fill(self, rows: Corpus, columns: Corpus, wide: bool) -> np.ndarray:
        out, symmetric = np.empty((len(rows.trees), len(columns.trees))), rows is columns
        nodes = int(rows.forest.starts[-1])
        threads = self.threads if nodes * int(columns.forest.starts[-1]) >= _PAIRS_WORTH_A_THREAD else 1
        runs = _runs(rows.forest, min(TASK_NODES, max(nodes // (4 * threads), 256)) if threads > 1 else nodes)
        jobs = [
            self._job(Loop.fill, rows.forest, begin, end, tile, rows.scales, columns.scales, out, symmetric, wide)
            for tile in columns.tiles
            for begin, end in reversed(runs)  # in a triangle the last rows are the longest
            if not symmetric or tile.first_tree < end
        ]
        run_all(jobs, threads)
        return out

    def _part(self, corpus: Corpus, positions: np.ndarray, columns: Corpus | None = None) -> Corpus:
        trees, none = [corpus.trees[i] for i in positions], positions[:0]
        forest = self._forest(trees, columns.forest.terms if columns else ())
        tiles = [] if columns else [Tile.of(forest, *run) for run in _runs(forest, TILE_NODES)]
        return Corpus(trees, forest, tiles, corpus.own[positions], corpus.scales[positions], none, none)

    def gram(self, rows: Corpus, columns: Corpus) -> np.ndarray:
        check_fits((len(rows.trees), len(columns.trees)), np.float64)
        out = self._fill(rows, columns, wide=False)
        if len(rows.extreme) and (len(rows.trees) > 1 or rows is not columns):
            out[rows.extreme] = self._fill(self._part(rows, rows.extreme, columns), columns, wide=True)
        if rows is columns:
            out[:, rows.extreme] = out[rows.extreme].T
            np.fill_diagonal(out, 1 if self.normalize else self._raw_diagonal(rows))
        elif len(columns.extreme):
            out[:, columns.extreme] = self._fill(rows, self._part(columns, columns.extreme), wide=True)
        if self.normalize and len(rows.null) and len(columns.null):
            equal = defaultdict(list)
            for column in columns.null:
                equal[columns.trees[column]].append(column)
            for row in rows.null:
                out[row, equal[rows.trees[row]]] = 1
        if not self.normalize and (len(rows.extreme) or len(columns.extreme)):
            self._check_finite(out)
        return out

    def paired(self, first: list[Tree], second: list[Tree]) -> np.ndarray:
        columns = self.prepare(second, index=False)
        rows = self.prepare(first, columns)
        values = self._pairs(rows.forest, columns.forest, wide=False)[0]
        extreme = np.union1d(rows.extreme, columns.extreme)
        if len(extreme):
            forests = (self._part(corpus, extreme, columns).forest for corpus in (rows, columns))
            values[extreme] = self._pairs(next(forests), next(forests), wide=True)[0]
        out = _as_doubles(
            values["fraction"] * rows.scales["fraction"] * columns.scales["fraction"],
            values["exponent"] + rows.scales["exponent"] + columns.scales["exponent"],
        )
        if self.normalize:
            out[[i for i in rows.null if first[i] == second[i]]] = 1
        return self._check_finite(out)

    def diag(self, trees: list[Tree]) -> np.ndarray:
        return np.ones(len(trees)) if self.normalize else self._raw_diagonal(self.prepare(trees, index=False))

    def _raw_diagonal(self, corpus: Corpus) -> np.ndarray:
        return self._check_finite(_as_doubles(corpus.own["fraction"], corpus.own["exponent"]))

    def shares(self, tree: Tree, columns: Corpus, weights: np.ndarray) -> np.ndarray:
        """What each node, in post-order, gives to `weights` times the tree's row of the matrix."""
        row, out = self.prepare([tree], columns), np.zeros(tree.n_nodes)
        if len(row.null):
            out[-1] = self.gram(row, columns)[0] @ weights
            return out
        scaled = np.empty(len(weights), WIDE)
        scaled["fraction"] = weights * columns.scales["fraction"] * row.scales["fraction"]
        scaled["exponent"] = columns.scales["exponent"] + row.scales["exponent"]
        forest = self._forest([tree], columns.forest.terms, every_node=True)
        run_all([self._job(Loop.attribute, forest, tile, scaled, out) for tile in columns.tiles], threads=1)
        return out

    def _check_finite(self, values: np.ndarray) -> np.ndarray:
        if values.size and values.max() == np.inf:
            place = np.unravel_index(values.argmax(), values.shape)
            raise KernelOverflowError(
                f"the kernel of tree {place[0]} with tree {place[-1]} is past the range of a double; "
                f"lower lam (now {self.constants.lam:g}), or use normalize=True, which works at any size"
            )
        return values
