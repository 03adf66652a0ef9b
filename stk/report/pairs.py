"""A web page of close pairs, side by side, with what they share coloured."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np

from stk.formats.source_code import Code, comment_spans
from stk.io.text import StrPath
from stk.report.page import write_html
from stk.trees.syntax_trees import source_spans
from stk.trees.tree import Tree

MOST_PAIRS = 200
_LONGEST_TEXT = 100_000  # bytes of each side that are shown
_MARKS = ("", "alike", "equal", "comment")  # the page's classes
_ALIKE, _EQUAL, _COMMENT = range(1, 4)
_BRACKET_TOKEN = re.compile(rb"\([^ ()]*|\)|[^ ()]+")

Span = tuple[int, int] | None


class Listing(NamedTuple):
    """A tree, the text that is shown for it, and the bytes of that text that each node covers, in post-order."""

    name: str
    tree: Tree
    text: bytes
    spans: np.ndarray  # of shape (nodes, 2); a node with no text has an empty span
    smallest_match: int  # nodes; smaller subtrees are shared by chance
    comments: Sequence[tuple[int, int]] = ()


def _with_descendants(tree: Tree, own_spans: Sequence[Span]) -> np.ndarray:
    """Each node's span, widened to hold those of its children."""
    spans = []
    remaining = iter(own_spans)

    def widen(_: str, children: list[Span]) -> Span:
        known = [span for span in (next(remaining), *children) if span]
        span = (min(start for start, _ in known), max(end for _, end in known)) if known else None
        spans.append(span or (0, 0))
        return span

    tree.fold(widen)
    return np.array(spans, np.int32)


def code_listing(code: Code) -> Listing:
    """A function or file as its source."""
    text = code.file_text
    spans = _with_descendants(code.tree, source_spans(code.node, code.line_starts))
    start, end = spans[-1]
    line_start = text.rfind(b"\n", 0, start) + 1
    if text[line_start:start].strip(b" \t@"):  # other code is on its first line, and not just its indent
        line_start = start
    comments = [
        (first - line_start, last - line_start) for first, last in comment_spans(code) if line_start <= first < end
    ]
    shifted_spans = (spans - line_start).clip(min=0)
    return Listing(code.name, code.tree, text[line_start:end], shifted_spans, smallest_match=6, comments=comments)


def sentence_listing(name: str, tree: Tree) -> Listing:
    """A parsed text as its words."""
    words = [word.encode("utf-8", "replace") for word in tree.leaves()]
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    word_spans = ((start, start + len(word)) for start, word in zip(starts, words, strict=False))
    own_spans = [None if arity else next(word_spans) for arity in tree.arities]
    return Listing(name, tree, b" ".join(words), _with_descendants(tree, own_spans), smallest_match=2)


def tree_listing(name: str, tree: Tree) -> Listing:
    """A tree as its brackets."""
    text = str(tree).encode("utf-8", "replace")
    spans = []
    open_brackets = []
    for token in _BRACKET_TOKEN.finditer(text):
        if token[0].startswith(b"("):
            open_brackets.append(token.start())
        elif token[0] == b")":
            spans.append((open_brackets.pop(), token.end()))
        else:
            spans.append(token.span())
    return Listing(name, tree, text, np.array(spans, np.int32), smallest_match=2)


class _Subtrees:
    """For each node, a number that equal subtrees share, and its subtree's size."""

    def __init__(self, tree: Tree, numbering: dict[Any, int], ignores_leaves: bool) -> None:
        self.numbers: list[int] = []
        self.sizes: list[int] = []
        self._is_matched = np.zeros(tree.n_nodes, bool)

        def visit(label: str, children: list[int]) -> int:
            shown_label = None if ignores_leaves and not children else label
            key = (shown_label, *(self.numbers[child] for child in children))
            self.numbers.append(numbering.setdefault(key, len(numbering)))
            self.sizes.append(1 + sum(self.sizes[child] for child in children))
            return len(self.numbers) - 1

        tree.fold(visit)

    def is_matched(self, node: int) -> bool:
        return bool(self._is_matched[node])

    def match(self, node: int) -> None:
        self._is_matched[node + 1 - self.sizes[node] : node + 1] = True  # in post-order a subtree is one run


def shared_subtrees(a: Tree, b: Tree, smallest: int, *, ignores_leaves: bool = False) -> list[tuple[int, int]]:
    """The roots, in post-order, of equal subtrees of two trees. The largest are matched first, and none twice."""
    numbering: dict[Any, int] = {}
    first = _Subtrees(a, numbering, ignores_leaves)
    second = _Subtrees(b, numbering, ignores_leaves)
    candidates = defaultdict(list)
    for node in reversed(range(b.n_nodes)):
        candidates[second.numbers[node]].append(node)
    matches = []
    for node in sorted(range(a.n_nodes), key=lambda node: -first.sizes[node]):
        if first.sizes[node] < smallest:
            break
        others = candidates[first.numbers[node]]
        while others and not first.is_matched(node):
            other = others.pop()
            if not second.is_matched(other):
                first.match(node)
                second.match(other)
                matches.append((node, other))
    return matches


def _runs(listing: Listing, marks: np.ndarray) -> list[tuple[str, str]]:
    """The text cut where its mark changes, as pairs of a class and a text."""
    runs = []
    start = 0
    for mark, same in groupby(marks[:_LONGEST_TEXT].tolist()):
        end = start + len(list(same))
        runs.append((_MARKS[mark], listing.text[start:end].decode("utf-8", "replace")))
        start = end
    return runs


def _sides(a: Listing, b: Listing) -> list[dict[str, Any]]:
    listings = (a, b)
    marks = [np.zeros(len(listing.text), np.uint8) for listing in listings]
    smallest = max(a.smallest_match, b.smallest_match)
    matches = {
        _ALIKE: shared_subtrees(a.tree, b.tree, 2 * smallest + 1, ignores_leaves=True),
        _EQUAL: shared_subtrees(a.tree, b.tree, smallest),
    }
    for mark, roots in matches.items():
        for nodes in roots:
            for listing, marked, node in zip(listings, marks, nodes, strict=True):
                start, end = listing.spans[node]
                marked[start:end] = mark
    for listing, marked in zip(listings, marks, strict=True):
        for start, end in listing.comments:
            marked[start:end] = _COMMENT
    return [
        {"name": listing.name, "runs": _runs(listing, marked), "is_cut": len(listing.text) > _LONGEST_TEXT}
        for listing, marked in zip(listings, marks, strict=True)
    ]


def write_pairs(path: StrPath, pairs: Sequence[tuple[float, Listing, Listing]], facts: dict[str, str]) -> None:
    """Write the closest of these pairs, each a similarity and two listings, under a list of facts."""
    closest = sorted(pairs, key=lambda pair: -pair[0])[:MOST_PAIRS]
    shown = [{"similarity": similarity, "sides": _sides(a, b)} for similarity, a, b in closest]
    write_html(path, "pairs.html.jinja", pairs=shown, total=len(pairs), facts=facts)
