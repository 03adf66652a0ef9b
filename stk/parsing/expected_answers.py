"""The type of answer that an English question asks for, and the words of a text that have that type."""

from stk.lexicon.classes import load_classes
from stk.lexicon.tags import tag_kind
from stk.lexicon.wordnet import wordnet
from stk.parsing.analysis import Analysis
from stk.parsing.focus import find_focus

_CUE_TYPES = {"who": "PERSON", "whom": "PERSON", "whose": "PERSON", "where": "LOCATION", "when": "TIME"}
_CLASS_TYPES = {
    "person": "PERSON",
    "location": "LOCATION",
    "organization": "ORGANIZATION",
    "time": "TIME",
    "measure": "NUMBER",
    "quantity": "NUMBER",
    "currency": "NUMBER",
}
_MASKED_NUMBERS = ("num", "<num>")  # what stands for a number in corpora from which they were removed


def _semantic_class(analysis: Analysis, word: int) -> str:
    """The name of the shipped word list that has this word, or ""."""
    classes = load_classes(None)
    kind = tag_kind(analysis.tags[word])
    number = classes.number(wordnet().forms(analysis.words[word], kind), kind)
    return "" if number is None else list(classes.lists)[number]


def expected_type(question: Analysis) -> str | None:
    """PERSON, ORGANIZATION, LOCATION, TIME, NUMBER, or NAME for any other thing; None for a reason or a manner."""
    focus = find_focus([word.lower() for word in question.words], question.tags)
    question_word = focus.cue.split()[0]
    if question_word in _CUE_TYPES:
        return _CUE_TYPES[question_word]
    if question_word == "how":
        return None if focus.cue == "how do" else "NUMBER"
    if focus.head is None:
        return None
    return _CLASS_TYPES.get(_semantic_class(question, focus.head), "NAME")


def words_of_type(text: Analysis, kind: str) -> list[int]:
    """The positions of the words that could be part of an answer of this type."""
    found: set[int] = set()
    for entity in text.entities:
        if kind in (entity.type, "NAME"):
            found.update(text.leaf_words[entity.start : entity.end])
    for word, (lemma, tag) in enumerate(zip(text.lemmas, text.tags, strict=True)):
        if tag == "CD" or lemma in _MASKED_NUMBERS:
            has_type = kind in ("NUMBER", "TIME")
        elif tag.startswith("NNP"):
            has_type = kind == "NAME" or (kind == "TIME" and _semantic_class(text, word) == "time")
        else:
            has_type = False
        if has_type:
            found.add(word)
    return sorted(found)
