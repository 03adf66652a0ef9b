"""Questions, long sentences and Python functions, as any number of distinct trees."""

import ast
import random
import sysconfig
import tarfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from stk.trees.conversions import as_tree
from stk.trees.reading import read_trees
from stk.trees.rewrites import Node, rewrite, strip_annotations
from stk.trees.tree import Tree, trees_in


def questions(data: Path) -> list[Tree]:
    return read_trees(data / "uiuc/trees/constituency_train.tsv")


def sentences(data: Path) -> list[Tree]:
    """MASC's sentences of 15 words or more."""
    trees: list[Tree] = []
    with tarfile.open(data / "treebanks/masc-ptb.tar.gz") as archive:
        for name in sorted(archive.getnames()):
            if name.endswith(".mrg") and (file := archive.extractfile(name)):
                with suppress(ValueError):  # a file with unbalanced brackets
                    trees += map(strip_annotations, trees_in(file.read().decode("utf-8", "replace")))
    return [tree for tree in trees if len(tree.leaves()) >= 15]


def functions(data: Path) -> list[Tree]:
    """The functions of Python's standard library, up to 300 nodes."""
    modules = [ast.parse(path.read_bytes()) for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))]
    trees = [as_tree(node) for module in modules for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]
    return [tree for tree in trees if tree.n_nodes <= 300]


CORPORA = {"questions": questions, "sentences": sentences, "functions": functions}


def _for_peers(node: Node) -> Node:
    """The baseline and SVM-Light-TK need each leaf to be an only child, and the latter short labels."""
    if len(node.children) < 2:
        return Node(node.label[:40], node.children)
    return Node(node.label, [child if child.children else Node("LEAF", [child]) for child in node.children])


def _phrases(tree: Tree) -> list[tuple[int, int]]:
    """Where each subtree but the whole and the leaves starts and ends, in post-order."""
    spans: list[tuple[int, int]] = []

    def span(_: str, starts: list[int]) -> int:
        spans.append((starts[0] if starts else len(spans), len(spans) + 1))
        return spans[-1][0]

    tree.fold(span)
    return [(start, end) for start, end in spans[:-1] if end - start > 1]


def distinct_trees(trees: list[Tree], count: int) -> list[Tree]:
    """Shuffled, and if there are too few, extended by swapping subtrees. Plain repeats would flatter the index."""
    rng = random.Random(0)
    originals = list(dict.fromkeys(rewrite(tree, _for_peers) for tree in trees))
    rng.shuffle(originals)
    donors = defaultdict(list)
    for tree in originals:
        for start, end in _phrases(tree):
            donors[tree.labels[end - 1]].append((tree, start, end))
    found = dict.fromkeys(originals)
    while len(found) < count:
        tree = rng.choice(originals)
        for _ in range(4 if _phrases(tree) else 0):
            start, end = rng.choice(_phrases(tree))
            donor, first, last = rng.choice(donors[tree.labels[end - 1]])
            tree = Tree.from_postorder(
                [*tree.labels[:start], *donor.labels[first:last], *tree.labels[end:]],
                [*tree.arities[:start], *donor.arities[first:last], *tree.arities[end:]],
            )
        found[tree] = None
    return list(found)[:count]
