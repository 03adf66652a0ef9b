"""The kernel classifiers' files of formats 1 and 2, as the parameters and the fitted state of today's."""

from typing import Any

import numpy as np

from stk.classify.problem import TREE, named_parts
from stk.io.archive import State, checked_array
from stk.kernels.base import Kernel
from stk.kernels.example_packing import pack_examples, unpack_examples
from stk.kernels.packing import pack_kernel, unpack_kernel
from stk.kernels.sums import Summand, weighted_sum
from stk.learning.classifier import migrate_classes
from stk.lexicon.vectors import unpack_vectors
from stk.utils.examples import ColumnTable, part_of


def _parameters(state: State) -> dict[str, Any]:
    class_weight = state["class_weight"]
    return {
        "C": state["C"],
        "class_weight": dict(class_weight) if isinstance(class_weight, list) else class_weight,
        "calibrate": state["sharpness"] is not None,
        "landmarks": state.get("landmarks") or "auto",  # format 1 has only exact models
        "n_jobs": -1,
    }


def _fitted(state: State, kernel: Kernel, examples: Any, weights: dict[str, float]) -> State:
    codes = checked_array(state["support_codes"], "i", (None,), "support labels")
    machine = {
        "kernel": pack_kernel(kernel),
        "examples": pack_examples(examples),
        "first_example": pack_examples(part_of(examples, slice(1))),
    }
    return {
        **migrate_classes(state["classes"], state["sharpness"]),
        "machine": machine | state["machine"],
        "weights": weights,
        "C": state["C"],
        "landmarks": state.get("landmarks"),
        "centroids": None,
        "support_labels": codes[:, None] == np.arange(len(state["classes"])),
    }


def migrate_svc(state: State, kernel: Kernel, examples: Any) -> tuple[dict[str, Any], State]:
    """A `TreeKernelSVC` from its old state, whose kernel and support examples are at hand already."""
    weights = {name: part.weight for name, part in named_parts(kernel).items()}
    return _parameters(state) | {"kernel": kernel}, _fitted(state, kernel, kernel.checked(examples), weights)


def migrate_trees(state: State) -> tuple[dict[str, Any], State]:
    """The parameters and the fitted state of a `TreeKernelSVC`."""
    (term,) = state["terms"].values()
    return migrate_svc(state, unpack_kernel(term["kernel"], -1), unpack_examples(term))


def migrate_questions(state: State) -> tuple[dict[str, Any], State]:
    """The parameters and the fitted state of a `QuestionClassifier`."""
    settings = state["settings"]
    terms = state["terms"]
    weights = {name: term["weight"] for name, term in terms.items()}
    kernels = {name: unpack_kernel(term["kernel"], -1) for name, term in terms.items()}
    used = [name for name in terms if weights[name]]
    kernel = weighted_sum(Summand(weights[name], kernels[name], (name,)) for name in used)
    examples = ColumnTable({name: unpack_examples(terms[name]) for name in used})
    parameters = _parameters(state) | {
        "features": tuple(settings["features"]),
        "kernel": kernels[TREE],
        "heads": bool(settings["heads"]),
        "classes": settings["classes"] and dict(settings["classes"]),
        "vectors": unpack_vectors(settings["vectors"]),
        "encoder": settings["encoder"],
        "weights": weights,
        "parser": str(settings["parser"]),
    }
    added_settings = {"has_penn_tags": settings["is_english"], "subword_fingerprint": "", "reads_parsed_words": True}
    fitted: State = _fitted(state, kernel, examples, weights) | {
        "settings": settings | added_settings,
        "features": {name: {} for name in used},
        "parser": settings["parser"],
        "parser_fingerprint": None,
        "encoder": settings["encoder"],
        "support_texts": state["support_texts"],
    }
    return parameters, fitted
