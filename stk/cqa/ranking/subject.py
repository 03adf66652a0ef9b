"""What a forum is about, by which a ranker tells its own forum from another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stk.cqa.questions import Question
from stk.io.archive import State, checked_array
from stk.text.subwords import subword_table, subword_vectors
from stk.utils.checks import check_count

_SAMPLE = 1000  # questions
_FEWEST_TO_JUDGE = 20
_LEAST_COSINE = 0.7  # samples of one forum reach 0.85 or more, and forums on neighbouring subjects 0.55


@dataclass(frozen=True)
class Subject:
    """The mean subword vector of some of a forum's questions, and how many they were."""

    mean: np.ndarray
    n_questions: int

    @classmethod
    def of(cls, questions: Sequence[Question]) -> Self:
        """From an even sample of the questions, of which there is at least one."""
        sample = questions[:: max(len(questions) // _SAMPLE, 1)]
        vectors = subword_vectors(f"{question.title} {question.description}" for question in sample)
        return cls(vectors.mean(axis=0), len(sample))

    def _squared_length(self) -> float:
        """The mean cosine of two different questions, which a small sample does not inflate."""
        return (self.n_questions * float(self.mean @ self.mean) - 1) / (self.n_questions - 1)

    def is_like(self, other: "Subject") -> bool:
        """Whether the two may be one forum. Too few questions are no evidence against that."""
        if min(self.n_questions, other.n_questions) < _FEWEST_TO_JUDGE:
            return True
        lengths = np.sqrt(max(self._squared_length(), 0) * max(other._squared_length(), 0))
        return bool(self.mean @ other.mean >= _LEAST_COSINE * lengths)

    def pack(self) -> State:
        """The subject as the values of a model file."""
        return {"mean": self.mean, "n_questions": self.n_questions}

    @classmethod
    def unpack(cls, state: State) -> Self:
        """The subject that `pack` described."""
        mean = checked_array(state["mean"], "f", subword_table().shape[1:], "values of the forum's mean vector")
        return cls(mean, check_count("n_questions", state["n_questions"]))
