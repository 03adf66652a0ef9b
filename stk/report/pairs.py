"""A web page of close pairs, side by side, with what they share coloured."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from stk.io.text import StrPath
from stk.report.listings import Listing
from stk.report.page import write_html
from stk.trees.matching import shared_subtrees

MOST_PAIRS = 200
_LONGEST_TEXT = 100_000  # bytes of each side that are shown
_MARKS = ("", "alike", "equal", "comment")  # the page's classes
_ALIKE, _EQUAL, _COMMENT = range(1, 4)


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
