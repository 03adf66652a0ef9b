"""HTML as the text that a reader sees."""

import html
import re

_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|s|samp|small|span|strike|strong|sub|sup|tt|u|var|wbr|o:p"
_BLOCK = (
    "article|aside|blockquote|body|br|caption|center|col|colgroup|dd|details|div|dl|dt|figcaption|figure|footer|"
    "h[1-6]|head|header|hr|html|iframe|img|li|link|main|meta|nav|ol|p|pre|script|section|style|summary|table|tbody|td|"
    "tfoot|th|thead|title|tr|ul"
)
# An attribute must have a value, so that "if a<b and c>d" holds no tag.
_TAG_END = r"(?:\s+[\w:-]+\s*=[^<>]*+|\s*/?)>"
# Each pattern starts with the bracket, so that a search skips straight from one bracket to the next.
_SIGN_OF_HTML = re.compile(
    rf"""<(?:
      (?<!><) /(?:{_INLINE}|{_BLOCK})>                        # an element that closes after some text
    | (?<=\A<) (?:p|div|html|body){_TAG_END}(?!\s+\w)         # a text that opens as a page does
    | (?:a|img)\s[^<>]*?(?:href|src)\s*=                      # a link or a picture
    | (?<=\S<) (?:br|hr|p)\s*/?> | br\s*/?>(?:\w|\s*[<\n])    # a break between lines, and not a word of a sentence
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_STRAY_BRACKET = re.compile(rf"<(?!/?(?:{_INLINE}|{_BLOCK}){_TAG_END}|!--|!doctype)", re.IGNORECASE)
_BLOCK_START = re.compile(rf"<(?=/?(?:{_BLOCK})\b)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,31}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")


class _Plain(str):
    """What has been read from HTML. It must not be read so again, since it may itself be about HTML."""

    __slots__ = ()


def plain_text(text: str) -> str:
    """The text of HTML, without tags, scripts and styles. Plain text keeps its angle brackets.

    Examples
    --------
    >>> plain_text('<p>Why does <a href="https://example.org">dough</a> not rise?</p>')
    'Why does dough not rise?'
    >>> plain_text("Is List<int> sorted if a < b &amp; b < c?")
    'Is List<int> sorted if a < b & b < c?'
    """
    if isinstance(text, _Plain):
        return text
    if "<" in text and _SIGN_OF_HTML.search(text):
        return _Plain(_html_text(text))
    if "&" in text:
        return _Plain(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    return text


def _html_text(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    markup = _STRAY_BRACKET.sub("&lt;", markup)
    markup = _BLOCK_START.sub("\n<", markup)  # or the words of two paragraphs would run together
    page = LexborHTMLParser(without_surrogates(markup))
    page.strip_tags(["script", "style"])
    return page.text().strip()


def without_surrogates(text: str) -> str:
    """JSON can hold half of an emoji, which compiled libraries refuse."""
    return text if text.isascii() else text.encode("utf-8", "ignore").decode()
