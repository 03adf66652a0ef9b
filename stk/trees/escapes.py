"""How labels are spelt between brackets, so that any label reads back as it was written."""

import re

BRACKETS = {"-LRB-": "(", "-RRB-": ")"}
_SPELLINGS = {character: name for name, character in BRACKETS.items()}
_ESCAPED = re.compile(r"-(?:LRB|RRB|U(?:[0-9A-F]{4})?)-")
# A hyphen is escaped only where it would begin what looks like an escape.
_UNSAFE = re.compile(r"[()\s]|-(?=(?:LRB|RRB|U(?:[0-9A-F]{4})?)[-()\s])")


def escape(label: str) -> str:
    if label.isalnum():
        return label
    return _UNSAFE.sub(lambda found: _SPELLINGS.get(found[0]) or f"-U{ord(found[0]):04X}-", label) or "-U-"


def _character(found: re.Match[str]) -> str:
    return BRACKETS.get(found[0]) or (chr(int(found[0][2:-1], 16)) if found[0] != "-U-" else "")


def unescape(label: str) -> str:
    return _ESCAPED.sub(_character, label) if "-" in label else label
