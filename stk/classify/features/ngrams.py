"""Words and pairs of words."""

from collections.abc import Iterator
from itertools import pairwise

from stk.classify.features.base import Questions, SetFeature


class WordNgrams(SetFeature):
    """The set of a question's words and pairs of words. The start and the end of the text count as words in pairs."""

    first_weight = 0.5

    def members(self, questions: Questions) -> Iterator[list[str]]:
        """Each question's words and pairs."""
        for words in questions.words:
            yield words + [f"{first} {second}" for first, second in pairwise(["", *words, ""])]
