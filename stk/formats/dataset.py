"""The examples of a file, with their labels."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from stk.formats.examples import Column
from stk.formats.peer_lines import read_number
from stk.formats.plain_text import UIUC_LABEL

_WHOLE_NUMBER = re.compile(r"(?:\+|(-))?(\d+)(?:\.0*)?")


@dataclass(frozen=True)
class Dataset:
    """Labelled examples, and the name by which a report calls them.

    Attributes
    ----------
    name : str
    inputs : list
        All texts, trees, forum questions, pairs, or examples with several columns.
    labels : list
        A label for each input, or a list of labels for each.
    groups : list of str or None
        The query that each example belongs to, where the file says.
    costs : list of float or None
        The weight of each example, where the file says.
    columns : list of Column or None
        The name, kind and depth of each column, if the examples are more than one tree each.

    Examples
    --------
    >>> Dataset("questions", ["Who is it?"], ["HUM:ind"]).coarse().labels
    ['HUM']
    """

    name: str
    inputs: list[Any]
    labels: list[Any]
    groups: list[str] | None = None
    costs: list[float] | None = None
    columns: list[Column] | None = None

    def targets(self) -> list[float]:
        """The labels as numbers, for regression or ranking. KeLP writes them after a name, as in ``score:0.5``."""
        return [
            read_number(str(label).rpartition(":")[2], f"{self.name}, example {number}: the target")
            for number, label in enumerate(self.labels, 1)
        ]

    def coarse(self) -> "Dataset":
        """With each label cut at its first colon."""
        return self._renamed(lambda name: name.partition(":")[0])

    def at_level(self, level: str | None) -> "Dataset":
        """With "coarse" or "fine" labels. With neither, UIUC's labels are coarse and all others are kept whole."""
        is_coarse = level == "coarse" if level else all(map(UIUC_LABEL.fullmatch, _names(self.labels)))
        return self.coarse() if is_coarse else self

    def like(self, classes: Iterable[Any]) -> "Dataset":
        """With labels as coarse as a model's `classes`, and with whole numbers spelt as they are there.

        Examples
        --------
        >>> Dataset("test", ["a", "b"], ["1", "-1"]).like(["+1", "-1"]).labels
        ['+1', '-1']
        """
        known = set(_names(classes))
        has_fine_classes = any(":" in name for name in known)
        is_coarse = not has_fine_classes and not known.isdisjoint(_names(self.coarse().labels))
        dataset = self.coarse() if is_coarse else self
        spellings = {_plain_spelling(name): name for name in sorted(known)}
        return dataset._renamed(lambda name: name if name in known else spellings.get(_plain_spelling(name), name))

    def _renamed(self, rename: Callable[[str], str]) -> "Dataset":
        def renamed(label: Any) -> Any:
            if isinstance(label, list):
                return list(dict.fromkeys(map(renamed, label)))
            return rename(label) if isinstance(label, str) else label

        return replace(self, labels=[renamed(label) for label in self.labels])


def _names(labels: Iterable[Any]) -> Iterator[str]:
    for label in labels:
        yield from map(str, label if isinstance(label, list) else [label])


def _plain_spelling(name: str) -> str:
    """The same for +1, 1 and 1.0."""
    number = _WHOLE_NUMBER.fullmatch(name)
    return f"{number[1] or ''}{number[2]}" if number else name
