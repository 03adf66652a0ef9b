"""Texts and their tokens as vectors, from a frozen sentence-transformers model."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from stk.io.archive import State, checked_array
from stk.io.text import StrPath
from stk.lexicon.vectors import unit_rows
from stk.text.encoder_files import Fingerprint, load_encoder
from stk.text.markup import plain_text, without_surrogates
from stk.utils.errors import argument

Role = Literal["classification", "query", "document"]

_PROMPT_NAMES = {  # for each role, the encoder's prompts that suit it, best first; None is its default prompt
    "classification": ("classification", "Classification", None, "query"),
    "query": ("query", None),
    "document": ("document", "passage", "corpus", None),
}
_TEXTS_AT_ONCE = 256
_BATCH_CHARACTERS = 6000


class EncodedTokens(NamedTuple):
    """Text i has the vector ``wholes[i]``, and the token vectors ``tokens[starts[i] : starts[i] + lengths[i]]``."""

    wholes: np.ndarray
    tokens: np.ndarray  # in a temporary file
    starts: np.ndarray
    lengths: np.ndarray
    opening_lengths: np.ndarray


@dataclass(frozen=True, eq=False)
class Encoder:
    """The sentence encoder that a model was trained with, and does not hold.

    It reads each text up to its own limit of tokens (``max_seq_length``), and ignores the rest.

    Attributes
    ----------
    name : str
        The model's name, or the absolute path of its folder.
    given : str
        That name or path as the user gave it.
    fingerprint : Fingerprint or None
        None in a model of format 1 or 2. Such a model was trained on texts as they came, with the encoder's default
        prompt alone, and goes on reading them so.
    """

    name: str
    given: str
    fingerprint: Fingerprint | None

    @classmethod
    def open(cls, encoder: StrPath | None) -> Self | None:
        """Load the encoder of this name or folder, if there is one, and record its fingerprint."""
        if not encoder:
            return None
        name = _full_name(encoder)
        return cls(name, os.fspath(encoder), load_encoder(name).fingerprint)

    def at(self, encoder: StrPath | None) -> Self:
        """The same encoder where a model's `encoder` parameter now says that it is."""
        if not encoder:
            return self
        # A relative path keeps its meaning in any working directory, unless the folder has moved along with it.
        has_moved_along = Path(encoder).is_dir() and not Path(self.name).is_dir()
        if os.fspath(encoder) == self.given and not has_moved_along:
            return self
        return replace(self, name=_full_name(encoder))

    def _model(self) -> Any:
        advice = f"give the folder that holds it now with {argument('encoder')}, or train the model again"
        if Path(self.name).is_absolute() and not Path(self.name).is_dir():
            raise ValueError(f"this model's encoder is not in {self.name}; {advice}")
        model, fingerprint = load_encoder(self.name)
        if self.fingerprint is not None and not self.fingerprint.matches(fingerprint):
            raise ValueError(f"the encoder {self.name!r} is not the one that this model was trained with; {advice}")
        return model

    def _prompt(self, model: Any, role: Role) -> str:
        for name in (None,) if self.fingerprint is None else _PROMPT_NAMES[role]:
            prompt = model.prompts.get(name or model.default_prompt_name)
            if prompt:
                return prompt
        return ""

    def _readable(self, texts: list[str]) -> list[str]:
        if self.fingerprint is not None:
            texts = list(map(plain_text, texts))
        return list(map(without_surrogates, texts))

    def _in_batches(self, texts: list[str], role: Role, **options: Any) -> Iterator[tuple[int, Any]]:
        """Each text's position and result. Long texts go in small batches, which waste less on padding."""
        from tqdm import tqdm

        model = self._model()
        options |= {"prompt": self._prompt(model, role) or None, "show_progress_bar": False}
        texts = self._readable(texts)
        order = sorted(range(len(texts)), key=lambda position: -len(texts[position]))
        with tqdm(total=len(texts), desc="encoding", unit=" texts", disable=None, leave=False, delay=1) as bar:
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                rows = order[start : start + _TEXTS_AT_ONCE]
                size = min(max(_BATCH_CHARACTERS // (len(texts[rows[0]]) + 1), 4), 64)
                results = model.encode([texts[row] for row in rows], batch_size=size, **options)
                yield from zip(rows, results, strict=True)
                bar.update(len(rows))

    def encode(self, texts: list[str], role: Role = "classification") -> np.ndarray:
        """A float32 row of length 1 for each text, read with the encoder's own prompt for this role, if it has one."""
        distinct = list(dict.fromkeys(texts)) or [""]
        results = self._in_batches(distinct, role, normalize_embeddings=True)
        vectors = {distinct[row]: vector for row, vector in results}
        dimensions = len(vectors[distinct[0]])
        return np.array([vectors[text] for text in texts], np.float32).reshape(len(texts), dimensions)

    def encode_tokens(self, texts: list[str], openings: list[str]) -> EncodedTokens:
        """Each text's vector and those of its tokens, from one pass. Each of `openings` is how its text begins."""
        wholes = {}
        starts = np.zeros(len(texts), np.int64)
        lengths = np.zeros(len(texts), np.int64)
        total = 0
        with tempfile.TemporaryFile() as file:
            for row, result in self._in_batches(texts, "classification", output_value=None):
                tokens = result["token_embeddings"][result["attention_mask"].bool()].float().cpu().numpy()
                file.write(unit_rows(tokens).astype(np.float16).tobytes())
                wholes[row] = result["sentence_embedding"].float().cpu().numpy()
                starts[row] = total
                lengths[row] = len(tokens)
                total += len(tokens)
            file.flush()
            table = np.memmap(file, np.float16, "r").reshape(total, -1)
        whole_vectors = unit_rows(np.array([wholes[row] for row in range(len(texts))]))
        return EncodedTokens(whole_vectors, table, starts, lengths, np.minimum(self._token_counts(openings), lengths))

    def _token_counts(self, texts: list[str]) -> list[int]:
        """With the prompt and the opening token, and without the closing one."""
        model = self._model()
        prompt = "" if self.fingerprint is None else self._prompt(model, "classification")
        tokenized = model.tokenizer([prompt + text for text in self._readable(texts)], truncation=True)
        return [max(len(ids) - 1, 0) for ids in tokenized["input_ids"]]


def _full_name(encoder: StrPath) -> str:
    return os.fspath(Path(encoder).absolute() if Path(encoder).is_dir() else encoder)


def pack_encoder(encoder: Encoder | None) -> State | None:
    """What a model's file holds of its encoder."""
    if encoder is None:
        return None
    fingerprint = None if encoder.fingerprint is None else encoder.fingerprint._asdict()
    return {"name": encoder.name, "given": encoder.given, "fingerprint": fingerprint}


def unpack_encoder(state: State | str | None) -> Encoder | None:
    """The inverse of `pack_encoder`. Formats 1 and 2 held only the name. Nothing is loaded yet."""
    if state is None:
        return None
    if isinstance(state, str):
        return Encoder(state, state, None)
    saved = state["fingerprint"]
    fingerprint = None
    if saved is not None:
        fingerprint = Fingerprint(str(saved["digest"]), checked_array(saved["probe"], "f", (None,), "probe's values"))
    return Encoder(str(state["name"]), str(state["given"]), fingerprint)
