"""Rankers of format 2, as the parameters and the fitted state of today's."""

from typing import Any

import numpy as np

from stk.cqa.ranking.features.table import GROUPS
from stk.cqa.ranking.priors import LARGEST_SHARE
from stk.io.archive import State, Weights, checked_array
from stk.learning.classifier import migrate_classes

_SHARPNESS = 0.5
_POOLED_VALUES = 384


def migrate_ranker(state: State) -> tuple[dict[str, Any], State]:
    """The ranker goes on reading words as it was trained to, and gives a pair the score that it always did."""
    old_features = state["features"]
    names = old_features["groups"]
    encoder = state["encoder"] if "encoder" in names else None
    parser_name = state["parser"] if any(GROUPS[name].needs_parses for name in names) else None
    parameters = {
        "features": tuple(name for name in names if name != "encoder"),
        "cnn_weight": state["cnn_weight"],
        "encoder": encoder,
        "parser": str(state["parser"]),
        **state["settings"],
    }
    scorer = {
        "features": {
            "groups": {name: _group(name, old_features) for name in names},
            "word_vectors": {"table": old_features["table"], "tfidf": None},
        },
        "scaling": state["scaling"],
        "linear": state["linear"],
        "correction": {"coefficients": np.zeros(len(state["scaling"]["means"])), "share": LARGEST_SHARE / 2},
        "network": _network(state) if state["cnn_weight"] else None,
        "cnn_weight": state["cnn_weight"],
    }
    fitted = {
        **migrate_classes(state["classes"], _SHARPNESS),
        "scorer": scorer,
        "fingerprints": {"parser_name": parser_name, "parser": None, "encoder": encoder, "subwords": None},
        "subject": None,
    }
    return parameters, fitted


def _group(name: str, features: State) -> State:
    if name == "wording":
        return _wording(features["wording"])
    if name == "category":
        return _category(features["categories"])
    if name == "answer_types":
        return {"classifier": features["answer_types"]}
    return {}


def _category(state: State) -> State:
    kinds = zip(("stems", "old_pieces"), state["terms"]["terms"], state["terms"]["rarities"], strict=True)
    tfidfs = [{"kind": kind, "terms": terms, "idf": idf, "unseen_idf": 0} for kind, terms, idf in kinds]
    return state | {"tfidfs": tfidfs}


def _wording(state: State) -> State:
    """It held the number of texts that have each stem."""
    frequencies = checked_array(state["counts"], "i", (None,), "word counts")
    n_texts = int(state["texts"])
    if not 0 <= frequencies.min(initial=0) <= frequencies.max(initial=0) <= n_texts < 2**53:
        raise ValueError("a word count is out of range")
    idf = 1 + np.log((n_texts + 1) / (frequencies + 1))
    tfidf = {"kind": "stems", "terms": state["stems"], "idf": idf, "unseen_idf": 1 + np.log(n_texts + 1)}
    return {"tfidf": tfidf, "topical": state["learnt"]}


def _network(state: State) -> State:
    """Its hidden layer got the two questions' vectors, and no comparison of them."""
    weights = Weights(state["cnn"].arrays | {"centre": np.zeros(_POOLED_VALUES, np.float32)})
    return {"weights": weights, "compared_parts": 0, "epoch": state["epoch"]}
