"""Formats that stk does not read. It knows them so as to refuse them by name, and not take their lines for texts."""

import re
from collections.abc import Callable
from typing import NamedTuple

from stk.formats.source import Source, share
from stk.io.text import is_table
from stk.utils.errors import argument

_AS_TABLE = "save its examples as CSV or JSON Lines"
_UNPACK = "unpack it, and name the file to read"

_HTML = re.compile(r"\s*<(?:!DOCTYPE\s+html|html|head|body)\b.*>$", re.IGNORECASE)
_YAML_KEY = re.compile(r"\s*(?:- +)?[a-z_][\w.-]*:(?:\s|$)")
_YAML_NESTING = re.compile(r"\s*- +[a-z_][\w.-]*:(?:\s|$)|[\w.-]+:(?: *[|>]-?)?$")
_YAML_ITEM = re.compile(r"\s+\S|- |#|---")
_INTERPRETER = re.compile(r"#! ?/\S+(?: \S+)?$|<\?php$")
# Lines that only a program has.
_DECLARATION = re.compile(
    r"""\s*(?:
        (?:async\ )?c?def\ \w+\(.*[:(,]$ | class\ \w+(?:\(.*\))?:$ | from\ [\w.]+\ c?import\ [\w(*][\w, ]*$
        | \#\s*(?:include\s*[<"]\S+$|pragma\ once$) | (?:function|func|fn|public|private|static)\b.*\)\ ?\{$
    )""",
    re.VERBOSE,
)
# Lines that are common in a program and rare in prose.
_STATEMENT = re.compile(
    r"""\s*(?:
        [{}\])]+[;,]?$ | .*[\w)]\ ?\{$                          # a block's ends
        | .*(?:\)|\w\ ?[=:].*|\+\+);$ | (?:return|break|package|using|import|use)\b.*;$
        | import\ [\w.]+(?:\ as\ \w+)?$ | \#\s*(?:define|ifn?def|endif)\b
        | [A-Za-z_][\w.\[\]]*\ (?:[-+*:]?=|<-)\ [^?]+$          # an assignment
        | [a-z_][\w.]*\([^?]*\)$                                # a call
        | \[[\w.-]+\]$ | \((?:defun|defn|define|ns)\ \S         # a section of settings, and Lisp
    ) | \s+(?:return|if|elif|else|for|while|try|except|with|pass|raise|end)\b""",
    re.VERBOSE,
)
_BRACES_IN_MINIFIED_CODE = 20  # on one line
_CODE_COMMENT = re.compile(r"\s*(?://|/?\*|#(?!\s*(?:include|define|pragma|if|endif))|;)")
_TAGGED_TOKEN = re.compile(r"\S+(?:[ \t]\S+){0,9}?[ \t](?:O|[BIESLU]-[\w.-]+)(?:[ \t](?:O|[BIESLU]-[\w.-]+|_))*$")
_NUMBERED_TOKEN = re.compile(r"(\d+)(?:\t[^\t ]+){2,}$")
_TOKEN_AND_TAG = re.compile(r"\S+\t(?:[A-Z]{2,5}\$?|[.,:])(?:\t\S+)*$")
_SQUARE_TREE = re.compile(r"\s*\[\.?[A-Z][^\s\[\]]*\s*\[.*\]$")


def is_html(source: Source) -> bool:
    """Whether the input is a web page."""
    return any(map(_HTML.match, source.glance[:3])) and source.glance[0].lstrip().startswith("<")


def _is_yaml(source: Source) -> bool:
    lines = source.glance
    fitting = share(lambda line: _YAML_KEY.match(line) or _YAML_ITEM.match(line), lines)
    is_marked = lines[0].startswith("%YAML") or (lines[0] == "---" and any(map(_YAML_KEY.match, lines)))
    return len(lines) > 1 and fitting > 0.8 and (is_marked or any(map(_YAML_NESTING.match, lines)))


def _is_code(source: Source) -> bool:
    if is_table(source.name):
        return False
    if _INTERPRETER.match(source.glance[0]):
        return True
    lines = [line for line in source.glance if not _CODE_COMMENT.match(line)]
    if share(lambda line: line.count("){") + line.count(";}") >= _BRACES_IN_MINIFIED_CODE, lines) > 0.5:
        return True
    lines = [line[:300] for line in lines]
    code = share(lambda line: _DECLARATION.match(line) or _STATEMENT.match(line), lines)
    questions = share(lambda line: line.endswith("?"), lines)
    enough = 0.05 if any(map(_DECLARATION.match, lines)) else 0.3  # documentation may fill most of a program
    return len(lines) > 1 and code > max(enough, questions)


def _is_tagged_tokens(source: Source) -> bool:
    lines = [line[:300] for line in source.glance if not line.startswith("#")]
    if source.glance[0].startswith("-DOCSTART-"):
        return True
    if len(lines) < 2:
        return False
    if share(_TAGGED_TOKEN.match, lines) > 0.9 and any(re.search(r"\s[BIS]-\w", line) for line in lines):
        return True
    has_sentences = any(not line.strip() for line in source.head[source.head.index(source.first_line) :])
    return has_sentences and max(share(_NUMBERED_TOKEN.match, lines), share(_TOKEN_AND_TAG.match, lines)) > 0.9


def _is_square_trees(source: Source) -> bool:
    return share(_SQUARE_TREE.match, source.glance) > 0.5


class Unsupported(NamedTuple):
    """A kind of file.

    Attributes
    ----------
    name : str
        What a message calls it.
    suffixes : str
        With spaces between them.
    recognises : callable, optional
        Whether content that no format has claimed is of this kind.
    advice : str
        What the user can do.
    signature : str, optional
        A pattern for how such a file begins, which counts whatever follows.
    """

    name: str
    suffixes: str = ""
    recognises: Callable[[Source], bool] | None = None
    advice: str = _AS_TABLE
    signature: str | None = None

    def error(self, source: Source) -> ValueError:
        """The refusal."""
        return ValueError(
            f"{source.name} is {self.name}, which stk does not read; {self.advice}. "
            f"If each line is indeed one text, say so with {argument('format', 'text')}"
        )


UNSUPPORTED = (
    Unsupported("HTML", ".html .htm .xhtml .mhtml", is_html),
    Unsupported("a PDF document", ".pdf", signature=r"%PDF-\d"),
    Unsupported("an RTF document", ".rtf", signature=r"\{\\rtf"),
    Unsupported("an office document", ".doc .docx .odt .ppt .pptx .pages .numbers .xlsb .epub"),
    Unsupported("LaTeX", ".tex .bib", signature=r"\\documentclass"),
    Unsupported("Markdown or reStructuredText", ".md .markdown .rst"),
    Unsupported("a block of Markdown", advice="remove the ``` lines round it", signature=r"```\w*\s*$"),
    Unsupported("a notebook", ".ipynb"),
    Unsupported("a Weka file", ".arff", signature=r"(?i)@relation\s"),
    Unsupported("a settings file", ".toml .ini .cfg"),
    Unsupported("a database", ".db .sqlite .sqlite3 .sql"),
    Unsupported("an array, a pickle or an Arrow table", ".npy .npz .pkl .pickle .joblib .h5 .feather .arrow .avro"),
    Unsupported("an archive of files", ".tar .tgz .7z .rar .zst", advice=_UNPACK),
    Unsupported("an stk model", ".stk", advice="check the order of the arguments"),
    Unsupported("a pointer of Git LFS", advice="run `git lfs pull`", signature="version https://git-lfs"),
    Unsupported("a CoNLL file of tagged words", ".iob .bio .iob2", _is_tagged_tokens, "give sentences or their trees"),
    Unsupported("a file of trees in square brackets", "", _is_square_trees, "write them in round brackets"),
    Unsupported(
        "source code of another or unknown language",
        ".sh .bash .bat .ps1 .pl .r .m .lua .swift .kt .scala .hs .ml .lisp .el .clj .scm .jl .dart .pyx .css .vue "
        ".f .f90 .asm .vb .groovy .erl .ex .pas",
        _is_code,
        "if it is a language that stk parses, give it that language's suffix or format",
    ),
    Unsupported("YAML", ".yaml .yml", _is_yaml),
)


def refuse_by_suffix(source: Source) -> None:
    """Raise an error if the file's name is that of a format that stk does not read."""
    for kind in UNSUPPORTED:
        if source.suffix in kind.suffixes.split():
            raise kind.error(source)


def refuse_by_signature(source: Source) -> None:
    """Raise an error if a file begins as only such a format does."""
    for kind in UNSUPPORTED:
        if kind.signature and not source.is_stream and re.match(kind.signature, source.first_line):
            raise kind.error(source)


def refuse_by_content(source: Source) -> None:
    """Raise an error if the content is unmistakably of such a format.

    A stream is judged by one line, which a person may have typed, so only a page's declaration counts there.
    """
    if not source.glance or (source.is_stream and not source.glance[0].lower().startswith("<!doctype html")):
        return
    for kind in UNSUPPORTED:
        if kind.recognises and kind.recognises(source):
            raise kind.error(source)
