"""Texts as vectors of length 1: from word vectors, or from a frozen sentence-transformers model."""

from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from stk.io.network import is_offline
from stk.lexicon.vectors import all_words, unit_rows, unit_vectors


def mean_vectors(vectors: Any, texts: list[list[str]]) -> np.ndarray:
    """The direction of each text's words; zero where none has a vector."""
    words = sorted(set(chain.from_iterable(texts)))
    found, matrix = unit_vectors(vectors, words)
    if not found:
        return np.zeros((len(texts), len(vectors[all_words(vectors)[0]])))
    rows = {words[position]: row for row, position in enumerate(found)}
    known = [[rows[word] for word in text if word in rows] for text in texts]
    starts = np.cumsum([0, *map(len, known)])
    counts = sparse.csr_array((np.ones(starts[-1]), list(chain(*known)), starts), (len(texts), len(found)))
    return unit_rows(counts @ matrix)


@lru_cache(maxsize=2)
def load_encoder(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging
    except ImportError:
        raise ImportError(
            'an encoder needs sentence-transformers; in the stk folder run: pip install ".[encoder]"'
        ) from None
    logging.disable_progress_bar()
    try:
        return SentenceTransformer(name, local_files_only=is_offline())
    except (OSError, ValueError) as error:
        offline = ", and STK_OFFLINE forbids downloads" if is_offline() else ""
        raise ValueError(
            f"cannot load the encoder {name!r} ({str(error).splitlines()[0]}){offline}; "
            "give the name of a sentence-transformers model, or a folder that holds one"
        ) from error


def encode(name: str, texts: list[str]) -> np.ndarray:
    distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    vectors = load_encoder(name).encode(list(distinct) or [""], batch_size=64, normalize_embeddings=True)
    return vectors[[distinct[text] for text in texts]]
