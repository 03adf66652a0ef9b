"""Any examples that stk's kernels read, as the JSON values and arrays of a model file."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from stk.io.archive import State, checked_array
from stk.kernels.packing import is_array_of_numbers, pack_value, unpack_value
from stk.trees.conversions import as_trees
from stk.trees.packing import pack_trees, unpack_trees
from stk.utils.examples import ColumnTable, stack_sparse_rows


def _pack_sparse(matrix: Any) -> State:
    rows = matrix.tocsr()
    return {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr, "width": rows.shape[1]}


def _unpack_sparse(state: State) -> Any:
    data = checked_array(state["data"], "f", (None,), "sparse vectors")
    indices = checked_array(state["indices"], "i", data.shape, "sparse vectors' indices")
    indptr = checked_array(state["indptr"], "i", (None,), "sparse vectors' offsets")
    matrix = sparse.csr_matrix((data, indices, indptr), shape=(len(indptr) - 1, state["width"]))
    matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices
    return matrix


def _as_floats(numbers: Any) -> Any:
    return numbers if numbers.dtype.kind == "f" else numbers.astype(np.float64)


def _pack_columns(columns: Iterable[tuple[Any, Any]]) -> list[Any]:
    return [[pack_value(key), pack_examples(column)] for key, column in columns]


def _unpack_columns(state: list[Any]) -> ColumnTable:
    return ColumnTable({unpack_value(key): unpack_examples(column) for key, column in state})


def _pack_list(examples: list[Any]) -> State:
    """Examples one by one, as they are before `Kernel.checked`, or where it must leave them so."""

    def all_are(kind: Any) -> bool:
        return bool(examples) and all(isinstance(example, kind) for example in examples)

    if all_are(str):
        return {"texts": examples}
    if all_are(Real | np.bool_):
        return {"numbers": np.array(examples, np.float64)}
    if examples and all(map(sparse.issparse, examples)):
        return {"sparse_rows": _pack_sparse(_as_floats(stack_sparse_rows(examples)))}
    if all_are(Mapping):
        keys = [key for key in examples[0] if all(key in example for example in examples)]
        return {"dictionaries": _pack_columns((key, [example[key] for example in examples]) for key in keys)}
    is_nltk_tree = any(hasattr(example, "label") for example in examples)
    if not all_are(list | tuple | np.ndarray) or is_nltk_tree:
        return {"trees": pack_trees(as_trees(examples))}
    lengths = np.array([len(example) for example in examples], np.int64)
    items = [item for example in examples for item in example]
    if len(set(lengths)) == 1 and lengths[0] and not all(isinstance(item, Real) for item in items):
        return {"tuples": _pack_columns(enumerate(map(list, zip(*examples, strict=True))))}
    return {"lists": {"lengths": lengths, "items": _pack_list(items)}}


def pack_examples(examples: Any) -> State:
    """Any examples that stk's kernels read. Those that `Kernel.checked` gives take the least room."""
    if isinstance(examples, ColumnTable):
        return {"table": _pack_columns(examples.by_key.items())}
    if sparse.issparse(examples):
        return {"sparse": _pack_sparse(_as_floats(examples))}
    if is_array_of_numbers(examples) and examples.ndim == 2:
        return {"vectors": _as_floats(examples)}
    if hasattr(examples, "columns"):
        return {"frame": _pack_columns((name, list(examples[name])) for name in examples.columns)}
    return _pack_list(list(examples))


def _unpack_lists(state: State) -> list[list[Any]]:
    lengths = checked_array(state["lengths"], "i", (None,), "examples' lengths")
    items = unpack_examples(state["items"])
    if (lengths < 0).any() or lengths.sum() != len(items):
        raise ValueError("the examples' lengths do not fit their items")
    return [items[start:end] for start, end in pairwise([0, *lengths.cumsum().tolist()])]


def _rows(state: list[Any]) -> list[dict[Any, Any]]:
    columns = _unpack_columns(state).by_key
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


_UNPACKERS = {
    "trees": unpack_trees,
    "vectors": lambda state: checked_array(state, "f", (None, None), "vectors"),
    "sparse": _unpack_sparse,
    "table": _unpack_columns,
    "texts": lambda state: [str(text) for text in state],
    "numbers": lambda state: checked_array(state, "f", (None,), "numbers").tolist(),
    "sparse_rows": lambda state: list(_unpack_sparse(state)),
    "lists": _unpack_lists,
    "tuples": lambda state: [tuple(row.values()) for row in _rows(state)],
    "dictionaries": _rows,
    "frame": lambda state: import_module("pandas").DataFrame(_unpack_columns(state).by_key),
}


def unpack_examples(state: State) -> Any:
    """The inverse of `pack_examples`. The state may have other keys too."""
    for form, unpack in _UNPACKERS.items():
        if form in state:
            return unpack(state[form])
    raise ValueError("the examples are missing")
