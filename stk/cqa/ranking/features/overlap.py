"""The paper's F1: the words, nouns and named entities that two questions share, and their lengths."""

import math
from statistics import fmean

from stk.cqa.ranking.features.base import FeatureGroup, Shared
from stk.cqa.ranking.profiles import Match, Profile, distinct_profiles
from stk.text.words import stems
from stk.trees.dependencies import word_of_leaf

_NOUN_TAGS = ("NN", "NOUN", "PROPN")


def _stem_sets(profile: Profile) -> list[set[str]]:
    """The stems of all a question's words, of its nouns, and of its named entities."""
    nouns: list[str] = []
    names: list[str] = []
    for sentence in profile.sentences:
        nouns += [word for word, tag in zip(sentence.words, sentence.tags, strict=True) if tag.startswith(_NOUN_TAGS)]
        for start, end, _ in sentence.entities:
            names += map(word_of_leaf, sentence.tree.leaves()[start:end])
    of_parses = [set(stems(profile.split(" ".join(words)))) for words in (nouns, names)]
    return [set(profile.whole.counts), *of_parses]


def _share(part: set[str], other: set[str]) -> float:
    return len(part & other) / max(len(part), 1)


def _ratio(first: float, second: float) -> float:
    return min(first, second) / max(first, second, 1)


def _against_question(match: Match, our_sets: list[set[str]], their_sets: list[set[str]]) -> list[float]:
    values = [
        _ratio(len(match.new.words), len(match.related.words)),
        _ratio(len(match.new.sentences), len(match.related.sentences)),
    ]
    for ours, theirs in zip(our_sets, their_sets, strict=True):
        values += [_share(ours, theirs), _share(theirs, ours), _ratio(len(ours), len(theirs))]
    return values


def _against_answers(match: Match, our_sets: list[set[str]]) -> list[float]:
    answers = match.related.question.answers
    if not answers:
        return [math.nan] * (len(our_sets) + 1)
    answer_stems = set(match.related.answers.counts)
    length_ratio = _ratio(len(str(match.new.question)), fmean(map(len, answers)))
    return [*(_share(ours, answer_stems) for ours in our_sets), length_ratio]


class Overlap(FeatureGroup):
    """Shares of stems and ratios of lengths. Answers are not parsed, so all their words count."""

    size = 15
    needs_parses = True

    def values(self, matches: list[Match], shared: Shared) -> list[list[float]]:
        """Against the related question, and then against its answers."""
        sets = {profile: _stem_sets(profile) for profile in distinct_profiles(matches)}
        return [
            _against_question(match, sets[match.new], sets[match.related]) + _against_answers(match, sets[match.new])
            for match in matches
        ]
