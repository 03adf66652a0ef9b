"""What a search compares: a thread's weighted stems, its subword vector, and an encoder's vectors."""

from collections.abc import Sequence

import numpy as np

from stk.cqa.questions import Question
from stk.cqa.search.postings import Field, Postings
from stk.lexicon.vectors import unit_rows
from stk.text.subwords import subword_ids, sum_subwords

# How much a word counts in these parts, if it counts once in a description.
_TITLE_WEIGHT = 3.0
_ANSWER_WEIGHT = 1 / 3
# How much of a thread's answers is read. A mean vector of more text says less.
_ANSWER_CHARACTERS_FOR_STEMS = 10_000
_ANSWER_CHARACTERS_FOR_VECTOR = 3000


def _answer_text(question: Question, characters: int) -> str:
    return "\n".join(question.answers[:characters])[:characters]


def thread_postings(questions: Sequence[Question]) -> Postings:
    """The stems of the threads' titles, descriptions and answers."""
    titles = [question.title for question in questions]
    descriptions = [question.description for question in questions]
    answers = (_answer_text(question, _ANSWER_CHARACTERS_FOR_STEMS) for question in questions)
    return Postings.of([Field(titles, _TITLE_WEIGHT), Field(descriptions, 1.0), Field(answers, _ANSWER_WEIGHT)])


def thread_vectors(questions: Sequence[Question]) -> np.ndarray:
    """The direction of the sum of three unit vectors: the title's, the whole question's and the answers'.

    A subword counts once in each, so that a pasted log or formula does not drown the rest.
    """
    tokens = []
    for question in questions:
        title = subword_ids(question.title)
        whole = np.concatenate([title, subword_ids(question.description)])
        answers = subword_ids(_answer_text(question, _ANSWER_CHARACTERS_FOR_VECTOR))
        tokens += [_distinct(title), _distinct(whole), _distinct(answers)]
    parts = unit_rows(sum_subwords(tokens))
    return unit_rows(parts.reshape(len(questions), 3, -1).sum(axis=1))


def _distinct(ids: np.ndarray) -> np.ndarray:
    """On so few values this is several times faster than `np.unique`."""
    ids = np.sort(ids)
    is_first = np.ones(len(ids), bool)
    is_first[1:] = ids[1:] != ids[:-1]
    return ids[is_first]
