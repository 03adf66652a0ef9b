"""stk index and stk similar."""

import json
import re
import textwrap
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from stk.cli import options
from stk.cqa.layouts import THREAD
from stk.cqa.reading import EXAMPLE_FORUM, read_threads
from stk.cqa.search.index import QuestionIndex, Similar
from stk.io.streams import standard_input_lines
from stk.io.text import check_writable

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # in a stranger's post, these could drive the terminal


def index(args: Namespace) -> None:
    if args.add and (args.ranker or args.encoder or not args.data):
        raise ValueError(
            "--add takes a file of questions, and keeps the index's ranker and encoder; give only those two"
        )
    paths = args.data or [EXAMPLE_FORUM]
    out = args.out or args.add or Path(paths[0]).name.partition(".")[0] + ".index.stk"
    check_writable(out, inputs=(*paths, args.ranker))
    questions = read_threads(*paths, **options.reading(args, THREAD))
    if args.add:
        built = options.model(args, args.add, index=True).add(questions)
    else:
        built = QuestionIndex(args.ranker and options.model(args, args.ranker), encoder=args.encoder).fit(questions)
    built.save(out)
    answered = sum(bool(question.answers) for question in questions)
    if args.json:
        print(json.dumps({"read": len(questions), "answered": answered, "indexed": built.n_questions, "saved_as": out}))
    else:
        print(f"Read {len(questions):,} questions, {answered:,} with answers. {out} now holds {built.n_questions:,}.")
        print(f'Search it with: stk similar {out} "your question"')


def _line(text: str, indent: str) -> str:
    words = " ".join(_CONTROLS.sub(" ", text).split())
    return textwrap.fill(words, 110, initial_indent=indent, subsequent_indent=" " * len(indent), max_lines=4)


def _as_text(found: list[Similar], answers: int) -> str:
    blocks = []
    for question, score in found:
        lines = [_line(question.title + f" [{question.id}]" * bool(question.id), f"{score:.2f}  ")]
        lines += [_line(question.description, " " * 6), *(_line(a, "      > ") for a in question.answers[:answers])]
        if len(question.answers) > answers:
            lines.append(f"      and {len(question.answers) - answers} more answers")
        blocks.append("\n".join(filter(None, lines)) + "\n")
    return "\n".join(blocks) or "No question in the index shares a word with this one.\n"


def similar(args: Namespace) -> None:
    searched = options.model(args, args.model, index=True)
    titles = filter(None, map(str.strip, standard_input_lines(None))) if args.question is None else [args.question]
    for title in titles:
        found = searched.search((title, args.description), args.top)
        rows = [{"score": round(score, 6), **asdict(question)} for question, score in found]
        print(json.dumps(rows, ensure_ascii=False) if args.json else _as_text(found, args.answers), flush=True)
