"""Finds what an English question asks about: its question word and its head noun.

It reads words and Penn tags only, so it serves constituency and dependency parsers alike.
"""

from typing import NamedTuple

from stk.lexicon.classes import WordClasses
from stk.lexicon.tags import tag_kind
from stk.lexicon.wordnet import wordnet
from stk.trees.rewrites import QUESTION_WORDS

_COMMANDS = {"name", "list", "give", "tell", "define", "describe", "identify", "explain"}
_BE = {"is", "are", "was", "were", "'s", "'re", "be"}
_AUXILIARIES = _BE | {"do", "does", "did", "has", "have", "had", "been"}
# In "what kind of tree" the head is "tree".
_EMPTY_NOUNS = {
    "name", "kind", "type", "sort", "part", "one", "some", "brand", "breed", "genre", "species", "form", "variety",
    "class", "group", "member", "example", "piece", "style", "nickname", "title", "list",
}  # fmt: skip
_CHUNK_TAGS = ("NN", "JJ", "CD", "DT", "PDT", "PRP$", "RBS", "FW", "HYPH", "``", "''", "$", "#")
_SENSES = 2  # of the head, whose hypernyms count


class Focus(NamedTuple):
    cue: str  # such as "who", "how far" or "what be"
    head: int | None  # a position among the words
    passed: list[str]  # empty nouns on the way to the head
    end: int  # where the words that carry the focus end


def base_form(word: str, tag: str) -> str:
    table, kind = wordnet(), tag_kind(tag)
    forms = table.forms(word, kind)
    return next((form for form in forms[1:] if table.lemmas([form], kind)), forms[0])


def _chunk(words: list[str], tags: list[str], at: int, past_possessive: bool) -> tuple[int | None, int]:
    """The last noun of the noun chunk that starts at `at`, and the chunk's end."""
    head, start = None, at
    while at < len(words):
        tag = tags[at]
        opens = head is None and (tag in ("VBN", "VBG", "RB") or (tag in ("CC", ",") and at > start))
        if tag == "POS" and past_possessive:
            head = None
        elif not (tag.startswith(_CHUNK_TAGS) or opens) or (tag == "DT" and head is not None):
            break
        elif tag.startswith("NN") or words[at] in ("one", "some"):
            if tag.startswith("NNP") and head is not None and tags[head] in ("NN", "NNS"):
                break  # "the only color Johnny Cash wears"
            head = at
        at += 1
    return head, at


def find_focus(words: list[str], tags: list[str]) -> Focus:
    """`words` are in lower case."""
    at = 0 if words and words[0] in _COMMANDS else next((i for i, w in enumerate(words) if w in QUESTION_WORDS), None)
    if at is None:
        return Focus("none", None, [], len(words))
    cue, following = words[at], words[at + 1] if at + 1 < len(words) else ""
    at += 1
    past_possessive = cue not in ("what", "which")  # "what country's flag" asks for a country
    if cue == "how":
        cue, at = f"how {'do' if following in _AUXILIARIES or tags[at : at + 1] == ['MD'] else following}", at + 1
        if following not in ("many", "much"):
            return Focus(cue, None, [], at)
    elif cue in ("when", "where", "why"):
        return Focus(cue, None, [], at)
    elif following in _BE:
        cue, at, past_possessive = f"{cue} be", at + 1, True
    elif following in ("me", "of"):
        at += 1
    elif not following and at > 1:  # "The capital of Peru is what?"
        cue, at, past_possessive = f"{cue} last", 0, True

    passed = []
    head, at = _chunk(words, tags, at, past_possessive)
    while head is not None and (base := base_form(words[head], tags[head])) in _EMPTY_NOUNS:
        further, end = _chunk(words, tags, at + 1, True) if words[at : at + 1] in (["of"], ["for"]) else (None, at)
        if further is None:
            break
        passed.append(base)
        head, at = further, end
    return Focus(cue, head, passed, at if head is not None else len(words))


def _hypernyms(word: str, tag: str) -> list[int]:
    """The word's commonest senses and every sense above them."""
    table, kind = wordnet(), tag_kind(tag)
    senses = [sense for lemma in table.lemmas([base_form(word, tag)], kind) for sense in table.senses[lemma][:_SENSES]]
    return table.ancestors(senses)


def head_features(words: list[str], tags: list[str], classes: WordClasses | None) -> list[str]:
    """The question word, main verb and head noun, the head's class and hypernyms, and what follows the head."""
    cue, head, passed, end = find_focus(words, tags)
    verbs = [i for i, tag in enumerate(tags) if tag.startswith("VB") and words[i] not in _AUXILIARIES]
    features = [f"cue {cue}", f"asks {cue.split()[0]}", *(f"via {noun}" for noun in passed)]
    features += [f"verb {base_form(words[i], tags[i])}" for i in verbs[:1]]
    if head is None:
        return [
            *features,
            *(f"{cue} {base_form(words[i], tags[i])}" for i in verbs[:1]),
            f"{cue} ... {''.join(words[-1:])}",
        ]
    word, tag = words[head], tags[head]
    article = next((w for w in words[:head] if w in ("a", "an", "the")), "")[:1]
    rest = tags[end] if end < len(words) else "end"
    features += [f"head {base_form(word, tag)}", f"{cue} {tag[:3]} {rest}", f"{cue} {article} {rest} {bool(passed)}"]
    kind = tag_kind(tag)
    if classes and (number := classes.number(wordnet().forms(word, kind), kind)) is not None:
        features += [f"class {number}", f"class {number} {cue} {rest == 'end'}"]
    return features + [f"sense {sense}" for sense in _hypernyms(word, tag)]
