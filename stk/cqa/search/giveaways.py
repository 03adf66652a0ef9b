"""Removing what tells which question a post is linked to. A post gains such text only after the search is over."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from stk.cqa.questions import Question
from stk.text.markup import plain_text
from stk.text.words import split_words

_NOTICE = r"(?:possible duplicates?\b|(?:exact )?duplicate of\b|this question already has (?:an answer|answers) here)"
_BANNER = re.compile(
    rf"""<blockquote>(?:\s|<[^<>]*+>)*+(?-x:{_NOTICE}).{{0,2000}}?</blockquote>  # as Stack Exchange puts it in a post
       | (?-x:{_NOTICE})(?:\ of)?:?                                              # the bare words""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_TITLE_MARK = re.compile(r"[\[(](?:duplicate|closed)[\])]$", re.IGNORECASE)
_LINK = re.compile(
    r"""<a\s[^<>]*+>.{0,1000}?</a>                    # in HTML
      | \[[^\[\]]*+\]\([^\s()]*+\)                    # in Markdown
      | https?://[^\s<>"]++                           # a bare address""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_POST_ADDRESS = re.compile(r"/(?:q|a|questions)/\d")
_ID_IN_ADDRESS = re.compile(r"(?<=[/=#])[\w.-]+")
_SHORTEST_QUOTATION = 4  # words; a shorter title may be in another post by chance


def without_giveaways(question: Question, partners: Sequence[Question]) -> Question:
    """A thread without its notices of duplication, its links to these other questions, and their quoted titles.

    Examples
    --------
    >>> original = Question("Why does my bread not rise?", id=7)
    >>> repeat = Question("Flat loaf [duplicate]", 'It stays flat. <a href="/t/7">Bread that fails</a>')
    >>> str(without_giveaways(repeat, [original]))
    'Flat loaf It stays flat.'
    """
    ids = {partner.id for partner in partners}
    titles = {_bare_title(partner) for partner in partners} - {""}

    def without_link(match: re.Match[str]) -> str:
        link = match[0]
        names_a_post = _POST_ADDRESS.search(link) or not ids.isdisjoint(_ID_IN_ADDRESS.findall(link))
        shown = plain_text(link).removeprefix("[").partition("](")[0]
        return " " if names_a_post or shown in titles else link

    def cleaned(text: str) -> str:
        text = _LINK.sub(without_link, _BANNER.sub(" ", text))
        return _without_quotations(text, titles)

    answers = tuple(map(cleaned, question.answers))
    return replace(question, title=_bare_title(question), description=cleaned(question.description), answers=answers)


def _bare_title(question: Question) -> str:
    return _TITLE_MARK.sub("", question.title).strip()


def _without_quotations(text: str, titles: set[str]) -> str:
    lower_text = text.lower()
    for title in sorted(titles):
        for spelling in (title, escape(title, quote=False), escape(title).replace("&#x27;", "&#39;")):
            if spelling.lower() in lower_text and len(split_words(title, parts=False)) >= _SHORTEST_QUOTATION:
                text = re.sub(re.escape(spelling), " ", text, flags=re.IGNORECASE)
    return text
