"""Questions and their parses as JSON, so that a large index loads without being decoded."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from stk.cqa.questions import Question
from stk.io.archive import State, checked_array
from stk.parsing.analysis import Analysis


def write_record(question: Question, sentences: list[Analysis]) -> bytes:
    """A question and its parses as one line of JSON."""
    record = [list(vars(question).values()), [sentence.as_json() for sentence in sentences]]
    return json.dumps(record, ensure_ascii=False).encode("utf-8", "surrogatepass")


def read_record(record: bytes) -> tuple[Question, list[Analysis]]:
    """What `write_record` was given."""
    try:
        parts, sentences = json.loads(record)
        return Question(*parts), [Analysis.from_json(sentence) for sentence in sentences]
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"a question of the index is damaged ({error}); build the index again") from None


@dataclass(frozen=True)
class Records:
    """Record i is the bytes of `text` from ``bounds[i]`` to ``bounds[i + 1]``."""

    text: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, records: Iterable[bytes]) -> Self:
        """Put the records end to end."""
        records = list(records)
        return cls(np.frombuffer(b"".join(records), np.uint8), np.cumsum([0, *map(len, records)]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, row: int) -> bytes:
        return self.text[self.bounds[row] : self.bounds[row + 1]].tobytes()

    def take(self, rows: np.ndarray) -> Self:
        """Some of the records, in memory that holds nothing of the others."""
        return self.of(self[row] for row in rows.tolist())

    def join(self, other: Self) -> Self:
        """These records and then the other's."""
        bounds = np.concatenate([self.bounds, len(self.text) + other.bounds[1:]])
        return type(self)(np.concatenate([self.text, other.text]), bounds)

    def pack(self) -> State:
        """The arrays, for a model file."""
        return dict(vars(self))

    @classmethod
    def unpack(cls, state: State) -> Self:
        """What `pack` gave. A damaged record is found when it is read."""
        text = checked_array(state["text"], "u", (None,), "questions")
        return cls(text, checked_array(state["bounds"], "i", (None,), "bounds of the questions"))
