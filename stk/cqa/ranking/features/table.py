"""The groups of features by name."""

from collections.abc import Iterable

from stk.cqa.ranking.features.alignment import Alignment
from stk.cqa.ranking.features.answer_types import AnswerTypes
from stk.cqa.ranking.features.base import FeatureGroup
from stk.cqa.ranking.features.category import Category
from stk.cqa.ranking.features.encoder import EncoderCosines
from stk.cqa.ranking.features.meaning import Meaning
from stk.cqa.ranking.features.overlap import Overlap
from stk.cqa.ranking.features.question_words import QuestionWords
from stk.cqa.ranking.features.rank import SearchRank
from stk.cqa.ranking.features.trees import TreeKernels
from stk.cqa.ranking.features.wording import Wording
from stk.utils.checks import check_choice, feature_names

GROUPS: dict[str, type[FeatureGroup]] = {
    "overlap": Overlap,
    "question_words": QuestionWords,
    "alignment": Alignment,
    "category": Category,
    "meaning": Meaning,
    "wording": Wording,
    "trees": TreeKernels,
    "answer_types": AnswerTypes,
    "rank": SearchRank,
    "encoder": EncoderCosines,
}
DEFAULT = ("meaning", "rank")
PAPER = ("overlap", "question_words", "alignment", "category")  # its F1 to F4
NAMED = tuple(name for name in GROUPS if name != "encoder")  # that one comes with the encoder parameter
_ALIASES = {"all": NAMED, "paper": PAPER} | {f"f{number}": (name,) for number, name in enumerate(PAPER, 1)}


def chosen_groups(features: Iterable[str] | str | None) -> tuple[str, ...]:
    """The names of the groups that a `features` parameter stands for, in the table's order."""
    chosen: set[str] = set()
    for name in feature_names(DEFAULT if features is None else features):
        check_choice("feature", name, [*NAMED, *_ALIASES])
        chosen.update(_ALIASES.get(name, [name]))
    return tuple(name for name in GROUPS if name in chosen)
