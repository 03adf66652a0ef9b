"""Shares a decision value out among the kernels of any combination, and among the nodes of the trees that they read.

A decision value is a weighted sum of kernel values with the support examples. Each combination hands such weights down
to its parts, so that their weighted sums add up to its own. A sum hands them down as they are. A product gives each of
its factors an equal share, and a power gives its base the whole. What reaches a tree kernel is shared among its nodes.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from stk._core.fragments import Fragment, heaviest_fragments
from stk.kernels.base import Column, Kernel, Power, Product, Sum
from stk.kernels.combinations import PairKernel, PreferenceKernel
from stk.kernels.sums import Summand
from stk.kernels.tree_kernels import TreeKernel
from stk.matrices.blocks import KeptExamples
from stk.trees.tree import Tree
from stk.utils.examples import column_of

Values = list[Any]  # for each part of a combination, its number or its row of kernel values


class Attribution(NamedTuple):
    """The fields of an `Explanation` that follow from the kernel."""

    shares: dict[str, float]
    tree: Tree | None
    nodes: np.ndarray
    kernels: dict[str, float]
    fragments: list[Fragment]


class IndexedPart:
    """A kernel within a combination, with the support examples as it reads them. Each index is built once."""

    def __init__(self, kernel: Kernel, support: Any) -> None:
        self.kept = KeptExamples(kernel, support)

    @cached_property
    def inner(self) -> dict[int, "IndexedPart"]:
        """Of a combination, the parts that are kernels, by their position."""
        kernel: Any = self.kept.kernel
        return {
            position: IndexedPart(part.kernel, column_of(self.kept.examples, part.right))
            for position, part in enumerate(kernel._parts())
            if isinstance(part.kernel, Kernel)
        }


class _Term(NamedTuple):
    """``kernel(example, support) @ weights``, where the example is what `columns` lead to in the whole one."""

    indexed: IndexedPart
    columns: tuple[Any, ...]
    example: Any
    weights: np.ndarray

    @property
    def kernel(self) -> Any:
        return self.indexed.kept.kernel

    def row(self) -> np.ndarray:
        return self.indexed.kept.gram(self.example)[0]

    def value(self) -> float:
        return float(self.row() @ self.weights)


def _product_factors(kernel: Any, values: Values) -> Values:
    n_kernels = sum(isinstance(value, np.ndarray) for value in values)
    return [prod(values[:position] + values[position + 1 :]) / n_kernels for position in range(len(values))]


def _power_factors(kernel: Any, values: Values) -> Values:
    base, exponent = values
    return [np.divide(base**exponent, base, out=np.zeros_like(base), where=base != 0), 0]


def _pair_factors(kernel: Any, values: Values) -> Values:
    if kernel.combine == "sum":
        return [1] * len(values)
    straight = [values[1] / 2, values[0] / 2]
    return straight if kernel.ordered else [*straight, values[3] / 2, values[2] / 2]


# For each kind of combination, the factors by which its parts' values add up to its own. Other kinds stay whole.
_FACTORS: dict[type, Callable[[Any, Values], Values]] = {
    Sum: lambda kernel, values: [1] * len(values),
    Column: lambda kernel, values: [1],
    Product: _product_factors,
    Power: _power_factors,
    PairKernel: _pair_factors,
    PreferenceKernel: lambda kernel, values: [1, 1, -1, -1],
}


def _innermost_terms(term: _Term) -> Iterator[_Term | float]:
    """Terms that cannot be taken apart, and numbers, which together have this term's value."""
    kernel = term.kernel
    if type(kernel) not in _FACTORS:
        yield term
        return
    parts = kernel._parts()
    inner_terms = {}
    values = []
    for position, part in enumerate(parts):
        if not isinstance(part.kernel, Kernel):
            values.append(part.kernel)
            continue
        columns = term.columns if part.left is None else (*term.columns, part.left)
        example = column_of(term.example, part.left)
        inner_terms[position] = _Term(term.indexed.inner[position], columns, example, term.weights)
        values.append(inner_terms[position].row())
    for position, factor in enumerate(_FACTORS[type(kernel)](kernel, values)):
        if position in inner_terms:
            yield from _innermost_terms(inner_terms[position]._replace(weights=term.weights * factor))
        elif isinstance(kernel, Sum):
            yield values[position] * float(term.weights.sum())


class _TreeShares:
    """What the nodes and the fragments of an example's trees add, over all the tree kernels that read them."""

    def __init__(self, top: int) -> None:
        self._top = top
        self._trees: dict[str, Tree] = {}
        self._nodes: dict[str, np.ndarray] = {}
        self._fragments: dict[str, float] = defaultdict(float)

    def add(self, term: _Term) -> None:
        index: Any = term.indexed.kept.gram
        (tree,) = term.kernel.checked(term.example)
        place = "".join(f"[{column!r}]" for column in term.columns)
        self._trees[place] = tree
        self._nodes[place] = self._nodes.get(place, 0) + index.engine.shares(tree, index.columns, term.weights)
        if self._top:
            for text, weight in heaviest_fragments(index.engine, tree, index.columns, term.weights, self._top):
                self._fragments[text] += weight

    def tree_and_nodes(self) -> tuple[Tree | None, np.ndarray]:
        if not self._trees:
            return None, np.zeros(0)
        if len(self._trees) == 1:
            (place,) = self._trees
            return self._trees[place], self._nodes[place]
        joined = Tree("EXAMPLE", [Tree(f"X{place}", [tree]) for place, tree in self._trees.items()])
        nodes = [np.append(nodes, 0) for nodes in self._nodes.values()]
        return joined, np.append(np.concatenate(nodes), 0)

    def heaviest_fragments(self) -> list[Fragment]:
        fragments = [Fragment(text, weight) for text, weight in self._fragments.items()]
        return sorted(fragments, key=lambda fragment: (-abs(fragment.weight), fragment.text))[: self._top]


class Attributor:
    """Shares out the decision values of one fitted sum of kernels.

    Parameters
    ----------
    parts : dict of str to Summand
    with_trees : list of str
        The parts whose tree kernels are shared among nodes and fragments.
    support : sequence or table
    """

    def __init__(self, parts: dict[str, Summand], with_trees: list[str], support: Any) -> None:
        self._parts = parts
        self._with_trees = with_trees
        self._indexed = {name: IndexedPart(part.kernel, part.select(support)) for name, part in parts.items()}

    def attribute(self, example: Any, coefficients: np.ndarray, top: int) -> Attribution:
        """Share out ``kernel(example, support) @ coefficients``, for a table of one example, with `top` fragments."""
        trees = _TreeShares(top)
        shares = {}
        remainders: dict[str, float] = defaultdict(float)
        for name, part in self._parts.items():
            whole = _Term(self._indexed[name], part.columns, part.select(example), part.weight * coefficients)
            shares[name] = whole.value()
            if name not in self._with_trees:
                remainders[name] = shares[name]
                continue
            for term in _innermost_terms(whole):
                if not isinstance(term, _Term):
                    remainders[name] += term
                elif isinstance(term.kernel, TreeKernel):
                    trees.add(term)
                else:
                    remainders[name] += term.value()
        tree, nodes = trees.tree_and_nodes()
        return Attribution(shares, tree, nodes, dict(remainders), trees.heaviest_fragments())
