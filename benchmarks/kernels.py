"""Times every tree kernel by corpus and size, and measures its gain from a second thread and its working memory."""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import stk
from stk.kernels.table import short_names
from stk.kernels.tree_kernels import TreeKernel

from .corpora import CORPORA, distinct_trees
from .measuring import best_seconds, duration, header, in_process, ratio, row
from .peers import baseline_seconds, speed_options, svm_light_pair_seconds

TREE_KERNELS: dict[str, Any] = {name: kind for name, kind in short_names().items() if issubclass(kind, TreeKernel)}
COLUMNS = 500  # of a rectangular matrix
BASELINE_SAMPLE = 1000  # the baseline costs the same for each pair, so its time on a sample is scaled to the size
INDEXED = 3000  # trees, for the time of one row
LARGE = 5000  # trees, for threads and memory


def _by_size(args: argparse.Namespace, corpus: str, trees: list[stk.Tree]) -> None:
    baseline = None
    if args.baseline:
        sample_pairs = BASELINE_SAMPLE * (BASELINE_SAMPLE + 1) / 2
        baseline = baseline_seconds(args.baseline, trees[:BASELINE_SAMPLE], runs=3) / sample_pairs
    for name, kind in TREE_KERNELS.items():
        kernel = kind(n_jobs=1)
        peer = svm_light_pair_seconds(args.svm_classify, kind.__name__, trees[:LARGE], args.peer_rows)
        for size in args.sizes:
            shapes = [(None, size, size * (size + 1) / 2), (trees[-COLUMNS:], COLUMNS, size * COLUMNS)]
            for columns, n_columns, pairs in shapes:
                seconds = best_seconds(partial(kernel.gram, trees[:size], columns), budget=1.5)
                ratios = [ratio(other * pairs / seconds) if other else "" for other in (baseline, peer)]
                row(corpus, name, f"{size:,} x {n_columns:,}", duration(seconds), *ratios)


def _working_memory(kind: type, trees: list[stk.Tree]) -> float:
    """The bytes that a square matrix takes on one thread, above its own."""
    setup = f"import sys, stk\ntrees = stk.read_trees(sys.argv[1])\nkernel = stk.{kind.__name__}(n_jobs=1)"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trees.mrg")
        path.write_text("".join(f"{tree}\n" for tree in trees), encoding="utf-8")
        return in_process(setup, "kernel.gram(trees)", path).grown - 8 * len(trees) ** 2


def _in_use(corpus: str, trees: list[stk.Tree]) -> None:
    for name, kind in TREE_KERNELS.items():
        one_row = best_seconds(partial(kind(n_jobs=1).against(trees[:INDEXED]), trees[-1:]), runs=200)
        one_thread = best_seconds(partial(kind(n_jobs=1).gram, trees[:LARGE]))
        two_threads = best_seconds(partial(kind(n_jobs=2).gram, trees[:LARGE]))
        memory = _working_memory(kind, trees[:LARGE])
        row(corpus, name, duration(one_row), f"{one_thread / two_threads:.2f}x", f"{memory / 1e6:.0f} MB")


def main() -> None:
    """Print the two tables."""
    options = speed_options(__doc__)
    options.add_argument("--baseline", type=Path, help="pairwise_baseline.py")
    options.add_argument("--sizes", type=int, nargs="*", default=[1, 100, 5000, 20000])
    options.add_argument("--corpora", nargs="+", choices=CORPORA, default=["questions", "sentences", "functions"])
    args = options.parse_args()
    count = max([LARGE, *args.sizes]) + COLUMNS
    corpora = {name: distinct_trees(CORPORA[name](args.data), count) for name in args.corpora}

    header("Corpus", "Kernel", "Matrix", "Time", "Faster than the baseline", "Faster than SVM-Light-TK")
    for name, trees in corpora.items():
        _by_size(args, name, trees)
    header("Corpus", "Kernel", f"One row against {INDEXED:,}", "Two threads", "Memory above the result")
    for name, trees in corpora.items():
        _in_use(name, trees)


if __name__ == "__main__":
    main()
