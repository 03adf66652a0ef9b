"""HTML as the text that a reader sees."""

import html
import re

_INLINE = (
    "a|abbr|b|bdi|big|cite|code|del|dfn|em|font|i|ins|kbd|mark|o:p|q|s|samp|small|span|strike|strong|sub|sup|time|tt|u|"
    "var|wbr"
)
_BLOCK = (
    "address|article|aside|audio|blockquote|body|br|button|caption|center|col|colgroup|dd|details|div|dl|dt|fieldset|"
    "figcaption|figure|footer|form|h[1-6]|head|header|hr|html|iframe|img|input|label|legend|li|link|main|meta|nav|"
    "noscript|ol|option|p|path|picture|pre|script|section|select|source|style|summary|svg|table|tbody|td|textarea|"
    "tfoot|th|thead|title|tr|ul|video"
)
# An attribute must have a value, so that "if a<b and c>d" holds no tag.
_TAG_END = r"(?:\s+[\w:-]+\s*=[^<>]*+|\s*/?)>"
# Each pattern starts with the bracket, so that a search skips straight from one bracket to the next.
_SIGN_OF_HTML = re.compile(
    rf"""<(?:
      (?<!><) /(?:{_INLINE}|{_BLOCK})>                        # an element that closes after some text
    | (?<=\A<) (?:p|div|html|body){_TAG_END}(?![ ]\w)        # a text that opens as a page does
    | (?:a|img)\s[^<>]*?(?:href|src)\s*=                      # a link or a picture
    | (?<=\S<) (?:br|hr|p)\s*/?> | br\s*/?>(?:\w|\s*[<\n])    # a break between lines, and not a word of a sentence
    | br\s*/>\s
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
    if "<" in text and _SIGN_OF_HTML.search(text.lstrip()):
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
