"""stk predict: a saved model's answer for each input."""

from argparse import ArgumentParser, Namespace

from stk.cli import options
from stk.cli.inputs import input_batches
from stk.io.row_writing import row_output
from stk.io.tables import with_columns

_USUAL_SHARE = 0.95


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    options.add_model(command)
    options.add_rows(command)
    command.add_argument("--top", type=options.positive, default=1, metavar="K", help="give the K likeliest labels")
    command.add_argument("--abstain", action="store_true", help="give no label to an input that is unlike any class")
    command.add_argument(
        "--share", type=float, metavar="X", help=f"abstain so that this share of real inputs pass ({_USUAL_SHARE})"
    )
    command.add_argument("--semeval", action="store_true", help="for a ranker, write the official scorer's format")


def run(args: Namespace) -> None:
    """Write each input's row with the model's columns added."""
    options.check_outputs(args, args.out)
    model = options.model(args, args.model, needs="answers", advice="search it with `stk similar`")
    share = _USUAL_SHARE if args.abstain and args.share is None else args.share
    batches = input_batches(args.inputs, model.reader, options.reading(args), reply_to_errors=args.json)
    with row_output(args.out, as_json=args.json, like=next(iter(args.inputs), None)) as writer:
        for batch in batches:
            if args.semeval:
                writer.stream.writelines(f"{line}\n" for line in model.scorer_lines(batch.inputs))
                continue
            answers = model.answers(batch.inputs, args.top, share) if batch.inputs else []
            rows = (with_columns(record.fields, answer) for record, answer in zip(batch.records, answers, strict=True))
            writer.write(batch.replies(rows))
