"""The paper's F3: how well the new question's words are matched in the related thread."""

import math

import numpy as np

from stk.cqa.ranking.features.base import FeatureGroup, Shared
from stk.cqa.ranking.profiles import Match, Terms, distinct_profiles


class Alignment(FeatureGroup):
    """The mean, over the new question's words, of the best cosine with a word of the other text."""

    size = 2
    needs_word_vectors = True

    def values(self, matches: list[Match], shared: Shared) -> list[list[float]]:
        """Against the related question, and against its answers."""
        texts = [terms for profile in distinct_profiles(matches) for terms in (profile.whole, profile.answers)]
        words = list(dict.fromkeys(word for terms in texts for word in terms.spellings.values()))
        rows = {word: row for row, word in enumerate(words)}
        directions = shared.word_vectors.directions(words)

        def vectors(terms: Terms) -> np.ndarray:
            return directions[[rows[word] for word in terms.spellings.values()]]

        def alignment(ours: Terms, theirs: Terms) -> float:
            if not (ours.counts and theirs.counts):
                return math.nan
            return (vectors(ours) @ vectors(theirs).T).max(axis=1).mean()

        return [
            [alignment(new.whole, related.whole), alignment(new.whole, related.answers)] for _, new, related in matches
        ]
