"""A tree as a page shows it: a text, and the part of that text that each node covers."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from stk.formats.source_code import Code, comment_spans
from stk.trees.syntax_trees import source_spans
from stk.trees.tree import Tree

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
