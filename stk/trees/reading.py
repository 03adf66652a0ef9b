"""Files of trees, in any of the formats that stk reads."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from stk.io.records import Columns, Record, read_records
from stk.io.text import StrPath, format_suffix, read_text, replacing
from stk.trees.conversions import as_trees
from stk.trees.dependencies import Shape, conllu_trees
from stk.trees.rewrites import strip_annotations
from stk.trees.tree import Tree, trees_in

_TREEBANK_SUFFIXES = (".mrg", ".ptb", ".penn", ".tree", ".trees", ".parse")
# Either nested brackets at once, or a line that is one bracket; "(Optional) What is it?" is neither.
_STARTS_TREE = re.compile(r"\s*\((?:\s*[^\s()]*\s*\(|[^\n]*\)[ \t]*(?:\n|$))")
_CONLLU = re.compile(r"\s*(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]*){9}\n")


def looks_like_tree(text: str) -> bool:
    return bool(_STARTS_TREE.match(text))


def record_tree(record: Record, source: str) -> Tree:
    trees = trees_in(record.input, source, record.line)
    if len(trees) != 1:
        raise ValueError(f"{source}, line {record.line}: expected one tree and found {len(trees)}; give each row one")
    return trees[0]


def trees_or_records(
    path: StrPath, columns: Columns, encoding: str | None, shape: Shape = "relation"
) -> list[Tree] | Iterator[Record]:
    """The trees of a Penn or CoNLL-U file, or else the file's rows."""
    text, source, suffix = read_text(path, encoding), str(path), format_suffix(path)
    if suffix == ".conllu" or _CONLLU.match(text):
        return list(conllu_trees(text, source, shape))
    has_other_columns = suffix in (".csv", ".tsv") or re.match(r"[^\n]*\)\t+[^\s()]", text)
    if suffix in _TREEBANK_SUFFIXES or (looks_like_tree(text) and not has_other_columns):
        return trees_in(text, source)
    return read_records(io.StringIO(text), source, columns)


def _labelled(path: StrPath, columns: Columns, shape: Shape, encoding: str | None) -> Iterator[tuple[Tree, str | None]]:
    is_brackets = isinstance(path, str) and looks_like_tree(path)
    found = trees_in(str(path)) if is_brackets else trees_or_records(path, columns, encoding, shape)
    if isinstance(found, list):
        return ((tree, None) for tree in found)
    return ((record_tree(record, str(path)), record.label) for record in found)


def read_trees(
    path: StrPath,
    *,
    strip: bool = False,
    column: str | None = None,
    shape: Shape = "relation",
    encoding: str | None = None,
) -> list[Tree]:
    """The trees of a Penn, CoNLL-U, SVM-Light-TK or KeLP file, of a table, or of a string of brackets.

    `strip` removes traces and function tags. `column` picks a table's column, or one of several trees on a line.
    `shape` is "relation" or "word", for the centre of CoNLL-U's dependency trees.
    """
    labelled = _labelled(path, Columns(column), shape, encoding)
    return [strip_annotations(tree) if strip else tree for tree, _ in labelled]


def read_labelled_trees(
    path: StrPath, *, column: str | None = None, label_column: str | None = None, encoding: str | None = None
) -> tuple[list[Tree], list[str]]:
    """The trees and labels of a table, an SVM-Light-TK file or a KeLP file."""
    trees: list[Tree] = []
    labels: list[str] = []
    for tree, label in _labelled(path, Columns(column, label_column), "relation", encoding):
        if label is None:
            raise ValueError(f"{path}: tree {len(trees) + 1} has no label; add one, or use read_trees")
        trees.append(tree)
        labels.append(label)
    return trees, labels


def write_trees(path: StrPath, trees: Iterable[Any]) -> None:
    """One tree a line, in Penn brackets."""
    with replacing(path) as file:
        file.writelines(f"{tree}\n".encode() for tree in as_trees(trees))
