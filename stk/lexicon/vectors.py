"""Word vectors: their one type and saved form, and the ways to give them."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from stk.io.archive import State, checked_array
from stk.io.text import StrPath
from stk.lexicon.vector_files import read_vector_file
from stk.resources import FOLDER

VectorSource = StrPath | Mapping[str, Any] | None


class WordVectors(Mapping[str, np.ndarray]):
    """A mapping from words to the rows of one matrix. Neither may be changed.

    Parameters
    ----------
    words : iterable of str
        Distinct words.
    matrix : ndarray of shape (n_words, n_dimensions)

    Examples
    --------
    >>> vectors = WordVectors.of({"cat": [3, 4], "dog": [0, 2]})
    >>> vectors["cat"]
    array([3., 4.])
    >>> vectors.lookup(["dog", "unknown"])
    array([[0., 2.],
           [0., 0.]], dtype=float32)
    """

    def __init__(self, words: Iterable[str], matrix: np.ndarray) -> None:
        self._rows = {word: row for row, word in enumerate(words)}
        self.matrix = matrix
        if len(self._rows) != len(matrix):
            raise ValueError(f"there are {len(self._rows)} distinct words and {len(matrix)} vectors")

    @classmethod
    def of(cls, source: Any) -> "WordVectors":
        """From a file, any mapping, or one of gensim's objects."""
        vectors = load_vectors(source)
        if isinstance(vectors, WordVectors):
            return vectors
        words = all_words(vectors)
        return cls(words, _stacked(vectors, words))

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self._rows[word]]

    def __contains__(self, word: object) -> bool:
        return word in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return self.keys() == other.keys() and all(np.array_equal(self[word], other[word]) for word in self)

    def __repr__(self) -> str:
        return f"<WordVectors of {len(self)} words in {self.dimensions} dimensions>"

    def __deepcopy__(self, memo: Any) -> "WordVectors":
        return self  # or scikit-learn's `clone` would copy the matrix

    @property
    def dimensions(self) -> int:
        """The length of each vector."""
        return self.matrix.shape[1]

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row in `matrix`, or -1 if it has none."""
        return np.fromiter(map(self._rows.get, words, repeat(-1)), np.int32)

    def lookup(self, words: Iterable[str]) -> np.ndarray:
        """The words' vectors as float32 rows, with zeros for unknown words."""
        rows = self.rows(words)
        is_known = rows >= 0
        vectors = np.zeros((len(rows), self.dimensions), np.float32)
        vectors[is_known] = self.matrix[rows[is_known]]
        return vectors

    def normalized(self) -> "WordVectors":
        """The same directions at length 1, in float16, which halves a model's file."""
        return WordVectors(self, unit_rows(self.matrix.astype(np.result_type(self.matrix, "f"))).astype(np.float16))

    def fingerprint(self) -> str:
        """A digest of the words and their vectors."""
        digest = hashlib.sha256("\n".join(self).encode(errors="replace"))
        digest.update(np.ascontiguousarray(self.matrix).data)
        return digest.hexdigest()[:16]


def pack_vectors(vectors: Any) -> State | None:
    """The saved form of None or of any source of vectors. Of `english_unit_vectors` it holds only a fingerprint."""
    if vectors is None:
        return None
    if isinstance(vectors, _Shipped):
        return {"shipped": english_vectors().fingerprint()}
    own = WordVectors.of(vectors)
    return {"words": list(own), "table": own.matrix if own.matrix.dtype.kind == "f" else own.matrix.astype(np.float64)}


def unpack_vectors(state: Any) -> WordVectors | None:
    """The inverse of `pack_vectors`. It also reads the two forms that format 2 had for a forum model's vectors."""
    if state is None:
        return None
    if state == "english":
        return english_unit_vectors()
    if "shipped" in state:
        check_same_english_vectors(state["shipped"])
        return english_unit_vectors()
    matrix = state["table"] if "table" in state else state["vectors"]
    return WordVectors(state["words"], checked_array(matrix, "f", (len(state["words"]), None), "word vectors"))


@lru_cache(maxsize=2)
def _read(path: Path, version: tuple[int, int]) -> WordVectors:
    return WordVectors(*read_vector_file(path))


def load_vectors(source: Any) -> Any:
    """Something that answers ``word in it`` and ``it[word]``. A file is read once, and an object is not copied."""
    if isinstance(source, str | os.PathLike):
        status = Path(source).stat()
        return _read(Path(source).absolute(), (status.st_mtime_ns, status.st_size))
    return getattr(source, "wv", source)


def all_words(vectors: Any) -> list[str]:
    """The words of a mapping or of gensim's vectors, where None stands in the place of a repeated word."""
    return [word for word in getattr(vectors, "index_to_key", vectors) if word is not None]


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1. Rows of zeros stay."""
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)


def _stacked(vectors: Any, words: list[str]) -> np.ndarray:
    """The vectors of these words as the rows of a matrix of finite floats."""
    if not words:
        return np.empty((0, 0))
    try:
        matrix = np.array([vectors[word] for word in words]).reshape(len(words), -1)
        if matrix.dtype.kind != "f":
            matrix = matrix.astype(np.float64)
    except ValueError:
        raise ValueError("the word vectors must be lists of numbers, all of one length") from None
    is_finite = np.isfinite(matrix).all(axis=1)
    if not is_finite.all():
        raise ValueError(f"the vector of {words[is_finite.argmin()]!r} is not finite")
    return matrix


def unit_vectors(vectors: Any, words: Iterable[str]) -> tuple[list[int], np.ndarray]:
    """The positions of the words that have a vector, as written or in lower case, and those vectors at length 1."""
    spellings = {}
    for position, word in enumerate(words):
        spelling = word if word in vectors else word.lower()
        if spelling in vectors:
            spellings[position] = spelling
    matrix = _stacked(vectors, list(spellings.values()))
    return list(spellings), unit_rows(matrix.astype(np.float64, copy=False))


class _Shipped(WordVectors):
    """The vectors that a model need not hold."""


@cache
def english_vectors() -> WordVectors:
    """The table of whole English words that ships with stk, as 8-bit integers."""
    with np.load(FOLDER / "vectors" / "english.npz") as file:
        return WordVectors(file["words"].tobytes().decode().split("\n"), file["table"])


@cache
def english_unit_vectors() -> WordVectors:
    """The shipped table at length 1, which a model's file names and does not hold."""
    normalized = english_vectors().normalized()
    return _Shipped(normalized, normalized.matrix)


def check_same_english_vectors(fingerprint: str) -> None:
    """Refuse a shipped table that is not the one with this fingerprint."""
    if fingerprint != english_vectors().fingerprint():
        raise ValueError("it was trained with other English word vectors than this stk ships")
