"""stk similar: the questions of an index that are most like a new one."""

import json
import re
import textwrap
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from stk.cli import options
from stk.cqa.search.index import Similar
from stk.io.streams import standard_input_lines

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # in a stranger's post, these could drive the terminal


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    options.add_model(command, "INDEX")
    command.add_argument("question", nargs="?", metavar="QUESTION", help="(default: each line of standard input)")
    command.add_argument("description", nargs="?", default="", metavar="DESCRIPTION")
    command.add_argument("--top", type=options.positive, default=5, metavar="K", help="questions to show (default: 5)")
    command.add_argument("--answers", type=options.positive, default=3, metavar="K", help="of each (default: 3)")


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


def run(args: Namespace) -> None:
    searched = options.model(args, args.model, needs="search", advice="make an index with `stk index`")
    titles = filter(None, map(str.strip, standard_input_lines(None))) if args.question is None else [args.question]
    for title in titles:
        found = searched.search((title, args.description), args.top)
        rows = [{"score": round(score, 6), **asdict(question)} for question, score in found]
        print(json.dumps(rows, ensure_ascii=False) if args.json else _as_text(found, args.answers), flush=True)
