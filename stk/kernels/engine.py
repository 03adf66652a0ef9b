"""Drives the compiled loop: indexes trees, cuts the matrix into tiles, and normalises.

Values are computed in doubles. The rows and columns of trees whose self-kernels come near the ends of a
double's range are then computed again in `Wide` numbers.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stk._kernel import Loop
from stk.kernels.threads import Cancelled, run_all
from stk.lexicon.similarity import Lexicon
from stk.lexicon.tags import Term, tag_kind
from stk.trees._forest import Forest, Grouping
from stk.trees._tile import Tile
from stk.trees.tree import Tree

WIDE = np.dtype([("fraction", np.float64), ("exponent", np.int64)])
TILE_NODES = 131_072  # smaller tiles repeat the work on each row; larger ones fall out of the cache
TASK_NODES = 8_192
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


def _is_extreme(values: np.ndarray) -> np.ndarray:
    return ~((values["exponent"] == 0) & (values["fraction"] > 1 / _SAFE_VALUE) & (values["fraction"] < _SAFE_VALUE))


@dataclass
class Corpus:
    """Trees that are ready to be rows or columns."""

    trees: list[Tree]
    forest: Forest
    scales: np.ndarray  # what normalises each tree
    extreme: np.ndarray  # positions of the trees that need wide numbers
    null: np.ndarray  # positions of the trees that have no fragment
    tiles: list[Tile] | None = None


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

    @contextmanager
    def _loop(self) -> Iterator[Loop]:
        try:
            loop = self._idle_loops.pop()
        except IndexError:
            loop = Loop(*self.constants)
        yield loop
        self._idle_loops.append(loop)  # not after an exception, which leaves its memory dirty

    def _forest(self, trees: list[Tree], others: Sequence[Term] = (), every_node: bool = False) -> Forest:
        leaves = every_node or self.constants.leaf > 0
        forest = Forest(trees, self.grouping, leaves, self.depth_decay, self.lexicon and tag_kind)
        if self.lexicon:
            forest.relate(*self.lexicon.relations(forest.terms, others))
        return forest

    def _pairs(self, rows: Forest, columns: Forest, wide: bool) -> np.ndarray:
        out = np.empty(len(rows), WIDE)

        def work(run: tuple[int, int], cancelled: Cancelled) -> None:
            with self._loop() as loop:
                loop.pairs(rows, columns, *run, out, wide, cancelled)

        run_all(work, _runs(rows, TASK_NODES), self.threads)
        return out

    def prepare(self, trees: list[Tree], columns: Corpus | None = None) -> Corpus:
        """Index trees to be compared with each other, or with `columns`."""
        forest = self._forest(trees, columns.forest.terms if columns else ())
        own = self._pairs(forest, forest, wide=False)
        null = extreme = _is_extreme(own).nonzero()[0]
        if len(extreme):
            again = self._forest([trees[i] for i in extreme])
            own[extreme] = self._pairs(again, again, wide=True)
            is_zero = own["fraction"][extreme] == 0
            null, extreme = extreme[is_zero], extreme[~is_zero]
            own["fraction"][null] = 1
        scales = np.zeros(len(trees), WIDE)
        scales["fraction"] = 1
        if self.normalize:
            scales["fraction"] /= np.sqrt(np.ldexp(own["fraction"], own["exponent"] % 2))
            scales["exponent"] = -(own["exponent"] // 2)
        return Corpus(trees, forest, scales, extreme, null)

    def index(self, columns: Corpus) -> list[Tile]:
        if columns.tiles is None:
            runs = _runs(columns.forest, TILE_NODES)
            columns.tiles = run_all(lambda run, _: Tile.of(columns.forest, *run), runs, self.threads)
        return columns.tiles

    def _fill(self, rows: Corpus, columns: Corpus, wide: bool) -> np.ndarray:
        out, symmetric = np.empty((len(rows.trees), len(columns.trees))), rows is columns
        threads = self.threads
        if int(rows.forest.starts[-1]) * int(columns.forest.starts[-1]) < _PAIRS_WORTH_A_THREAD:
            threads = 1
        runs = _runs(rows.forest, min(TASK_NODES, max(int(rows.forest.starts[-1]) // threads, 256)))
        tasks = [
            (run, tile) for tile in self.index(columns) for run in runs if not symmetric or tile.first_tree < run[1]
        ]

        def work(task: tuple[tuple[int, int], Tile], cancelled: Cancelled) -> None:
            (begin, end), tile = task
            with self._loop() as loop:
                loop.fill(rows.forest, begin, end, tile, rows.scales, columns.scales, out, symmetric, wide, cancelled)

        run_all(work, tasks, threads)
        return out

    def _part(self, corpus: Corpus, positions: np.ndarray, columns: Corpus | None = None) -> Corpus:
        trees = [corpus.trees[i] for i in positions]
        forest = self._forest(trees, columns.forest.terms if columns else ())
        return Corpus(trees, forest, corpus.scales[positions], positions[:0], positions[:0])

    def gram(self, rows: Corpus, columns: Corpus) -> np.ndarray:
        out = self._fill(rows, columns, wide=False)
        if len(rows.extreme) and (len(rows.trees) > 1 or rows is not columns):
            out[rows.extreme] = self._fill(self._part(rows, rows.extreme, columns), columns, wide=True)
        if rows is columns:
            out[:, rows.extreme] = out[rows.extreme].T
            np.fill_diagonal(out, self.diag(rows.trees))
        elif len(columns.extreme):
            out[:, columns.extreme] = self._fill(rows, self._part(columns, columns.extreme), wide=True)
        if self.normalize and len(rows.null) and len(columns.null):
            equal = defaultdict(list)
            for column in columns.null:
                equal[columns.trees[column]].append(column)
            for row in rows.null:
                out[row, equal[rows.trees[row]]] = 1
        if not self.normalize and (len(rows.extreme) or len(columns.extreme)) and out.size and out.max() == np.inf:
            raise self._overflow(*np.unravel_index(out.argmax(), out.shape))
        return out

    def paired(self, rows: Corpus, columns: Corpus) -> np.ndarray:
        values = self._pairs(rows.forest, columns.forest, wide=False)
        extreme = np.union1d(rows.extreme, columns.extreme)
        if len(extreme):
            part = self._part(columns, extreme)
            values[extreme] = self._pairs(self._part(rows, extreme, part).forest, part.forest, wide=True)
        with np.errstate(over="ignore"):
            out = np.ldexp(
                values["fraction"] * rows.scales["fraction"] * columns.scales["fraction"],
                (values["exponent"] + rows.scales["exponent"] + columns.scales["exponent"])
                .clip(-4096, 4096)
                .astype(np.intc),
            )
        if self.normalize:
            out[[i for i in rows.null if rows.trees[i] == columns.trees[i]]] = 1
        elif len(out) and out.max() == np.inf:
            raise self._overflow(out.argmax(), out.argmax())
        return out

    def diag(self, trees: list[Tree]) -> np.ndarray:
        if self.normalize:
            return np.ones(len(trees))
        corpus = self.prepare(trees)
        return self.paired(corpus, corpus)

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
        for tile in self.index(columns):
            with self._loop() as loop:
                loop.attribute(forest, tile, scaled, out, bool)
        return out

    def _overflow(self, row: np.integer, column: np.integer) -> OverflowError:
        return KernelOverflowError(
            f"the kernel of tree {row} with tree {column} is past the range of a double; "
            f"lower lam (now {self.constants.lam:g}), or use normalize=True, which works at any size"
        )


class KernelOverflowError(OverflowError, ValueError):
    """An unnormalised value is too large for a double."""
