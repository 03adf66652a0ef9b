"""Whether two questions ask for the same type of answer, such as a place or a number."""

from dataclasses import dataclass
from typing import Any, Self

import stk
from stk.cqa.ranking.features.base import FeatureGroup, Forum, Shared
from stk.cqa.ranking.profiles import Match, Profile, distinct_profiles, opening_sentences
from stk.io.archive import State
from stk.learning.parameters import Overrides


def _asking_sentence(profile: Profile) -> str:
    """The first sentence with a question mark, or else the title."""
    sentences = opening_sentences(profile.question)
    return next((sentence for sentence in sentences if "?" in sentence or "？" in sentence), sentences[0])


@dataclass(eq=False)
class AnswerTypes(FeatureGroup):
    """Compares what a question classifier makes of the two questions."""

    size = 2

    classifier: "stk.QuestionClassifier"

    @classmethod
    def learn(cls, forum: Forum) -> Self:
        """The classifier was trained beforehand."""
        return cls(forum.answer_types)

    def values(self, matches: list[Match], shared: Shared) -> list[list[Any]]:
        """The dot product of the two questions' probabilities, and whether their likeliest types agree."""
        profiles = distinct_profiles(matches)
        probabilities = self.classifier.predict_proba(list(map(_asking_sentence, profiles)))
        types = dict(zip(profiles, probabilities, strict=True))
        return [
            [types[new] @ types[related], types[new].argmax() == types[related].argmax()] for _, new, related in matches
        ]

    def pack(self) -> State:
        """The whole classifier."""
        return {"classifier": self.classifier.pack()}

    @classmethod
    def unpack(cls, state: State, overrides: Overrides) -> Self:
        """The group that `pack` described. The ranker's encoder is not the classifier's."""
        own_overrides = {name: value for name, value in overrides.items() if name != "encoder"}
        return cls(stk.QuestionClassifier.unpack(state["classifier"], own_overrides))
