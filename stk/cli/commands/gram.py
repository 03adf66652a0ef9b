"""stk gram: a kernel matrix, as text or as an array on disk."""

from argparse import ArgumentParser, Namespace
from typing import TextIO

import numpy as np
import orjson

from stk.cli import matrices, options
from stk.io.row_writing import output_delimiter, text_output
from stk.io.text import format_suffix
from stk.utils.memory import temporary_array

_VALUES_IN_MEMORY = 32_000_000  # of a matrix on its way to text


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    matrices.add_comparison(command)
    command.add_argument("--out", metavar="FILE", help="write .npy or .zarr, which resume if stopped; or .tsv or .csv")
    command.add_argument("--dtype", choices=["float64", "float32"], default="float64", help="(default: float64)")


def run(args: Namespace) -> None:
    """Write the matrix."""
    from stk.matrices.files import SUFFIXES  # which imports scikit-learn

    suffix = format_suffix(args.out or "")
    options.check_outputs(args, args.out, folders=suffix == ".zarr")
    comparison = matrices.read_comparison(args)
    kernel = comparison.kernel
    rows = comparison.rows.examples
    columns = comparison.others.examples
    if suffix in SUFFIXES:
        kernel.gram(rows, columns, dtype=args.dtype, out=args.out)
        return
    out = None
    if len(rows) * len(columns) > _VALUES_IN_MEMORY:
        out = temporary_array((len(rows), len(columns)), args.dtype)
    with text_output(args.out) as stream:
        matrix = kernel.gram(rows, columns, dtype=args.dtype, out=out)
        _write_text(matrix, stream, None if args.json else output_delimiter(args.out))


def _write_text(matrix: np.ndarray, stream: TextIO, delimiter: str | None) -> None:
    """orjson finds each number's shortest exact spelling faster than NumPy or Python."""
    lists = (orjson.dumps(np.asarray(row), option=orjson.OPT_SERIALIZE_NUMPY).decode() for row in matrix)
    if delimiter:
        stream.writelines(row.strip("[]").replace(",", delimiter) + "\n" for row in lists)
        return
    stream.write("[" + next(lists, ""))
    stream.writelines(",\n" + row for row in lists)
    stream.write("]\n")
