"""Kernels and parameters as the JSON values and arrays of a model file."""

import math
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels as gaussian
from sklearn.metrics.pairwise import kernel_metrics

from stk.io.archive import State
from stk.kernels.base import FunctionKernel, Kernel
from stk.kernels.table import kernel_classes
from stk.lexicon.vectors import WordVectors, pack_vectors, unpack_vectors
from stk.utils.checks import check_parameters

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
    return all(isinstance(word, str) and is_array_of_numbers(vector) for word, vector in value.items())


def is_array_of_numbers(value: Any) -> bool:
    """Whether a model file can hold this as an array."""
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
    if is_array_of_numbers(value):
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
            kernel = _unpack_parameters(content, _kernel_classes())
            check_parameters(kernel)
            return kernel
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
