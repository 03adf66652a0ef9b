"""Which of a table's columns plays which part."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stk.io.tables import column_key
from stk.utils.checks import check_choice

Layout = Mapping[str, tuple[str, ...]]  # each part's usual column names, as keys. The first part is the input
Chosen = dict[str, str]  # the column of each part that has one, the input first

LABELS = ("label", "class", "category", "target", "type", "intent", "answertype", "labels")
PLAIN: Layout = {
    "text": ("text", "question", "questiontext", "tree", "parse", "sentence", "query", "questions", "utterance"),
    "label": LABELS,
}


@dataclass(frozen=True)
class Columns:
    """The columns to read, where their names are not the usual ones of `layout`."""

    input: str | None = None
    label: str | None = None
    others: Mapping[str, str] | None = None
    layout: Layout = field(default_factory=lambda: PLAIN)

    @property
    def is_plain(self) -> bool:
        return self.layout is PLAIN

    @property
    def option(self) -> str:
        return "--column" if self.is_plain else f"--columns PART=NAME,... (the parts are {', '.join(self.layout)})"

    @property
    def given(self) -> dict[str, str]:
        for part in self.others or {}:
            check_choice("part of a row", part, list(self.layout))
        named = {next(iter(self.layout)): self.input, "label": self.label, **(self.others or {})}
        return {part: name for part, name in named.items() if name}

    def _keys(self, part: str) -> tuple[str, ...]:
        return (column_key(self.given[part]),) if part in self.given else self.layout[part]

    @property
    def input_keys(self) -> tuple[str, ...]:
        return self._keys(next(iter(self.layout)))

    def choose(self, names: list[str], place: str) -> Chosen:
        """No column plays two parts, unless it is named for both."""
        chosen: Chosen = {}
        given, keys = self.given, [column_key(name) for name in names]
        taken = set(map(column_key, given.values()))
        for part in self.layout:
            key = next((key for key in self._keys(part) if key in keys and (part in given or key not in taken)), None)
            if key is not None and keys.count(key) > 1:
                raise ValueError(f"{place}: two columns are named {names[keys.index(key)]!r}; rename one")
            if key is not None:
                chosen[part] = names[keys.index(key)]
                taken.add(key)
            elif part in given:
                raise ValueError(f"{place}: there is no column {given[part]!r}; the columns are {', '.join(names)}")
            elif not chosen:
                raise ValueError(f"{place}: none of {', '.join(names)} is named {part}; choose one with {self.option}")
        return chosen
