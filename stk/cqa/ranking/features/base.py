"""What a group of features is."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from stk.cqa.ranking.profiles import Match, Profile
from stk.cqa.ranking.word_vectors import PaperVectors
from stk.io.archive import State
from stk.learning.parameters import Overrides

_MOST_THREADS = 20_000  # a larger forum is sampled


class Forum(NamedTuple):
    """What a group may learn from before it sees any pair.

    Attributes
    ----------
    threads : list of Profile
        Distinct questions with their answers, in random order.
    seed : int
    answer_types : QuestionClassifier or None
    """

    threads: list[Profile]
    seed: int
    answer_types: Any = None

    def with_threads(self, more: list[Profile]) -> "Forum":
        """The forum with more threads. Of those with the same text, the one with the most answers stands for all."""
        distinct: dict[tuple[str, str], Profile] = {}
        for thread in [*self.threads, *more]:
            key = (thread.question.title.casefold(), thread.question.description.casefold())
            if key not in distinct or len(thread.question.answers) > len(distinct[key].question.answers):
                distinct[key] = thread
        threads = list(distinct.values())
        order = np.random.default_rng(self.seed).permutation(len(threads))[:_MOST_THREADS]
        return self._replace(threads=[threads[position] for position in order])


class Shared(NamedTuple):
    """What all the groups of a ranker may use."""

    word_vectors: PaperVectors
    n_jobs: int | None


class FeatureGroup(ABC):
    """Some columns of numbers for each pair. A group that learns nothing has only `size` and `values`."""

    size: ClassVar[int]  # the number of columns
    needs_parses: ClassVar[bool] = False
    needs_word_vectors: ClassVar[bool] = False

    @classmethod
    def learn(cls, forum: Forum) -> Self:
        """Learn from the forum's text, without labels."""
        return cls()

    def fit(self, matches: list[Match], shared: Shared) -> tuple[Self, np.ndarray | None]:
        """A group that has also learnt from the training pairs, and their values if those are not what it gives."""
        return self, None

    @abstractmethod
    def values(self, matches: list[Match], shared: Shared) -> Any:
        """A row for each match, which depends on that match alone. NaN stands for a value that cannot be known."""

    def pack(self) -> State:
        """What was learnt, as the values of a model file."""
        return {}

    @classmethod
    def unpack(cls, state: State, overrides: Overrides) -> Self:
        """The group that `pack` described."""
        return cls()
