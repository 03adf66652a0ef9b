"""The dictionary forms of English words, for the models that have no lemmatiser."""

from functools import lru_cache

from stk.lexicon.tags import tag_kind
from stk.lexicon.wordnet import wordnet

_INFLECTED_TAGS = frozenset({"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"})
_FORMS = {"am": "be", "are": "be", "n't": "not", "'m": "be", "'re": "be", "'ve": "have", "'ll": "will"}
_TAGGED_FORMS = {
    ("'s", "VBZ"): "be",
    ("'d", "VBD"): "have",
    ("'d", "MD"): "would",
    ("ca", "MD"): "can",
    ("wo", "MD"): "will",
}


def base_form(word: str, tag: str) -> str:
    """The first uninflected form of a word that WordNet has, or else the word in lower case."""
    table = wordnet()
    kind = tag_kind(tag)
    word, *base_forms = table.forms(word, kind)
    return next((form for form in base_forms if table.lemmas([form], kind)), word)


@lru_cache(maxsize=50_000)
def english_lemma(word: str, tag: str) -> str:
    """The lower-cased base form that WordNet has for a word with this Penn tag, or else the word in lower case."""
    word = word.lower()
    known = _FORMS.get(word) or _TAGGED_FORMS.get((word, tag))
    if known or tag not in _INFLECTED_TAGS:
        return known or word
    return base_form(word, tag)
