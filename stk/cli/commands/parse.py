"""stk parse: the tree of each text."""

from argparse import ArgumentParser, Namespace

from stk.cli import options
from stk.cli.inputs import input_batches
from stk.formats.readers import TEXTS
from stk.io.row_writing import row_output
from stk.io.text import format_suffix


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    options.add_rows(command)


def run(args: Namespace) -> None:
    """Write a tree a line, or each row of a table with a tree in place of its text."""
    options.check_outputs(args, args.out)
    parser = options.parser(args)
    batches = input_batches(args.inputs, TEXTS, options.reading(args), reply_to_errors=args.json)
    with row_output(args.out, as_json=args.json, like=next(iter(args.inputs), None)) as writer:
        wants_table = writer.delimiter is None or format_suffix(args.out or "") in (".csv", ".tsv")
        for batch in batches:
            trees = [str(tree) for tree in parser.parse(batch.inputs)]
            if wants_table or any(len(record.fields) > 1 for record in batch.records):
                rows = (record.with_tree(tree) for record, tree in zip(batch.records, trees, strict=True))
                writer.write(batch.replies(rows))
            else:
                writer.stream.writelines(f"{tree}\n" for tree in trees)
                writer.stream.flush()
