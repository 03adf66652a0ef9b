"""The place at which a search engine listed the related question."""

import numpy as np

from stk.cqa.ranking.features.base import FeatureGroup, Shared
from stk.cqa.ranking.profiles import Match


class SearchRank(FeatureGroup):
    """The logarithm and the inverse of the rank."""

    size = 2

    def values(self, matches: list[Match], shared: Shared) -> np.ndarray:
        """Both are NaN for a pair that has no rank."""
        ranks = np.array([match.pair.rank for match in matches], float).clip(min=1)
        return np.column_stack([np.log(ranks), 1 / ranks])
