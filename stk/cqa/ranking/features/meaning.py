"""How alike two questions are in their words and their meaning, with what the forum's own threads teach of both."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from stk.cqa.ranking.contrastive import learn_offsets
from stk.cqa.ranking.features.base import FeatureGroup, Forum, Shared
from stk.cqa.ranking.profiles import Match
from stk.cqa.ranking.word_vectors import subword_sums
from stk.io.archive import State, checked_array
from stk.learning.parameters import Overrides
from stk.lexicon.vectors import unit_rows
from stk.text.corpus import Corpus
from stk.text.subwords import subword_table
from stk.text.terms import TermCounts, count_terms
from stk.text.tfidf import TfIdf, unit_sparse_rows, weigh

_COMPARED = (  # a part of the new question, and a part of the related thread
    ("whole_words", "whole_words"),
    ("title_words", "title_words"),
    ("whole_words", "title_words"),
    ("title_words", "whole_words"),
    ("whole_words", "answer_words"),
)
_CONTEXT_WEIGHT = 0.7
_CONTEXT_SHRINKAGE = 3  # a stem in this many threads gets a context vector of half the full length
_THREADS_PER_SIGHTING = 2000  # a larger forum's stems must be seen more often to be kept, which bounds the model's size


class _Texts(NamedTuple):
    stems: TermCounts
    subwords: np.ndarray

    @classmethod
    def of(cls, texts: list[list[str]]) -> Self:
        corpus = Corpus.of(texts)
        frequencies = corpus.counts()
        frequencies.data = 1 + np.log(frequencies.data)
        return cls(count_terms(corpus, "stems"), unit_rows(frequencies @ subword_sums(corpus.vocabulary)))


def _context_vectors(weights: sparse.csr_array, subwords: np.ndarray) -> np.ndarray:
    """For each stem, the direction in which the threads that have it lie from the average thread."""
    directions = unit_rows(weights.T @ (subwords - subwords.mean(axis=0)))
    sightings = np.bincount(weights.indices, minlength=weights.shape[1])
    return directions * (sightings / (sightings + _CONTEXT_SHRINKAGE))[:, None]


def _as_saved(table: np.ndarray) -> np.ndarray:
    return table.astype(np.float16).astype(np.float32)


@dataclass(eq=False)
class Meaning(FeatureGroup):
    """Three cosines between parts of the two threads: of TF-IDF, and of subword vectors adapted in two ways.

    Attributes
    ----------
    tfidf : TfIdf
        Of the stems that recur in the forum's threads.
    contexts : ndarray of shape (n_stems, 256)
        What the threads in which each stem occurs are about.
    offsets : ndarray of shape (n_stems, 256)
        What each stem adds to a text's subword vector, learnt so that the parts of a thread find each other.
    """

    size = 3 * len(_COMPARED)

    tfidf: TfIdf
    contexts: np.ndarray
    offsets: np.ndarray

    @classmethod
    def learn(cls, forum: Forum) -> Self:
        """Learn the stems' weights and vectors from the threads."""
        titles = _Texts.of([thread.title_words for thread in forum.threads])
        descriptions = _Texts.of([thread.description_words for thread in forum.threads])
        wholes = _Texts.of([thread.whole_words for thread in forum.threads])
        answers = _Texts.of([thread.answer_words for thread in forum.threads])
        threads = Corpus.of(thread.words + thread.answer_words for thread in forum.threads)
        tfidf = TfIdf.fit(threads, "stems", min_texts=max(2, len(threads) // _THREADS_PER_SIGHTING))

        def view(texts: _Texts) -> tuple[sparse.csr_array, np.ndarray]:
            return tfidf.transform_counts(texts.stems, count_unseen=True), texts.subwords

        whole_view = view(wholes)
        answer_view = view(answers)
        thread_weights = unit_sparse_rows(whole_view[0] + answer_view[0])
        contexts = _context_vectors(thread_weights, unit_rows(wholes.subwords + answers.subwords))
        offsets = learn_offsets([(view(titles), view(descriptions)), (whole_view, answer_view)], forum.seed)
        return cls(tfidf, _as_saved(contexts), _as_saved(offsets))

    def values(self, matches: list[Match], shared: Shared) -> np.ndarray:
        """The three cosines for each of `_COMPARED`. They are NaN where either text is empty."""
        rows: dict[Any, int] = {}  # of each distinct part of a profile
        ours = [rows.setdefault((match.new, part), len(rows)) for match in matches for part, _ in _COMPARED]
        theirs = [rows.setdefault((match.related, part), len(rows)) for match in matches for _, part in _COMPARED]
        words = [getattr(profile, part) for profile, part in rows]
        texts = _Texts.of(words)

        of_all_stems = weigh(texts.stems.counts, self.tfidf.idf_of(texts.stems.terms).astype(np.float64))
        of_known_stems = self.tfidf.transform_counts(texts.stems, count_unseen=True)
        in_context = unit_rows(texts.subwords + _CONTEXT_WEIGHT * unit_rows(of_known_stems @ self.contexts))
        with_offsets = unit_rows(texts.subwords + of_known_stems @ self.offsets)
        cosines = np.column_stack(
            [(vectors[ours] * vectors[theirs]).sum(axis=1) for vectors in (of_all_stems, in_context, with_offsets)]
        )

        is_empty = np.array([not text for text in words])
        cosines[is_empty[ours] | is_empty[theirs]] = np.nan
        return cosines.reshape(len(matches), -1)

    def pack(self) -> State:
        """The weights and both tables."""
        return {
            "tfidf": self.tfidf.pack(),
            "contexts": self.contexts.astype(np.float16),
            "offsets": self.offsets.astype(np.float16),
        }

    @classmethod
    def unpack(cls, state: State, overrides: Overrides) -> Self:
        """The group that `pack` described."""
        tfidf = TfIdf.unpack(state["tfidf"])
        shape = (len(tfidf.columns), subword_table().shape[1])
        contexts = checked_array(state["contexts"], "f", shape, "context vectors")
        offsets = checked_array(state["offsets"], "f", shape, "offsets of the subword vectors")
        return cls(tfidf, contexts.astype(np.float32), offsets.astype(np.float32))
