"""stk gram and stk nearest."""

import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import orjson

from stk.cli import options
from stk.formats.reading import file_records, holds_trees, record_tree
from stk.io.records import Record
from stk.io.streams import RowWriter, text_output
from stk.io.text import check_writable, format_suffix
from stk.matrices.files import SUFFIXES
from stk.trees.rewrites import strip_annotations
from stk.trees.tree import Tree

_VALUES_IN_MEMORY = 32_000_000  # of a matrix on its way to text


def _read(args: Namespace, path: str) -> tuple[list[Record], list[Tree]]:
    records = list(file_records(path, options.columns(args), args.encoding, args.shape))
    if holds_trees(records):
        trees = [record_tree(record, path) for record in records]
    else:
        trees = options.parser(args).parse([record.input for record in records])
    return records, [strip_annotations(tree) for tree in trees] if args.strip else trees


def _kernel(args: Namespace) -> Any:
    if args.out and format_suffix(args.out) != ".zarr":
        check_writable(args.out, inputs=(args.rows, args.columns))
    return options.kernel(args, "features", "classes", "vectors", "normalize")


def _write_text(matrix: np.ndarray, stream: TextIO, delimiter: str | None) -> None:
    """orjson finds each number's shortest exact spelling faster than NumPy or Python."""
    rows = (orjson.dumps(np.asarray(row), option=orjson.OPT_SERIALIZE_NUMPY).decode() for row in matrix)
    if delimiter:
        stream.writelines(row[1:-1].replace(",", delimiter) + "\n" for row in rows)
    else:
        stream.write("[")
        stream.writelines(",\n" * bool(number) + row for number, row in enumerate(rows))
        stream.write("]\n")


def gram(args: Namespace) -> None:
    kernel, rows = _kernel(args), _read(args, args.rows)[1]
    columns = _read(args, args.columns)[1] if args.columns else rows
    if format_suffix(args.out or "") in SUFFIXES:
        kernel.gram(rows, columns, dtype=args.dtype, out=args.out)
        return
    with text_output(args.out) as stream, tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "matrix.npy") if len(rows) * len(columns) > _VALUES_IN_MEMORY else None
        _write_text(kernel.gram(rows, columns, dtype=args.dtype, out=out), stream, options.delimiter(args, args.out))


def nearest(args: Namespace) -> None:
    kernel, (records, trees) = _kernel(args), _read(args, args.rows)
    others, columns = _read(args, args.columns) if args.columns else (records, None)
    similarities, positions = kernel.nearest(trees, columns, args.top)

    def shown(record: Record) -> str:
        return record.input or str(record.fields.get("tree", ""))

    with text_output(args.out) as stream:
        RowWriter(stream, options.delimiter(args, args.out)).write(
            {
                "row": row + 1,
                "neighbour": (neighbour := int(positions[row, place])) + 1,
                "similarity": round(float(similarities[row, place]), 6),
                "text": shown(records[row]),
                "neighbour_text": shown(others[neighbour]),
            }
            for row, place in np.argwhere(similarities >= args.min - 1e-9).tolist()
        )
