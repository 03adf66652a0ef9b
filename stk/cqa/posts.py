"""The words of many questions, and their TF-IDF vectors, in which a title weighs as much as the whole text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy import sparse

from stk.io.archive import State
from stk.lexicon.vectors import WordVectors, unit_rows
from stk.text.corpus import Corpus
from stk.text.terms import TermCounts, count_terms
from stk.text.tfidf import TfIdf, unit_sparse_rows, weigh
from stk.text.words import split_words, stems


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


@dataclass(frozen=True)
class PostTerms:
    """The terms of training posts, with their inverse document frequencies.

    Attributes
    ----------
    tfidfs : list of TfIdf
        One for each kind of term. The first is of stems.
    """

    tfidfs: list[TfIdf]

    @classmethod
    def fit(cls, posts: Posts, kinds: Sequence[str] = ("stems", "characters")) -> Self:
        """Learn the terms of these kinds."""
        return cls([TfIdf.from_counts(posts.counts(kind)[0], kind) for kind in kinds])

    def blocks(self, posts: Posts) -> list[sparse.csr_array]:
        """For each kind of term, the direction of the sum of each post's TF-IDF vector and its title's."""
        blocks = []
        for tfidf in self.tfidfs:
            whole, title = map(tfidf.transform_counts, posts.counts(tfidf.kind))
            blocks.append(unit_sparse_rows(whole + title))
        return blocks

    def mean_vectors(self, posts: Posts, vectors: WordVectors) -> np.ndarray:
        """The direction of each post's word vectors, weighted by TF-IDF. An unseen word weighs as the rarest does."""
        words = posts.wholes.vocabulary
        of_stems = self.tfidfs[0]
        idf = of_stems.idf_of(stems(words)).clip(max=of_stems.idf.max(initial=1))
        whole, title = (weigh(counted.counts, idf) for counted in posts.counts("words"))
        return unit_rows((whole + title) @ vectors.lookup(words))

    def pack(self) -> State:
        """The saved form."""
        return {"tfidfs": [tfidf.pack() for tfidf in self.tfidfs]}

    @classmethod
    def unpack(cls, state: State) -> Self:
        """The inverse of `pack`."""
        return cls(list(map(TfIdf.unpack, state["tfidfs"])))
