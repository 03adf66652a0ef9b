"""Making the profiles of questions, with the parser and the encoder that a ranker needs and does not hold."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from stk.cqa.questions import Pair, Question
from stk.cqa.ranking.profiles import Match, Profile, parse_questions
from stk.io.archive import State
from stk.io.text import StrPath
from stk.parsing.analysis import Analysis
from stk.parsing.parser import Parser, check_same_parser
from stk.text.encoder import Encoder, Role, pack_encoder, unpack_encoder
from stk.text.subwords import check_same_subwords, subword_fingerprint

_ANSWER_CHARACTERS_IN_AN_INDEX = 800  # reading more would take most of a query's time


def encode_profiles(profiles: list[Profile], encoder: Encoder, role: Role) -> None:
    """Give each profile the encoder's vectors of its whole question and of its title."""
    texts = [text for profile in profiles for text in (str(profile.question), profile.question.title)]
    vectors = encoder.encode(texts, role)
    for position, profile in enumerate(profiles):
        profile.encoded = vectors[2 * position : 2 * position + 2]


@dataclass(frozen=True)
class Fingerprints:
    """What a ranker was trained with. Those of format 2 have only names.

    Attributes
    ----------
    parser_name : str or None
        None if the ranker parses nothing.
    parser : str or None
    encoder : Encoder or None
    subwords : str or None
    """

    parser_name: str | None
    parser: str | None
    encoder: Encoder | None
    subwords: str | None

    @classmethod
    def of(cls, parser: Parser | None, encoder: StrPath | None) -> Self:
        """Those of this parser and encoder, and of the installed subword vectors."""
        if parser is None:
            return cls(None, None, Encoder.open(encoder), subword_fingerprint())
        return cls(parser.model, parser.fingerprint(), Encoder.open(encoder), subword_fingerprint())

    def profiler(self, parser: Parser, encoder: StrPath | None, predicting: bool = True) -> "Profiler":
        """One that uses this parser and encoder, and refuses them if they are not those of the training."""
        if self.subwords is not None:
            check_same_subwords(self.subwords)
        return Profiler(
            parser=None if self.parser_name is None else check_same_parser(parser, self.parser_name, self.parser),
            encoder=None if self.encoder is None else self.encoder.at(encoder),
            old_reading=self.subwords is None,
            predicting=predicting,
        )

    def pack(self) -> State:
        """The fingerprints as the values of a model file."""
        return vars(self) | {"encoder": pack_encoder(self.encoder)}

    @classmethod
    def unpack(cls, state: State) -> Self:
        """The fingerprints that `pack` described."""
        return cls(state["parser_name"], state["parser"], unpack_encoder(state["encoder"]), state["subwords"])


@dataclass(frozen=True)
class Profiler:
    """Parses and encodes questions, as far as a ranker needs that. While `predicting`, it writes no text to disk."""

    parser: Parser | None = None
    encoder: Encoder | None = None
    old_reading: bool = False
    predicting: bool = True

    def parse(self, questions: list[Question]) -> list[list[Analysis]]:
        """The parsed sentences of each question, or none."""
        if self.parser is None:
            return [[] for _ in questions]
        return parse_questions(questions, self.parser, self.predicting)

    def _profiles(self, questions: list[Question], role: Role) -> list[Profile]:
        """Equal questions share one."""
        distinct = list(dict.fromkeys(questions))
        profiles = {
            question: Profile(question, sentences, old_reading=self.old_reading)
            for question, sentences in zip(distinct, self.parse(distinct), strict=True)
        }
        if self.encoder is not None:
            encode_profiles(list(profiles.values()), self.encoder, role)
        return [profiles[question] for question in questions]

    def matches(self, pairs: list[Pair]) -> list[Match]:
        """Each pair with the profiles of its questions."""
        new = self._profiles([pair.new for pair in pairs], "query")
        related = self._profiles([pair.related for pair in pairs], "document")
        as_candidate = cache(self._as_candidate)
        return [
            Match(pair, ours, theirs if pair.prior is None else as_candidate(theirs))
            for pair, ours, theirs in zip(pairs, new, related, strict=True)
        ]

    def _as_candidate(self, profile: Profile) -> Profile:
        return replace(profile, old_reading=self.old_reading, answer_characters=_ANSWER_CHARACTERS_IN_AN_INDEX)

    def candidate_matches(self, new: Profile, candidates: list[Profile], priors: np.ndarray) -> list[Match]:
        """Those of a query and its candidates, which an index has parsed, encoded and scored."""
        new = replace(new, old_reading=self.old_reading)
        return [
            Match(Pair(new.question, candidate.question, prior=float(prior)), new, self._as_candidate(candidate))
            for candidate, prior in zip(candidates, priors, strict=True)
        ]
