"""The public functions that read and write files of trees, and that read any file of labelled examples."""

from collections.abc import Iterable
from typing import Any

from stk.formats.dataset import Dataset
from stk.formats.examples import examples_with
from stk.formats.options import ReadOptions
from stk.formats.readers import TREES, read_texts_or_trees, record_tree, tree_column
from stk.formats.treebank import looks_like_tree, stripped
from stk.io.records import Record
from stk.io.row_writing import text_output
from stk.io.text import StrPath
from stk.trees.conversions import as_trees
from stk.trees.dependencies import Shape
from stk.trees.tree import trees_in


def _trees(records: list[Record], source: str) -> list[Any]:
    """A tree for each record, or a pair of trees for each of KeLP's pairs."""
    if any(record.example is not None for record in records):
        return examples_with([tree_column(records, source)], records, source)
    return [record_tree(record, source) for record in records]


def read_trees(
    path: StrPath,
    *,
    strip: bool = False,
    column: str | None = None,
    shape: Shape = "relation",
    encoding: str | None = None,
    format: str | None = None,
    unit: str | None = None,
    identifiers: str | None = None,
) -> list[Any]:
    """Read the trees of a file.

    Parameters
    ----------
    path : path or str
        A Penn, CoNLL, SVM-Light-TK or KeLP file, a table, source code or a folder of it, or a string of brackets.
    strip : bool, default=False
        Whether to remove a treebank's traces, function tags, sentence ids and notes.
    column : str, optional
        A table's column, or one of several trees on a line, by name or by number from "1".
    shape : {"relation", "word"}, default="relation"
        What the dependency trees of a CoNLL file are centred on.
    encoding : str, optional
        Needed unless the text is UTF-8, UTF-16, Windows-1252 or GB18030.
    format : str, optional
        Such as "penn", "conll", "svmlight", "kelp" or "java". By default the suffix decides, or else the content.
    unit : {"function", "file"}, optional
        What each tree of source code holds. The default is "function".
    identifiers : {"keep", "mask"}, optional
        Whether the trees of source code keep their identifiers, as they do by default.

    Returns
    -------
    list of Tree
        For a KeLP file of pairs, a list of pairs of trees.

    Examples
    --------
    >>> read_trees("( (S (NP-SBJ (N Rain)) (VP (V fell))) )", strip=True)
    [Tree.from_string('(ROOT (S (NP (N Rain)) (VP (V fell))))')]
    """
    if isinstance(path, str) and looks_like_tree(path):
        trees = trees_in(path)
        return list(filter(None, map(stripped, trees))) if strip else trees
    options = ReadOptions(
        strip=strip, column=column, shape=shape, encoding=encoding, format=format, unit=unit, identifiers=identifiers
    )
    return _trees(list(TREES.records(path, options)), str(path))


def read_labelled_trees(
    path: StrPath,
    *,
    column: str | None = None,
    label_column: str | None = None,
    label_separator: str | None = None,
    strip: bool = False,
    encoding: str | None = None,
    format: str | None = None,
) -> tuple[list[Any], list[Any]]:
    """Read the trees and labels of a table, an SVM-Light-TK file or a KeLP file.

    Parameters
    ----------
    path : path
    column, strip, encoding
        As for `read_trees`.
    label_column : str, optional
        A table's column of labels, if its name is not a usual one.
    label_separator : str, optional
        What stands between the labels in a cell that holds several.
    format : str, optional
        As for `read_trees`. With "sst", each root's score is the label, and all scores are removed from the trees.

    Returns
    -------
    trees : list of Tree
        For a KeLP file of pairs, a list of pairs of trees.
    labels : list of str
        Or a list for each tree, if any has several.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("train.dat").write_text("+1 |BT| (S (N dog)) |ET|")
    >>> read_labelled_trees("train.dat")
    ([Tree.from_string('(S (N dog))')], ['+1'])
    """
    options = ReadOptions(
        column=column,
        label_column=label_column,
        label_separator=label_separator,
        strip=strip,
        encoding=encoding,
        format=format,
    )
    records = list(TREES.records(path, options, needs_labels=True))
    labels = TREES.all_labels([(str(path), records)]) if records else []
    return _trees(records, str(path)), labels


def read_examples(
    path: StrPath,
    *,
    column: str | None = None,
    label_column: str | None = None,
    label_separator: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
) -> Dataset:
    """Read a labelled file whole, as ``stk train`` does: texts, trees, or lines with several trees and vectors.

    Parameters
    ----------
    path : path
    column : str, optional
        A table's column of inputs, or the trees and vectors to take from a line, as in "grct,bow".
    label_column, label_separator, encoding, format
        As for `read_labelled_trees`.

    Returns
    -------
    Dataset
        With `inputs` and `labels`, and where the file has them, `groups` (SVM-Light-TK's qid), `costs` and `columns`.
        An input with several columns is a tuple: its trees, its dense vectors and then its sparse ones.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("train.dat").write_text("+1 qid:7 |BT| (S (N dog)) |BT| (S (N cat)) |ET| 3:0.5 |EV|")
    >>> data = read_examples("train.dat")
    >>> [column.kind for column in data.columns], data.labels, data.groups
    (['tree', 'tree', 'sparse'], ['+1'], ['7'])
    """
    options = ReadOptions(
        column=column, label_column=label_column, label_separator=label_separator, encoding=encoding, format=format
    )
    _, dataset = read_texts_or_trees(path, options)
    return dataset


def write_trees(path: StrPath, trees: Iterable[Any]) -> None:
    """Write one tree a line, in Penn brackets that `read_trees` reads back equal.

    Parameters
    ----------
    path : path
        The file is compressed if this ends in .gz, .bz2 or .xz.
    trees : iterable
        Anything that `as_tree` takes.

    Examples
    --------
    >>> write_trees("trees.mrg", ["(S (N dog))"])
    >>> read_trees("trees.mrg")
    [Tree.from_string('(S (N dog))')]
    """
    with text_output(path) as file:
        file.writelines(f"{tree}\n" for tree in as_trees(trees))
