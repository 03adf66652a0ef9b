"""Texts and their tokens as vectors, from a frozen sentence-transformers model."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from stk.io.text import StrPath
from stk.lexicon.vectors import unit_rows
from stk.utils.offline import is_offline

_TEXTS_AT_ONCE = 256
_BATCH_CHARACTERS = 6000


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


def checked_encoder(encoder: StrPath | None) -> str | None:
    """The name to keep in a model, once the encoder is known to load."""
    if not encoder:
        return None
    name = os.fspath(Path(encoder).absolute() if Path(encoder).is_dir() else encoder)
    load_encoder(name)
    return name


def _encodable(texts: Iterable[str]) -> list[str]:
    """JSON can hold half of an emoji, which tokenizers refuse."""
    return [text.encode("utf-8", "ignore").decode() for text in texts]


def _in_batches(name: str, texts: list[str], **options: Any) -> Iterator[tuple[int, Any]]:
    """Each text's position and result. Long texts go in small batches, which waste less on padding."""
    order = sorted(range(len(texts)), key=lambda position: -len(texts[position]))
    with tqdm(total=len(texts), desc="encoding", unit=" texts", disable=None, leave=False, delay=1) as bar:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            rows = order[start : start + _TEXTS_AT_ONCE]
            size = min(max(_BATCH_CHARACTERS // (len(texts[rows[0]]) + 1), 4), 64)
            results = load_encoder(name).encode(_encodable(texts[row] for row in rows), batch_size=size, **options)
            yield from zip(rows, results, strict=True)
            bar.update(len(rows))


class EncodedTokens(NamedTuple):
    wholes: np.ndarray
    tokens: np.ndarray  # all the texts', in a temporary file
    starts: np.ndarray
    lengths: np.ndarray
    opening_lengths: np.ndarray


def encode_tokens(name: str, texts: list[str], openings: list[str]) -> EncodedTokens:
    """Each text's vector and those of its tokens, from one pass. Each of `openings` is how its text begins."""
    wholes, (starts, lengths), total = {}, np.zeros((2, len(texts)), np.int64), 0
    with tempfile.TemporaryFile() as file:
        for row, result in _in_batches(name, texts, output_value=None):
            tokens = result["token_embeddings"][result["attention_mask"].bool()].float().cpu().numpy()
            wholes[row] = result["sentence_embedding"].float().cpu().numpy()
            starts[row], lengths[row], total = total, len(tokens), total + len(tokens)
            file.write(unit_rows(tokens).astype(np.float16).tobytes())
        file.flush()
        table = np.memmap(file, np.float16, "r").reshape(total, -1)
    tokenized = load_encoder(name).tokenizer(_encodable(openings), truncation=True)["input_ids"]
    opening_lengths = np.minimum([max(len(ids) - 1, 0) for ids in tokenized], lengths)  # less the closing token
    return EncodedTokens(
        unit_rows(np.array([wholes[row] for row in sorted(wholes)])), table, starts, lengths, opening_lengths
    )


def encode(name: str, texts: list[str]) -> np.ndarray:
    distinct = list(dict.fromkeys(texts)) or [""]
    vectors = {distinct[row]: vector for row, vector in _in_batches(name, distinct, normalize_embeddings=True)}
    return np.array([vectors[text] for text in texts], np.float32).reshape(len(texts), len(vectors[distinct[0]]))
