"""What the topic classifier works out from questions before it learns anything, and so once for all its folds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from stk.cqa.questions import Question
from stk.cqa.topics.posts import Posts
from stk.learning.classifier import Classifier
from stk.lexicon.vectors import unit_rows
from stk.neural.inputs import Texts
from stk.parsing.texts import opening
from stk.text.encoder import Encoder
from stk.text.markup import plain_text
from stk.text.old_tokens import split_old_words
from stk.text.subwords import subword_ids, sum_subwords
from stk.utils.lists import group_numbers

TITLE_WEIGHT = 0.4  # of a title's own vector, beside the whole question's


class EncoderTokens(NamedTuple):
    """The encoder's vectors of each question's tokens, and how many of them are its title's."""

    wholes: Texts
    title_lengths: np.ndarray


@dataclass(frozen=True)
class TopicInputs:
    """Questions in every form that a model reads. A matrix that it does not ask for has no columns.

    Attributes
    ----------
    posts : Posts
    sequences : Posts or None
        The words that a network reads, in order and without the parts of compounds.
    subwords : ndarray
        The subword vector of each question.
    answer_types : ndarray
        The probability of each type of answer.
    encoded : ndarray
        The encoder's vector of each question.
    tokens : EncoderTokens or None
        For a network with an encoder.
    """

    posts: Posts
    sequences: Posts | None
    subwords: np.ndarray
    answer_types: np.ndarray
    encoded: np.ndarray
    tokens: EncoderTokens | None = None

    @classmethod
    def of(cls, questions: list[Question], network_split: Callable[[str], list[str]] | None) -> Self:
        """The words and the subword vectors. `network_split` is the tokeniser of a network that reads words."""
        texts = [(plain_text(question.title), plain_text(question.description)) for question in questions]
        titles = sum_subwords([subword_ids(title) for title, _ in texts])
        descriptions = sum_subwords([subword_ids(description) for _, description in texts])
        subwords = unit_rows(unit_rows(titles + descriptions) + TITLE_WEIGHT * unit_rows(titles))
        nothing = subwords[:, :0]
        sequences = None if network_split is None else Posts.of(texts, network_split)
        return cls(Posts.of(texts), sequences, subwords, nothing, nothing)

    @classmethod
    def of_old_words(cls, questions: list[Question]) -> Self:
        """The words alone, as a model of format 2 reads them."""
        posts = Posts.of([(question.title, question.description) for question in questions], split_old_words)
        nothing = np.empty((len(questions), 0), np.float32)
        return cls(posts, posts, nothing, nothing, nothing)

    def __len__(self) -> int:
        return len(self.posts)

    def with_answer_types(self, questions: list[Question], classifier: Classifier) -> Self:
        """Add the question classifier's probabilities for the titles."""
        openings = [opening(plain_text(question.title)) for question in questions]
        return replace(self, answer_types=classifier.predict_proba(openings))

    def with_encoder(self, questions: list[Question], encoder: Encoder, tokens: bool) -> Self:
        """Add the encoder's vectors of the questions, and if asked of their tokens."""
        texts = list(map(str, questions))
        if not tokens:
            return replace(self, encoded=encoder.encode(texts))
        encoded = encoder.encode_tokens(texts, [question.title for question in questions])
        spans = Texts(encoded.tokens, np.arange(len(encoded.tokens)), encoded.starts, encoded.lengths)
        return replace(self, encoded=encoded.wholes, tokens=EncoderTokens(spans, encoded.opening_lengths))

    def take(self, rows: np.ndarray) -> Self:
        """Some of the questions."""
        tokens = None
        if self.tokens is not None:
            tokens = EncoderTokens(self.tokens.wholes.take(rows), self.tokens.title_lengths[rows])
        return type(self)(
            self.posts.take(rows),
            None if self.sequences is None else self.sequences.take(rows),
            self.subwords[rows],
            self.answer_types[rows],
            self.encoded[rows],
            tokens,
        )

    def groups(self) -> np.ndarray:
        """One number for questions with the same stems, whatever their order, case, punctuation or markup."""
        counts = self.posts.counts("stems")[0].counts
        rows = np.split(counts.indices, counts.indptr[1:-1])
        return group_numbers(row.tobytes() for row in rows)
