"""Examples with several columns, as the lines of SVM-Light-TK and KeLP hold them: trees, vectors and pairs of either.

An example is a tuple with a cell for each column, or the cell itself if there is only one column. Trees come first,
then dense vectors and then sparse ones, each in the order of their names. So files agree on the order of their
columns, whatever the order within their lines.
"""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from stk.io.records import Record
from stk.trees.tree import Tree
from stk.utils.errors import argument

TREE = "tree"
DENSE = "dense"
SPARSE = "sparse"
EMPTY_TREE = Tree("")
# Every sparse row has this width, so that all files agree on it. A named feature's column is a hash of its name,
# and among this many even a million names share one with a probability of 1 in 10 million.
SPARSE_WIDTH = 2**62
_KINDS = (TREE, DENSE, SPARSE)
_WORDS = {TREE: "tree", DENSE: "dense vector", SPARSE: "sparse vector"}


class Column(NamedTuple):
    """One column of the examples.

    Attributes
    ----------
    name : str
        KeLP's name for it. SVM-Light-TK's trees are "1", "2" and so on, and its vectors "v1", "v2" and so on.
    kind : {"tree", "dense", "sparse"}
        A `Tree`, a one-dimensional array, or a sparse matrix with one row.
    depth : int
        0 for one of those, 1 for a pair of them, and 2 for a pair of pairs.
    is_optional : bool
        Whether a line that lacks it counts as having an empty one, as in SVM-Light-TK.
    """

    name: str
    kind: str
    depth: int = 0
    is_optional: bool = False


Cells = Mapping[Column, Any]


def sparse_row(features: Mapping[int, float]) -> Any:
    """A sparse matrix with one row, from its values by column."""
    from scipy import sparse  # slow to load, and most files have no vectors

    columns = sorted(features)
    values = np.array([features[column] for column in columns], np.float64)
    ends = np.array([0, len(columns)], np.int64)
    return sparse.csr_matrix((values, np.array(columns, np.int64), ends), shape=(1, SPARSE_WIDTH))


def map_trees(change: Callable[[Tree], Tree], cell: Any) -> Any:
    """A cell with `change` applied to its trees."""
    if isinstance(cell, tuple):
        return tuple(map_trees(change, side) for side in cell)
    return change(cell) if isinstance(cell, Tree) else cell


def _order(column: Column) -> tuple[int, int, str]:
    # SVM-Light-TK's tree 10 comes after its tree 9.
    return _KINDS.index(column.kind), len(column.name) if column.is_optional else 0, column.name


def _cells(record: Record, source: str) -> Cells:
    if record.example is None:
        raise ValueError(f"{source} has one input a row, and several are needed; give a file of SVM-Light-TK or KeLP")
    return record.example


def columns_of(records: Sequence[Record]) -> list[Column]:
    """The columns that any of these lines has, in order."""
    return sorted({column for record in records for column in record.example or ()}, key=_order)


def _empty(kind: str) -> Any:
    return EMPTY_TREE if kind == TREE else sparse_row({})


def examples_with(columns: Sequence[Column], records: Sequence[Record], source: str) -> list[Any]:
    """The example on each line, made of these columns."""
    empty = {column: _empty(column.kind) for column in columns if column.is_optional}
    widths: dict[Column, int] = {}
    examples = []
    for record in records:
        cells = {**empty, **_cells(record, source)}
        for column in columns:
            if column not in cells:
                raise ValueError(
                    f"{record.place(source)}: there is no {_WORDS[column.kind]} {column.name!r} like that of other "
                    f"lines; add it, or choose what to read with {argument('column')}"
                )
            if column.kind == DENSE:
                width = np.shape(cells[column])[-1]
                _check_width(width, widths.setdefault(column, width), record.place(source))
        row = tuple(cells[column] for column in columns)
        examples.append(row if len(row) > 1 else row[0])
    return examples


def _check_width(width: int, expected: int, place: str) -> None:
    if width != expected:
        raise ValueError(f"{place}: a dense vector has {width} values where {expected} are expected; correct it")


def _form(cell: Any) -> tuple[str, int]:
    """The kind and depth of the column that a cell belongs to."""
    depth = 0
    while isinstance(cell, tuple | list) and len(cell) == 2 and not isinstance(cell[0], Real):
        cell = cell[0]
        depth += 1
    if hasattr(cell, "nnz"):
        return SPARSE, depth
    return (TREE if isinstance(cell, Tree | str) else DENSE), depth


def example_like(model_example: Any, record: Record, source: str) -> Any:
    """The example on a line, in the form of one that a model was trained on. Columns are matched by kind and order."""
    cells = _cells(record, source)
    unused = sorted(cells, key=_order)
    is_optional = all(column.is_optional for column in unused)
    is_one_column = not isinstance(model_example, tuple | list) or _is_one_pair(model_example, unused)
    wanted = [model_example] if is_one_column else model_example
    row = []
    for model_cell in wanted:
        kind, depth = _form(model_cell)
        column = next((column for column in unused if (column.kind, column.depth) == (kind, depth)), None)
        if column is None and not (is_optional and depth == 0 and kind != DENSE):
            raise _mismatch(wanted, cells, record.place(source))
        if column is None:
            row.append(_empty(kind))
            continue
        if kind == DENSE:
            _check_width(np.shape(cells[column])[-1], np.shape(model_cell)[-1], record.place(source))
        unused.remove(column)
        row.append(cells[column])
    # What is left of a kind that the model reads may be the very column that it was trained on.
    if {column.kind for column in unused} & {_form(model_cell)[0] for model_cell in wanted}:
        raise _mismatch(wanted, cells, record.place(source))
    return row[0] if is_one_column else tuple(row)


def _is_one_pair(model_example: Any, columns: list[Column]) -> bool:
    """Whether an example with two cells is one of the line's pairs, rather than two columns."""
    kind, depth = _form(model_example)
    if depth == 0 or _form(model_example[0]) != _form(model_example[1]):
        return False
    return any((column.kind, column.depth) == (kind, depth) for column in columns)


def _mismatch(wanted: Sequence[Any], cells: Cells, place: str) -> ValueError:
    def described(kind: str, depth: int) -> str:
        if depth == 0:
            return f"a {_WORDS[kind]}"
        return f"a pair of {_WORDS[kind]}s" if depth == 1 else f"nested pairs of {_WORDS[kind]}s"

    needed = ", ".join(described(*_form(cell)) for cell in wanted)
    found = ", ".join(f"{described(column.kind, column.depth)} ({column.name})" for column in cells)
    return ValueError(
        f"{place}: the model reads {needed}, and this line has {found}; "
        f"give a file like the one that it was trained on, or choose what to read with {argument('column')}"
    )
