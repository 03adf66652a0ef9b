"""Unit vectors at one byte a dimension, since a search reads them all and memory sets its pace."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stk.cqa.search._scan import integer_dots
from stk.io.archive import State, checked_array

_LARGEST_CODE = 127
_QUERY_SCALE = 1 << 14  # a unit vector times this fits 16 bits, and its products fit 32


@dataclass(frozen=True)
class Vectors:
    """Vector i is ``codes[i] * scales[i]``. Cosines are right to about 0.002."""

    codes: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray) -> Self:
        """The directions of a matrix's rows. A row of zeros stays one."""
        largest = np.abs(matrix).max(axis=1, keepdims=True)
        codes = np.rint(matrix / np.where(largest > 0, largest, 1) * _LARGEST_CODE)
        scales = 1 / np.maximum(np.linalg.norm(codes, axis=1), 1)
        return cls(codes.astype(np.int8), scales.astype(np.float32))

    def __getitem__(self, row: int) -> np.ndarray:
        return self.codes[row] * self.scales[row]

    def cosines(self, unit_vector: np.ndarray) -> np.ndarray:
        """The cosine of each vector with this one."""
        products = np.empty(len(self.codes), np.int32)
        integer_dots(self.codes, np.rint(unit_vector * _QUERY_SCALE).astype(np.int16), products)
        return products.astype(np.float32) * self.scales / _QUERY_SCALE

    def take(self, rows: np.ndarray) -> Self:
        """Some of the vectors."""
        return type(self)(self.codes[rows], self.scales[rows])

    def join(self, other: Self) -> Self:
        """These vectors and then the other's."""
        return type(self)(np.concatenate([self.codes, other.codes]), np.concatenate([self.scales, other.scales]))

    def pack(self) -> State:
        """The arrays, for a model file."""
        return dict(vars(self))

    @classmethod
    def unpack(cls, state: State, count: int) -> Self:
        """What `pack` gave for this many vectors."""
        codes = checked_array(state["codes"], "i", (count, None), "questions' vectors")
        scales = checked_array(state["scales"], "f", (count,), "scales of the questions' vectors")
        if np.abs(scales).max(initial=0) > 1:
            raise ValueError("the scale of a question's vector is out of range")
        return cls(codes.astype(np.int8, copy=False), scales.astype(np.float32, copy=False))
