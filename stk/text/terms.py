"""The kinds of term that TF-IDF can count: words, stems, pairs of them, and character n-grams."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stk.text.corpus import Corpus, count_matrix
from stk.text.old_tokens import old_pieces
from stk.text.words import is_unspaced, stems
from stk.utils.lists import number_distinct

_LONGEST_WORD = 40  # characters; the rest of a longer one, such as a hash or a key, gives no n-grams


class TermCounts(NamedTuple):
    """How often each text has each of the terms. Some terms may be in no text."""

    terms: list[str]
    counts: sparse.csr_array


def character_ngrams(word: str, sizes: Iterable[int] = (2, 3, 4, 5)) -> list[str]:
    """A word's runs of characters, with a space at each end; in Chinese and the like, its characters."""
    if is_unspaced(word):
        return list(word)
    padded = f" {word[:_LONGEST_WORD]} "
    return [padded[start : start + size] for size in sizes for start in range(len(padded) - size + 1)]


def _words(corpus: Corpus) -> TermCounts:
    return TermCounts(corpus.vocabulary, corpus.counts())


def _stemmed(corpus: Corpus) -> Corpus:
    distinct_stems, stem_of_word = number_distinct(stems(corpus.vocabulary))
    return Corpus(distinct_stems, stem_of_word.astype(np.int32)[corpus.ids], corpus.starts, corpus.lengths)


def _pairs(corpus: Corpus) -> TermCounts:
    ids, bounds = corpus.flattened()
    has_next = np.ones(len(ids), bool)
    has_next[bounds[1:][corpus.lengths > 0] - 1] = False
    firsts = has_next.nonzero()[0]
    words = corpus.vocabulary
    codes, columns = np.unique(ids[firsts].astype(np.int64) * len(words) + ids[firsts + 1], return_inverse=True)
    terms = [f"{words[code // len(words)]} {words[code % len(words)]}" for code in codes.tolist()]
    return TermCounts(terms, count_matrix(columns, firsts.searchsorted(bounds), len(terms)))


def _pieces(corpus: Corpus, split: Callable[[str], Iterable[str]]) -> TermCounts:
    """Each distinct word is split once, and a product of matrices does the rest."""
    of_words = Corpus.of(map(split, corpus.vocabulary))
    return TermCounts(of_words.vocabulary, corpus.counts() @ of_words.counts())


TERMS: dict[str, Callable[[Corpus], TermCounts]] = {
    "words": _words,
    "stems": lambda corpus: _words(_stemmed(corpus)),
    "stem_pairs": lambda corpus: _pairs(_stemmed(corpus)),
    "characters": lambda corpus: _pieces(corpus, character_ngrams),
    "character_4grams": lambda corpus: _pieces(corpus, partial(character_ngrams, sizes=[4])),
    "old_pieces": lambda corpus: _pieces(corpus, old_pieces),
}


def count_terms(corpus: Corpus, kind: str) -> TermCounts:
    """Count the terms of one of the kinds in `TERMS`.

    Examples
    --------
    >>> count_terms(Corpus.read(["Sorting lists", "Sort a list"]), "stem_pairs").terms
    ['sort list', 'sort a', 'a list']
    """
    return TERMS[kind](corpus)
