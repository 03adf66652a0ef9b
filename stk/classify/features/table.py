"""The table of features, and the choice among them."""

from collections.abc import Iterable, Mapping

from stk.classify.features.base import Feature
from stk.classify.features.characters import CharacterNgrams
from stk.classify.features.encoder import Encoded
from stk.classify.features.head import HeadWords
from stk.classify.features.ngrams import WordNgrams
from stk.classify.features.subwords import Subwords
from stk.classify.features.tree import ParseTree
from stk.classify.features.vectors import FocusVectors, MeanWordVector
from stk.classify.problem import TREE
from stk.kernels.similar_words import WORD_FEATURES
from stk.parsing.parser import Parser
from stk.utils.checks import check_choice, feature_names
from stk.utils.errors import argument, parameter

ENCODER = "encoder"
KERNELS: dict[str, type[Feature]] = {
    TREE: ParseTree,
    "ngrams": WordNgrams,
    "head": HeadWords,
    "vectors": FocusVectors,
    "words": MeanWordVector,
    "subwords": Subwords,
    "characters": CharacterNgrams,
    ENCODER: Encoded,
}

# The first three shape the tree kernel. The tree is always there, and the encoder has a parameter of its own.
FEATURES = (*WORD_FEATURES, "ne", *(name for name in KERNELS if name not in (TREE, ENCODER)))


def has_penn_tags(parser: Parser) -> bool:
    """Whether a parser gives English words the Penn Treebank's tags, as many dependency parsers do too."""
    if parser.language() != "en":
        return False
    if parser.has_penn_labels():
        return True
    (analysis,) = parser.analyse(["Which city has the tallest tower?"], predicting=True)
    return any(tag.startswith("NN") for tag in analysis.tags)


def _obstacle(name: str, parser: Parser, own: Mapping[str, bool]) -> str | None:
    """Why a feature cannot work with this parser, if it cannot."""
    feature = KERNELS.get(name, Feature)
    language = parser.language()
    if (name in WORD_FEATURES or feature.needs_english) and language != "en" and not own.get(name):
        advice = f", or give your own with {argument(name)}" if name in own else ""
        return f"knows English, and the parser is for {language!r}; leave it out{advice}"
    if feature.needs_penn_tags and not has_penn_tags(parser):
        return f"needs the Penn Treebank's tags, which the parser {parser.model!r} does not give; leave it out"
    if name == "ne" and not parser.finds_entities():
        return f"replaces names, and the parser {parser.model!r} finds none; leave it out"
    return None


def chosen_features(given: Iterable[str] | str | None, parser: Parser, own: Mapping[str, bool]) -> tuple[str, ...]:
    """The features that were named, or by default all that suit the parser.

    `own` says, of the features that can take the user's own words, which have them.
    """
    if given is None:
        return tuple(name for name in FEATURES if not _obstacle(name, parser, own))
    names = feature_names(given)
    for name in names:
        check_choice("feature", name, FEATURES)
    for name in names:
        obstacle = _obstacle(name, parser, own)
        if obstacle:
            raise ValueError(f"the feature {name!r} {obstacle}")
    for name in own:
        if own[name] and name not in names:
            raise ValueError(f"{parameter(name)} are given but are not among the features; add {name!r} to them")
    return names


def kernel_names(features: tuple[str, ...], has_encoder: bool) -> list[str]:
    """The kernels of the sum that these features make."""
    wanted = {TREE, *features, ENCODER} if has_encoder else {TREE, *features}
    return [name for name in KERNELS if name in wanted]
