"""What a question asks about."""

from collections.abc import Iterator

from stk.classify.features.base import Questions, SetFeature
from stk.classify.heads import head_features


class HeadWords(SetFeature):
    """The set of the question word, the main verb, the head noun, and the head's class and WordNet hypernyms."""

    first_weight = 0.6
    needs_english = True
    needs_penn_tags = True

    def members(self, questions: Questions) -> Iterator[list[str]]:
        """Each question's head features."""
        for words, tags in questions.tagged:
            yield head_features(words, tags, questions.settings.word_classes)
