"""The programs that stk is timed against. None is part of this checkout."""

import argparse
import os
import resource
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from stk.trees.tree import Tree

SVM_LIGHT_KERNELS = {"SubtreeKernel": 0, "SubsetTreeKernel": 1, "PartialTreeKernel": 3}
# A model file's settings, in the order that svm_classify reads them: a normalised tree kernel with decays of 0.4.
_MODEL_HEAD = ["5", "3", "1", "1", "1", "empty", "0.4", "1", "T", "{kernel}", "1", "0.4", "3", "S", "S", "0", "10"]

# Answers each line, a kernel's name, with the processor time of its matrix and a sum over some of its rows.
_GRAM_TIMER = """
import sys, time, stk
trees = [stk.Tree.from_string(line) for line in open(sys.argv[1], encoding="utf-8")]
for name in sys.stdin:
    kernel = getattr(stk, name.strip())(n_jobs=1)
    kernel.gram(trees[:2])  # loads WordNet
    started = time.process_time()
    gram = kernel.gram(trees)
    print(time.process_time() - started, gram[::7].sum(), flush=True)
    del gram
"""


def speed_options(description: str | None) -> argparse.ArgumentParser:
    """Return the options that the kernels' benchmarks share."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("data", type=Path, help="the folder that holds uiuc/ and treebanks/")
    options.add_argument("--svm-classify", type=Path, help="SVM-Light-TK 1.5's program")
    options.add_argument("--peer-rows", type=int, default=200, help="how many rows SVM-Light-TK computes")
    return options


class Timed(NamedTuple):
    """One matrix's processor time, and a sum of its values."""

    seconds: float
    checksum: float


class GramTimer:
    """Times square matrices on one thread, in a process that runs some checkout of stk."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def __call__(self, kernel: str) -> Timed:
        """Compute the matrix once, with the kernel of this class name."""
        assert self._process.stdin and self._process.stdout
        print(kernel, file=self._process.stdin, flush=True)
        return Timed(*map(float, self._process.stdout.readline().split()))


@contextmanager
def gram_timer(checkout: Path, trees: list[Tree]) -> Iterator[GramTimer]:
    """Start a timer for these trees. The checkout's extensions must be built in place."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trees").write_text("".join(f"{tree}\n" for tree in trees), encoding="utf-8")
        environment = os.environ | {"PYTHONPATH": str(checkout.absolute())}
        command = [sys.executable, "-c", _GRAM_TIMER, "trees"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, text=True) as process:
            yield GramTimer(process)


def baseline_seconds(driver: Path, trees: list[Tree], runs: int) -> float:
    """Return the time of a tuned C program that computes the subset-tree triangle a pair at a time."""
    pairwise = runpy.run_path(str(driver))["pairwise"]
    return min(pairwise([str(tree) for tree in trees])[0] for _ in range(runs))


def _processor_seconds(command: list[str], folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def svm_light_pair_seconds(program: Path | None, kernel: str, trees: list[Tree], n_rows: int) -> float | None:
    """Return SVM-Light-TK's time for one pair of these trees, or None if it cannot compute the kernel.

    It classifies a sample of the trees with all of them as support vectors. Its time for one tree, which is nearly
    all reading, is taken off.
    """
    if program is None or kernel not in SVM_LIGHT_KERNELS:
        return None
    lines = [f"1 |BT| {str(tree).replace(') (', ')(')} |ET| \n" for tree in trees]
    sample = lines[:: max(1, len(lines) // n_rows)]
    settings = [line.format(kernel=SVM_LIGHT_KERNELS[kernel]) for line in _MODEL_HEAD]
    head = [f"{setting}# \n" for setting in (*settings, len(trees), len(trees) + 1, 0)]
    files = {"model": ["SVM-light Version V5.01-TK-1.5\n", *head, *lines], "sample": sample, "one": lines[:1]}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_text("".join(content), encoding="utf-8")
        try:
            for_one = _processor_seconds([str(program.absolute()), "one", "model", "out"], folder)
            for_sample = _processor_seconds([str(program.absolute()), "sample", "model", "out"], folder)
        except subprocess.CalledProcessError:  # its fixed buffers are too small for these trees
            return None
        if len(Path(folder, "out").read_text().split()) != len(sample):
            return None
    return (for_sample - for_one) / ((len(sample) - 1) * len(trees))
