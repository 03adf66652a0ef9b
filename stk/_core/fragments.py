"""Lists the fragments behind kernel values, which the compiled loop only sums.

Going up one tree, each node keeps its heaviest fragments, and for each a vector: its weight at every node of the
other trees that it could match. The weights are exact. The search is a beam, so on large trees it may miss a fragment.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stk._core._forest import Grouping
from stk._core.engine import Corpus, Engine
from stk.lexicon.tags import Term, tag_kind
from stk.trees.escapes import escape
from stk.trees.tree import Tree

_NARROWEST_BEAM = 24


class Fragment(NamedTuple):
    """`text` is in Penn brackets. A label with no children, in brackets, is a node where the fragment stops."""

    text: str
    weight: float


class _Node(NamedTuple):
    label: str
    children: list[int]


class _Draft(NamedTuple):
    """A fragment whose root has taken some of its children."""

    parts: list[str]
    weights: np.ndarray  # by candidate; for partial trees also by the child that the last part matched


@dataclass
class _Found:
    candidates: np.ndarray  # nodes of the other trees
    fragments: dict[str, np.ndarray]


class _Nodes:
    """The nodes of some trees in one post-order list."""

    def __init__(self, trees: list[Tree], decay: float) -> None:
        self.nodes: list[_Node] = []
        for tree in trees:
            tree.fold(self._add)
        self.terms: list[Term] = [(node.label, None if node.children else tag_kind("")) for node in self.nodes]
        depths = [0] * len(self.nodes)
        for at, node in reversed(list(enumerate(self.nodes))):
            for child in node.children:
                depths[child] = depths[at] + 1
                if not self.nodes[child].children:
                    self.terms[child] = (self.nodes[child].label, tag_kind(node.label))
        self.decay = decay ** (np.array(depths) / 2)
        self.is_leaf = np.array([not node.children for node in self.nodes], bool)

    def _add(self, label: str, children: list[int]) -> int:
        self.nodes.append(_Node(label, children))
        return len(self.nodes) - 1

    def production(self, at: int) -> Hashable:
        label, children = self.nodes[at]
        return label, *[self.nodes[child].label if self.nodes[child].children else None for child in children]


class _Search:
    def __init__(self, engine: Engine, tree: Tree, others: Corpus, weights: np.ndarray, beam: int) -> None:
        self._constants, self._beam = engine.constants, beam
        self._is_partial = engine.grouping == Grouping.BY_LABEL
        self._own, self._others = _Nodes([tree], engine.depth_decay), _Nodes(others.trees, engine.depth_decay)
        self._worth = weights.repeat([other.n_nodes for other in others.trees]) * self._others.decay

        numbers: dict[Term, int] = {}
        self._term_of = np.array([numbers.setdefault(term, len(numbers)) for term in self._others.terms], np.intp)
        if engine.lexicon:
            self._similarity = engine.lexicon.matrix(self._own.terms, list(numbers))
        else:
            self._similarity = (
                np.equal.outer(*(np.array([w for w, _ in t], object) for t in (self._own.terms, numbers))) * 1.0
            )
        self._by_production = defaultdict(list)
        for at in [] if self._is_partial else (~self._others.is_leaf).nonzero()[0].tolist():
            self._by_production[self._others.production(at)].append(at)

    def fragments(self) -> Iterator[Fragment]:
        found: dict[int, _Found] = {}
        for at, node in enumerate(self._own.nodes):
            below = [found.pop(child) for child in node.children]
            found[at] = self._partial(at, below) if self._is_partial else self._whole(at, below)
            share = self._own.decay[at] * (1 if node.children else self._constants.leaf)
            for text, weights in found[at].fragments.items():
                yield Fragment(text, share * float(weights @ self._worth[found[at].candidates]))

    def _heaviest(self, drafts: list[_Draft], candidates: np.ndarray) -> list[_Draft]:
        worth = np.abs(self._worth[candidates])
        masses = [float((worth @ draft.weights).sum()) for draft in drafts]
        return [drafts[i] for i in np.argsort(masses, kind="stable")[::-1][: self._beam] if masses[i] > 0]

    def _children(self, candidates: np.ndarray) -> np.ndarray:
        lists = [self._others.nodes[at].children for at in candidates.tolist()]
        width = max(map(len, lists), default=0)
        return np.array([items + [-1] * (width - len(items)) for items in lists], np.intp).reshape(len(lists), width)

    def _at(self, found: _Found, nodes: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """Each fragment's weights at these nodes."""
        if found.fragments:
            places = found.candidates.searchsorted(nodes).clip(max=len(found.candidates) - 1)
            is_candidate = found.candidates[places] == nodes
            yield from ((text, weights[places] * is_candidate) for text, weights in found.fragments.items())

    def _finish(self, at: int, candidates: np.ndarray, drafts: list[_Draft]) -> _Found:
        fragments: dict[str, np.ndarray] = {}
        label, children = self._own.nodes[at]
        for parts, weights in drafts:
            text = f"({' '.join([escape(label), *parts])})" if children else escape(label)
            fragments[text] = fragments.get(text, 0) + weights
        return _Found(candidates, fragments)

    def _whole(self, at: int, below: list[_Found]) -> _Found:
        if not below:
            similarity = self._similarity[at, self._term_of] * self._others.is_leaf
            candidates = similarity.nonzero()[0]
            drafts = [_Draft([], self._constants.word * similarity[candidates])]
            return self._finish(at, candidates, self._heaviest(drafts, candidates))
        candidates = np.array(self._by_production[self._own.production(at)], np.intp)
        drafts = self._heaviest([_Draft([], np.full(len(candidates), self._constants.lam))], candidates)
        for child, found, theirs in zip(
            self._own.nodes[at].children, below, self._children(candidates).T, strict=False
        ):
            options = list(self._at(found, theirs))
            if self._own.nodes[child].children:
                options.append((f"({escape(self._own.nodes[child].label)})", np.array(self._constants.sigma)))
            drafts = [_Draft([*parts, text], weights * more) for parts, weights in drafts for text, more in options]
            drafts = self._heaviest(drafts, candidates)
        return self._finish(at, candidates, drafts)

    def _partial(self, at: int, below: list[_Found]) -> _Found:
        lam, similarity = self._constants.lam, self._similarity[at, self._term_of]
        candidates = similarity.nonzero()[0]
        scale, theirs = self._constants.mu * similarity[candidates], self._children(candidates)
        gaps = np.subtract.outer(*[np.arange(theirs.shape[1])] * 2).T - 1  # from one matched child to a later one
        onwards = np.where(gaps >= 0, lam ** gaps.clip(min=0), 0)
        both_leaves = self._others.is_leaf[candidates] & (not below)
        finished = [_Draft([], scale * lam**2 * np.where(both_leaves, self._constants.word, 1))]
        drafts: list[_Draft] = []
        for found in below:
            starts = [_Draft([], np.ones(theirs.shape)), *(_Draft(parts, ends @ onwards) for parts, ends in drafts)]
            options = list(self._at(found, theirs))
            longer = [_Draft([*parts, text], weights * more) for parts, weights in starts for text, more in options]
            longer = self._heaviest(longer, candidates)
            finished += [_Draft(parts, scale * ends.sum(axis=1)) for parts, ends in longer]
            drafts = self._heaviest(longer + [_Draft(parts, ends * lam) for parts, ends in drafts], candidates)
        return self._finish(at, candidates, self._heaviest(finished, candidates))


def heaviest_fragments(engine: Engine, tree: Tree, others: Corpus, weights: np.ndarray, top: int) -> list[Fragment]:
    """The fragments of `tree` that give most, in either direction, to `weights` times its row of the matrix."""
    row = engine.prepare([tree], others)
    if len(row.extreme):
        raise ValueError("this tree has so many fragments that no one of them has weight; lower lam")
    scales = np.ldexp(others.scales["fraction"], others.scales["exponent"].astype(np.intc)) * row.scales["fraction"]
    totals: dict[str, float] = defaultdict(float)
    for text, weight in _Search(engine, tree, others, weights * scales, max(2 * top, _NARROWEST_BEAM)).fragments():
        totals[text] += weight
    ranked = sorted(totals.items(), key=lambda item: (-abs(item[1]), item[0]))
    return [Fragment(text, float(weight)) for text, weight in ranked[:top] if weight]
