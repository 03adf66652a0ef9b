"""Dependency parses with a word on each line: CoNLL-U, CoNLL-X and CoNLL-2009."""

import re
from collections.abc import Iterator
from itertools import chain

from stk.formats.source import Source
from stk.formats.treebank import tree_record
from stk.io.records import Record
from stk.trees.dependencies import Token, dependency_tree

_FEWEST_COLUMNS = 8  # CoNLL-X's last two are often left out
_COLUMNS_OF_2009 = 13
_CONLLU_COMMENT = re.compile(r"# (?:sent_id|newdoc id|newpar id|text|generator) = ")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a multi-word token or an empty node


def _fields(line: str) -> list[str]:
    """The columns, which some tools line up with spaces. An underscore is an empty one."""
    fields = line.strip().split("\t") if line.count("\t") >= _FEWEST_COLUMNS - 1 else line.split()
    return ["" if field == "_" else field for field in map(str.strip, fields)]


def _token(fields: list[str]) -> Token | None:
    """The word that a line describes, or None if the line does not give its head."""
    if len(fields) >= _COLUMNS_OF_2009 and (fields[8] or fields[9]).isdecimal():
        # Each column of 2009 is followed by its automatic twin, which may be the only one that is filled.
        lemma, tag, head, relation = (fields[gold] or fields[gold + 1] for gold in (2, 4, 8, 10))
        return Token(lemma or fields[1] or "_", tag, "", int(head) - 1, relation)
    if len(fields) >= _FEWEST_COLUMNS and fields[6].isdecimal():
        return Token(fields[2] or fields[1] or "_", fields[4], fields[3], int(fields[6]) - 1, fields[7])
    return None


def is_conll(source: Source) -> bool:
    """Whether the first lines are words 1, 2 and so on of a parsed sentence."""
    if source.is_stream and _CONLLU_COMMENT.match(source.first_line):
        return True
    lines = [line for line in source.glance if not line.startswith("#")][:10]
    rows = [_fields(line) for line in lines]
    words = [fields for fields in rows if not _NOT_A_WORD.fullmatch(fields[0])]
    if not words or words[0][0] != "1" or not ("\t" in lines[0] or " _ " in lines[0]):
        return False
    return all(fields[0].isdecimal() and _token(fields) for fields in words[:3])


def records(source: Source) -> Iterator[Record]:
    """One tree a sentence. Multi-word tokens and empty nodes are no part of the basic tree."""
    tokens: list[Token] = []
    n_sentences = 0
    for number, line in enumerate(chain(source.lines(), [""]), 1):
        if line.startswith("#"):
            continue
        if line.strip():
            fields = _fields(line)
            if not _NOT_A_WORD.fullmatch(fields[0]):
                tokens.append(_next_token(fields, len(tokens) + 1, f"{source.name}, line {number}"))
        elif tokens:
            try:
                tree = dependency_tree(tokens, source.options.shape)
            except ValueError as error:
                raise ValueError(f"{source.name}, the sentence that ends on line {number - 1}: {error}") from None
            n_sentences += 1
            yield tree_record(n_sentences, tree)
            tokens = []


def _next_token(fields: list[str], expected: int, place: str) -> Token:
    token = _token(fields)
    if token is None or fields[0] != str(expected):
        raise ValueError(
            f"{place}: expected word {expected} of a sentence, in the columns of CoNLL-U or CoNLL-X and with a number "
            "as its head; a CoNLL file of tags alone has no trees"
        )
    return token
