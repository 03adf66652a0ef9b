"""What a network reads: texts as runs of fixed vectors, and a row of features an example."""

from typing import NamedTuple

import numpy as np


class Texts(NamedTuple):
    """Text i is the rows `ids[starts[i] : starts[i] + lengths[i]]` of `table`, which have length 1 or are zero."""

    table: np.ndarray
    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray, texts: list[np.ndarray]) -> "Texts":
        lengths = np.array([len(text) for text in texts], np.int64)
        return cls(table, np.concatenate([np.empty(0, np.int32), *texts]), lengths.cumsum() - lengths, lengths)

    def cut(self, longest: int) -> "Texts":
        return self._replace(lengths=self.lengths.clip(max=longest))

    def padded(self, rows: np.ndarray, width: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Some texts as (texts, positions, dimensions) with zeros after their ends, and their lengths."""
        lengths, dimensions = self.lengths[rows], self.table.shape[1]
        # torch prepares its CPU routines anew for each shape, so there should be few.
        positions = np.arange(width or -(-max(int(lengths.max()), 1) // 8) * 8)
        is_word = positions < lengths[:, None]
        vectors = np.zeros((*is_word.shape, dimensions), np.float32)
        vectors[is_word] = self.table[self.ids[(self.starts[rows, None] + positions)[is_word]]]
        vectors *= dimensions**0.5 / 2  # the size that torch's initial weights expect
        return vectors, lengths


class Inputs(NamedTuple):
    texts: list[Texts]  # one for each text of an example
    features: np.ndarray
    widths: tuple[int, ...] | None = None  # to pad each text to, in place of its batch's longest

    def batches(self, rows: np.ndarray, size: int, rng: np.random.Generator | None = None) -> list[np.ndarray]:
        """Examples of like length go together. With `rng`, the batches differ each time and come in any order."""
        lengths = np.max([texts.lengths[rows] for texts in self.texts], axis=0)
        keys = (lengths + 4) * rng.uniform(0.85, 1.15, len(rows)) if rng else lengths
        ordered = rows[keys.argsort(kind="stable")]
        batches = [ordered[start : start + size] for start in range(0, len(rows), size)]
        return [batches[i] for i in rng.permutation(len(batches))] if rng else batches
