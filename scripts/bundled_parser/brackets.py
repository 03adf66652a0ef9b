"""Labelled-bracket F1, counted as EVALB counts it: no root, no tags, no punctuation."""

from collections import Counter
from itertools import accumulate

from stanza.models.constituency.parse_tree import Tree

_PUNCTUATION = {",", ":", ".", "``", "''"}


def _brackets(tree: Tree, words_before: list[int]) -> Counter[tuple[str, int, int]]:
    found: Counter[tuple[str, int, int]] = Counter()

    def visit(node: Tree, start: int) -> int:
        if node.is_preterminal():
            return start + 1
        end = start
        for child in node.children:
            end = visit(child, end)
        if node is not tree and words_before[start] < words_before[end]:
            label = "ADVP" if node.label == "PRT" else node.label
            found[label, words_before[start], words_before[end]] += 1
        return end

    visit(tree, 0)
    return found


def bracket_f1(gold_trees: list[Tree], predicted_trees: list[Tree]) -> float:
    matched = 0
    total = 0
    for gold, predicted in zip(gold_trees, predicted_trees, strict=True):
        words_before = [0, *accumulate(node.label not in _PUNCTUATION for node in gold.yield_preterminals())]
        expected = _brackets(gold, words_before)
        found = _brackets(predicted, words_before)
        matched += (expected & found).total()
        total += expected.total() + found.total()
    return 200 * matched / total
