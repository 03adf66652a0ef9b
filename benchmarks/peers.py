"""The programs that stk is timed against. Neither is part of stk."""

import argparse
import runpy
import subprocess
import tempfile
from pathlib import Path

from stk.trees.tree import Tree

from .measuring import best_seconds

SVM_LIGHT_KERNELS = {"SubtreeKernel": 0, "SubsetTreeKernel": 1, "PartialTreeKernel": 3}
# A model file's settings, in the order that svm_classify reads them: a normalised tree kernel with decays of 0.4.
_MODEL_HEAD = ["5", "3", "1", "1", "1", "empty", "0.4", "1", "T", "{kernel}", "1", "0.4", "3", "S", "S", "0", "10"]


def speed_options(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("data", type=Path, help="the folder that holds uiuc/ and treebanks/")
    options.add_argument("--baseline", type=Path, help="pairwise_baseline.py (default: in tools/ beside that folder)")
    options.add_argument("--svm-classify", type=Path, help="SVM-Light-TK 1.5's program")
    return options


def baseline_seconds(args: argparse.Namespace, trees: list[Tree], runs: int) -> float:
    """The time of a tuned C program that computes the subset-tree triangle a pair at a time."""
    pairwise = runpy.run_path(str(args.baseline or args.data.parent / "tools" / "pairwise_baseline.py"))["pairwise"]
    return min(pairwise([str(tree) for tree in trees])[0] for _ in range(runs))


def svm_light_seconds(program: Path | None, kernel: str, trees: list[Tree]) -> float | None:
    """Half its time to classify the trees with all of them as support vectors, less its time to read them."""
    if program is None or kernel not in SVM_LIGHT_KERNELS:
        return None
    lines = [f"1 |BT| {str(tree).replace(') (', ')(')} |ET| \n" for tree in trees]
    head = [line.format(kernel=SVM_LIGHT_KERNELS[kernel]) for line in _MODEL_HEAD] + [len(trees), len(trees) + 1, 0]
    with tempfile.TemporaryDirectory() as folder:
        model = ["SVM-light Version V5.01-TK-1.5\n", *(f"{setting}# \n" for setting in head), *lines]
        for name, content in (("model", model), ("all", lines), ("one", lines[:1])):
            Path(folder, name).write_text("".join(content), encoding="utf-8")

        def classify(name: str) -> float:
            command = [str(program.absolute()), name, "model", "out"]
            return best_seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), 3)

        try:
            seconds = classify("all") - 2 * classify("one")
        except subprocess.CalledProcessError:  # its fixed buffers are too small for these trees
            return None
        return seconds / 2 if len(Path(folder, "out").read_text().split()) == 1 else None
