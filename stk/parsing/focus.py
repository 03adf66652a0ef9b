"""Finds what an English question asks about: its question word and its head noun.

It reads words and Penn tags only, so it serves constituency and dependency parsers alike.
"""

from typing import NamedTuple

from stk.parsing.lemmas import base_form
from stk.trees.rewrites import QUESTION_WORDS

_COMMANDS = frozenset({"name", "list", "give", "tell", "define", "describe", "identify", "explain"})
_BE = frozenset({"is", "are", "was", "were", "'s", "'re", "be"})
AUXILIARIES = _BE | {"do", "does", "did", "has", "have", "had", "been"}
# In "what kind of tree" the head is "tree".
_NOUNS_OF_KIND = {"kind", "type", "sort", "brand", "breed", "genre", "species", "form", "variety", "class", "style"}
_NOUNS_OF_PART = {"part", "one", "some", "group", "member", "example", "piece", "list"}
_EMPTY_NOUNS = _NOUNS_OF_KIND | _NOUNS_OF_PART | {"name", "nickname", "title"}
_CHUNK_TAGS = ("NN", "JJ", "CD", "DT", "PDT", "PRP$", "RBS", "FW", "HYPH", "``", "''", "$", "#")


class Focus(NamedTuple):
    """What a question asks about.

    Attributes
    ----------
    cue : str
        How it asks, such as "who", "how far" or "what be"; or "none".
    head : int or None
        The position of the head noun among the words.
    passed : list of str
        The empty nouns, such as "kind", on the way to the head.
    end : int
        Where the words that carry the focus end.
    """

    cue: str
    head: int | None
    passed: list[str]
    end: int


def _chunk(words: list[str], tags: list[str], start: int, past_possessive: bool) -> tuple[int | None, int]:
    """The last noun of the noun chunk that begins at `start`, and the chunk's end."""
    head = None
    for position in range(start, len(words)):
        tag = tags[position]
        if tag == "POS" and past_possessive:
            head = None
            continue
        if head is None:
            is_modifier = tag in ("VBN", "VBG", "RB") or (tag in ("CC", ",") and position > start)
            belongs = tag.startswith(_CHUNK_TAGS) or is_modifier
        else:
            begins_name = tag.startswith("NNP") and tags[head] in ("NN", "NNS")  # "the only color Johnny Cash wears"
            belongs = tag.startswith(_CHUNK_TAGS) and tag != "DT" and not begins_name
        if not belongs:
            return head, position
        if tag.startswith("NN") or words[position] in ("one", "some"):
            head = position
    return head, max(start, len(words))


def _focus_from(cue: str, words: list[str], tags: list[str], start: int, past_possessive: bool) -> Focus:
    """The head of the chunk at `start`, or of a later one if that head is an empty noun."""
    passed = []
    head, end = _chunk(words, tags, start, past_possessive)
    while head is not None and words[end : end + 1] in (["of"], ["for"]):
        noun = base_form(words[head], tags[head])
        further_head, further_end = _chunk(words, tags, end + 1, past_possessive=True)
        if noun not in _EMPTY_NOUNS or further_head is None:
            break
        passed.append(noun)
        head = further_head
        end = further_end
    return Focus(cue, head, passed, len(words) if head is None else end)


def cue_position(words: list[str]) -> int | None:
    """The position of the command or the first question word among lower-cased words."""
    if words and words[0] in _COMMANDS:
        return 0
    return next((position for position, word in enumerate(words) if word in QUESTION_WORDS), None)


def find_focus(words: list[str], tags: list[str]) -> Focus:
    """The focus of a question, from its lower-cased words and their Penn tags."""
    position = cue_position(words)
    if position is None:
        return Focus("none", None, [], len(words))
    cue = words[position]
    after = position + 1
    following = words[after] if after < len(words) else ""
    past_possessive = cue not in ("what", "which")  # "what country's flag" asks for a country

    if cue in ("when", "where", "why"):
        return Focus(cue, None, [], after)
    if cue == "how":
        has_auxiliary = following in AUXILIARIES or tags[after : after + 1] == ["MD"]
        cue = "how do" if has_auxiliary else f"how {following}"
        if following in ("many", "much"):
            return _focus_from(cue, words, tags, after + 1, past_possessive)
        return Focus(cue, None, [], after + 1)
    if following in _BE:
        return _focus_from(f"{cue} be", words, tags, after + 1, past_possessive=True)
    if following in ("me", "of"):
        return _focus_from(cue, words, tags, after + 1, past_possessive)
    if not following and position > 0:  # "The capital of Peru is what?"
        return _focus_from(f"{cue} last", words, tags, 0, past_possessive=True)
    return _focus_from(cue, words, tags, after, past_possessive)
