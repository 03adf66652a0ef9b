"""A topic classifier of format 2, in today's saved form."""

from typing import Any

from stk.cqa.answer_types import unpack_answer_types
from stk.io.archive import State
from stk.learning.classifier import migrate_classes
from stk.learning.parameters import Overrides


def migrate(state: State, overrides: Overrides) -> tuple[dict[str, Any], State]:
    """The parameters and the fitted state."""
    class_weight = state["class_weight"]
    parameters = state["settings"] | {
        "architecture": state["architecture"],
        "features": tuple(state["features"]),
        "vectors": None,
        "encoder": state["encoder"],
        "answer_types": unpack_answer_types(state["answer_types"], overrides.get("n_jobs", -1)),
        "class_weight": dict(class_weight) if isinstance(class_weight, list) else class_weight,
        "n_jobs": -1,
    }
    linear = state["linear"]
    sharpness = state["sharpness"]
    network = None
    if "network" in state:
        network = {
            "starts_from_vectors": True,
            "trained_vectors": None,
            "weights": state["network"],
            "dimensions": state["dimensions"],
            "mean_pooling": False,
        }
        if linear is not None:  # the network read its scores as logits, and its own output needed no scaling
            linear = {name: sharpness * values for name, values in linear.items()}
        sharpness = 1.0
    fitted = migrate_classes(state["classes"], sharpness) | {
        "architecture": state["architecture"],
        "features": _features(state),
        "encoder": state["encoder"],
        "answer_types": None,
        "subwords": None,  # which also says that the model reads words as it did then
        "centroids": None,
        "linear": linear,
        "network": network,
        "reads_characters": False,
        "epoch": state["epoch"],
    }
    return parameters, fitted


def _features(state: State) -> State:
    kinds = ("stems", "old_pieces")
    tfidfs = [
        {"kind": kind, "terms": terms, "idf": idf, "unseen_idf": float(idf.max(initial=1))}
        for kind, terms, idf in zip(kinds, state["terms"]["terms"], state["terms"]["rarities"], strict=True)
    ]
    return {
        "names": state["features"],
        "tfidfs": tfidfs,
        "vectors": state["table"],
        "weights": dict.fromkeys([*kinds, "vectors"], 1.0),
        "title_weight": 1.0,
    }
