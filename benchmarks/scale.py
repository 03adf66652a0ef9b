"""Past the Gram matrix's memory: blocks, landmarks, streaming and Dask, on distinct trees."""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

import stk
from benchmarks.corpora import recombined
from benchmarks.measuring import best_seconds, duration, header, in_process, ratio, row
from stk.matrices.blocks import Blocks

READ = "import stk, sys\ntrees, labels = stk.read_labelled_trees(sys.argv[1])"


def _uiuc(data: Path) -> tuple[list[stk.Tree], list[str]]:
    trees, labels = stk.read_labelled_trees(data / "uiuc/trees/constituency_train.tsv")
    return trees, [label.partition(":")[0] for label in labels]


def _lines(data: Path) -> Iterator[str]:
    """A made tree has the label of the question that it was made from, which a swap can render wrong."""
    trees, labels = _uiuc(data)
    return (f"{labels[origin]}\t{tree}\n" for origin, tree in recombined(trees))


def _file(data: Path, folder: Path, size: int) -> Path:
    path = folder / f"{size}.tsv"
    if not path.exists():
        with path.open("w", encoding="utf-8") as file:
            file.writelines(islice(_lines(data), size))
    return path


def blocks(data: Path, folder: Path) -> None:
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


def disk(data: Path, folder: Path) -> None:
    """Both `gram` and `dd` wait until the disk has the data."""
    trees = stk.read_trees(_file(data, folder, 15_000))
    path = folder / "K.npy"

    def rate(write: Callable[[], object]) -> float:
        seconds = best_seconds(write, runs=1)
        megabytes = path.stat().st_size / 1e6
        path.unlink()
        return megabytes / seconds

    header("15,000 trees, `SubsetTreeKernel`", "`gram` to `.npy`", "`dd conv=fsync`", "Share")
    for dtype in ("float64", "float32"):
        mebibytes = len(trees) ** 2 * np.dtype(dtype).itemsize >> 20
        command = ["dd", "if=/dev/zero", f"of={path}", "bs=1M", f"count={mebibytes}", "conv=fsync", "status=none"]
        writers = (partial(stk.SubsetTreeKernel().gram, trees, dtype=dtype, out=path), partial(subprocess.run, command))
        ours, theirs = np.median([[rate(write) for write in writers] for _ in range(3)], axis=0)
        row(dtype, f"{ours:.0f} MB/s", f"{theirs:.0f} MB/s", f"{ours / theirs:.0%}")


def sums(data: Path, folder: Path) -> None:
    setup = f"{READ}\nimport numpy\nX = list(zip(trees, trees[::-1], numpy.random.rand(len(trees), 256)))"
    subset = "stk.SubsetTreeKernel(n_jobs=1)"
    kernels = {
        "One tree kernel": f"{subset}.on(0)",
        "Two tree kernels": f"{subset}.on(0) + {subset}.on(1)",
        "And an RBF on vectors": f"{subset}.on(0) + {subset}.on(1) + stk.VectorKernel('rbf').on(2)",
    }
    size = 5_000
    header(f"{size:,} examples, one thread", "Time", "Memory, in matrices")
    for name, kernel in kernels.items():
        used = in_process(f"{setup}\nkernel = {kernel}", "kernel.gram(X)", _file(data, folder, size))
        row(name, duration(used.seconds), f"{used.grown / (8 * size**2):.2f}")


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
    trees, labels = _uiuc(data)
    lines = (data / "uiuc/train_5500.label").read_text("cp1252").splitlines()
    for name, model, inputs in (
        ("`TreeKernelSVC()`", stk.TreeKernelSVC(), trees),
        ("`TreeKernelSVC(SubsetTreeKernel())`", stk.TreeKernelSVC(stk.SubsetTreeKernel()), trees),
        ("`QuestionClassifier()`", stk.QuestionClassifier(), [line.partition(" ")[2] for line in lines]),
    ):
        held_out = (model.set_params(landmarks=n).fit_cross_validated(inputs, labels) for n in (None, 2000))
        row(name, *(f"{100 * np.mean(found.predicted == labels):.1f}" for found in held_out))


def dask(data: Path, folder: Path) -> None:
    from distributed import Client, LocalCluster

    trees = stk.read_trees(_file(data, folder, 30_000))
    out = folder / "K.zarr"
    block_count = len(Blocks(stk.SubsetTreeKernel(), trees).places)

    def on_workers(kernel: stk.SubsetTreeKernel) -> None:
        with stk.on_cluster(client):
            kernel.gram(trees, dtype="float32", out=out)

    def lazily(kernel: stk.SubsetTreeKernel) -> None:
        kernel.lazy_gram(trees, dtype="float32").to_zarr(out, compressors=None)

    header("30,000 trees to float32 Zarr", "Two threads", "Two workers", "Two workers, `lazy_gram`", "A worker's block")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client, stk.on_cluster(client):
            stk.SemanticTreeKernel().gram(trees[:10_000], trees[:10])  # so that the workers have imported stk
        for name in ("SubsetTreeKernel", "SemanticTreeKernel"):
            kernel = getattr(stk, name)(n_jobs=2)
            times = []
            with Client(cluster) as client:
                for job in (lambda k: k.gram(trees, dtype="float32", out=out), on_workers, lazily):
                    times.append(best_seconds(partial(job, kernel), runs=1))
                    shutil.rmtree(out)
            workers = (f"{duration(taken)}, {ratio(taken / times[0])}" for taken in times[1:])
            row(f"`{name}`", duration(times[0]), *workers, duration(2 * times[1] / block_count))


def main() -> None:
    parts = {part.__name__: part for part in (blocks, disk, sums, fit, predict, accuracy, dask)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--only", choices=list(parts), action="append")
    arguments.add_argument("--folder", type=Path, help="keep the made trees here between runs; needs 12 GB")
    args = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in args.only or parts:
            parts[part](args.data, args.folder or Path(scratch))


if __name__ == "__main__":
    main()
