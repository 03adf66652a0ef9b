"""What a tag says about its word: the part of speech, and whether the word may be inflected."""

from stk.trees.dependencies import TAG_MARK, WORD_MARK

PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")
NOUN, VERB, ADJECTIVE, ADVERB, OTHER = range(5)
BASE_FORM = 8  # added to a part of speech where the tag rules out inflection

_TAGS = {
    NOUN + BASE_FORM: "NN NNP",
    NOUN: "NNS NNPS N NOUN PROPN",
    VERB + BASE_FORM: "VB",
    VERB: "VBD VBG VBN VBP VBZ V VERB AUX",
    ADJECTIVE + BASE_FORM: "JJ",
    ADJECTIVE: "JJR JJS A ADJ",
    ADVERB + BASE_FORM: "RB",
    ADVERB: "RBR RBS ADV",
}
_KINDS = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
_LETTERS = {"n": NOUN, "v": VERB, "j": ADJECTIVE, "a": ADJECTIVE, "r": ADVERB}

Term = tuple[str, int | None]  # a label, and its parent's kind of tag; None for a node that is not a leaf


def tag_kind(tag: str) -> int:
    """A tag's part of speech, plus `BASE_FORM` where it rules out inflection. Function tags are ignored."""
    bare_tag, _, _ = tag.removeprefix(TAG_MARK).partition("-")
    return _KINDS.get(bare_tag.upper(), OTHER)


def word_of(label: str, kind: int | None) -> tuple[str, int] | None:
    """A word node's word and kind of tag. KeLP's LEX##dog::n carries its own, and need not be a leaf."""
    if not label.startswith(WORD_MARK):
        return None if kind is None else (label, kind)
    word = label.removeprefix(WORD_MARK)
    if "::" in word:
        word, _, letter = word.rpartition("::")
        return word, _LETTERS.get(letter, OTHER)
    return word, OTHER if kind is None else kind
