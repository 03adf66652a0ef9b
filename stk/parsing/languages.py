"""Whether texts are in the language of a parser, which would otherwise give them meaningless trees."""

import re
from collections.abc import Sequence
from functools import cache

from stk.utils.errors import argument

_SAMPLE_TEXTS = 200
_SAMPLE_CHARACTERS = 500  # of each text
_ENOUGH_TEXTS = 3
_ENOUGH_CHARACTERS = 80
_UNKNOWN = "un"
_LATIN_LETTER = re.compile("[A-Za-z]")
# The detector's code for each language that it names differently, or cannot tell from a close relative.
_CODES = {"he": "iw", "nb": "no", "nn": "no", "ms": "id", "bs": "hr", "sr": "hr", "sco": "en"}


def _detector_code(code: str) -> str:
    language = code.partition("-")[0]
    return _CODES.get(language, language)


@cache
def _detectable_codes() -> set[str]:
    import pycld2

    return {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}


def _detect(text: str, *, guess: bool) -> tuple[str, str]:
    """The name and the code of the text's main language."""
    import pycld2

    _, _, languages = pycld2.detect(text, isPlainText=True, bestEffort=guess)
    name, code, _, _ = languages[0]
    return name.title(), code


def _sample(texts: Sequence[str]) -> list[str]:
    """The openings of evenly spaced texts, without the characters that the detector refuses."""
    step = max(len(texts) // _SAMPLE_TEXTS, 1)
    openings = [text[:_SAMPLE_CHARACTERS] for text in texts[::step]]
    return ["".join(filter(str.isprintable, " ".join(opening.split()))) for opening in openings if opening.strip()]


def check_language(texts: Sequence[str], language: str, parser: str) -> None:
    """Refuse texts of which most are plainly in other languages than the one with this code."""
    expected = _detector_code(language)
    if expected not in _detectable_codes():
        return
    accepted = (expected, _UNKNOWN)
    sample = _sample(texts)
    foreign = [text for text in sample if _detector_code(_detect(text, guess=True)[1]) not in accepted]
    if 2 * len(foreign) <= len(sample):
        return
    # A guess about one short text is weak, so the suspects must also look foreign together.
    together = " ".join(foreign)
    name, code = _detect(together, guess=False)
    is_enough = len(foreign) >= _ENOUGH_TEXTS or len(together) >= _ENOUGH_CHARACTERS
    is_other_script = not _LATIN_LETTER.search(together)
    if _detector_code(code) not in accepted and (is_enough or is_other_script):
        raise ValueError(
            f"most of the texts are not in the language of the parser {parser!r}, which reads {language!r}: they "
            f"seem to be in {name}. Choose a parser for them, with {argument('parser', 'stanza:LANGUAGE')} or "
            f"{argument('parser', 'spacy:NAME')}, or use the topic classifier (TopicClassifier, stk train-topics), "
            "which needs no parser"
        )
