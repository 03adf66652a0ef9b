"""Examples converted, once, to the form in which a kernel reads them."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from stk.trees.conversions import as_trees
from stk.trees.tree import Tree
from stk.utils.checks import check_choice
from stk.utils.examples import ColumnTable, as_examples, as_vectors, column_of, table_key
from stk.utils.lists import as_list


def as_documents(X: Any) -> list[list[Tree]]:
    """A list of trees for each example."""
    rows = X.to_numpy() if hasattr(X, "to_numpy") else X
    is_table = len(getattr(rows, "shape", ())) == 2 and not isinstance(rows, ColumnTable)
    documents = []
    for position, document in enumerate(rows if is_table else as_list(rows, "document")):
        try:
            documents.append(as_trees(document))
        except (TypeError, ValueError) as error:
            raise type(error)(f"document {position}: {error}") from None
    return documents


CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "trees": as_trees,
    "vectors": as_vectors,
    "documents": as_documents,
    "objects": as_examples,
}


class Input(NamedTuple):
    """Something that a kernel reads: the columns that lead to it, outermost first, and its key in `CONVERSIONS`."""

    columns: tuple[Any, ...]
    input_type: str


def convert(X: Any, inputs: list[Input]) -> Any:
    """The examples with each of these inputs converted, and without the columns that none of them reads.

    What two kernels read in different ways is left as it is, for each to convert.
    """
    if inputs and all(columns for columns, _ in inputs):
        return _convert_columns(as_examples(X), inputs)
    input_types = {input_type for _, input_type in inputs}
    if len(input_types) != 1 or any(columns for columns, _ in inputs):
        return as_examples(X)
    input_type = input_types.pop()
    check_choice("input_type", input_type, list(CONVERSIONS))
    return CONVERSIONS[input_type](X)


def _convert_columns(examples: Any, inputs: list[Input]) -> ColumnTable:
    columns: dict[Hashable, Any] = {}
    inner_inputs: dict[Hashable, list[Input]] = {}
    for (column, *inner_columns), input_type in inputs:
        key = table_key(column)
        columns[key] = column
        inner_inputs.setdefault(key, []).append(Input(tuple(inner_columns), input_type))
    converted = {}
    for key, column in columns.items():
        cells = column_of(examples, column)
        try:
            converted[key] = convert(cells, inner_inputs[key])
        except (TypeError, ValueError) as error:
            raise type(error)(f"column {column!r}: {error}") from None
    return ColumnTable(converted)
