"""The paper's F2: the question word of each question."""

from stk.cqa.ranking.features.base import FeatureGroup, Shared
from stk.cqa.ranking.profiles import Match, Profile

_QUESTION_WORDS = ("what", "who", "when", "why", "where", "which", "how")


def _one_hot(profile: Profile) -> list[bool]:
    first = next((word for word in profile.words if word in _QUESTION_WORDS), None)
    return [word == first for word in _QUESTION_WORDS]


class QuestionWords(FeatureGroup):
    """Which question word comes first in the new question, and which in the related one."""

    size = 2 * len(_QUESTION_WORDS)

    def values(self, matches: list[Match], shared: Shared) -> list[list[bool]]:
        """A one-hot vector for each of the two, which is all zeros if it has no question word."""
        return [_one_hot(match.new) + _one_hot(match.related) for match in matches]
