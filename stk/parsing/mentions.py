"""A text with two marked spans: an example of relation extraction."""

import re
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

from stk.parsing.analysis import Span, find_offsets
from stk.parsing.texts import Text, checked_text, clean, spelling

_MARK = re.compile("</?e[12]>", re.IGNORECASE)
_FORMS = 'a text such as "The <e1>fire</e1> came from a <e2>spark</e2>.", or (text, (start, end), (start, end))'


class MarkedText(NamedTuple):
    """A text, and the character offsets of its two spans. The words of a list of tokens count as joined by spaces."""

    text: Text
    first: Span
    second: Span

    def parts(self) -> tuple[str, str, str]:
        """The first span's text, the text between the spans, and the second span's.

        Examples
        --------
        >>> marked_text("The <e1>fire</e1> came from a <e2>spark</e2>.").parts()
        ('fire', 'came from a', 'spark')
        """
        text = spelling(self.text)
        (_, left_end), (right_start, _) = sorted([self.first, self.second])
        return text[slice(*self.first)], text[left_end:right_start].strip(), text[slice(*self.second)]


def marked_text(example: Any, position: int = 0) -> MarkedText:
    """Read a text with <e1> and <e2> marks, or a text and two spans. Errors name the example by its position.

    The spans count the characters of a string, and the tokens of a list of tokens.
    """
    if isinstance(example, str):
        marked = _from_marks(example, position)
    elif isinstance(example, list | tuple) and len(example) == 3:
        text, first_span, second_span = example
        marked = _from_spans(text, first_span, second_span, position)
    else:
        raise TypeError(f"example {position} is {type(example).__name__} {example!r:.60}; expected {_FORMS}")
    first, _, second = marked.parts()
    if not clean(first) or not clean(second):
        raise ValueError(f"example {position} has a span without a word; each must have at least one")
    return _with_breaks(marked)


def _from_marks(text: str, position: int) -> MarkedText:
    marks = list(_MARK.finditer(text))
    places = {}
    removed = 0
    for mark in marks:
        places[mark[0].lower()] = mark.start() - removed
        removed += len(mark[0])
    if len(marks) != 4 or len(places) != 4:
        found = " ".join(mark[0] for mark in marks[:8]) or "no marks"
        raise ValueError(f"example {position} has {found}, and needs <e1> </e1> <e2> </e2> once each; give {_FORMS}")
    plain = checked_text(_MARK.sub("", text), position)
    return MarkedText(plain, (places["<e1>"], places["</e1>"]), (places["<e2>"], places["</e2>"]))


def _checked_span(span: Any, text: Text, position: int) -> Span:
    bounds = list(span) if hasattr(span, "__len__") else []
    is_pair = len(bounds) == 2 and all(isinstance(bound, Integral) for bound in bounds)
    if not is_pair or not 0 <= bounds[0] < bounds[1] <= len(text):
        unit = "characters" if isinstance(text, str) else "tokens"
        raise ValueError(
            f"example {position} has the span {span!r:.60}; expected (start, end) with 0 <= start < end <= "
            f"{len(text)}, its number of {unit}"
        )
    start, end = map(int, bounds)
    if isinstance(text, str):
        return start, end
    offsets = find_offsets(text, spelling(text))
    return offsets[start][0], offsets[end - 1][1]


def _from_spans(text: Any, first: Any, second: Any, position: int) -> MarkedText:
    text = checked_text(text, position)
    return MarkedText(text, _checked_span(first, text, position), _checked_span(second, text, position))


def _with_breaks(marked: MarkedText) -> MarkedText:
    """Put a space at each end of each span, so that no token reaches past it, as "anti-war" would past "war"."""
    text, first, second = marked
    if not isinstance(text, str):
        return marked
    cuts = sorted({*first, *second})
    spaced = " ".join(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))

    def moved(start: int, end: int) -> Span:
        return start + cuts.index(start) + 1, end + cuts.index(end)

    return MarkedText(spaced, moved(*first), moved(*second))
