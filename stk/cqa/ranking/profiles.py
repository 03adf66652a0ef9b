"""What is worked out once for a question, however many pairs it is in."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

from stk.cqa.questions import Pair, Question
from stk.parsing.analysis import Analysis
from stk.parsing.parser import Parser
from stk.parsing.texts import opening
from stk.text.markup import plain_text
from stk.text.old_tokens import split_old_words
from stk.text.words import split_words, stems

# These limits bound the time of a query.
_QUESTION_WORDS = 256
_ANSWER_CHARACTERS = 3000
_SENTENCES = 8  # that are parsed
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])")


class Terms:
    """The stems of a text's words.

    Attributes
    ----------
    in_order : list of str
    counts : Counter
    spellings : dict
        One of the text's words for each stem.
    """

    def __init__(self, words: list[str]) -> None:
        self.in_order = stems(words)
        self.counts = Counter(self.in_order)
        self.spellings = dict(zip(self.in_order, words, strict=True))


@cache
def _old_stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS - {"bill", "fire", "interest", "system", "name", "call", "move", "mill", "back", "top"}


@dataclass(eq=False)
class Profile:
    """A question with its words, and with whatever else a ranker needs of it.

    Attributes
    ----------
    question : Question
    sentences : list of Analysis
        The parses of its `opening_sentences`, or none if the ranker needs none.
    encoded : ndarray of shape (2, n_dimensions), or None
        The encoder's vectors of the whole question and of its title.
    old_reading : bool
        Whether words are read as the rankers of format 2 read them, whose weights hold for that reading alone.
    answer_characters : int
        How much of all the thread's answers is read.
    """

    question: Question
    sentences: list[Analysis] = field(default_factory=list)
    encoded: Any = None
    old_reading: bool = False
    answer_characters: int = _ANSWER_CHARACTERS

    def split(self, text: str) -> list[str]:
        """The words of any text, in this profile's reading."""
        return split_old_words(text) if self.old_reading else split_words(text)

    @cached_property
    def title_words(self) -> list[str]:
        """The words of the title."""
        return self.split(self.question.title)[:_QUESTION_WORDS]

    @cached_property
    def words(self) -> list[str]:
        """The words of the title, and then of the description."""
        return (self.title_words + self.split(self.question.description))[:_QUESTION_WORDS]

    @property
    def description_words(self) -> list[str]:
        """The words of the description."""
        return self.words[len(self.title_words) :]

    @property
    def whole_words(self) -> list[str]:
        """The words of the whole question, in which the title counts twice."""
        return self.title_words + self.words

    @cached_property
    def answer_words(self) -> list[str]:
        """The words with which the thread's answers begin."""
        characters = self.answer_characters
        return self.split(" ".join(self.question.answers[:characters])[:characters])

    @cached_property
    def title(self) -> Terms:
        """The stems of `title_words`."""
        return self._terms(self.title_words)

    @cached_property
    def whole(self) -> Terms:
        """The stems of `whole_words`."""
        return self._terms(self.whole_words)

    @cached_property
    def answers(self) -> Terms:
        """The stems of `answer_words`."""
        return self._terms(self.answer_words)

    def _terms(self, words: list[str]) -> Terms:
        if self.old_reading:
            stop_words = _old_stop_words()
            words = [word for word in words if word not in stop_words] or words
        return Terms(words)


class Match(NamedTuple):
    """A pair, with the profiles of its questions."""

    pair: Pair
    new: Profile
    related: Profile


def distinct_profiles(matches: list[Match]) -> list[Profile]:
    """Each profile of these matches, once."""
    return list(dict.fromkeys(profile for match in matches for profile in (match.new, match.related)))


def opening_sentences(question: Question) -> list[str]:
    """The beginnings of a question's first sentences, the title's first. There is at least one."""
    texts = (plain_text(question.title), plain_text(question.description))
    sentences = chain.from_iterable(_SENTENCE_END.split(text, _SENTENCES) for text in texts)
    return [opening(sentence) for sentence in islice(filter(None, sentences), _SENTENCES)] or [""]


def parse_questions(questions: list[Question], parser: Parser, predicting: bool) -> list[list[Analysis]]:
    """The parses of each question's `opening_sentences`."""
    sentences = [opening_sentences(question) for question in questions]
    analyses = iter(parser.analyse(list(chain.from_iterable(sentences)), predicting=predicting))
    return [list(islice(analyses, len(own))) for own in sentences]
