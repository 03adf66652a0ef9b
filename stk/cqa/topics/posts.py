"""The words of many questions, and the counts of their terms."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from stk.text.corpus import Corpus
from stk.text.terms import TermCounts, count_terms
from stk.text.words import split_words


@dataclass(frozen=True)
class Posts:
    """Each question's words: its title's, and then its description's.

    Examples
    --------
    >>> posts = Posts.of([("Flat tyre", "Who can mend it?")])
    >>> list(posts.titles), list(posts.wholes)
    ([['flat', 'tyre']], [['flat', 'tyre', 'who', 'can', 'mend', 'it']])
    """

    wholes: Corpus
    titles: Corpus
    _counted: dict[str, tuple[TermCounts, TermCounts]] = field(default_factory=dict)

    @classmethod
    def of(cls, questions: Iterable[tuple[str, str]], split: Callable[[str], list[str]] = split_words) -> Self:
        """Read (title, description) pairs with a tokeniser."""
        parts = Corpus.of(split(text) for question in questions for text in question)
        titles = parts.take(np.arange(0, len(parts), 2))
        return cls(replace(titles, lengths=titles.lengths + parts.lengths[1::2]), titles)

    def __len__(self) -> int:
        return len(self.wholes)

    def counts(self, kind: str) -> tuple[TermCounts, TermCounts]:
        """The counts of one kind of term in the whole texts, and in the titles."""
        if kind not in self._counted:
            both = replace(
                self.wholes,
                starts=np.concatenate([self.wholes.starts, self.titles.starts]),
                lengths=np.concatenate([self.wholes.lengths, self.titles.lengths]),
            )
            terms, counts = count_terms(both, kind)
            self._counted[kind] = TermCounts(terms, counts[: len(self)]), TermCounts(terms, counts[len(self) :])
        return self._counted[kind]

    def take(self, rows: np.ndarray) -> Self:
        """Some of the posts. What has been counted is not counted again."""
        counted = {
            kind: (whole._replace(counts=whole.counts[rows]), title._replace(counts=title.counts[rows]))
            for kind, (whole, title) in self._counted.items()
        }
        return type(self)(self.wholes.take(rows), self.titles.take(rows), counted)
