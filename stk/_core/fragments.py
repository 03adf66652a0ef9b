"""Lists the fragments behind kernel values, which the compiled loop only sums.

Going up one tree, each distinct subtree keeps the heaviest fragments that start at its root, and for each a row of
weights: one for every *candidate*, a subtree of the other trees that it could match. The weights are exact.
The search is a beam, so on large trees it may miss a fragment.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from stk._core._forest import Grouping
from stk._core.engine import Engine, PreparedTrees
from stk._core.subtrees import Subtree, Subtrees
from stk._core.wide_numbers import as_doubles, product
from stk.lexicon.similarity import EQUAL_WORDS, Vocabulary
from stk.trees.escapes import escape
from stk.trees.tree import Tree
from stk.utils.errors import parameter

_NARROWEST_BEAM = 24
_LARGEST_VALUE = 1e300  # of a tree with itself, for its fragments' weights to fit in doubles


class Fragment(NamedTuple):
    """A piece of a tree, and what it adds to a kernel or decision value.

    Attributes
    ----------
    text : str
        The fragment in Penn brackets. A label with no children, in brackets, is a node where the fragment stops.
    weight : float
    """

    text: str
    weight: float


class _Beam(NamedTuple):
    """Fragments, or the children that unfinished ones have taken so far, each with a row of weights."""

    texts: list[str]
    weights: np.ndarray


class _Found(NamedTuple):
    """The fragments that start at one subtree."""

    candidates: np.ndarray  # in rising order
    fragments: _Beam

    def at(self, subtrees: np.ndarray) -> _Beam:
        """Return the fragments with their weights at these subtrees."""
        if not self.fragments.texts:
            return _Beam([], np.empty((0, len(subtrees))))
        places = np.minimum(self.candidates.searchsorted(subtrees), len(self.candidates) - 1)
        is_candidate = self.candidates[places] == subtrees
        return _Beam(self.fragments.texts, self.fragments.weights[:, places] * is_candidate)


_NOTHING = _Found(np.empty(0, np.intp), _Beam([], np.empty((0, 0))))


def _joined(*beams: _Beam) -> _Beam:
    texts = [text for beam in beams for text in beam.texts]
    return _Beam(texts, np.concatenate([beam.weights for beam in beams]))


class _Others:
    """The trees that a tree is compared with."""

    def __init__(self, engine: Engine, trees: list[Tree]) -> None:
        self.subtrees = Subtrees(trees, engine.depth_decay)
        self.vocabulary = Vocabulary(engine.lexicon or EQUAL_WORDS, self.subtrees.terms)
        numbers = np.arange(len(self.subtrees.items))
        if engine.grouping != Grouping.BY_LABEL:  # then inner nodes match by production
            numbers = numbers[self.subtrees.arities == 0]
        shape = (len(self.subtrees.terms), len(self.subtrees.items))
        self.subtrees_by_term = csr_array((np.ones(len(numbers)), (self.subtrees.term_of[numbers], numbers)), shape)


# A model explains many inputs against the same trees, so their table lives as long as they do.
_known_others: WeakKeyDictionary[PreparedTrees, _Others] = WeakKeyDictionary()


class _Edges:
    """Those children of some candidates that match a child of the node in hand, candidate by candidate."""

    def __init__(self, subtrees: Subtrees, candidates: np.ndarray, below: list[_Found], lam: float) -> None:
        arities = subtrees.arities[candidates]
        parents = np.arange(len(candidates)).repeat(arities)
        positions = np.arange(len(parents)) - (arities.cumsum() - arities)[parents]
        children = subtrees.children[subtrees.first_child[candidates][parents] + positions]
        matches = np.isin(children, np.concatenate([found.candidates for found in below]))
        self.parents = parents[matches]  # as places among the candidates
        self.children = children[matches]
        self._lam = lam
        self._gaps = np.diff(positions[matches], prepend=0) - 1  # since the edge before, if it has the same parent
        ranks = np.arange(len(self.parents)) - self.parents.searchsorted(self.parents)
        self._by_rank = np.split(ranks.argsort(kind="stable"), np.bincount(ranks).cumsum()[:-1])

    def carry_forward(self, weights: np.ndarray) -> np.ndarray:
        """Give each edge the weights of its parent's earlier edges, decayed by the children between them."""
        carried = np.zeros_like(weights)
        for edges in self._by_rank[1:]:
            just_before = weights[:, edges - 1] + self._lam * carried[:, edges - 1]
            carried[:, edges] = just_before * self._lam ** self._gaps[edges]
        return carried

    def sum_by_parent(self, weights: np.ndarray, n_parents: int) -> np.ndarray:
        """Sum each row of weights over the edges of each candidate."""
        firsts = self._by_rank[0]
        sums = np.zeros((len(weights), n_parents))
        sums[:, self.parents[firsts]] = np.add.reduceat(weights, firsts, axis=1)
        return sums


class _Search:
    def __init__(self, engine: Engine, tree: Tree, others: _Others, weights: np.ndarray, beam_width: int) -> None:
        self._constants = engine.constants
        self._by_label = engine.grouping == Grouping.BY_LABEL
        self._beam_width = beam_width
        self._own = Subtrees([tree], engine.depth_decay)
        self._others = others.subtrees
        self._worth = self._others.totals(weights)
        self._importance = self._others.totals(np.abs(weights))  # which ranks unfinished fragments
        self._similarity = others.vocabulary.similarities(self._own.terms) @ others.subtrees_by_term
        self._similarity.sort_indices()

    def fragments(self) -> Iterator[Fragment]:
        """Yield the fragments found at each subtree. One fragment may be found at several."""
        occurrences = self._own.totals(np.ones(1))
        uses_left = Counter(self._own.children.tolist())
        found: dict[int, _Found] = {}
        for number, subtree in enumerate(self._own.items):
            below = [found[child] for child in subtree.children]
            if self._by_label:
                found[number] = self._partial_trees(number, below)
            elif subtree.children:
                found[number] = self._subset_trees(subtree, below)
            else:
                found[number] = self._word(number)

            candidates, fragments = found[number]
            share = occurrences[number] * (1 if subtree.children else self._constants.leaf)
            weights = share * (fragments.weights @ self._worth[candidates])
            yield from map(Fragment, fragments.texts, weights.tolist())

            for child in subtree.children:
                uses_left[child] -= 1
                if not uses_left[child]:
                    del found[child]

    def _similar(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The other trees' subtrees whose labels resemble this subtree's, and by how much."""
        term = self._own.term_of[number]
        row = slice(self._similarity.indptr[term], self._similarity.indptr[term + 1])
        return self._similarity.indices[row], self._similarity.data[row]

    def _heaviest(self, masses: np.ndarray) -> np.ndarray:
        order = masses.argsort(kind="stable")[::-1][: self._beam_width]
        return order[masses[order] > 0]

    def _pruned(self, beam: _Beam, importance: np.ndarray) -> _Beam:
        kept = self._heaviest(beam.weights @ importance)
        return _Beam([beam.texts[i] for i in kept], beam.weights[kept])

    def _extended(self, drafts: _Beam, options: _Beam, importance: np.ndarray) -> _Beam:
        """The heaviest of the drafts that come of adding one option to one draft."""
        masses = (drafts.weights * importance) @ options.weights.T
        kept_drafts, kept_options = np.divmod(self._heaviest(masses.ravel()), len(options.texts))
        kept = zip(kept_drafts.tolist(), kept_options.tolist(), strict=True)
        texts = [f"{drafts.texts[draft]} {options.texts[option]}" for draft, option in kept]
        return _Beam(texts, drafts.weights[kept_drafts] * options.weights[kept_options])

    def _finished(self, subtree: Subtree, candidates: np.ndarray, drafts: _Beam) -> _Found:
        """Put the root over each draft, merge equal fragments, and drop the candidates that none matches."""
        if not drafts.texts:
            return _NOTHING
        label = escape(subtree.label)
        is_matched = drafts.weights.any(axis=0)
        merged: dict[str, np.ndarray] = {}
        for children, weights in zip(drafts.texts, drafts.weights[:, is_matched], strict=True):
            text = f"({label}{children})" if subtree.children else label
            merged[text] = merged[text] + weights if text in merged else weights
        return _Found(candidates[is_matched], _Beam(list(merged), np.array(list(merged.values()))))

    def _word(self, number: int) -> _Found:
        candidates, similarity = self._similar(number)
        if not len(candidates):
            return _NOTHING
        text = escape(self._own.items[number].label)
        return _Found(candidates, _Beam([text], self._constants.word * similarity[np.newaxis]))

    def _subset_trees(self, subtree: Subtree, below: list[_Found]) -> _Found:
        candidates = self._others.by_production.get(self._own.production(subtree))
        if candidates is None:
            return _NOTHING
        importance = self._importance[candidates]
        first_children = self._others.first_child[candidates]
        drafts = _Beam([""], np.full((1, len(candidates)), self._constants.lam))
        for position, found in enumerate(below):
            options = found.at(self._others.children[first_children + position])
            child = self._own.items[subtree.children[position]]
            if child.children:
                stop = _Beam([f"({escape(child.label)})"], np.full((1, len(candidates)), self._constants.sigma))
                options = _joined(options, stop)
            if not options.texts:
                return _NOTHING
            drafts = self._extended(drafts, options, importance)
        return self._finished(subtree, candidates, drafts)

    def _partial_trees(self, number: int, below: list[_Found]) -> _Found:
        candidates, similarity = self._similar(number)
        if not len(candidates):
            return _NOTHING
        alone = np.full((1, len(candidates)), self._constants.lam**2)
        if not below:
            alone[:, self._others.arities[candidates] == 0] *= self._constants.word
        scale = self._constants.mu * similarity
        importance = scale * self._importance[candidates]
        drafts = self._pruned(_Beam([""], alone), importance)
        for sequences in self._child_sequences(candidates, below):
            drafts = self._pruned(_joined(drafts, sequences), importance)
        return self._finished(self._own.items[number], candidates, _Beam(drafts.texts, scale * drafts.weights))

    def _child_sequences(self, candidates: np.ndarray, below: list[_Found]) -> Iterator[_Beam]:
        """For each child, yield the heaviest sequences of children that end with it."""
        if not below:
            return
        lam = self._constants.lam
        edges = _Edges(self._others, candidates, below, lam)
        if not len(edges.children):
            return
        importance = self._importance[candidates[edges.parents]]
        empty = _Beam([""], np.ones((1, len(importance))))
        unfinished = _Beam([], np.empty((0, len(importance))))  # weighted by the edge that their last child matched
        for found in below:
            longer = _Beam([], unfinished.weights[:0])
            if found.fragments.texts:
                starts = _joined(empty, _Beam(unfinished.texts, edges.carry_forward(unfinished.weights)))
                longer = self._extended(starts, found.at(edges.children), importance)
                yield _Beam(longer.texts, edges.sum_by_parent(longer.weights, len(candidates)))
            skipping = _Beam(unfinished.texts, lam * unfinished.weights)
            unfinished = self._pruned(_joined(longer, skipping), importance)


def heaviest_fragments(
    engine: Engine, tree: Tree, others: PreparedTrees, weights: np.ndarray, top: int
) -> list[Fragment]:
    """Return the fragments of `tree` that give most, in either direction, to `weights` times its row of the matrix."""
    row = engine.prepare([tree], others)
    self_value = as_doubles(row.self_values)[0]
    if len(row.null) == 0 and not 1 / _LARGEST_VALUE < self_value < _LARGEST_VALUE:
        raise ValueError(f"this tree has so many fragments that no one of them has weight; lower {parameter('lam')}")
    if others not in _known_others:
        _known_others[others] = _Others(engine, others.trees)

    scales = as_doubles(product(others.scales, row.scales))
    search = _Search(engine, tree, _known_others[others], weights * scales, max(2 * top, _NARROWEST_BEAM))
    totals: dict[str, float] = defaultdict(float)
    for text, weight in search.fragments():
        totals[text] += weight
    ranked = sorted(totals.items(), key=lambda item: (-abs(item[1]), item[0]))
    return [Fragment(text, weight) for text, weight in ranked[:top] if weight]
