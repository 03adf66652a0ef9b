"""Texts as the parsing models need them, and the way back to places in the user's own text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from stk.io.text import check_length
from stk.parsing.analysis import Span
from stk.parsing.locking import import_late
from stk.trees.escapes import BRACKETS
from stk.utils.lists import as_list

Text = str | tuple[str, ...]  # as it was typed, or as tokens

_OPENING_WORDS = 32
_OPENING_CHARACTERS = 512
_LONGEST_RUN = 500  # characters without a space; a longer run is cut, since tokenizers take quadratic time on it
_LONG_RUN = re.compile(rf"\S{{{_LONGEST_RUN}}}(?=\S)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")

# The models of these languages learnt from text with their own marks.
_LANGUAGES_WITH_OWN_MARKS = frozenset({"zh", "ja", "ko", "yue", "lzh", "ar", "fa", "ur"})
_WIDE_AND_SMALL_FORMS = [*range(0xFE50, 0xFE6C), *range(0xFF01, 0xFF5F)]
_OTHER_MARKS = {"。｡۔": ".", "、､﹑،": ",", "؟⁇⁈⁉‽❓❔": "?", "‼❗❕": "!", "؛": ";", "「」『』｢｣": '"'}
_PLAIN_MARKS = {point: unicodedata.normalize("NFKC", chr(point)) for point in _WIDE_AND_SMALL_FORMS}
_PLAIN_MARKS |= {ord(mark): plain for marks, plain in _OTHER_MARKS.items() for mark in marks}
# A wide mark brings its own space, so none is typed after it. Within a number it is no break.
_UNSPACED_MARK = re.compile(r"[？！；。｡、､﹐﹑﹖﹗؟،؛](?=\w)|[，：](?=[^\W\d])|(?<!\d)[，：](?=\d)")


def clean(text: str) -> str:
    """The text with one spelling for each accent and each run of spaces."""
    return " ".join(_INVISIBLE.sub(" ", unicodedata.normalize("NFC", text)).split())


def opening(text: str) -> str:
    """The start of a text, for where the time of parsing it must be bounded."""
    words = text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS]
    return " ".join(words)[:_OPENING_CHARACTERS]


def _checked_string(text: Any, position: int) -> str:
    if not isinstance(text, str):
        advice = "TreeKernelSVC takes trees" if hasattr(text, "label") else "use '' for a missing one"
        raise TypeError(f"text {position} is {type(text).__name__} {text!r:.60}, not a string; {advice}")
    return check_length(str(text), f"text {position}")


def as_texts(texts: Any) -> list[str]:
    """Any sequence of strings as a list of clean ones."""
    return [clean(_checked_string(text, position)) for position, text in enumerate(as_list(texts, "text"))]


def checked_text(text: Any, position: int) -> Text:
    """A string as it is, or a list of tokens as a tuple."""
    is_array = getattr(text, "ndim", None) == 1
    if hasattr(text, "label") or not (isinstance(text, list | tuple) or is_array):
        return _checked_string(text, position)
    for token in text:
        if not isinstance(token, str) or not clean(token):
            raise ValueError(f"text {position} has the token {token!r:.60}; each token must be a string, and not blank")
    tokens = tuple(map(str, text))
    check_length(spelling(tokens), f"text {position}")
    return tokens


def spelling(text: Text) -> str:
    """A text as one string, with a space between its tokens if it has them."""
    return text if isinstance(text, str) else " ".join(text)


def prepare(text: Text, language: str) -> Text:
    """The text as a model of this language is to read it. Full-width and other foreign marks become plain ones."""
    has_plain_marks = language.partition("-")[0] not in _LANGUAGES_WITH_OWN_MARKS
    if not isinstance(text, str):
        tokens = [BRACKETS.get(token) or clean(token) for token in text]
        return tuple(token.translate(_PLAIN_MARKS) if has_plain_marks else token for token in tokens)
    text = clean(text)
    if has_plain_marks and not text.isascii():
        text = _UNSPACED_MARK.sub(r"\g<0> ", text).translate(_PLAIN_MARKS)
    if len(text) > _LONGEST_RUN:
        text = _LONG_RUN.sub(r"\g<0> ", text)
    return text


def _composed_spans(text: str) -> Iterable[Span]:
    """For each character of the text's NFC form, the characters of the text that it was made from."""
    if unicodedata.is_normalized("NFC", text):
        yield from zip(range(len(text)), range(1, len(text) + 1), strict=True)
        return
    for grapheme in import_late("regex").finditer(r"\X", text):
        for _ in unicodedata.normalize("NFC", grapheme[0]):
            yield grapheme.span()


def restore_offsets(offsets: Sequence[Span], prepared: str, original: str) -> list[Span]:
    """Move offsets from a prepared text to the original. Apart from spaces, their characters are one to one."""
    visible = _INVISIBLE.sub(" ", unicodedata.normalize("NFC", original))
    characters = zip(visible, _composed_spans(original), strict=True)
    sources = [span for character, span in characters if not character.isspace()]
    positions = [position for position, character in enumerate(prepared) if character != " "]
    source_of = dict(zip(positions, sources, strict=True))
    return [(source_of[start][0], source_of[end - 1][1]) for start, end in offsets]
