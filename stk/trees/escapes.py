"""How labels are spelt between brackets, so that any label reads back as it was written."""

import re

BRACKETS = {"-LRB-": "(", "-RRB-": ")"}
_SPELLINGS = {character: name for name, character in BRACKETS.items()}
_EMPTY = "-U-"
_ESCAPED = re.compile(r"-(?:LRB|RRB|U(?:[0-9A-F]{4})?)-")
# A hyphen is escaped only where it would begin what looks like an escape.
_UNSAFE = re.compile(r"[()\s]|-(?=(?:LRB|RRB|U(?:[0-9A-F]{4})?)[-()\s])")


def _spelling(found: re.Match[str]) -> str:
    return _SPELLINGS.get(found[0]) or f"-U{ord(found[0]):04X}-"


def escape(label: str) -> str:
    """A label as it is written between brackets.

    Examples
    --------
    >>> escape("f(x)"), escape("New York"), escape("")
    ('f-LRB-x-RRB-', 'New-U0020-York', '-U-')
    """
    if label.isalnum():
        return label
    return _UNSAFE.sub(_spelling, label) or _EMPTY


def _character(found: re.Match[str]) -> str:
    spelling = found[0]
    if spelling == _EMPTY:
        return ""
    return BRACKETS.get(spelling) or chr(int(spelling[2:-1], 16))


def unescape(label: str) -> str:
    """The label that `escape` wrote in this way."""
    return _ESCAPED.sub(_character, label) if "-" in label else label
