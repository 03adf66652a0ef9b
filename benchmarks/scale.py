"""Past the Gram matrix's memory: tiles, landmarks, streaming and Dask, on distinct trees."""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

import stk
from benchmarks.corpora import recombined
from benchmarks.measuring import best_seconds, duration, header, in_process, ratio, row
from stk.matrices.blocks import BLOCK_SIZE

PARTS = ("tiles", "fit", "predict", "accuracy", "dask")
READ = "import stk, sys\ntrees, labels = stk.read_labelled_trees(sys.argv[1])"


def _uiuc(data: Path) -> tuple[list[stk.Tree], list[str]]:
    trees, labels = stk.read_labelled_trees(data / "uiuc/trees/constituency_train.tsv")
    return trees, [label.partition(":")[0] for label in labels]


def _lines(data: Path) -> Iterator[str]:
    """A made tree has the label of the question that it was made from, which a swap can render wrong."""
    trees, labels = _uiuc(data)
    return (f"{labels[origin]}\t{tree}\n" for origin, tree in recombined(trees))


def _file(data: Path, folder: Path, size: int) -> Path:
    if not (path := folder / f"{size}.tsv").exists():
        with path.open("w", encoding="utf-8") as file:
            file.writelines(islice(_lines(data), size))
    return path


def tiles(data: Path, folder: Path) -> None:
    header("Kernel", "Job", "A pair at 5,000", "At 50,000", "Ratio", "Time at 50,000", "Working memory")
    jobs = {
        "`gram` to float32 `.npy`": f"kernel.gram(trees, dtype='float32', out={str(folder / 'K.npy')!r})",
        "`nearest`, k = 5": "kernel.nearest(trees)",
    }
    for name in ("SubsetTreeKernel", "SemanticTreeKernel"):
        for job, code in jobs.items():
            setup = f"{READ}\nkernel = stk.{name}()"
            small = min(in_process(setup, code, _file(data, folder, 5_000)).seconds for _ in range(3)) / 5_000**2 * 2
            large = in_process(setup, code, _file(data, folder, 50_000))
            each = large.seconds / 50_000**2 * 2
            figures = f"{small * 1e9:.1f} ns", f"{each * 1e9:.1f} ns", f"{each / small:.2f}x", duration(large.seconds)
            row(f"`{name}`", job, *figures, f"{large.grown / 1e6:.0f} MB")
            (folder / "K.npy").unlink(missing_ok=True)


def fit(data: Path, folder: Path) -> None:
    header("Trees", "Fit with 2,000 landmarks", "Peak memory")
    for size in (20_000, 200_000, 1_000_000):
        code = f"stk.TreeKernelSVC(landmarks=2000).fit(trees, labels).save({str(folder / 'model.stk')!r})"
        used = in_process(READ, code, _file(data, folder, size))
        row(f"{size:,}", duration(used.seconds), f"{used.peak / 1e9:.2f} GB")


def predict(data: Path, folder: Path) -> None:
    stk.TreeKernelSVC(landmarks=2000).fit(*_uiuc(data)).save(folder / "model.stk")
    header("Trees", "`stk predict`", "Peak memory")
    for size in (50_000, 200_000, 1_000_000):
        arguments = ("predict", folder / "model.stk", _file(data, folder, size), "--out", folder / "out.tsv")
        used = in_process("import sys, stk.cli", "assert not stk.cli.main(sys.argv[1:])", *arguments)
        row(f"{size:,}", duration(used.seconds), f"{used.peak / 1e6:.0f} MB")


def accuracy(data: Path, folder: Path) -> None:
    header("UIUC, 6 classes, 5-fold accuracy", "Exact", "2,000 landmarks")
    (trees, labels), lines = _uiuc(data), (data / "uiuc/train_5500.label").read_text("cp1252").splitlines()
    for name, model, inputs in (
        ("`TreeKernelSVC()`", stk.TreeKernelSVC(), trees),
        ("`TreeKernelSVC(SubsetTreeKernel())`", stk.TreeKernelSVC(stk.SubsetTreeKernel()), trees),
        ("`QuestionClassifier()`", stk.QuestionClassifier(), [line.partition(" ")[2] for line in lines]),
    ):
        held_out = (model.set_params(landmarks=n).fit_cross_validated(inputs, labels) for n in (None, 2000))
        row(name, *(f"{100 * np.mean(found.predicted == labels):.1f}" for found in held_out))


def dask(data: Path, folder: Path) -> None:
    from distributed import Client, LocalCluster

    trees, out = stk.read_trees(_file(data, folder, 30_000)), folder / "K.zarr"
    tile_count = (blocks := -(-len(trees) // BLOCK_SIZE)) * (blocks + 1) // 2

    def on_workers(kernel: stk.SubsetTreeKernel) -> None:
        with stk.on_cluster(client):
            kernel.gram(trees, dtype="float32", out=out)

    def lazily(kernel: stk.SubsetTreeKernel) -> None:
        kernel.lazy_gram(trees, dtype="float32").to_zarr(out, compressors=None)

    header("30,000 trees to float32 Zarr", "Two threads", "Two workers", "Two workers, `lazy_gram`", "A worker's tile")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client, stk.on_cluster(client):
            stk.SemanticTreeKernel().gram(trees[:10_000], trees[:10])  # so that the workers have imported stk
        for name in ("SubsetTreeKernel", "SemanticTreeKernel"):
            kernel, times = getattr(stk, name)(n_jobs=2), []
            with Client(cluster) as client:
                for job in (lambda k: k.gram(trees, dtype="float32", out=out), on_workers, lazily):
                    times.append(best_seconds(partial(job, kernel), runs=1))
                    shutil.rmtree(out)
            workers = (f"{duration(taken)}, {ratio(taken / times[0])}" for taken in times[1:])
            row(f"`{name}`", duration(times[0]), *workers, duration(2 * times[1] / tile_count))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--only", choices=PARTS, action="append")
    arguments.add_argument("--folder", type=Path, help="keep the made trees here between runs; needs 12 GB")
    args = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.only or PARTS:
            globals()[part](args.data, args.folder or Path(scratch))


if __name__ == "__main__":
    main()
