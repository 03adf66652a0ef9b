"""Sentence vectors from a static table of subword tokens, which knows unseen and misspelt words.

The table is WordLlama's (Miller 2024), and is installed with the ``wordllama`` package.
"""

import hashlib
import unicodedata
from array import array
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from stk.lexicon.vectors import unit_rows
from stk.text.markup import plain_text, without_surrogates
from stk.text.memo import WordMemo

_TABLE_FILE = "weights/l2_supercat_256.safetensors"
_TOKENIZER_FILE = "tokenizers/l2_supercat_tokenizer_config.json"


def _installed(name: str) -> Path:
    """A file of the package, which is not imported: that is slow, and sets up logging for the whole program."""
    package = find_spec("wordllama")
    if package is None or package.origin is None:
        raise ImportError("the subword vectors need the wordllama package; run: pip install wordllama")
    return Path(package.origin).parent / name


@cache
def subword_table() -> np.ndarray:
    """The vector of each token, as a read-only float16 array of 32,000 by 256. Weighty tokens have long vectors."""
    from safetensors.numpy import load_file

    table = load_file(_installed(_TABLE_FILE))["embedding.weight"]
    table.flags.writeable = False
    return table


@cache
def subword_fingerprint() -> str:
    """A digest of the table, for a model to store. The table's rows fix the meaning of the tokens."""
    return hashlib.sha256(subword_table().data).hexdigest()[:16]


def check_same_subwords(fingerprint: str) -> None:
    """Refuse an installed table that is not the one with this fingerprint."""
    if fingerprint != subword_fingerprint():
        raise ValueError(
            "the installed wordllama package has other subword vectors than this model was trained with; "
            "install the version that trained it, or train it again"
        )


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(_installed(_TOKENIZER_FILE))).model


def _tokenize_word(word: str) -> bytes:
    """No token spans a space, so each word can be tokenised alone. Its ids are bytes, which join quickly."""
    word = unicodedata.normalize("NFKC", without_surrogates(word))
    return array("i", [token.id for token in _tokenizer().tokenize("▁" + word)]).tobytes()


_ids_of_word = WordMemo(_tokenize_word)


def subword_ids(text: str) -> np.ndarray:
    """The rows of `subword_table` for a text's tokens, in order. Case is ignored, and HTML is read as its text."""
    words = plain_text(text).lower().split()
    return np.frombuffer(b"".join(map(_ids_of_word.__getitem__, words)), np.int32)


class _Float32Table:
    """The table in float32. NumPy converts slowly, so each row is converted once, when it is first needed."""

    def __init__(self, length_exponent: float) -> None:
        self._length_exponent = length_exponent
        self._rows = np.zeros(subword_table().shape, np.float32)
        self._is_converted = np.zeros(len(self._rows), bool)

    def with_rows(self, ids: np.ndarray) -> np.ndarray:
        is_new = np.zeros(len(self._rows), bool)
        is_new[ids] = True
        new = np.flatnonzero(is_new & ~self._is_converted)
        vectors = subword_table()[new].astype(np.float32)
        if self._length_exponent != 1:
            vectors = unit_rows(vectors) * np.linalg.norm(vectors, axis=1, keepdims=True) ** self._length_exponent
        self._rows[new] = vectors
        self._is_converted[new] = True  # last, so that another thread never reads a row too early
        return self._rows


_float32_table = lru_cache(maxsize=2)(_Float32Table)


def sum_subwords(tokens: list[np.ndarray], length_exponent: float = 1.0) -> np.ndarray:
    """For each text's `subword_ids`, the sum of their vectors, each with its length raised to this power."""
    ids = np.concatenate([np.empty(0, np.int32), *tokens])
    ends = np.cumsum([0, *map(len, tokens)])
    table = _float32_table(length_exponent).with_rows(ids)
    return sparse.csr_array((np.ones(len(ids), np.float32), ids, ends), (len(tokens), len(table))) @ table


def subword_vectors(texts: Iterable[str], length_exponent: float = 1.0) -> np.ndarray:
    """The direction of the mean of each text's token vectors.

    Parameters
    ----------
    texts : iterable of str
    length_exponent : float, default=1.0
        The table weighs tokens by the lengths of their vectors. Below 1, small words count for more.

    Returns
    -------
    ndarray of shape (n_texts, 256)
        float32 rows of length 1, or zeros for a text without tokens. A row does not depend on the other texts.

    Examples
    --------
    >>> lost, mislaid, weather = subword_vectors(["I lost my card", "my crad is missing", "Will it rain?"])
    >>> bool(lost @ mislaid > lost @ weather)
    True
    """
    return unit_rows(sum_subwords([subword_ids(text) for text in texts], length_exponent))
