"""Rank programs by their likeness to an original, whatever their variables are called.

    python examples/plagiarism.py ORIGINAL FOLDER

FOLDER holds the submissions, a file each, in the language of ORIGINAL. Any but Python needs stk's `code` extra.
"""

import sys
from pathlib import Path

import stk


def read_program(path: Path) -> stk.Tree:
    """The file's syntax tree, without its comments and layout, and with every identifier masked."""
    (tree,) = stk.read_trees(path, unit="file", identifiers="mask")
    return tree


def similarities(original: Path, submissions: list[Path]) -> list[float]:
    """A low decay counts mostly names and literals, which survive the reordering and rewriting of statements."""
    kernel = stk.SubtreeKernel(lam=0.01)
    trees = [read_program(path) for path in submissions]
    return kernel.gram([read_program(original)], trees)[0].tolist()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    original, folder = map(Path, sys.argv[1:])
    submissions = [path for path in sorted(folder.rglob(f"*{original.suffix}")) if not path.samefile(original)]
    for similarity, path in sorted(zip(similarities(original, submissions), submissions, strict=True), reverse=True):
        print(f"{similarity:.4f}\t{path}")
