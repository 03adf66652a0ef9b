"""An index's questions, in segments that never change, so that a search needs no lock."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from stk.cqa.questions import Question
from stk.cqa.ranking.profiles import Profile
from stk.cqa.search.features import thread_features
from stk.cqa.search.keys import text_keys, thread_keys
from stk.cqa.search.postings import Postings
from stk.cqa.search.records import Records, read_record, write_record
from stk.cqa.search.vectors import Vectors
from stk.io.archive import State, checked_array

SEGMENT_SIZE = 8192  # the most questions in a segment, which bounds what a change has to copy
_KEYS = ("thread", "id", "title")  # what a question can be looked up by
_ENCODINGS = ("whole", "title")  # the rows of `Profile.encoded`


@dataclass(frozen=True)
class Segment:
    """Some questions, with all that a search needs of them.

    Attributes
    ----------
    records : Records
    keys : ndarray of shape (n_questions, 3)
        Of each question's thread, id and title.
    postings : Postings
    vectors : dict of Vectors
        "subwords"; and with an encoder, its vectors of each "whole" question and of its "title".
    """

    records: Records
    keys: np.ndarray
    postings: Postings
    vectors: dict[str, Vectors]

    @classmethod
    def of(cls, profiles: Sequence[Profile]) -> Self:
        """Index these questions, which have been parsed and encoded if that is needed."""
        questions = [profile.question for profile in profiles]
        records = Records.of(write_record(profile.question, profile.sentences) for profile in profiles)
        id_keys = text_keys(question.id for question in questions)
        title_keys = text_keys(question.title for question in questions)
        keys = np.column_stack([thread_keys(questions), id_keys, title_keys])
        features = thread_features(questions)
        vectors = {"subwords": Vectors.of(features.vectors)}
        if profiles[0].encoded is not None:
            for row, name in enumerate(_ENCODINGS):
                vectors[name] = Vectors.of(np.array([profile.encoded[row] for profile in profiles]))
        return cls(records, keys, features.postings, vectors)

    def __len__(self) -> int:
        return len(self.records)

    def profile(self, row: int) -> Profile:
        """A question with its stored parses and encodings."""
        profile = Profile(*read_record(self.records[row]))
        if "whole" in self.vectors:
            profile.encoded = np.array([self.vectors[name][row] for name in _ENCODINGS])
        return profile

    def take(self, rows: np.ndarray) -> Self:
        """A segment of some of the questions, in which nothing of the others is left."""
        vectors = {name: own.take(rows) for name, own in self.vectors.items()}
        return type(self)(self.records.take(rows), self.keys[rows], self.postings.take(rows), vectors)

    def join(self, other: Self) -> Self:
        """A segment of these questions and then the other's."""
        keys = np.concatenate([self.keys, other.keys])
        vectors = {name: own.join(other.vectors[name]) for name, own in self.vectors.items()}
        return type(self)(self.records.join(other.records), keys, self.postings.join(other.postings), vectors)

    def pack(self) -> State:
        """The arrays, for a model file."""
        vectors = {name: own.pack() for name, own in self.vectors.items()}
        return {"records": self.records.pack(), "keys": self.keys, "postings": self.postings.pack(), "vectors": vectors}

    @classmethod
    def unpack(cls, state: State, is_encoded: bool) -> Self:
        """What `pack` gave, in an index that has an encoder or has none."""
        records = Records.unpack(state["records"])
        if not 0 < len(records) <= SEGMENT_SIZE:
            raise ValueError(f"a segment has {len(records)} questions")
        keys = checked_array(state["keys"], "i", (len(records), len(_KEYS)), "questions' keys")
        names = ("subwords", *_ENCODINGS) if is_encoded else ("subwords",)
        vectors = {name: Vectors.unpack(state["vectors"][name], len(records)) for name in names}
        return cls(records, keys, Postings.unpack(state["postings"], len(records)), vectors)


@dataclass(frozen=True)
class Collection:
    """A list of questions, numbered by row. A change gives a new collection, which shares the unchanged segments."""

    segments: tuple[Segment, ...] = ()

    @cached_property
    def _bounds(self) -> np.ndarray:
        """Each segment's first row, and then the number of rows."""
        return np.cumsum([0, *map(len, self.segments)])

    def __len__(self) -> int:
        return int(self._bounds[-1])

    def profile(self, row: int) -> Profile:
        """A question with its stored parses and encodings."""
        number = self._bounds.searchsorted(row, "right") - 1
        return self.segments[number].profile(row - self._bounds[number])

    def questions(self) -> Iterator[Question]:
        """The question of each row."""
        for segment in self.segments:
            for row in range(len(segment)):
                yield read_record(segment.records[row])[0]

    def find(self, kind: str, keys: np.ndarray) -> list[list[int]]:
        """For each key, the rows whose "thread", "id" or "title" has it."""
        column = _KEYS.index(kind)
        own_keys = np.concatenate([np.empty(0, np.int64), *(segment.keys[:, column] for segment in self.segments)])
        rows = np.isin(own_keys, keys).nonzero()[0]
        rows_of_key = defaultdict(list)
        for row, key in zip(rows.tolist(), own_keys[rows].tolist(), strict=True):
            rows_of_key[key].append(row)
        return [rows_of_key[key] for key in keys.tolist()]

    def cosines(self, name: str, unit_vector: np.ndarray) -> np.ndarray:
        """The cosine of this vector with each row's vector of that name."""
        return np.concatenate([segment.vectors[name].cosines(unit_vector) for segment in self.segments])

    def without(self, rows: Iterable[int]) -> Self:
        """The collection of the other rows."""
        is_kept = np.ones(len(self), bool)
        is_kept[list(rows)] = False
        segments: list[Segment] = []
        for segment, (start, end) in zip(self.segments, pairwise(self._bounds), strict=True):
            kept = is_kept[start:end].nonzero()[0]
            if len(kept) == len(segment):
                segments.append(segment)
            elif len(kept):
                segments.append(segment.take(kept))
        return type(self)(tuple(segments))

    def extended(self, profiles: Sequence[Profile]) -> Self:
        """The collection with these questions at its end."""
        segments = list(self.segments)
        for start in range(0, len(profiles), SEGMENT_SIZE):
            last = Segment.of(profiles[start : start + SEGMENT_SIZE])
            while segments and _should_join(segments[-1], last):
                last = segments.pop().join(last)
            segments.append(last)
        return type(self)(tuple(segments))


def _should_join(earlier: Segment, later: Segment) -> bool:
    """Joining segments of like size keeps them few, and copies each question only a logarithmic number of times."""
    return len(earlier) <= 2 * len(later) and len(earlier) + len(later) <= SEGMENT_SIZE
