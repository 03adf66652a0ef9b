"""Which of a table's columns plays which part."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from stk.utils.checks import check_choice
from stk.utils.errors import argument

Layout = Mapping[str, tuple[str, ...]]  # the keys of each part's usual column names. The first part is the input
Chosen = dict[str, str]  # the column of each part that has one, the input first

LABELS = ("label", "class", "category", "target", "type", "intent", "answertype", "labels")
PLAIN: Layout = {
    "text": ("text", "question", "questiontext", "tree", "parse", "sentence", "query", "questions", "utterance"),
    "label": LABELS,
}


def column_key(name: str) -> str:
    """What is left of a column's name without case, spaces and punctuation.

    Examples
    --------
    >>> column_key("Question text"), column_key(" QUESTION-TEXT ")
    ('questiontext', 'questiontext')
    """
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Columns:
    """The columns to read.

    Parameters
    ----------
    input, label : str, optional
        The names of those two columns, where they are not the usual ones.
    others : mapping of str to str, optional
        The same for any part.
    layout : Layout
        The parts, and the usual names of their columns.
    label_separator : str, optional
        What stands between the labels in a cell that holds several.

    Examples
    --------
    >>> Columns(label="Team").choose(["id", "Question", "team"], "tickets.csv")
    {'text': 'Question', 'label': 'team'}
    """

    input: str | None = None
    label: str | None = None
    others: Mapping[str, str] | None = None
    layout: Layout = field(default_factory=lambda: PLAIN)
    label_separator: str | None = None

    @property
    def is_plain(self) -> bool:
        """Whether a row is one text or tree and its label."""
        return self.layout is PLAIN

    @property
    def setting(self) -> str:
        """How the user names a column, for a message."""
        if self.is_plain:
            return argument("column")
        return f"{argument('columns')} (the parts are {', '.join(self.layout)})"

    @cached_property
    def input_part(self) -> str:
        """The part that no row can do without."""
        return next(iter(self.layout))

    @cached_property
    def given(self) -> dict[str, str]:
        """The column of each part that the user has named one for."""
        for part in self.others or {}:
            check_choice("part of a row", part, list(self.layout))
        named = {self.input_part: self.input, "label": self.label, **(self.others or {})}
        return {part: str(name) for part, name in named.items() if name}

    def keys(self, part: str) -> tuple[str, ...]:
        """The keys of the names that a part's column may have, the likeliest first."""
        return (column_key(self.given[part]),) if part in self.given else self.layout.get(part, ())

    @property
    def input_keys(self) -> tuple[str, ...]:
        """The keys of the names that the input's column may have."""
        return self.keys(self.input_part)

    @cached_property
    def known_keys(self) -> frozenset[str]:
        """The keys of the names of every part's column."""
        return frozenset(key for part in self.layout for key in self.keys(part))

    def choose(self, names: list[str], place: str) -> Chosen:
        """The column of each part. No column plays two parts, unless it is named for both."""
        chosen: Chosen = {}
        present = [column_key(name) for name in names]
        taken = set(map(column_key, self.given.values()))
        for part in self.layout:
            candidates = [key for key in self.keys(part) if key in present]
            if part not in self.given:
                candidates = [key for key in candidates if key not in taken]
            if candidates:
                key = candidates[0]
                chosen[part] = names[present.index(key)]
                taken.add(key)
                if present.count(key) > 1:
                    raise ValueError(f"{place}: two columns are named {chosen[part]!r}; rename one")
            elif part in self.given:
                raise ValueError(f"{place}: there is no column {self.given[part]!r}; the columns are {_listed(names)}")
            elif part == self.input_part:
                raise ValueError(f"{place}: none of {_listed(names)} is named {part}; choose one with {self.setting}")
        return chosen


def _listed(names: list[str]) -> str:
    return f"{', '.join(names):.400}" if names else "(no columns)"
