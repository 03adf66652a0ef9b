"""What a search compares: a thread's weighted stems, and its subword vector.

Most of the time goes into reading the text. So it is read once, as counts of the chunks that stand between spaces.
Each distinct chunk is then split into stems and into subwords, and products of sparse matrices do the rest.
"""

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stk.cqa.questions import Question
from stk.cqa.search.postings import Postings
from stk.lexicon.vectors import unit_rows
from stk.text.corpus import Corpus, count_matrix
from stk.text.markup import plain_text
from stk.text.subwords import subword_ids, subword_table, sum_subwords
from stk.text.terms import count_terms
from stk.text.words import split_words, stems

# How much a word counts in these parts, if it counts once in a description.
_TITLE_WEIGHT = 3
_ANSWER_WEIGHT = 1 / 3
_ANSWER_CHARACTERS = 10_000  # that are read of all a thread's answers
_VECTOR_ANSWER_CHUNKS = 500  # a mean vector of more text says less


class Features(NamedTuple):
    """Those of some threads: the stems of their titles, descriptions and answers, and a unit vector each."""

    postings: Postings
    vectors: np.ndarray


def thread_features(questions: Sequence[Question]) -> Features:
    """Read these threads."""
    texts = [question.title for question in questions]
    texts += [question.description for question in questions]
    texts += ["\n".join(question.answers)[:_ANSWER_CHARACTERS] for question in questions]
    corpus = Corpus.of(plain_text(text).split() for text in texts)
    rows = np.arange(len(questions))
    titles = corpus.take(rows)
    descriptions = corpus.take(rows + len(questions))
    answers = corpus.take(rows + 2 * len(questions))
    chunks = [html.escape(chunk, quote=False) for chunk in corpus.vocabulary]  # or they would be read as HTML again

    title_counts = titles.counts()
    description_counts = descriptions.counts()
    weighted_counts = _TITLE_WEIGHT * title_counts + description_counts + _ANSWER_WEIGHT * answers.counts()
    vocabulary, stems_of_chunks = count_terms(Corpus.read(chunks), "stems")
    postings = Postings.of(vocabulary, weighted_counts @ stems_of_chunks)

    answer_openings = replace(answers, lengths=np.minimum(answers.lengths, _VECTOR_ANSWER_CHUNKS))
    parts = [title_counts, title_counts + description_counts, answer_openings.counts()]
    return Features(postings, _mean_directions(parts, chunks))


def query_stems(question: Question) -> Counter[str]:
    """The weighted counts of a new question's stems. For one question, the matrices would cost more than they save."""
    counts = Counter(stems(split_words(question.description)))
    for stem in stems(split_words(question.title)):
        counts[stem] += _TITLE_WEIGHT
    return counts


def query_vector(question: Question) -> np.ndarray:
    """The subword vector of a new question, which has no answers."""
    title = np.unique(subword_ids(question.title))
    whole = np.union1d(title, subword_ids(question.description))
    return unit_rows(unit_rows(sum_subwords([title, whole])).sum(axis=0, keepdims=True))[0]


def characters_per_subword(question: Question) -> float:
    """About 4 in English. It is about 1 in a script that the table only spells out, such as Greek or Chinese."""
    texts = (question.title, question.description)
    n_characters = sum(len(chunk) for text in texts for chunk in plain_text(text).split())
    return n_characters / max(sum(len(subword_ids(text)) for text in texts), 1)


def _mean_directions(parts: list[sparse.csr_array], chunks: list[str]) -> np.ndarray:
    """For each thread, the direction of the sum of its parts' unit vectors.

    A subword counts once in a part, so that a pasted log or formula does not drown the rest.
    """
    ids = [subword_ids(chunk) for chunk in chunks]
    bounds = np.cumsum([0, *map(len, ids)])
    subwords_of_chunks = count_matrix(np.concatenate([np.empty(0, np.int32), *ids]), bounds, len(subword_table()))
    counts = sparse.vstack(parts, format="csr") @ subwords_of_chunks
    distinct_ids = [counts.indices[start:end] for start, end in pairwise(counts.indptr.tolist())]
    directions = np.split(unit_rows(sum_subwords(distinct_ids)), len(parts))
    return unit_rows(np.sum(directions, axis=0))
