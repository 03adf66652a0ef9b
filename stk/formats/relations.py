"""The numbered sentences of SemEval-2010 Task 8, each with two marked nouns and their relation."""

import re
from collections.abc import Iterator

from stk.formats.source import Source
from stk.io.records import Record

_RELATION_SENTENCE = re.compile(r'(\d+)\t"(.*<e1>.*)"')
_RELATION = re.compile(r"[\w-]+(?:\(e[12],e[12]\))?")


def is_relations(source: Source) -> bool:
    """Whether a file begins with a numbered sentence of Task 8."""
    return not source.is_stream and bool(_RELATION_SENTENCE.fullmatch(source.first_line.strip()))


def records(source: Source) -> Iterator[Record]:
    """Sentences with two marked nouns. Each may be followed by its relation and by a comment."""
    record = None
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        if sentence := _RELATION_SENTENCE.fullmatch(line):
            if record is not None:
                yield record
            record = Record(number, sentence[2], None, {"id": sentence[1], "text": sentence[2]})
        elif record is not None and record.label is None and _RELATION.fullmatch(line):
            record = record._replace(label=line, fields=record.fields | {"label": line})
        elif line and not line.startswith("Comment"):
            raise ValueError(f"{source.name}, line {number}: expected a numbered sentence, a relation or a comment")
    if record is not None:
        yield record
