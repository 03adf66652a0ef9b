"""Kernels and examples as the JSON values and arrays of a model file."""

from typing import Any

import numpy as np

from stk.io.archive import State, checked_array
from stk.kernels import combinations, tree_kernels
from stk.kernels.base import Kernel
from stk.kernels.vector_kernel import VectorKernel
from stk.lexicon.vectors import all_words
from stk.trees.packing import pack_trees, unpack_trees
from stk.trees.tree import Tree

_KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        tree_kernels.PartialTreeKernel,
        tree_kernels.SemanticTreeKernel,
        tree_kernels.SmoothedPartialTreeKernel,
        tree_kernels.SubsetTreeKernel,
        tree_kernels.SubtreeKernel,
        combinations.Column,
        combinations.PairKernel,
        combinations.Power,
        combinations.PreferenceKernel,
        combinations.Product,
        combinations.Sum,
        VectorKernel,
    )
}


def pack_vectors(vectors: Any) -> State | None:
    if vectors is None:
        return None
    words = all_words(vectors)
    return {"words": words, "table": np.array([vectors[word] for word in words]) * 1.0}


def unpack_vectors(state: State | None) -> dict[str, np.ndarray] | None:
    if state is None:
        return None
    table = checked_array(state["table"], "f", (len(state["words"]), None), "word vectors")
    return dict(zip(state["words"], table, strict=True))


def pack_kernel(kernel: Kernel) -> State:
    if _KINDS.get(type(kernel).__name__) is not type(kernel):
        raise TypeError(f"a model file holds stk's own kernels, not {type(kernel).__name__}; pickle this model instead")
    settings = kernel.frozen().get_params(deep=False)
    settings.pop("n_jobs", None)  # belongs to the machine, not the model
    if "vectors" in settings:
        settings["vectors"] = pack_vectors(settings["vectors"])
    parts = {name: pack_kernel(value) for name, value in settings.items() if isinstance(value, Kernel)}
    return {
        "kind": type(kernel).__name__,
        "parts": parts,
        "settings": {k: settings[k] for k in settings if k not in parts},
    }


def unpack_kernel(state: State, n_jobs: int | None) -> Kernel:
    settings = state["settings"] | {name: unpack_kernel(part, n_jobs) for name, part in state["parts"].items()}
    if "vectors" in settings:
        settings["vectors"] = unpack_vectors(settings["vectors"])
    if not isinstance(settings.get("classes"), dict | None):  # a path would make the file read others
        raise ValueError("the word lists are missing")
    kind = _KINDS[state["kind"]]
    return kind(**settings, n_jobs=n_jobs) if issubclass(kind, tree_kernels.TreeKernel) else kind(**settings)


def pack_examples(examples: Any) -> State:
    if isinstance(examples, np.ndarray) and examples.dtype.kind == "f":
        return {"vectors": examples}
    if isinstance(examples, list) and all(isinstance(example, Tree) for example in examples):
        return {"trees": pack_trees(examples)}
    raise TypeError("a model file holds trees, not examples with several columns; pickle this model instead")


def unpack_examples(state: State) -> Any:
    if "trees" in state:
        return unpack_trees(state["trees"])
    return checked_array(state["vectors"], "f", (None, None), "support vectors")
