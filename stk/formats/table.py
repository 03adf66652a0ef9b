"""The table of formats, and the choice of one for a file. A new format is a module and a line of `FORMATS`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from stk.formats import (
    conll,
    delimited,
    kelp,
    objects,
    plain_text,
    relations,
    semeval,
    source_code,
    stack_exchange,
    svmlight,
    treebank,
    unsupported,
)
from stk.formats.source import Source
from stk.io.records import Record, object_records
from stk.io.workbooks import workbook_and_sheet
from stk.utils.checks import check_choice
from stk.utils.errors import argument


class Format(NamedTuple):
    """One line of the table.

    Attributes
    ----------
    name : str
        What the user passes as `format`.
    records : callable
        Gives a source's records. For a faulty line it may give `Record.of_error` and go on.
    suffixes : tuple of str
        The ends of file names that mean this format.
    recognises : callable, optional
        Whether a source's content is unmistakably of this format.
    needs_file : bool
        Whether it opens the file itself, and so cannot read a stream.
    """

    name: str
    records: Callable[[Source], Iterator[Record]]
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[Source], bool] | None = None
    needs_file: bool = False


def _is_dump(source: Source) -> bool:
    return not source.is_stream and semeval.is_xml(source) and bool(re.search(r"<posts\b", "".join(source.glance[:20])))


def _dump_records(source: Source) -> Iterator[Record]:
    return object_records(stack_exchange.dump_rows(source.path), source.columns, "question")


def _code_records(source: Source, language: str | None = None) -> Iterator[Record]:
    options = source.options
    return source_code.source_records(
        source.path, language=language, unit=options.unit, identifiers=options.identifiers, encoding=options.encoding
    )


_TREEBANK_SUFFIXES = (".mrg", ".ptb", ".penn", ".tree", ".trees", ".parse", ".prd", ".psd", ".fid", ".tbf")
_CODE = Format("code", _code_records, source_code.SUFFIXES, needs_file=True)
_DUMP = Format("stack-exchange", _dump_records, (), _is_dump, needs_file=True)
_TABLE = Format("csv", delimited.records, (), delimited.has_header)
_TSV = Format("tsv", delimited.records)
_TEXT = Format("text", plain_text.records)
_XML = Format("semeval", semeval.records, (), semeval.is_xml)

# Content is tried in this order.
FORMATS = (
    Format("jsonl", objects.line_records, (".jsonl", ".ndjson"), objects.is_json_stream),
    Format("json", objects.records, (".json",), objects.is_json),
    Format("parquet", objects.parquet_records, (".parquet", ".pq"), needs_file=True),
    Format("kelp", kelp.records, (".klp", ".kelp"), kelp.is_kelp),
    Format("svmlight", svmlight.records, (".svmlight", ".libsvm"), svmlight.is_svmlight),
    Format("conll", conll.records, (".conllu", ".conll", ".conllx"), conll.is_conll),
    _DUMP,
    _TABLE,
    _TSV,
    Format("fasttext", plain_text.fasttext_records, (), plain_text.is_fasttext),
    Format("uiuc", plain_text.uiuc_records, (".label",), plain_text.is_uiuc),
    Format("penn", treebank.records, _TREEBANK_SUFFIXES, treebank.is_treebank),
    Format("sst", treebank.sentiment_records),
    _XML,
    Format("relations", relations.records, (), relations.is_relations),
    _TEXT,
    _CODE,
    *(Format(name, partial(_code_records, language=name), needs_file=True) for name in source_code.LANGUAGES),
)
_BY_NAME = {entry.name: entry for entry in FORMATS}
_BY_SUFFIX = {suffix: entry for entry in FORMATS for suffix in entry.suffixes}
# Tools give these suffixes to other formats too, so unmistakable content comes before them.
_BY_LOOSE_SUFFIX = {".csv": _TABLE, ".tsv": _TSV, ".xml": _XML}
_OTHER_NAMES = {"conllu": "conll", "ndjson": "jsonl", "txt": "text", "ptb": "penn", "svmlighttk": "svmlight"}


def format_named(name: str) -> Format:
    """The format that a user names.

    Examples
    --------
    >>> format_named("CoNLL-U").name
    'conll'
    """
    key = str(name).lower()
    key = _OTHER_NAMES.get(key.replace("-", ""), key)
    check_choice("format", key, list(_BY_NAME))
    return _BY_NAME[key]


def choose_format(source: Source) -> Format:
    """The format that the user names, or else that of the file's suffix, or else that of unmistakable content.

    What has none of these is plain text.
    """
    if source.options.format is not None:
        chosen = format_named(source.options.format)
        if chosen.needs_file and source.is_stream:
            raise ValueError(f"{argument('format', chosen.name)} cannot be read from {source.name}; name a file")
        return chosen
    by_name = None if source.is_stream else _format_by_name(source)
    return by_name or _format_by_content(source)


def _format_by_name(source: Source) -> Format | None:
    if workbook_and_sheet(source.name):
        return _TABLE
    source.path.stat()  # a missing file is reported as that, whatever its name
    if stack_exchange.is_dump(source.path):
        return _DUMP
    if source.path.is_dir():
        return _CODE
    unsupported.refuse_by_suffix(source)
    return _BY_SUFFIX.get(source.suffix)


def _format_by_content(source: Source) -> Format:
    unsupported.refuse_by_signature(source)
    for entry in FORMATS:
        if entry.recognises and entry.recognises(source):
            return entry
    unsupported.refuse_by_content(source)
    if source.suffix in _BY_LOOSE_SUFFIX:
        return _BY_LOOSE_SUFFIX[source.suffix]
    return _TSV if delimited.has_labels_and_tabs(source) else _TEXT
