"""Whether texts are in the language of a parser, which would otherwise give them meaningless trees."""

import re
from collections.abc import Sequence
from functools import cache

from stk.parsing.locking import import_late
from stk.utils.errors import argument

_SAMPLE_TEXTS = 200
_SAMPLE_CHARACTERS = 500  # of each text
_ENOUGH_WORDS = 8  # distinct ones, in the Latin script
_LATIN_LETTER = re.compile("[A-Za-z]")
_OTHER_LETTER = re.compile(r"[^\W\d\x00-\u024f\u1e00-\u1eff\uff01-\uff5e]")  # not Latin, even accented or wide
_STRAY_LETTERS = 2  # such as those of a formula
_DIGITS = re.compile(r"\d+")
# The detector's code for each language that it names differently, or cannot tell from a close relative.
_CODES = {"he": "iw", "nb": "no", "nn": "no", "ms": "id", "bs": "hr", "sr": "hr"}


def _detector_code(code: str) -> str:
    language = code.partition("-")[0]
    return _CODES.get(language, language)


@cache
def _known_languages() -> dict[str, str]:
    """The name for each code that the detector can give. Its longer codes, such as Klingon's, are mostly mistakes."""
    cld2 = import_late("pycld2")
    detectable = [(name, code) for name, code in cld2.LANGUAGES if name in cld2.DETECTED_LANGUAGES]
    return {code: name.title() for name, code in detectable if len(code) == 2}


def _other_language(text: str, expected: str, *, guess: bool) -> str | None:
    """The name of the text's main language, if that is known and is not the expected one."""
    _, _, languages = import_late("pycld2").detect(text, isPlainText=True, bestEffort=guess)
    code = _detector_code(languages[0][1])
    return None if code == expected else _known_languages().get(code)


def _has_other_script(text: str, expected: str) -> bool:
    """Whether a text cannot be the expected English. The detector gives up on many short ones of this kind."""
    if expected != "en":
        return False
    return len(_OTHER_LETTER.findall(text)) > max(len(_LATIN_LETTER.findall(text)), _STRAY_LETTERS)


def _sample(texts: Sequence[str]) -> list[str]:
    """The openings of evenly spaced texts, without the characters that the detector refuses."""
    step = max(len(texts) // _SAMPLE_TEXTS, 1)
    openings = [" ".join(text[:_SAMPLE_CHARACTERS].split()) for text in texts[::step]]
    return ["".join(filter(str.isprintable, opening)) for opening in openings if opening]


def _common_language(suspects: list[str], expected: str) -> str | None:
    """The other language that texts seem to be in together. Repeating a word adds no evidence."""
    words = list(dict.fromkeys(_DIGITS.sub(" ", " ".join(suspects)).lower().split()))
    together = " ".join(words)
    if _has_other_script(together, expected):
        return _other_language(together, expected, guess=True) or "another script"
    if len(words) < _ENOUGH_WORDS and _LATIN_LETTER.search(together):
        return None
    return _other_language(together, expected, guess=False)


def check_language(texts: Sequence[str], language: str, parser: str) -> None:
    """Refuse texts of which most are plainly in other languages than the one with this code."""
    expected = _detector_code(language)
    if expected not in _known_languages():
        return
    sample = _sample(texts)
    suspects = [
        text for text in sample if _has_other_script(text, expected) or _other_language(text, expected, guess=True)
    ]
    found = _common_language(suspects, expected) if 2 * len(suspects) > len(sample) else None
    if found:
        raise ValueError(
            f"most of the texts are not in the language of the parser {parser!r}, which reads {language!r}: they "
            f"seem to be in {found}. Choose a parser for them, with {argument('parser', 'stanza:LANGUAGE')} or "
            f"{argument('parser', 'spacy:NAME')}, or use the topic classifier (TopicClassifier, stk train-topics), "
            "which needs no parser"
        )
