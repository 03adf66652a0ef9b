"""Times every kernel on three corpora at four sizes, square and rectangular, on one thread."""

from functools import partial

import numpy as np

import stk
from stk.cli.arguments import KERNELS

from .corpora import CORPORA, distinct_trees
from .measuring import best_seconds, duration, header, ratio, row
from .peers import baseline_seconds, speed_options, svm_light_seconds

COLUMNS = 500  # of a rectangular matrix
PEER_SAMPLE = 1000  # the peers cost the same for each pair, so their time on a sample is scaled to the size


def main() -> None:
    options = speed_options(__doc__)
    options.add_argument("--sizes", type=int, nargs="+", default=[1, 100, 5000, 20000])
    options.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    args = options.parse_args()

    header("Corpus", "Kernel", "Matrix", "Time", "Faster than baseline", "than SVM-Light-TK", "Slower than writing")
    for corpus in args.corpora:
        trees = distinct_trees(CORPORA[corpus](args.data), max(*args.sizes, PEER_SAMPLE) + COLUMNS)
        sample, sample_pairs = trees[:PEER_SAMPLE], PEER_SAMPLE * (PEER_SAMPLE + 1) / 2
        baseline = baseline_seconds(args, sample, runs=3) / sample_pairs
        for name in KERNELS.values():
            kernel, peer = getattr(stk, name)(n_jobs=1), svm_light_seconds(args.svm_classify, name, sample)
            for size in args.sizes:
                for columns in (None, trees[-COLUMNS:]):
                    shape = (size, COLUMNS if columns else size)
                    pairs = size * COLUMNS if columns else size * (size + 1) / 2
                    seconds = best_seconds(partial(kernel.gram, trees[:size], columns), budget=1.5)
                    writing = best_seconds(partial(np.ones, shape), budget=0.5)
                    ratios = (
                        baseline * pairs / seconds,
                        peer and peer / sample_pairs * pairs / seconds,
                        seconds / writing,
                    )
                    row(corpus, name, "{:,} x {:,}".format(*shape), duration(seconds), *map(ratio, ratios))


if __name__ == "__main__":
    main()
