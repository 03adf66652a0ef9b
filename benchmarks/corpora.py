"""Questions, long sentences and Python functions, as any number of distinct trees; and forums of any size."""

import ast
import random
import sysconfig
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from stk.cqa.questions import Question
from stk.cqa.reading import read_threads
from stk.formats.reading import read_trees
from stk.trees.conversions import as_tree
from stk.trees.rewrites import Node, rewrite, strip_annotations
from stk.trees.tree import Tree, trees_in

SHORTEST_SENTENCE = 15  # words


def questions(data: Path) -> list[Tree]:
    """The UIUC training questions."""
    return read_trees(data / "uiuc/trees/constituency_train.tsv")


def questionbank(data: Path) -> list[Tree]:
    """QuestionBank's gold trees."""
    return read_trees(data / "treebanks/questionbank.mrg")


def dependencies(data: Path) -> list[Tree]:
    """The UIUC training questions as dependency trees centred on words."""
    return read_trees(data / "uiuc/trees/lct_train.tsv")


def _long_sentences(path: Path, suffix: str) -> list[Tree]:
    trees: list[Tree] = []
    with tarfile.open(path) as archive:
        for name in sorted(archive.getnames()):
            file = archive.extractfile(name) if name.endswith(suffix) else None
            if file is not None:
                with suppress(ValueError):  # a file with unbalanced brackets
                    trees += map(strip_annotations, trees_in(file.read().decode("utf-8", "replace")))
    return [tree for tree in trees if len(tree.leaves()) >= SHORTEST_SENTENCE]


def sentences(data: Path) -> list[Tree]:
    """MASC's long sentences."""
    return _long_sentences(data / "treebanks/masc-ptb.tar.gz", ".mrg")


def gum(data: Path) -> list[Tree]:
    """GUM's long sentences."""
    return _long_sentences(data / "treebanks/gum-automatic.tar.gz", ".ptb")


def functions(data: Path) -> list[Tree]:
    """The functions of Python's standard library, up to 300 nodes."""
    modules = [ast.parse(path.read_bytes()) for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))]
    trees = [as_tree(node) for module in modules for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]
    return [tree for tree in trees if tree.n_nodes <= 300]


CORPORA = {corpus.__name__: corpus for corpus in (questions, sentences, functions, questionbank, gum, dependencies)}


def _for_peers(node: Node) -> Node:
    """The baseline and SVM-Light-TK need each leaf to be an only child, and the latter short labels."""
    if len(node.children) < 2:
        return Node(node.label[:40], node.children)
    return Node(node.label, [child if child.children else Node("LEAF", [child]) for child in node.children])


def _phrases(tree: Tree) -> list[tuple[int, int]]:
    """Where each subtree but the whole and the leaves starts and ends, in post-order."""
    spans = []
    starts: list[int] = []  # of the subtrees that have no parent yet
    for node, arity in enumerate(tree.arities):
        if arity:
            del starts[len(starts) - arity + 1 :]
            spans.append((starts[-1], node + 1))
        else:
            starts.append(node)
    return spans[:-1]


def recombined(trees: list[Tree]) -> Iterator[tuple[int, Tree]]:
    """Distinct trees without end, each with the position of the tree that it was made from.

    The originals come first, shuffled, and then trees with swapped subtrees. Plain repeats would flatter the index.
    """
    rng = random.Random(0)
    positions = {rewrite(tree, _for_peers): position for position, tree in enumerate(trees)}
    originals = list(positions)
    rng.shuffle(originals)
    yield from ((positions[tree], tree) for tree in originals)
    seen = set(map(hash, originals))
    donors = defaultdict(list)
    for tree in originals:
        for start, end in _phrases(tree):
            donors[tree.labels[end - 1]].append((tree, start, end))
    while True:
        original = rng.choice(originals)
        tree = original
        for _ in range(4 if _phrases(tree) else 0):
            start, end = rng.choice(_phrases(tree))
            donor, first, last = rng.choice(donors[tree.labels[end - 1]])
            tree = Tree.from_postorder(
                [*tree.labels[:start], *donor.labels[first:last], *tree.labels[end:]],
                [*tree.arities[:start], *donor.arities[first:last], *tree.arities[end:]],
            )
        if hash(tree) not in seen:
            seen.add(hash(tree))
            yield positions[original], tree


def distinct_trees(trees: list[Tree], count: int) -> list[Tree]:
    """The first `count` of the `recombined` trees."""
    return [tree for _, tree in islice(recombined(trees), count)]


def forum(data: Path, count: int, seed: int = 0) -> list[Question]:
    """Distinct threads, each with one Qatar Living thread's title and answers and another's description."""
    threads = read_threads(*sorted(data.glob("semeval/pairs/train-*.jsonl")))
    numbers = random.Random(seed).sample(range(len(threads) ** 2), count)
    parts = ((threads[number // len(threads)], threads[number % len(threads)], str(number)) for number in numbers)
    return [replace(first, description=second.description, id=number) for first, second, number in parts]
