"""Why a classifier gave an example its decision value."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stk._core.fragments import Fragment, heaviest_fragments
from stk.trees.tree import Tree


class Neighbour(NamedTuple):
    """A training example, and what it adds to the decision value."""

    text: str
    label: Any
    contribution: float


class WeightedNode(NamedTuple):
    label: str
    contribution: float
    children: list["WeightedNode"]


@dataclass(frozen=True)
class Explanation:
    """`decision` is `intercept`, plus the sum of `nodes`, plus the sum of `kernels`.

    With two classes, the value for the first is minus the one that `decision_function` gives.
    """

    label: Any
    decision: float
    intercept: float
    tree: Tree  # as the kernel saw it
    nodes: np.ndarray  # for each node in post-order, what the fragments that start there add
    kernels: dict[str, float]  # what each kernel other than the tree's adds
    fragments: list[Fragment]
    neighbours: list[Neighbour]

    @property
    def parts(self) -> dict[str, float]:
        """The terms of the decision value."""
        return {"intercept": self.intercept, "tree": float(self.nodes.sum()), **self.kernels}

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "tree": str(self.tree),
            "nodes": [
                {"label": n, "contribution": v} for n, v in zip(self.tree.labels, self.nodes.tolist(), strict=True)
            ],
            "fragments": [fragment._asdict() for fragment in self.fragments],
            "neighbours": [neighbour._asdict() for neighbour in self.neighbours],
        }

    def weighted_tree(self) -> WeightedNode:
        shares = iter(self.nodes.tolist())
        return self.tree.fold(lambda label, children: WeightedNode(label, next(shares), children))

    def _tree_lines(self) -> list[str]:
        lines, waiting = [], [(0, self.weighted_tree())]
        while waiting:
            depth, (label, share, children) = waiting.pop()
            if len(children) == 1 and not children[0].children:  # a tag and its word share a line
                label, share, children = f"{label} {children[0].label}", share + children[0].contribution, []
            lines.append(f"  {share:+.3f}  {'  ' * depth}{label}")
            waiting += [(depth + 1, child) for child in reversed(children)]
        return lines

    def __str__(self) -> str:
        sections = {
            f"Decision value for {self.label}: {self.decision:+.3f}": [
                f"  {v:+.3f}  {name}" for name, v in self.parts.items()
            ],
            "Nodes of the tree": self._tree_lines(),
            "Heaviest fragments": [f"  {weight:+.3f}  {text}" for text, weight in self.fragments],
            "Training examples that weighed most": [
                f"  {v:+.3f}  {label}: {text}" for text, label, v in self.neighbours
            ],
        }
        return "\n\n".join("\n".join([title, *lines]) for title, lines in sections.items())


def explain(model: Any, views: dict[str, Any], label: Any, top: int) -> Explanation:
    """`model` is a fitted `KernelClassifier`, and `views` hold one example."""
    trees, classes = model.kept_["tree"], model.classes_.tolist()
    if not model.can_explain():
        raise ValueError(f"explain needs one tree kernel, not a {type(trees.kernel).__name__} of several")
    if label is not None and label not in classes:
        raise ValueError(f"the model has no class {label!r}; its classes are {', '.join(map(str, classes))}")
    rows = {name: model.weights_[name] * kept.gram(views[name])[0] for name, kept in model.kept_.items()}
    row = np.sum(list(rows.values()), axis=0)
    decisions = model.machine_.decide(row)
    code = int(decisions.argmax()) if label is None else classes.index(label)
    coefficients = model.machine_.coefficients[:, code]

    tree, (engine, support) = views["tree"][0], (trees.gram.engine, trees.gram.columns)
    weights, by_example = coefficients * model.weights_["tree"], coefficients * row
    texts = model.support_texts_ or trees.examples
    return Explanation(
        label=classes[code],
        decision=float(decisions[code]),
        intercept=float(model.machine_.intercepts[code]),
        tree=tree,
        nodes=engine.shares(tree, support, weights),
        kernels={name: float(values @ coefficients) for name, values in rows.items() if name != "tree"},
        fragments=heaviest_fragments(engine, tree, support, weights, top) if top else [],
        neighbours=[
            Neighbour(str(texts[i]), classes[model.support_codes_[i]], float(by_example[i]))
            for i in np.argsort(-np.abs(by_example), kind="stable")[:top]
            if by_example[i]
        ],
    )
