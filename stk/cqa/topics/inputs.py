"""What the topic classifier works out from questions before it learns anything."""

from typing import Any, NamedTuple

import numpy as np

from stk.classify.questions import QuestionClassifier
from stk.cqa.posts import Posts
from stk.cqa.questions import Question
from stk.cqa.ranking.profiles import opening
from stk.lexicon.word_table import WordTable
from stk.neural.inputs import Texts
from stk.text.encoders import encode, encode_tokens

TITLE_TOKENS, DESCRIPTION_TOKENS = 32, 256  # that a network reads


class TopicInputs(NamedTuple):
    posts: Posts
    answer_types: np.ndarray  # like the next, with no columns if it is not asked for
    encoded: np.ndarray
    tokens: Posts | None  # the encoder's, as rows of the next
    token_vectors: Any

    @classmethod
    def of(
        cls, questions: list[Question], answer_types: QuestionClassifier | None, encoder: str | None, tokens: bool
    ) -> "TopicInputs":
        none = np.empty((len(questions), 0), np.float32)
        types = answer_types.predict_proba([opening(q.title) for q in questions]) if answer_types else none
        posts, texts = Posts.of(questions), list(map(str, questions)) if encoder else []
        if not (encoder and tokens):
            return cls(posts, types, encode(encoder, texts) if encoder else none, None, None)
        encoded = encode_tokens(encoder, texts, [question.title for question in questions])
        spans = Posts([], np.arange(len(encoded.tokens)), encoded.starts, encoded.lengths, encoded.opening_lengths)
        return cls(posts, types, encoded.wholes, spans, encoded.tokens)

    def take(self, rows: np.ndarray) -> "TopicInputs":
        tokens = self.tokens and self.tokens.take(rows)
        return TopicInputs(
            self.posts.take(rows), self.answer_types[rows], self.encoded[rows], tokens, self.token_vectors
        )

    def texts(self, table: WordTable | None, apart: bool) -> list[Texts]:
        """Titles and descriptions, or if not `apart`, both as one text."""
        if self.tokens:
            posts, whole = (
                self.tokens,
                Texts(self.token_vectors, self.tokens.ids, self.tokens.starts, self.tokens.lengths),
            )
        else:
            assert table
            posts = self.posts
            whole = Texts(table.matrix, table.rows(posts.vocabulary)[posts.ids], posts.starts, posts.lengths)
        if not apart:
            return [whole.cut(TITLE_TOKENS + DESCRIPTION_TOKENS)]
        # A long title runs on into the description, so that a question given as one text is read whole.
        titles = posts.title_lengths.clip(max=TITLE_TOKENS)
        descriptions = whole._replace(starts=posts.starts + titles, lengths=posts.lengths - titles)
        return [whole._replace(lengths=titles), descriptions.cut(DESCRIPTION_TOKENS)]
