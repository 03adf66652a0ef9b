"""How a user asks for a file to be read."""

from collections.abc import Mapping
from dataclasses import dataclass

from stk.io.columns import Columns, Layout
from stk.trees.dependencies import Shape


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The settings of every reader. Each has a command-line option of the same name.

    Parameters
    ----------
    column : str, optional
        The column of inputs, or the trees and vectors to take from a line of SVM-Light-TK or KeLP.
    label_column : str, optional
        The column of labels.
    columns : mapping of str to str, optional
        The column of any other part of a row, as in ``{"title": "Betreff"}``.
    label_separator : str, optional
        What stands between the labels in a cell that holds several.
    encoding : str, optional
        Needed unless the text is UTF-8, UTF-16, Windows-1252 or GB18030.
    format : str, optional
        The file's format. By default its suffix decides, or else its content.
    shape : {"relation", "word"}, default="relation"
        What the dependency trees of a CoNLL file are centred on.
    strip : bool, default=False
        Whether to remove a treebank's traces, function tags and sentence ids.
    unit : {"function", "file"}, optional
        What each tree of source code holds. The default is "function".
    identifiers : {"keep", "mask"}, optional
        Whether the trees of source code keep their identifiers, as they do by default.

    Examples
    --------
    >>> ReadOptions(column="Message", label_column="Team").column
    'Message'
    """

    column: str | None = None
    label_column: str | None = None
    columns: Mapping[str, str] | None = None
    label_separator: str | None = None
    encoding: str | None = None
    format: str | None = None
    shape: Shape = "relation"
    strip: bool = False
    unit: str | None = None
    identifiers: str | None = None

    def columns_in(self, layout: Layout) -> Columns:
        """The columns to look for, in a table whose usual names are those of `layout`."""
        return Columns(self.column, self.label_column, self.columns, layout, self.label_separator)
