"""The features of the topic classifier's linear model."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from stk.cqa.topics.inputs import TITLE_WEIGHT, TopicInputs
from stk.cqa.topics.posts import Posts
from stk.io.archive import State
from stk.lexicon.forum_vectors import learn_vectors
from stk.lexicon.vectors import WordVectors, english_unit_vectors, pack_vectors, unit_rows, unpack_vectors
from stk.text.tfidf import TfIdf, unit_sparse_rows, weigh
from stk.text.words import stems
from stk.utils.checks import check_number

FEATURES = ("ngrams", "subwords", "vectors", "answer_types")
_NGRAMS = {"stems": 1, "stem_pairs": 2, "character_4grams": 1}  # each kind, and how many posts must have a term
_WEIGHTS = {"stems": 1.2, "stem_pairs": 0.7, "character_4grams": 1.0, "subwords": 1.2, "vectors": 0.8}
_SQUARED_LENGTH = 2.5  # that the weights in use are scaled to, so that one C suits any choice of features
_ENCODER_WEIGHT = 2.0
_ANSWER_TYPE_WEIGHT = 0.5
_ROWS_AT_ONCE = 16_384  # which bounds the working memory
_ENGLISH_SHARE = 0.75  # of the words, from which the pretrained English tables serve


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


def _block_weights(names: tuple[str, ...]) -> dict[str, float]:
    blocks = list(_NGRAMS) if "ngrams" in names else []
    blocks += [name for name in names if name in _WEIGHTS]
    squared_length = sum(_WEIGHTS[block] ** 2 for block in blocks)
    return {block: _WEIGHTS[block] * math.sqrt(_SQUARED_LENGTH / squared_length) for block in blocks}


@dataclass(frozen=True)
class TopicFeatures:
    """What turns questions into rows of features: blocks of length 1, each times its weight.

    Attributes
    ----------
    names : tuple of str
    tfidfs : list of TfIdf
        One for each kind of n-gram, with stems first; of stems alone if only "vectors" needs them; or none.
    vectors : WordVectors or None
    weights : dict
        Of each kind of n-gram, "subwords" and "vectors".
    title_weight : float
        In each block, a title's own vector is added to the whole question's with this weight.
    """

    names: tuple[str, ...]
    tfidfs: list[TfIdf]
    vectors: WordVectors | None
    weights: dict[str, float]
    title_weight: float

    @classmethod
    def fit(cls, names: tuple[str, ...], posts: Posts, vectors: WordVectors | None, seed: int) -> Self:
        """Learn the term weights that these features need, and word vectors if no pretrained ones will do."""
        kinds = list(_NGRAMS) if "ngrams" in names else []
        if "vectors" in names:
            kinds = kinds or ["stems"]
            if vectors is None:
                vectors = english_unit_vectors() if is_english(posts) else learn_vectors(posts.wholes, seed)
        tfidfs = [TfIdf.from_counts(posts.counts(kind)[0], kind, _NGRAMS[kind]) for kind in kinds]
        return cls(names, tfidfs, vectors, _block_weights(names), TITLE_WEIGHT)

    def _ngrams(self, posts: Posts, tfidf: TfIdf) -> sparse.csr_array:
        whole, title = map(tfidf.transform_counts, posts.counts(tfidf.kind))
        return unit_sparse_rows(whole + self.title_weight * title)

    def _mean_vectors(self, posts: Posts) -> np.ndarray:
        """Words are weighted by TF-IDF, and an unseen one as the rarest is."""
        if self.vectors is None:
            raise ValueError("the word vectors are missing")
        words = posts.wholes.vocabulary
        of_stems = self.tfidfs[0]
        idf = of_stems.idf_of(stems(words)).clip(max=of_stems.idf.max(initial=1))
        whole, title = (weigh(counted.counts, idf) for counted in posts.counts("words"))
        return unit_rows((whole + self.title_weight * title) @ self.vectors.lookup(words))

    def matrix(self, inputs: TopicInputs) -> sparse.csr_array:
        """A float32 row for each question."""
        if len(inputs) <= _ROWS_AT_ONCE:
            return self._rows(inputs)
        parts = np.array_split(np.arange(len(inputs)), math.ceil(len(inputs) / _ROWS_AT_ONCE))
        return sparse.vstack([self._rows(inputs.take(rows)) for rows in parts], "csr")

    def _rows(self, inputs: TopicInputs) -> sparse.csr_array:
        blocks = []
        if "ngrams" in self.names:
            blocks = [self.weights[tfidf.kind] * self._ngrams(inputs.posts, tfidf) for tfidf in self.tfidfs]
        dense = [_ANSWER_TYPE_WEIGHT * inputs.answer_types, _ENCODER_WEIGHT * inputs.encoded]
        if "vectors" in self.names:
            dense.append(self.weights["vectors"] * self._mean_vectors(inputs.posts))
        if "subwords" in self.names:
            dense.append(self.weights["subwords"] * inputs.subwords)
        blocks.append(sparse.csr_array(np.hstack(dense, dtype=np.float32)))
        return sparse.hstack(blocks, "csr", np.float32)

    def pack(self) -> State:
        """The saved form."""
        return {
            "names": self.names,
            "tfidfs": [tfidf.pack() for tfidf in self.tfidfs],
            "vectors": pack_vectors(self.vectors),
            "weights": self.weights,
            "title_weight": self.title_weight,
        }

    @classmethod
    def unpack(cls, state: State) -> Self:
        """The inverse of `pack`."""
        return cls(
            tuple(state["names"]),
            list(map(TfIdf.unpack, state["tfidfs"])),
            unpack_vectors(state["vectors"]),
            {block: check_number("a feature's weight", weight) for block, weight in state["weights"].items()},
            check_number("the title's weight", state["title_weight"]),
        )
