"""stk nearest: each row's most similar rows."""

from argparse import ArgumentParser, Namespace

import numpy as np

from stk.cli import matrices, options
from stk.io.records import Record
from stk.io.streams import row_output

_COLUMNS = ("row", "neighbour", "similarity", "text", "neighbour_text")


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    matrices.add_comparison(command)
    command.add_argument("--out", metavar="FILE", help="write .tsv, .csv or .jsonl, not to standard output")
    command.add_argument("-k", "--top", dest="k", type=options.positive, default=5, help="for each row (default: 5)")
    command.add_argument("--min", type=float, default=0, metavar="X", help="leave out lower similarities")


def run(args: Namespace) -> None:
    """Write a row for each example and neighbour."""
    options.check_outputs(args, args.out)
    kernel = matrices.kernel(args)
    records, trees = matrices.read_examples(args, args.data)
    other_records, other_trees = matrices.read_examples(args, args.other) if args.other else (records, None)
    similarities, positions = kernel.nearest(trees, other_trees, args.k)

    def pair(row: int, place: int) -> dict[str, object]:
        neighbour = int(positions[row, place])
        similarity = round(float(similarities[row, place]), 6)
        cells = (row + 1, neighbour + 1, similarity, _shown(records[row]), _shown(other_records[neighbour]))
        return dict(zip(_COLUMNS, cells, strict=True))

    close_enough = np.argwhere(similarities >= args.min - 1e-9).tolist()
    with row_output(args.out, as_json=args.json, names=_COLUMNS) as writer:
        writer.write(pair(row, place) for row, place in close_enough)


def _shown(record: Record) -> str:
    return record.input or str(record.fields.get("tree", ""))
