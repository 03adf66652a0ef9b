"""What is worked out once for a question, however many pairs it is in."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from stk.cqa.questions import Question
from stk.parsing.analysis import Analysis
from stk.parsing.parser import Parser
from stk.text.encoders import encode
from stk.text.tokens import content_words, split_words, stems

LONGEST = 256  # words of a question that count
_ANSWER_CHARACTERS = 3000  # of all a thread's answers
_SENTENCES, _SENTENCE_WORDS = 8, 32  # that are parsed, which bounds the time of a query
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])")


class Terms:
    """The distinct content words of a text, by stem."""

    def __init__(self, words: list[str]) -> None:
        words = content_words(words)
        self.in_order = stems(words)
        self.counts = Counter(self.in_order)
        self.spellings = dict(zip(self.in_order, words, strict=True))


@dataclass(eq=False)
class Profile:
    question: Question
    sentences: list[Analysis] = field(default_factory=list)  # the title's first; empty if nothing needs a parse
    encoded: Any = None  # the encoder's vectors of the whole question and of its title
    memo: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def title_words(self) -> list[str]:
        return split_words(self.question.title)[:LONGEST]

    @cached_property
    def words(self) -> list[str]:
        return (self.title_words + split_words(self.question.description))[:LONGEST]

    @cached_property
    def title(self) -> Terms:
        return Terms(self.title_words)

    @cached_property
    def whole(self) -> Terms:
        """The title counts twice."""
        return Terms(self.title_words + self.words)

    @cached_property
    def answers(self) -> Terms:
        return Terms(split_words(" ".join(self.question.answers)[:_ANSWER_CHARACTERS]))


def opening(text: str) -> str:
    return " ".join(text.split(maxsplit=_SENTENCE_WORDS)[:_SENTENCE_WORDS])[: 16 * _SENTENCE_WORDS]


def _sentences(question: Question) -> list[str]:
    parts = (_SENTENCE_END.split(text, _SENTENCES) for text in (question.title, question.description))
    return [opening(sentence) for sentence in islice(filter(None, chain(*parts)), _SENTENCES)] or [""]


def make_profiles(questions: list[Question], parser: Parser | None = None, encoder: str | None = None) -> list[Profile]:
    """Equal questions share one."""
    profiles = {question: Profile(question) for question in questions}
    if parser:
        sentences = [_sentences(question) for question in profiles]
        analyses = iter(parser.analyse(list(chain(*sentences))))
        for profile, own in zip(profiles.values(), sentences, strict=True):
            profile.sentences = list(islice(analyses, len(own)))
    if encoder and profiles:
        vectors = encode(encoder, [text for question in profiles for text in (str(question), question.title)])
        for profile, both in zip(profiles.values(), np.split(vectors, len(profiles)), strict=True):
            profile.encoded = both
    return [profiles[question] for question in questions]
