"""stk nearest: each row's most similar rows."""

from argparse import ArgumentParser, Namespace
from typing import NamedTuple

import numpy as np

import stk
from stk.cli import matrices, options
from stk.io.row_writing import row_output
from stk.report.pairs import write_pairs

_COLUMNS = ("row", "neighbour", "similarity", "text", "neighbour_text")
_ROUNDING = 1e-9  # so that --min 1 keeps equal trees


class _Pair(NamedTuple):
    row: int
    neighbour: int
    similarity: float


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    matrices.add_comparison(command)
    command.add_argument("--out", metavar="FILE", help="write .tsv, .csv or .jsonl, not to standard output")
    command.add_argument("-k", "--top", dest="k", type=options.positive, default=5, help="for each row (default: 5)")
    command.add_argument("--min", type=float, default=0, metavar="X", help="leave out lower similarities")
    command.add_argument("--report", metavar="FILE", help="write a web page of the closest pairs, side by side")


def run(args: Namespace) -> None:
    """Write a row for each example and neighbour."""
    options.check_outputs(args, args.out, args.report)
    comparison = matrices.read_comparison(args, with_listings=bool(args.report))
    kernel, rows, others = comparison
    if not kernel.reads_trees() and args.normalize is not False:
        kernel = stk.NormalizedKernel(kernel)  # so that --min means the same for any number of columns
    similarities, positions = kernel.nearest(rows.examples, others.examples if args.other else None, args.k)
    pairs = [
        _Pair(row, int(positions[row, place]), round(float(similarities[row, place]), 6))
        for row, place in np.argwhere(similarities >= args.min - _ROUNDING).tolist()
    ]
    if args.report:
        _write_report(args, comparison, pairs)

    def cells(pair: _Pair) -> dict[str, object]:
        texts = (rows.text(pair.row), others.text(pair.neighbour))
        return dict(zip(_COLUMNS, (pair.row + 1, pair.neighbour + 1, pair.similarity, *texts), strict=True))

    with row_output(args.out, as_json=args.json, names=_COLUMNS) as writer:
        writer.write(map(cells, pairs))


def _write_report(args: Namespace, comparison: matrices.Comparison, pairs: list[_Pair]) -> None:
    kernel, rows, others = comparison
    if rows is others:  # two examples that are each other's neighbours are shown once
        similarities = {(min(row, neighbour), max(row, neighbour)): value for row, neighbour, value in pairs}
        pairs = [_Pair(*positions, value) for positions, value in similarities.items()]
    facts = {"Compared": " with ".join(filter(None, (args.data, args.other))), "Kernel": repr(kernel)}
    if args.identifiers == "mask":
        facts["Identifiers"] = "masked, so trees that differ only in them are the same"
    listed = [(pair.similarity, rows.listings[pair.row], others.listings[pair.neighbour]) for pair in pairs]
    write_pairs(args.report, listed, facts)
