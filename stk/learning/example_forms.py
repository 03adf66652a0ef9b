"""The reader that gives a fitted kernel machine the lines of a file in the form that it learnt from."""

from typing import Any

from scipy import sparse

from stk.formats.readers import EXAMPLES, Reader, reader_like
from stk.utils.examples import ColumnTable


def _first_example(examples: Any) -> Any:
    """The first example as a file would give it, or None if its columns are not numbered from 0."""
    if sparse.issparse(examples):
        return examples[:1]
    if not isinstance(examples, ColumnTable):
        return next(iter(examples), None)
    positions = range(len(examples.by_key))
    if examples.by_key.keys() != set(positions):
        return None
    cells = tuple(_first_example(examples.by_key[position]) for position in positions)
    return None if any(cell is None for cell in cells) else cells


def reader_for(examples: Any) -> Reader:
    """The reader for a model whose training examples, as `Kernel.checked` gives them, were like these."""
    example = _first_example(examples)
    return EXAMPLES if example is None else reader_like(example)
