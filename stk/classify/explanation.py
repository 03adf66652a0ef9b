"""Why a classifier gave an example its decision value."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stk._core.fragments import Fragment
from stk.trees.tree import Tree

_DEEPEST_INDENT = 40


class Neighbour(NamedTuple):
    """A training example, and what it adds to the decision value."""

    text: str
    label: Any
    contribution: float


class WeightedNode(NamedTuple):
    """A node of a tree, and what the fragments that start at it add to the decision value."""

    label: str
    contribution: float
    children: list["WeightedNode"]


@dataclass(frozen=True)
class Explanation:
    """One decision value, as the sum of its kernels' shares, of its nodes' and of its training examples'.

    Attributes
    ----------
    label : object
        The class. With two classes, the value of the first is minus the one that `decision_function` gives.
    decision : float
        It is `intercept` plus the sum of `shares`. It is also `intercept` plus the sums of `nodes` and `kernels`.
    intercept : float
    shares : dict of str to float
        What each kernel of the sum adds.
    tree : Tree or None
        The example's tree, as the kernel saw it. Several trees are joined under one root, each below a node that
        names its column. None if the model uses no tree kernel.
    nodes : ndarray of shape (n_nodes,)
        For each node of `tree` in post-order, what the fragments that start there add.
    kernels : dict of str to float
        What each kernel of the sum adds beyond `nodes`. One that is wholly in `nodes` is left out.
    fragments : list of Fragment
        The fragments of `tree` that add or take most.
    neighbours : list of Neighbour
        The training examples that add or take most.

    Examples
    --------
    >>> from stk import SubsetTreeKernel, TreeKernelSVC, VectorKernel
    >>> kernel = SubsetTreeKernel().on(0) + VectorKernel().on(1)
    >>> model = TreeKernelSVC(kernel).fit([("(N dog)", -1), ("(V runs)", 1)], ["noun", "verb"])
    >>> {name: round(share, 2) for name, share in model.explain(("(V runs)", 1)).shares.items()}
    {'SubsetTreeKernel.on(0)': 0.33, 'VectorKernel.on(1)': 0.67}
    """

    label: Any
    decision: float
    intercept: float
    shares: dict[str, float]
    tree: Tree | None
    nodes: np.ndarray
    kernels: dict[str, float]
    fragments: list[Fragment]
    neighbours: list[Neighbour]

    @property
    def parts(self) -> dict[str, float]:
        """The terms of the decision value: the intercept, and each kernel's share."""
        return {"intercept": self.intercept, **self.shares}

    def as_json(self) -> dict[str, Any]:
        """The attributes as JSON values."""
        labels = () if self.tree is None else self.tree.labels
        nodes = zip(labels, self.nodes.tolist(), strict=True)
        return vars(self) | {
            "tree": None if self.tree is None else str(self.tree),
            "nodes": [{"label": label, "contribution": contribution} for label, contribution in nodes],
            "fragments": [fragment._asdict() for fragment in self.fragments],
            "neighbours": [neighbour._asdict() for neighbour in self.neighbours],
        }

    def weighted_tree(self) -> WeightedNode | None:
        """The tree, with each node's contribution."""
        if self.tree is None:
            return None
        contributions = iter(self.nodes.tolist())
        return self.tree.fold(lambda label, children: WeightedNode(label, next(contributions), children))

    def _tree_lines(self) -> list[str]:
        root = self.weighted_tree()
        waiting = [] if root is None else [(0, root)]
        lines = []
        while waiting:
            depth, (label, contribution, children) = waiting.pop()
            if len(children) == 1 and not children[0].children:  # a tag and its word share a line
                word = children.pop()
                label += f" {word.label}"
                contribution += word.contribution
            lines.append(f"  {contribution:+.3f}  {'  ' * min(depth, _DEEPEST_INDENT)}{label}")
            waiting += [(depth + 1, child) for child in reversed(children)]
        return lines

    def __str__(self) -> str:
        sections = {
            f"Decision value for {self.label}: {self.decision:+.3f}": [
                f"  {share:+.3f}  {name}" for name, share in self.parts.items()
            ],
            "Nodes of the tree": self._tree_lines(),
            "Heaviest fragments": [f"  {weight:+.3f}  {text}" for text, weight in self.fragments],
            "Training examples that weighed most": [
                f"  {contribution:+.3f}  {label}: {text}" for text, label, contribution in self.neighbours
            ],
        }
        return "\n\n".join("\n".join([title, *lines]) for title, lines in sections.items() if lines)
