"""The lines of SVM-Light-TK: ``+1 qid:3 |BT| tree |BT| tree |ET| 1:0.5 7:2 |BV| 1:4 |EV| # a comment``."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from stk.formats.examples import SPARSE, SPARSE_WIDTH, TREE, Column, sparse_row
from stk.formats.peer_lines import NUMBER, Part, example_lines, has_lines_like, line_records, read_number, read_tree
from stk.formats.source import Source, share
from stk.io.records import Record

_TREES = re.compile(r"[^|,;\"]*\|BT\|\s*(?:\(|\|[BE]T\|)")
_VECTORS_ALONE = re.compile(rf"\s*{NUMBER.pattern}(?:\s+[a-z]+:\S+)*(?:\s+\d+:{NUMBER.pattern})+\s*(?:$|#|\|[BE]V\|)")
_FIRST_FEATURE = re.compile(r"(?<!\S)\d+:|\|[BE]V\|")


def is_svmlight(source: Source) -> bool:
    """Whether the examples have a tree after ``|BT|``, or those of a file are all numbered features."""
    if has_lines_like(_TREES.match, source):
        return True
    return not source.is_stream and share(_VECTORS_ALONE.match, example_lines(source)) > 0.9


def records(source: Source) -> Iterator[Record]:
    """Each line's target, query, cost, trees and vectors."""
    # Scripts write this form with the names of classes too, and one model can learn them all.
    first_words = [line.replace("|", " ").split()[:1] for line in example_lines(source)]
    are_numbers = share(NUMBER.fullmatch, [words[0] for words in first_words if words]) >= 0.5
    return line_records(source, _split, targets_are_numbers=are_numbers)


def _split(line: str) -> tuple[str, list[Part]]:
    head, has_trees, rest = line.partition("|BT|")
    if has_trees and "#" not in head:
        forest, is_closed, tail = rest.partition("|ET|")
        if not is_closed:
            raise ValueError("the trees are not closed; end them with |ET|")
        texts = [text.strip() for text in forest.split("|BT|")]
    else:
        content = line.partition("#")[0]
        feature = _FIRST_FEATURE.search(content)
        if feature is None:
            raise ValueError("there is no tree or vector; put each tree after |BT|, and end them with |ET|")
        head = content[: feature.start()]
        tail = content[feature.start() :]
        texts = []
    trees = [
        Part(Column(str(number), TREE, is_optional=True), text, partial(read_tree, text))
        for number, text in enumerate(texts, 1)
    ]
    return head, trees + _vectors(tail.partition("#")[0])


def _vectors(tail: str) -> list[Part]:
    if not tail.strip():
        return []
    vectors, _, after = tail.partition("|EV|")
    if after.strip():
        raise ValueError(f"{after.strip()!r:.40} stands after |EV|; remove it, or make it a comment with #")
    texts = [text.strip() for text in vectors.split("|BV|")]
    while texts and not texts[-1]:
        texts.pop()
    return [
        Part(Column(f"v{number}", SPARSE, is_optional=True), text, partial(_read_vector, text))
        for number, text in enumerate(texts, 1)
    ]


def _read_vector(text: str) -> Any:
    features: dict[int, float] = {}
    for word in text.split():
        number, _, value = word.partition(":")
        if not value or not number.isdecimal() or len(number) >= len(str(SPARSE_WIDTH)):
            raise ValueError(f"{word!r:.40} is not a feature; write its number and its value, as in 7:0.5")
        if int(number) in features:
            raise ValueError(f"the feature {number} comes twice; begin each further vector with |BV|")
        features[int(number)] = read_number(value, f"feature {number}'s value")
    return sparse_row(features)
