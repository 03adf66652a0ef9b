"""Plain text, in which each line is one text, and the formats that put a label before that text."""

import re
from collections.abc import Iterator

from stk.formats.source import Source, share
from stk.formats.treebank import is_parse_tree
from stk.io.cells import read_label
from stk.io.records import Record, no_header
from stk.io.text import is_table

UIUC_LABEL = re.compile(r"(?:ABBR|DESC|ENTY|HUM|LOC|NUM)(?::\w+)?")
_UIUC_LINE = re.compile(r"\s*(?:ABBR|DESC|ENTY|HUM|LOC|NUM):[a-z]+\s+\S")
_COARSE_UIUC_LINE = re.compile(rf"\s*{UIUC_LABEL.pattern}\s+\S")
_LABEL_AND_REST = re.compile(r"\s*[^\s(),;]+ +(\(.*)")
_FASTTEXT_PREFIX = "__label__"
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+),?\s*")
_FASTTEXT_LINE = re.compile(r"^\s*__label__\S|\s__label__\S+$")


def records(source: Source) -> Iterator[Record]:
    """Each line, whole."""
    if source.columns.given and source.first_line:
        raise no_header(source.name, source.head, source.columns)
    return source.each_line(Record.of_text)


def _labelled(number: int, text: str, label: str | list[str] | None) -> Record:
    return Record(number, text, label, {"label": label or "", "text": text})


def is_uiuc(source: Source) -> bool:
    """Whether the lines begin with UIUC's labels, or are each a word and a parse tree."""
    lines = source.glance
    if share(_is_labelled_tree, lines) > 0.9:
        return True
    if is_table(source.name):
        return False
    if share(_UIUC_LINE.match, lines) > 0.5:
        return True
    # One coarse label may be a word: "NUM lock is stuck".
    return share(_COARSE_UIUC_LINE.match, lines) > 0.9 and len({line.split()[0] for line in lines}) > 1


def _is_labelled_tree(line: str) -> bool:
    found = _LABEL_AND_REST.match(line)
    return bool(found and is_parse_tree(found[1]) and line.endswith(")") and line.count("(") == line.count(")"))


def uiuc_records(source: Source) -> Iterator[Record]:
    """Lines such as ``HUM:ind Who wrote Emma ?``."""

    def read_line(number: int, line: str) -> Record:
        label, *rest = line.split(maxsplit=1)
        if not rest or not (":" in label or UIUC_LABEL.fullmatch(label) or is_parse_tree(rest[0])):
            raise ValueError("expected a label and a question, as in 'HUM:ind Who is it?'")
        return _labelled(number, rest[0], read_label(label))

    return source.each_line(read_line)


def is_fasttext(source: Source) -> bool:
    """Whether half the lines or more begin or end with a label of fastText's."""
    return share(_FASTTEXT_LINE.search, source.glance) >= 0.5


def fasttext_records(source: Source) -> Iterator[Record]:
    """Lines such as ``__label__bus when is the last one``, with any number of labels."""

    def read_line(number: int, line: str) -> Record:
        # fastText's own scripts write "__label__2 , the text".
        text = _FASTTEXT_LABEL.sub("", line).strip().removeprefix(", ")
        names = _FASTTEXT_LABEL.findall(line)
        if _FASTTEXT_PREFIX in text.split():
            raise ValueError(f"{_FASTTEXT_PREFIX} has no name after it; remove the space that follows it")
        if not names:
            return _labelled(number, text, None)
        return _labelled(number, text, read_label(names if len(set(names)) > 1 else names[0]))

    return source.each_line(read_line)
