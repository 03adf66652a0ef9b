"""The features of the topic classifier's linear model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from stk.cqa.posts import Posts, PostTerms
from stk.cqa.topics.inputs import TopicInputs
from stk.lexicon.forum_vectors import learn_vectors
from stk.lexicon.vectors import WordVectors, english_unit_vectors

FEATURES = ("ngrams", "subwords", "vectors", "answer_types")
_ENGLISH_SHARE = 0.75  # of the words, from which the pretrained English tables serve
_ENCODER_WEIGHT = 2.0
_ANSWER_TYPE_WEIGHT = 0.5


def _has_mostly(posts: Posts, is_wanted: Iterable[bool]) -> bool:
    """Whether most of the posts' words are wanted. `is_wanted` says so for each word of their vocabulary."""
    counts = posts.counts("words")[0].counts.sum(axis=0)
    return bool(counts @ np.fromiter(is_wanted, bool) >= _ENGLISH_SHARE * counts.sum())


def is_english(posts: Posts) -> bool:
    """Whether the shipped word vectors know most of the words."""
    return _has_mostly(posts, map(english_unit_vectors().__contains__, posts.wholes.vocabulary))


def default_features(posts: Posts, has_own_vectors: bool) -> tuple[str, ...]:
    """The n-grams, and each kind of pretrained vector that suits the language."""
    names = ["ngrams"]
    if _has_mostly(posts, map(str.isascii, posts.wholes.vocabulary)):
        names.append("subwords")
    if has_own_vectors or is_english(posts):
        names.append("vectors")
    return tuple(names)


@dataclass(frozen=True)
class TopicFeatures:
    """What turns questions into rows of features.

    Attributes
    ----------
    names : tuple of str
    terms : PostTerms
        It has no terms unless "ngrams" or "vectors" needs their weights.
    vectors : WordVectors or None
    """

    names: tuple[str, ...]
    terms: PostTerms
    vectors: WordVectors | None

    @classmethod
    def fit(cls, names: tuple[str, ...], posts: Posts, vectors: WordVectors | None, seed: int) -> Self:
        """Learn the term weights that these features need, and word vectors if no pretrained ones will do."""
        if "vectors" in names and vectors is None:
            vectors = english_unit_vectors() if is_english(posts) else learn_vectors(posts.wholes, seed)
        if "ngrams" in names:
            return cls(names, PostTerms.fit(posts), vectors)
        return cls(names, PostTerms.fit(posts, ["stems"] if "vectors" in names else []), vectors)

    def matrix(self, inputs: TopicInputs) -> sparse.csr_array:
        """A float32 row for each question."""
        blocks = self.terms.blocks(inputs.posts) if "ngrams" in self.names else []
        dense = [_ANSWER_TYPE_WEIGHT * inputs.answer_types, _ENCODER_WEIGHT * inputs.encoded]
        if "vectors" in self.names:
            if self.vectors is None:
                raise ValueError("the word vectors are missing")
            dense.append(self.terms.mean_vectors(inputs.posts, self.vectors))
        if "subwords" in self.names:
            dense.append(inputs.subwords)
        blocks.append(sparse.csr_array(np.hstack(dense, dtype=np.float32)))
        return sparse.hstack(blocks, "csr", np.float32)
