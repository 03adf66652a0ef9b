"""Folds of pairs."""

import numpy as np

from stk.cqa.ranking.profiles import Match
from stk.learning.folds import FOLDS, Fold, make_folds
from stk.text.words import stems
from stk.utils.lists import group_numbers


def query_numbers(matches: list[Match]) -> np.ndarray:
    """Number the pairs by their new question. Questions with the same stems are one, whatever their ids or case."""
    keys = {profile: tuple(stems(profile.words)) for profile in {match.new for match in matches}}
    return group_numbers(keys[match.new] for match in matches)


def query_folds(matches: list[Match], n_folds: int = FOLDS, seed: int = 0) -> list[Fold]:
    """Folds that keep all the pairs of a new question together."""
    return make_folds(query_numbers(matches), None, n_folds, seed)
