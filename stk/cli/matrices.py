"""stk gram."""

import json
from argparse import Namespace

import numpy as np

from stk.classify.datasets import holds_trees
from stk.cli import options
from stk.io.streams import text_output
from stk.io.text import check_writable, format_suffix, replacing
from stk.trees.reading import record_tree, trees_or_records
from stk.trees.rewrites import strip_annotations
from stk.trees.tree import Tree


def _trees(args: Namespace, path: str) -> list[Tree]:
    trees = trees_or_records(path, options.columns(args), args.encoding, args.shape)
    if not isinstance(trees, list):
        records = list(trees)
        if holds_trees(records):
            trees = [record_tree(record, path) for record in records]
        else:
            trees = options.parser(args).parse([record.input for record in records])
    return [strip_annotations(tree) for tree in trees] if args.strip else trees


def gram(args: Namespace) -> None:
    if args.out:
        check_writable(args.out, inputs=(args.rows, args.columns))
    kernel, suffix = options.kernel(args, "features", "classes", "vectors", "normalize"), format_suffix(args.out or "")
    matrix = kernel.gram(_trees(args, args.rows), _trees(args, args.columns) if args.columns else None)
    if suffix == ".npy":
        with replacing(args.out) as file:
            np.save(file, matrix)
        return
    with text_output(args.out) as stream:
        if args.json or suffix == ".json":
            print(json.dumps(matrix.tolist()), file=stream)
        else:
            np.savetxt(stream, matrix, "%.17g", "," if suffix == ".csv" else "\t")
