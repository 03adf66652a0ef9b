"""How alike a pretrained sentence encoder finds two questions."""

import numpy as np

from stk.cqa.ranking.features.base import FeatureGroup, Shared
from stk.cqa.ranking.profiles import Match


class EncoderCosines(FeatureGroup):
    """The cosines of the new question's whole and title with those of the related one."""

    size = 4

    def values(self, matches: list[Match], shared: Shared) -> list[np.ndarray]:
        """Four cosines for each match."""
        return [(match.new.encoded @ match.related.encoded.T).ravel() for match in matches]
