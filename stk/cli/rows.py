"""stk predict, stk parse and stk explain: an answer for each input."""

import json
import os
import re
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

from stk.classify.datasets import file_records, holds_trees
from stk.cli import options
from stk.io.records import Record, read_records
from stk.io.streams import STANDARD_INPUT, RowWriter, as_they_arrive, standard_input_lines, text_output
from stk.io.tables import with_columns
from stk.io.text import check_writable, format_suffix
from stk.trees.reading import record_tree

_BATCH = 8192
_FILE_NAME = re.compile(r"[^\s?]*|[^?]*\.[A-Za-z]{2,6}")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def _batches(args: Namespace) -> Iterator[tuple[str, list[Record]]]:
    if args.out:
        check_writable(args.out, inputs=[getattr(args, "model", None), *args.inputs])
    names = args.inputs or ["-"]
    if not any(os.path.exists(name) or _FILE_NAME.fullmatch(name) for name in names):  # noqa: PTH110
        yield "the command line", [Record(n, text, None, {"text": text}) for n, text in enumerate(names, 1)]
        return
    for name in names:
        if name == "-":
            name, records = (
                STANDARD_INPUT,
                read_records(standard_input_lines(args.encoding), STANDARD_INPUT, options.columns(args), 1),
            )
        else:
            records = file_records(name, options.columns(args), args.encoding)
        yield from ((name, batch) for batch in as_they_arrive(records, _BATCH))


def _delimiter(args: Namespace) -> str | None:
    suffix = format_suffix(args.out or "".join(args.inputs[:1]))
    return None if args.json or suffix in _JSON_SUFFIXES else "," if suffix == ".csv" else "\t"


def _answer(labels: list[Any], confidences: list[float], calibrated: bool) -> dict[str, Any]:
    answer: dict[str, Any] = {}
    for place, (label, confidence) in enumerate(zip(labels, confidences, strict=True), 1):
        suffix = f"_{place}" if place > 1 else ""
        answer |= {f"predicted{suffix}": label, f"confidence{suffix}": round(confidence, 4) if calibrated else None}
    return answer


def predict(args: Namespace) -> None:
    model = options.model(args)
    with text_output(args.out) as stream:
        writer = RowWriter(stream, _delimiter(args))
        for source, records in _batches(args):
            if len(records) > 1 or model.reads_trees:  # one question in brackets is still a question
                options.check_input_kind(model, holds_trees(records), source)
            inputs = [record_tree(record, source) if model.reads_trees else record.input for record in records]
            labels, confidences = (part.tolist() for part in model.rank(inputs, args.top))
            answers = map(partial(_answer, calibrated=model.calibrate), labels, confidences)
            writer.write(map(with_columns, (record.fields for record in records), answers))


def parse(args: Namespace) -> None:
    parser, delimiter = options.parser(args), _delimiter(args)
    wants_table = delimiter is None or format_suffix(args.out or "") in (".csv", ".tsv")
    with text_output(args.out) as stream:
        writer = RowWriter(stream, delimiter)
        for source, records in _batches(args):
            if len(records) > 1 and holds_trees(records):
                raise ValueError(f"{source} holds trees already; give it to `stk train` or `stk gram` as it is")
            trees = map(str, parser.parse([record.input for record in records]))
            if wants_table or len(records[0].fields) > 1:
                writer.write(record.with_tree(tree) for record, tree in zip(records, trees, strict=True))
            else:
                print(*trees, sep="\n", file=stream, flush=True)


def explain(args: Namespace) -> None:
    model = options.model(args)
    label = {str(name): name for name in model.classes_.tolist()}.get(args.label, args.label)
    explanation = model.explain(args.question, label, args.top)
    print(json.dumps(explanation.as_json(), indent=2) if args.json else explanation)
