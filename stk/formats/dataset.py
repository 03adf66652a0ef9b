"""The examples of a file, with their labels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from stk.io.records import UIUC_LABEL
from stk.trees.tree import Tree


@dataclass(frozen=True)
class Dataset:
    """Labelled examples, and the name by which a report calls them.

    Attributes
    ----------
    name : str
    inputs : list
        All texts, trees, forum questions or pairs.
    labels : list
        A label for each input, or a list of labels for each.
    groups : list of str or None
        The query that each example belongs to, where the file says.
    costs : list of float or None
        The weight of each example, where the file says.
    """

    name: str
    inputs: list[Any]
    labels: list[Any]
    groups: list[str] | None = None
    costs: list[float] | None = None

    @property
    def has_trees(self) -> bool:
        """Whether the inputs are trees."""
        return bool(self.inputs) and isinstance(self.inputs[0], Tree)

    def coarse(self) -> "Dataset":
        """With each label cut at its first colon."""
        return replace(self, labels=[label.partition(":")[0] for label in self.labels])

    def at_level(self, level: str | None) -> "Dataset":
        """With "coarse" or "fine" labels. With neither, UIUC's labels are coarse and all others are kept whole."""
        is_coarse = level == "coarse" if level else all(map(UIUC_LABEL.fullmatch, self.labels))
        return self.coarse() if is_coarse else self

    def like(self, classes: Iterable[Any]) -> "Dataset":
        """With labels as coarse as a model's `classes`."""
        names = set(map(str, classes))
        is_coarse = not any(":" in name for name in names) and not names.isdisjoint(self.coarse().labels)
        return self.coarse() if is_coarse else self
