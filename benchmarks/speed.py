"""The headline times, on the UIUC constituency trees, beside the baseline's time B and SVM-Light-TK's."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

import stk
from stk.cli.arguments import KERNELS
from stk.lexicon.wordnet import WordNet

from .measuring import best_seconds, duration, header, in_process, ratio, row
from .peers import baseline_seconds, speed_options, svm_light_seconds

KERNEL_TARGETS = {"subset": 1 / 15, "subtree": 1 / 15, "semantic": 1 / 8, "partial": 0.6, "smoothed": 1.5}


def _in_baselines(share: float) -> str:
    return f"B / {1 / share:,.{int(share > 0.01)}f}" if share < 0.2 else f"{share:.2f} B"


def _extra_memory(trees: Path, kernel: str) -> str:
    setup = f"import sys, stk\ntrees, kernel = stk.read_trees(sys.argv[1]), stk.{kernel}(n_jobs=1)"
    return (
        f"{(in_process(setup, 'kernel.gram(trees)', trees).grown - 8 * len(stk.read_trees(trees)) ** 2) / 1e6:.0f} MB"
    )


def _train_from_text(uiuc: Path) -> None:
    with tempfile.TemporaryDirectory() as empty_cache:
        data = [str(uiuc / "train_5500.label"), "--test", str(uiuc / "TREC_10.label")]
        command = [sys.executable, "-m", "stk", "train", *data, "--features", "classes,wordnet,ne"]
        subprocess.run(command, env=os.environ | {"STK_CACHE_DIR": empty_cache}, check=True, capture_output=True)


def main() -> None:
    args = speed_options(__doc__).parse_args()
    uiuc = args.data / "uiuc"
    path = uiuc / "trees/constituency_train.tsv"
    memory = {name: _extra_memory(path, name) for name in KERNELS.values()}
    trees, fine = stk.read_labelled_trees(path)
    labels, test = [label.partition(":")[0] for label in fine], stk.read_trees(uiuc / "trees/constituency_test.tsv")
    baseline = baseline_seconds(args, trees, runs=3)
    print(f"B = {duration(baseline)}")

    def cells(seconds: float, target: float) -> list[str]:
        return [duration(seconds), _in_baselines(seconds / baseline), _in_baselines(target)]

    header("Matrix", "Time", "In B", "Target", "SVM-Light-TK", "Faster by", "Two threads", "Memory above the result")
    for short, name in KERNELS.items():
        one, two = (best_seconds(partial(getattr(stk, name)(n_jobs=n).gram, trees)) for n in (1, 2))
        peer = svm_light_seconds(args.svm_classify, name, trees)
        against = [duration(peer) if peer else "", ratio(peer and peer / one)]
        row(f"`{name}`", *cells(one, KERNEL_TARGETS[short]), *against, f"{one / two:.2f}x", memory[name])

    header("Job", "Time", "In B", "Target")
    for name in ("SubsetTreeKernel", "SemanticTreeKernel"):
        model = stk.TreeKernelSVC(getattr(stk, name)(n_jobs=1), n_jobs=1)
        with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
            row(f"Fit 6 classes, `{name}`", *cells(best_seconds(partial(model.fit, trees, labels)), 0.6))
            model.save(Path(folder, "model.stk"))
            predict = stk.load(Path(folder, "model.stk"), n_jobs=1).predict
            row("Predict the 500 test trees", *cells(best_seconds(partial(predict, test)), 1 / 100))
            singly = best_seconds(lambda predict=predict: [predict([tree]) for tree in test])  # type: ignore[misc]
            row("Predict one tree with a loaded model", *cells(singly / len(test), 1 / 5000))
    whole = best_seconds(partial(_train_from_text, uiuc), runs=1)
    row("`stk-train --features classes,wordnet,ne` from text, cache empty, two cores", *cells(whole, 20))

    texts = [" ".join(tree.leaves()) for tree in trees[::3]]
    parser = stk.Parser(cache=False, n_jobs=1)
    parser.parse(texts[:1])
    with threadpool_limits(1):
        rate = len(texts) / best_seconds(partial(parser.parse, texts), runs=1)
    print(f"\nParsing: {rate:.0f} questions a second on one core")
    print(f"Loading WordNet: {duration(best_seconds(WordNet))}")


if __name__ == "__main__":
    main()
