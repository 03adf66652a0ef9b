"""The headline times: square matrices on one thread, beside an older checkout of stk and SVM-Light-TK."""

import argparse
import math
from contextlib import ExitStack
from pathlib import Path

import stk

from .corpora import CORPORA, distinct_trees
from .kernels import TREE_KERNELS
from .measuring import duration, header, ratio, row
from .peers import GramTimer, gram_timer, speed_options, svm_light_pair_seconds


def _best_seconds(timers: list[GramTimer], kernel: str, runs: int, budget: float) -> list[float]:
    """Each checkout's least time. They take turns, so that a busy machine slows all alike."""
    best = [math.inf] * len(timers)
    spent = 0.0
    for _ in range(runs):
        results = [timer(kernel) for timer in timers]
        if not math.isclose(results[0].checksum, results[-1].checksum, rel_tol=1e-12):
            raise SystemExit(f"the two checkouts' values of {kernel} differ")
        best = [min(seconds, result.seconds) for seconds, result in zip(best, results, strict=True)]
        spent += sum(result.seconds for result in results)
        if spent > budget:
            break
    return best


def _compare(args: argparse.Namespace, corpus: str) -> None:
    trees = distinct_trees(CORPORA[corpus](args.data), args.size)
    pairs = args.size * (args.size + 1) / 2
    checkouts = [Path(stk.__file__).parents[1]]
    if args.older:
        checkouts.append(args.older)
    with ExitStack() as stack:
        timers = [stack.enter_context(gram_timer(checkout, trees)) for checkout in checkouts]
        for kernel in args.kernels:
            name = TREE_KERNELS[kernel].__name__
            seconds, *older = _best_seconds(timers, name, args.runs, args.budget)
            pair_seconds = svm_light_pair_seconds(args.svm_classify, name, trees, args.peer_rows)
            others = [older[0] if older else None, pair_seconds * pairs if pair_seconds else None]
            cells = []
            for other in others:
                cells += [duration(other), ratio(other / seconds)] if other else ["", ""]
            row(corpus, kernel, duration(seconds), *cells)


def main() -> None:
    """Print the table."""
    options = speed_options(__doc__)
    options.add_argument("--older", type=Path, help="another checkout, with its extensions built in place")
    options.add_argument("--size", type=int, default=5000, help="how many trees")
    options.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    options.add_argument("--kernels", nargs="+", choices=TREE_KERNELS, default=list(TREE_KERNELS))
    options.add_argument("--runs", type=int, default=5)
    options.add_argument("--budget", type=float, default=10, help="seconds after which a matrix gets no further run")
    args = options.parse_args()

    header("Corpus", "Kernel", "Time", "Older checkout", "Faster by", "SVM-Light-TK", "Faster by")
    for corpus in args.corpora:
        _compare(args, corpus)


if __name__ == "__main__":
    main()
