"""Files of word vectors: word2vec's text and binary formats, GloVe's and fastText's text. Nothing is unpickled."""

import codecs
import gzip
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np

from stk.io.text import format_suffix

_PICKLE_SUFFIXES = (".kv", ".model", ".wordvectors", ".pkl", ".pickle")
_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_FASTTEXT_START = (793712314).to_bytes(4, "little")


def read_vector_file(path: Path) -> tuple[list[str], np.ndarray]:
    """A file's words in order, and their vectors as float32 rows. Of a repeated word the first vector counts."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            start = file.read(4)
            file.seek(0)
            _refuse_models(path, start)
            vectors = _read_binary(path) if format_suffix(path) == ".bin" else _read_text(path, file)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is cut short or damaged ({error}); copy or download it again") from None
    if not vectors:
        raise ValueError(f"{path} holds no word vectors; give word2vec or GloVe text, or a word2vec .bin file")
    return list(vectors), np.array(list(vectors.values()), np.float32)


def _refuse_models(path: Path, start: bytes) -> None:
    if format_suffix(path) in _PICKLE_SUFFIXES or start.startswith(_PICKLE_STARTS):
        raise ValueError(
            f"{path} is a pickle, which can run code, so stk does not open it. If you trust it, load it with "
            "gensim.models.KeyedVectors.load and pass that object, or write a word2vec file with save_word2vec_format"
        )
    if start == _FASTTEXT_START:
        raise ValueError(
            f"{path} is a fastText model, not a word2vec file; give the .vec file that comes with it, "
            "or pass the object that gensim.models.fasttext.load_facebook_vectors returns"
        )


def _read_binary(path: Path) -> dict[str, np.ndarray]:
    from gensim.models import KeyedVectors

    try:
        loaded = KeyedVectors.load_word2vec_format(str(path), binary=True)
    except (MemoryError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path} does not hold word vectors in word2vec's binary format ({error}); name a text file .txt or .vec"
        ) from None
    return {word: loaded[word] for word in loaded.index_to_key if word is not None}  # None is a repeated word's place


def _read_text(path: Path, file: IO[bytes] | gzip.GzipFile) -> dict[str, np.ndarray]:
    """gensim's reader fails on blank lines, tabs, a byte-order mark, and GloVe's words that have spaces in them."""
    vectors: dict[str, np.ndarray] = {}
    promised = None
    dimensions = 0
    count = 0
    for number, line in enumerate(file, 1):
        fields = line.removeprefix(codecs.BOM_UTF8).split()  # as bytes, since a word may hold a no-break space
        if not fields:
            continue
        if not dimensions and len(fields) == 2 and all(map(bytes.isdigit, fields)):
            promised, dimensions = map(int, fields)
            continue
        dimensions = dimensions or max(len(fields) - 1, 1)
        try:
            word, vector = _entry(fields, dimensions)
        except ValueError as error:
            raise ValueError(
                f"{path}, line {number}: expected a word and {dimensions} numbers ({error}); "
                "the file is cut short, or does not hold word vectors as word2vec or GloVe text in UTF-8"
            ) from None
        vectors.setdefault(word, vector)
        count += 1
    if promised is not None and count < promised:
        raise EOFError(f"it has {count} of the {promised} vectors that its first line promises")
    return vectors


def _entry(fields: list[bytes], dimensions: int) -> tuple[str, np.ndarray]:
    word_parts = fields[:-dimensions]
    if not word_parts or (len(word_parts) > 1 and _are_numbers(word_parts[1:])):
        raise ValueError(f"it has {len(fields)} fields")
    return b" ".join(word_parts).decode(), np.array(fields[-dimensions:], np.float32)


def _are_numbers(fields: Iterable[bytes]) -> bool:
    try:
        list(map(float, fields))
    except ValueError:
        return False
    return True
