"""Kernels, parameters and examples as the JSON values and arrays of a model file."""

import math
import os
from collections.abc import Iterable, Mapping
from importlib import import_module
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.gaussian_process import kernels as gaussian
from sklearn.metrics.pairwise import kernel_metrics

from stk.io.archive import State, checked_array
from stk.kernels.base import FunctionKernel, Kernel
from stk.kernels.table import kernel_classes
from stk.lexicon.vectors import WordVectors, pack_vectors, unpack_vectors
from stk.trees.conversions import as_trees
from stk.trees.packing import pack_trees, unpack_trees
from stk.utils.examples import ColumnTable, stack_sparse_rows

_COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_GAUSSIAN_KERNELS = {
    name: kind for name, kind in vars(gaussian).items() if isinstance(kind, type) and issubclass(kind, gaussian.Kernel)
}
_MAY_NAME_FILES = ("classes", "vectors")


def _is_word_vectors(value: Any) -> bool:
    if isinstance(value, WordVectors) or hasattr(value, "index_to_key") or hasattr(value, "wv"):
        return True
    if not isinstance(value, Mapping) or not value:
        return False
    return all(isinstance(word, str) and _is_array_of_numbers(vector) for word, vector in value.items())


def _is_array_of_numbers(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _pack_parameters(owner: Any) -> State:
    parameters = {name: pack_value(value) for name, value in owner.get_params(deep=False).items()}
    return {"kind": type(owner).__name__, "parameters": parameters}


def _unpack_parameters(state: State, classes: Mapping[str, type]) -> Any:
    parameters = {name: unpack_value(value) for name, value in state["parameters"].items()}
    return classes[state["kind"]](**parameters)


def _kernel_classes() -> dict[str, type[Kernel]]:
    return {"FunctionKernel": FunctionKernel, **kernel_classes()}


def pack_value(value: Any) -> Any:
    """A parameter as it was given: a path stays a path, a tuple a tuple, and a kernel is not frozen.

    Anything but None, a string, a finite number or an array becomes a dictionary whose one key names its type.
    """
    name = type(value).__name__
    if isinstance(value, Real) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | Real | np.bool_):
        return value
    if _is_array_of_numbers(value):
        return value
    if isinstance(value, os.PathLike):
        return {"path": os.fspath(value)}
    if isinstance(value, slice):
        return {"slice": [value.start, value.stop, value.step]}
    if _kernel_classes().get(name) is type(value):
        return {"kernel": _pack_parameters(value)}
    if _GAUSSIAN_KERNELS.get(name) is type(value):
        return {"gaussian": _pack_parameters(value)}
    if _is_word_vectors(value):
        return {"word_vectors": pack_vectors(value)}
    if isinstance(value, Mapping):
        return {"dict": [[pack_value(key), pack_value(item)] for key, item in value.items()]}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return {name if name in _COLLECTIONS else "list": [pack_value(item) for item in value]}
    for metric, function in kernel_metrics().items():
        if value is function:
            return {"metric": metric}
    raise TypeError(
        f"a model file holds no code but stk's and scikit-learn's own kernels, so it cannot hold {value!r:.80}; "
        "use one of those, or pickle this model instead"
    )


def unpack_value(state: Any) -> Any:
    """The inverse of `pack_value`. It opens no file."""
    if not isinstance(state, dict):
        return state
    ((name, content),) = state.items()
    match name:
        case "float":
            return float(content)
        case "path":
            return Path(content)
        case "slice":
            return slice(*content)
        case "kernel":
            return _unpack_parameters(content, _kernel_classes())
        case "gaussian":
            return _unpack_parameters(content, _GAUSSIAN_KERNELS)
        case "word_vectors":
            return unpack_vectors(content)
        case "dict":
            return {unpack_value(key): unpack_value(item) for key, item in content}
        case "metric":
            return kernel_metrics()[content]
    return _COLLECTIONS[name](map(unpack_value, content))


def pack_kernel(kernel: Kernel) -> State:
    """A kernel with its word lists and vectors, for a fitted model."""
    return pack_value(kernel.frozen())


def _unpack_format_2(state: State) -> Kernel:
    """Formats 1 and 2 kept a kernel's parts beside its other parameters, which were plain JSON."""
    parameters = dict(state["settings"])
    parameters |= {name: _unpack_format_2(part) for name, part in state["parts"].items()}
    if "vectors" in parameters:
        parameters["vectors"] = unpack_vectors(parameters["vectors"])
    if "features" in parameters:
        parameters["features"] = tuple(parameters["features"])
    return kernel_classes()[state["kind"]](**parameters)


def unpack_kernel(state: State, n_jobs: int | None) -> Kernel:
    """The inverse of `pack_kernel`. The number of threads belongs to the machine, not to the model."""
    kernel = _unpack_format_2(state) if "parts" in state else unpack_value(state)
    if not isinstance(kernel, Kernel):
        raise ValueError("the kernel is missing")
    for path, value in kernel.get_params().items():
        name = path.rpartition("__")[2]
        if name == "n_jobs":
            kernel.set_params(**{path: n_jobs})
        elif name in _MAY_NAME_FILES and isinstance(value, str | os.PathLike):
            raise ValueError(f"the kernel's {name} are missing")  # a path would make this file read another
    return kernel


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
    if _is_array_of_numbers(examples) and examples.ndim == 2:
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
