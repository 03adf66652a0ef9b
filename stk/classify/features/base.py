"""`Feature`, the base of the question classifier's kernels, and the questions that it reads."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from stk.io.archive import State
from stk.kernels.base import Kernel
from stk.kernels.tree_kernels import SubtreeKernel
from stk.kernels.vector_kernel import VectorKernel
from stk.lexicon.classes import WordClasses, load_classes
from stk.parsing.analysis import Analysis
from stk.text.encoder import Encoder
from stk.text.subwords import check_same_subwords, subword_vectors
from stk.text.words import split_words
from stk.trees.tree import Tree

_END_MARKS = "?.!？。！¿¡؟"
_SENTENCE_END = re.compile(r"[?.!؟](?![^ ?.!])|[？。！¿¡]")
_LENGTH_EXPONENT = 0.6  # of subword vectors: small words say more of a question's intent than of a text's meaning


@dataclass(frozen=True)
class Settings:
    """What a fit fixes of a `QuestionClassifier`'s parameters, for its features to read.

    Attributes
    ----------
    features : tuple of str
    heads : bool
    has_penn_tags : bool
        Whether the words are English and have the Penn Treebank's tags, by which a question's focus is found.
    classes : dict or None
        The word lists, if "classes" is among the features.
    vectors : mapping or None
        The user's own word vectors.
    subword_fingerprint : str
        Of the installed subword vectors, which a model does not hold.
    reads_parsed_words : bool
        Whether every feature takes its words from the parser, as those of a model of format 1 or 2 were trained to.
    """

    features: tuple[str, ...]
    heads: bool
    has_penn_tags: bool
    classes: Any
    vectors: Any
    subword_fingerprint: str
    reads_parsed_words: bool = False

    @cached_property
    def word_classes(self) -> WordClasses | None:
        """The word lists, ready for looking words up."""
        return None if self.classes is None else load_classes(self.classes)


class Tagged(NamedTuple):
    """A question's words as the parser splits them, and their tags."""

    words: list[str]
    tags: list[str]


@dataclass(frozen=True)
class Questions:
    """Some texts in each form that a feature may ask for. None is computed before it is.

    Every form but `analyses` ignores case and the marks that end sentences, since people are careless with both.
    """

    texts: list[str]
    analyse: Callable[[list[str]], list[Analysis]]
    settings: Settings
    encoder: Encoder | None

    @cached_property
    def analyses(self) -> list[Analysis]:
        """What the parser finds in each text."""
        return self.analyse(self.texts)

    @cached_property
    def tagged(self) -> list[Tagged]:
        """Each text's words and tags, from the parser."""
        tagged = []
        for analysis in self.analyses:
            kept = [position for position, word in enumerate(analysis.words) if word.strip(_END_MARKS)]
            tagged.append(Tagged([analysis.words[at].lower() for at in kept], [analysis.tags[at] for at in kept]))
        return tagged

    @cached_property
    def words(self) -> list[list[str]]:
        """Each text's words, which need no parser."""
        if self.settings.reads_parsed_words:
            return [words for words, _ in self.tagged]
        return [split_words(text.lower()) for text in self.texts]

    @cached_property
    def sentences(self) -> list[str]:
        """Each text as one string, with its inner punctuation, which needs no parser."""
        if self.settings.reads_parsed_words:
            return [" ".join(words) for words in self.words]
        return [" ".join(_SENTENCE_END.sub(" ", text.lower()).split()) for text in self.texts]

    @cached_property
    def subword_vectors(self) -> np.ndarray:
        """Each text's sentence vector from subword tokens, for a feature and for the scope score."""
        check_same_subwords(self.settings.subword_fingerprint)
        return subword_vectors([" ".join(words) for words in self.words], _LENGTH_EXPONENT)


class Feature(ABC):
    """A view of the questions, and a kernel on it.

    Attributes
    ----------
    first_weight : float
        The weight at which learning starts, and which holds if nothing is learnt.
    needs_parse, needs_english, needs_penn_tags : bool
    """

    first_weight: ClassVar[float]
    needs_parse: ClassVar[bool] = False
    needs_english: ClassVar[bool] = False
    needs_penn_tags: ClassVar[bool] = False

    @abstractmethod
    def transform(self, questions: Questions) -> Any:
        """The questions as this feature's kernel reads them."""

    @abstractmethod
    def kernel(self, view: Any, n_jobs: int | None) -> Kernel:
        """The kernel, given the view of the training questions."""

    def fit_transform(self, questions: Questions) -> Any:
        """Learn whatever `transform` needs from the training questions, and give their view."""
        return self.transform(questions)

    def pack(self) -> State:
        """What `fit_transform` learnt, and the fingerprint of anything that the feature needs and does not hold."""
        return {}

    def unpack(self, state: State) -> None:  # noqa: B027
        """Restore what `pack` gave."""


class SetFeature(Feature):
    """The cosine of two sets of strings, with one more member that only equal sets share.

    A set is kept as a flat tree, so that the tree index serves as the sets' inverted index.
    """

    @abstractmethod
    def members(self, questions: Questions) -> Iterable[Iterable[str]]:
        """Each question's set."""

    def transform(self, questions: Questions) -> list[Tree]:
        """Each question's set as a flat tree."""
        sets = (sorted(set(members)) for members in self.members(questions))
        return [Tree.from_postorder([*leaves, "BAG"], [0] * len(leaves) + [len(leaves)]) for leaves in sets]

    def kernel(self, view: Any, n_jobs: int | None) -> Kernel:
        """The kernel that counts shared leaves."""
        return SubtreeKernel(lam=1, leaves=True, n_jobs=n_jobs)


class DenseFeature(Feature):
    """An RBF kernel on a vector for each question.

    Some vectors spread texts over the whole sphere and some keep them in a narrow cone, so the width follows the data.

    Attributes
    ----------
    decay : float
        The kernel is ``exp(-decay)`` at the mean squared distance between training questions.
    """

    decay: ClassVar[float] = 1.5

    def kernel(self, view: Any, n_jobs: int | None) -> Kernel:
        """The RBF kernel whose width suits these vectors."""
        mean_squared_distance = 2 * float(view.var(axis=0, dtype=np.float64).sum())
        return VectorKernel("rbf", gamma=self.decay / max(mean_squared_distance, 1e-6))
