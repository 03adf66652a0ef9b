"""An index of format 2, rebuilt from the questions that it holds. Its parses and encodings are used again."""

from typing import Any

from stk.cqa.ranking.profiles import Profile
from stk.cqa.search.collection import Collection
from stk.cqa.search.records import read_record
from stk.io.archive import State, checked_array
from stk.learning.parameters import Overrides, model_class
from stk.text.subwords import subword_fingerprint


def migrate_index(state: State, overrides: Overrides) -> tuple[dict[str, Any], State]:
    """The parameters and the fitted state of today's format."""
    records = checked_array(state["records"], "u", (None,), "questions").tobytes().splitlines()
    profiles = [Profile(*read_record(record)) for record in records]
    encoder = None if state["encoder"] is None else str(state["encoder"])
    if encoder is not None and profiles:
        encoded = checked_array(state["encoded"], "f", (2, len(profiles), None), "questions' vectors")
        for row, profile in enumerate(profiles):
            profile.encoded = encoded[:, row]
    ranker = None if state["ranker"] is None else model_class("QuestionRanker").unpack(state["ranker"], overrides)
    parameters = {"ranker": ranker, "encoder": encoder, "candidates": state["candidates"]}
    segments = [segment.pack() for segment in Collection().extended(profiles).segments]
    fitted = {"segments": segments, "encoder": encoder, "subwords": subword_fingerprint(), "ranker_knows_forum": True}
    return parameters, fitted
