"""The bundled parser's files, read through their index.

The weights stay in the files that spaCy and stanza wrote, so that those libraries can still run them. `index.json`,
which `scripts/bundled_parser/index.py` writes, says where each array lies in them, and holds the vocabularies and the
tokenizer's rules. Nothing is unpickled.
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from stk.resources import FOLDER

BUNDLED_FOLDER = FOLDER / "parser"
UNKNOWN_ROW = 1  # of each of stanza's embedding tables


class Weights:
    """The arrays of the bundled parser by name, and the rest of its index.

    Attributes
    ----------
    index : dict
        The contents of `index.json`.
    """

    def __init__(self, folder: Path = BUNDLED_FOLDER) -> None:
        self._folder = folder
        self.index: dict[str, Any] = json.loads((folder / "index.json").read_bytes())

    def stored(self, name: str) -> np.ndarray:
        """An array in the type in which it is stored."""
        file, offset, dtype, shape = self.index["arrays"][name]
        return np.fromfile(self._folder / file, dtype, math.prod(shape), offset=offset).reshape(shape)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.stored(name).astype(np.float32, copy=False)


class Embedding:
    """A table of vectors for strings. Those outside the vocabulary share one vector."""

    def __init__(self, vocabulary: list[str], table: np.ndarray) -> None:
        first_row = len(table) - len(vocabulary)  # the rows before it are reserved
        self._rows = dict(zip(vocabulary, range(first_row, len(table)), strict=True))
        self._table = table

    def __call__(self, strings: list[str]) -> np.ndarray:
        """The vector of each string."""
        rows = [self._rows.get(string, UNKNOWN_ROW) for string in strings]
        return self._table.take(rows, axis=0).astype(np.float32)
