"""stk predict, stk parse and stk explain: an answer for each input."""

import json
import os
import re
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

from stk.cli import options
from stk.cqa.layouts import PAIR, TOPIC
from stk.cqa.reading import forum_records, record_pair, record_question
from stk.formats.reading import file_records, holds_trees, record_tree
from stk.formats.semeval import scorer_line
from stk.io.columns import PLAIN, Layout
from stk.io.records import Record
from stk.io.streams import STANDARD_INPUT, RowWriter, as_they_arrive, in_batches, standard_input_lines, text_output
from stk.io.tables import with_columns
from stk.io.text import check_writable, format_suffix, read_lines
from stk.io.workbooks import workbook_and_sheet

_BATCH = 8192
_FILE_NAME = re.compile(r"[^\s?？]*|[^?]*\.[A-Za-z]{2,6}")
_LAYOUTS = {"QuestionRanker": PAIR, "TopicClassifier": TOPIC}


def _is_file_name(name: str) -> bool:
    is_words = not name.isascii() and not re.search(r"[./\\]", name)  # Chinese has no spaces
    return os.path.exists(name) or bool(workbook_and_sheet(name) or (_FILE_NAME.fullmatch(name) and not is_words))  # noqa: PTH110


def _argument_records(texts: list[str], layout: Layout) -> list[Record]:
    if layout is not PAIR:
        return [Record(n, text, None, {"text": text}) for n, text in enumerate(texts, 1)]
    if len(texts) < 2:
        raise ValueError("a ranker compares questions; give a new one and then its candidates, or a file of pairs")
    rows = [{"new": texts[0], "related": text} for text in texts[1:]]
    return [Record(n, texts[0], None, row, "new", row) for n, row in enumerate(rows, 1)]


def _batches(args: Namespace, layout: Layout = PLAIN) -> Iterator[tuple[str, list[Record]]]:
    if args.out:
        check_writable(args.out, inputs=[getattr(args, "model", None), *args.inputs])
    names, columns = args.inputs or ["-"], options.columns(args, layout)
    if not any(map(_is_file_name, names)):
        yield "the command line", _argument_records(names, layout)
        return
    for name in names:
        if name == "-":
            records = forum_records(standard_input_lines(args.encoding), STANDARD_INPUT, columns, 1)
            yield from ((STANDARD_INPUT, batch) for batch in as_they_arrive(records, _BATCH))
            continue
        if layout is PLAIN:
            records = file_records(name, columns, args.encoding)
        else:
            records = forum_records(read_lines(name, args.encoding, columns.input_keys), name, columns)
        yield from ((name, batch) for batch in in_batches(records, _BATCH))


def _delimiter(args: Namespace) -> str | None:
    return options.delimiter(args, args.out or "".join(args.inputs[:1]))


def _inputs(model: Any, records: list[Record], source: str) -> list[Any]:
    if len(records) > 1 or model.reads_trees or "tree" in records[0].fields:  # a question may be in brackets
        options.check_input_kind(model, holds_trees(records), source)
    read = {"QuestionRanker": record_pair, "TopicClassifier": record_question, "TreeKernelSVC": record_tree}
    return [read[model.kind](record, source) if model.kind in read else record.input for record in records]


def _answer(labels: list[Any], confidences: list[float], calibrated: bool) -> dict[str, Any]:
    answer: dict[str, Any] = {}
    for place, (label, confidence) in enumerate(zip(labels, confidences, strict=True), 1):
        suffix = f"_{place}" if place > 1 else ""
        answer |= {f"predicted{suffix}": label, f"confidence{suffix}": round(confidence, 4) if calibrated else None}
    return answer


def _answers(model: Any, inputs: list[Any], top: int) -> list[dict[str, Any]]:
    labels, confidences = (part.tolist() for part in model.rank(inputs, top))
    answers = list(map(partial(_answer, calibrated=model.calibrate), labels, confidences))
    if model.kind == "QuestionRanker":
        for answer, (label, *_), (confidence, *_) in zip(answers, labels, confidences, strict=True):
            answer["score"] = round(confidence if label == model.classes_[1] else 1 - confidence, 6)
    return answers


def predict(args: Namespace) -> None:
    model = options.model(args, args.model)
    if args.semeval and model.kind != "QuestionRanker":
        raise ValueError(f"--semeval is for a model of `stk train-ranker`, and {args.model} is not one; leave it out")
    with text_output(args.out) as stream:
        writer = RowWriter(stream, _delimiter(args))
        for source, records in _batches(args, _LAYOUTS.get(model.kind, PLAIN)):
            inputs = _inputs(model, records, source)
            if args.semeval:
                print(*map(scorer_line, inputs, model.decision_function(inputs).tolist()), sep="\n", file=stream)
            else:
                writer.write(
                    map(with_columns, (record.fields for record in records), _answers(model, inputs, args.top))
                )


def parse(args: Namespace) -> None:
    parser, delimiter = options.parser(args), _delimiter(args)
    wants_table = delimiter is None or format_suffix(args.out or "") in (".csv", ".tsv")
    with text_output(args.out) as stream:
        writer = RowWriter(stream, delimiter)
        for source, records in _batches(args):
            if (len(records) > 1 or not records[0].input) and holds_trees(records):
                raise ValueError(f"{source} holds trees already; give it to `stk train` or `stk gram` as it is")
            trees = map(str, parser.parse([record.input for record in records]))
            if wants_table or len(records[0].fields) > 1:
                writer.write(record.with_tree(tree) for record, tree in zip(records, trees, strict=True))
            else:
                print(*trees, sep="\n", file=stream, flush=True)


def explain(args: Namespace) -> None:
    model = options.model(args, args.model)
    if not hasattr(model, "explain"):
        raise ValueError(f"only models of `stk train` have explanations, and {args.model} holds a {model.kind}")
    label = {str(name): name for name in model.classes_.tolist()}.get(args.label, args.label)
    explanation = model.explain(args.question, label, args.top)
    print(json.dumps(explanation.as_json(), indent=2) if args.json else explanation)
