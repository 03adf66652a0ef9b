"""What a network reads, and how it is trained. This module needs no torch."""

from typing import NamedTuple

import numpy as np

_WIDTH_STEP = 8  # torch prepares its CPU routines anew for each shape, so there should be few


def vector_scale(dimensions: int) -> float:
    """What vectors of length 1 are multiplied by, to have the size that torch's initial weights expect."""
    return dimensions**0.5 / 2


class Texts(NamedTuple):
    """Text i is the rows ``ids[starts[i] : starts[i] + lengths[i]]`` of `table`, which have a length of about 1.

    An id of -1 stands for zeros. If `table` is None the network gets the ids themselves, as `WithVectors` wants.
    """

    table: np.ndarray | None
    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray | None, texts: list[np.ndarray]) -> "Texts":
        """From the ids of each text."""
        lengths = np.array([len(text) for text in texts], np.int64)
        return cls(table, np.concatenate([np.empty(0, np.int32), *texts]), lengths.cumsum() - lengths, lengths)

    @property
    def dimensions(self) -> int:
        """The length of each vector, or 0 if there is no table."""
        return 0 if self.table is None else self.table.shape[1]

    def take(self, rows: np.ndarray) -> "Texts":
        """Some of the texts."""
        return self._replace(starts=self.starts[rows], lengths=self.lengths[rows])

    def cut(self, longest: int) -> "Texts":
        """The openings of the texts."""
        return self._replace(lengths=self.lengths.clip(max=longest))

    def padded(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some texts as (texts, positions, dimensions) with zeros after their ends, and their lengths."""
        lengths = self.lengths[rows]
        width = _WIDTH_STEP * max(int(np.ceil(lengths.max() / _WIDTH_STEP)), 1)
        positions = np.arange(width)
        is_word = positions < lengths[:, None]
        ids = np.full(is_word.shape, -1, np.int64)
        ids[is_word] = self.ids[(self.starts[rows, None] + positions)[is_word]]
        if self.table is None:
            return ids, lengths
        vectors = np.zeros((*ids.shape, self.dimensions), np.float32)
        vectors[ids >= 0] = self.table[ids[ids >= 0]]
        vectors *= vector_scale(self.dimensions)
        return vectors, lengths


class Inputs(NamedTuple):
    """A network's examples."""

    texts: list[Texts]  # one for each text of an example
    features: np.ndarray  # a row for each example, perhaps with no columns

    def batches(self, rows: np.ndarray, size: int, rng: np.random.Generator | None = None) -> list[np.ndarray]:
        """Examples of like length go together. With `rng`, the batches differ each time and come in any order."""
        lengths = np.max([texts.lengths[rows] for texts in self.texts], axis=0)
        if rng is not None:
            lengths = (lengths + 4) * rng.uniform(0.85, 1.15, len(rows))
        ordered = rows[lengths.argsort(kind="stable")]
        batches = [ordered[start : start + size] for start in range(0, len(rows), size)]
        if rng is not None:
            batches = [batches[position] for position in rng.permutation(len(batches))]
        return batches


class Targets(NamedTuple):
    """What a classifier learns."""

    labels: np.ndarray  # each example's class, or for several labels a row of booleans
    weights: np.ndarray
    is_dev: np.ndarray  # these examples choose the epoch, and are not learnt from
    smoothing: float = 0.0  # the share of an exclusive label's weight that is spread over all the classes


class Schedule(NamedTuple):
    """How Adam trains a network."""

    epochs: int
    learning_rate: float = 1e-3
    vector_rate: float = 1e-3  # of the word vectors in a `WithVectors`
    perturbation: float = 0.0  # how far adversarial training moves those vectors
    batch_size: int = 64
    least_steps: int = 24  # an epoch; a small set gets smaller batches, or it would not take enough steps to learn
    decays: bool = False  # whether the rates fall in a straight line, to zero after the last epoch
    patience: int = 3  # epochs without a gain on the dev examples, after which training stops
