"""Files of trees, in any of the formats that stk reads."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from stk.formats.python_code import function_records
from stk.io.columns import Columns
from stk.io.records import Record, read_records
from stk.io.text import StrPath, format_suffix, is_table, look_ahead, read_lines, replacing
from stk.trees.conversions import as_trees
from stk.trees.dependencies import Shape, conllu_trees
from stk.trees.rewrites import strip_annotations
from stk.trees.tree import Tree, trees_in

_TREEBANK_SUFFIXES = (".mrg", ".ptb", ".penn", ".tree", ".trees", ".parse")
_CHARACTERS_AT_ONCE = 1 << 20
# Either nested brackets at once, or a line that is one bracket; "(Optional) What is it?" is neither.
_STARTS_TREE = re.compile(r"\s*\((?:\s*[^\s()]*\s*\(|[^\n]*\)[ \t]*(?:\n|$))")
_CONLLU = re.compile(r"\s*(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]*){9}\n")


def looks_like_tree(text: str) -> bool:
    return bool(_STARTS_TREE.match(text))


def holds_trees(records: list[Record]) -> bool:
    """A majority decides, so that a broken tree is an error and a question in brackets is not."""
    return sum(isinstance(r.fields.get("tree"), Tree) or looks_like_tree(r.input) for r in records) > len(records) / 2


def record_tree(record: Record, source: str) -> Tree:
    if isinstance(tree := record.fields.get("tree"), Tree):
        return tree
    trees = trees_in(record.input, source, record.line)
    if len(trees) != 1:
        raise ValueError(f"{source}, line {record.line}: expected one tree and found {len(trees)}; give each row one")
    return trees[0]


def _penn_trees(lines: Iterable[str], source: str) -> Iterator[Tree]:
    """Reads a part at a time, cut where every bracket is closed."""
    part: list[str] = []
    first_line, depth, size = 1, 0, 0
    for line in lines:
        part.append(line)
        depth, size = depth + line.count("(") - line.count(")"), size + len(line)
        if size > _CHARACTERS_AT_ONCE and depth <= 0:
            yield from trees_in("".join(part), source, first_line)
            first_line, part, size = first_line + len(part), [], 0
    yield from trees_in("".join(part), source, first_line)


def _tree_records(trees: Iterable[Tree]) -> Iterator[Record]:
    return (Record(number, "", None, {"tree": tree}, "tree") for number, tree in enumerate(trees, 1))


def file_records(path: StrPath, columns: Columns, encoding: str | None, shape: Shape = "relation") -> Iterator[Record]:
    """The rows of a file of texts or trees, as they are needed. Each tree, or Python function, is a row."""
    if format_suffix(path) == ".py" or Path(path).is_dir():
        return function_records(Path(path))
    (head, lines), source, suffix = (
        look_ahead(read_lines(path, encoding, columns.input_keys), 200),
        str(path),
        format_suffix(path),
    )
    text = "".join(head)
    if suffix == ".conllu" or _CONLLU.match(text):
        return _tree_records(conllu_trees(lines, source, shape))
    has_other_columns = is_table(path) or re.match(r"[^\n]*\)\t+[^\s()]", text)
    if suffix in _TREEBANK_SUFFIXES or (looks_like_tree(text) and not has_other_columns):
        return _tree_records(_penn_trees(lines, source))
    return read_records(lines, source, columns)


def _labelled(path: StrPath, columns: Columns, shape: Shape, encoding: str | None) -> Iterator[tuple[Tree, str | None]]:
    is_brackets = isinstance(path, str) and looks_like_tree(path)
    records = _tree_records(trees_in(str(path))) if is_brackets else file_records(path, columns, encoding, shape)
    return ((record_tree(record, str(path)), record.label) for record in records)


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
