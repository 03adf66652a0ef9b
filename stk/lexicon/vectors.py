"""Word vectors from a mapping or a file that gensim reads."""

import gzip
import os
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from stk.io.text import StrPath, format_suffix
from stk.resources import FOLDER

VectorSource = StrPath | Mapping[str, Any] | None


@lru_cache(maxsize=2)
def _read(path: Path, version: tuple[int, int]) -> Any:
    from gensim.models import KeyedVectors

    if format_suffix(path) in (".kv", ".model", ".wordvectors"):
        loaded = KeyedVectors.load(str(path))
        return getattr(loaded, "wv", loaded)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        first = file.readline().split()
    has_header = len(first) == 2 and all(map(bytes.isdigit, first))  # GloVe's files have none
    try:
        return KeyedVectors.load_word2vec_format(
            str(path), binary=format_suffix(path) == ".bin", no_header=not has_header
        )
    except (EOFError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path} does not hold word vectors ({error}); give word2vec or GloVe text, word2vec .bin, or gensim .kv"
        ) from None


def load_vectors(source: Any) -> Any:
    """Something that answers `word in it` and `it[word]`."""
    if isinstance(source, str | os.PathLike):
        status = Path(source).stat()
        return _read(Path(source).resolve(), (status.st_mtime_ns, status.st_size))
    return getattr(source, "wv", source)


def all_words(vectors: Any) -> list[str]:
    return list(getattr(vectors, "index_to_key", vectors))


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)


def unit_vectors(vectors: Any, words: Iterable[str]) -> tuple[list[int], np.ndarray]:
    """The positions of the words that have a vector, as written or in lower case, and those vectors at length 1."""
    keys = {i: key for i, word in enumerate(words) if (key := word) in vectors or (key := word.lower()) in vectors}
    try:
        matrix = np.array([vectors[key] for key in keys.values()], np.float64).reshape(len(keys), -1 if keys else 0)
    except ValueError:
        raise ValueError("the word vectors must be lists of numbers, all of one length") from None
    if not np.isfinite(matrix).all():
        raise ValueError(f"the vector of {list(keys.values())[np.isfinite(matrix).all(1).argmin()]!r} is not finite")
    return list(keys), unit_rows(matrix)


@cache
def english_vectors() -> dict[str, np.ndarray]:
    """The table that ships with stk."""
    with np.load(FOLDER / "vectors" / "english.npz") as file:
        return dict(zip(file["words"].tobytes().decode().split("\n"), file["table"], strict=True))
