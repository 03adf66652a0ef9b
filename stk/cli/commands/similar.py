"""stk similar: the questions of an index that are most like a new one."""

import json
import re
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import stk
from stk.cli import options
from stk.text.markup import plain_text, without_surrogates

if TYPE_CHECKING:
    from stk.cqa.search.index import QuestionIndex, Similar

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # in a stranger's post, these could drive the terminal
_WIDTH = 110
_MOST_LINES = 4  # of a description or an answer
_INDENT = " " * len("0.00  ")


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    options.add_model(command, "INDEX")
    command.add_argument("question", nargs="?", metavar="QUESTION", help="(default: each line of standard input)")
    command.add_argument("description", nargs="?", default="", metavar="DESCRIPTION")
    command.add_argument("--top", type=options.positive, default=5, metavar="K", help="questions to show (default: 5)")
    command.add_argument("--answers", type=options.positive, default=3, metavar="K", help="of each (default: 3)")
    options.add_reading(command)


def run(args: Namespace) -> None:
    """Print the matches of each question as soon as they are known."""
    index = options.model(args, args.model, needs="search", advice="make an index with `stk index`")
    for question in _questions(args):
        print(_reply(index, question, args), flush=True)


def _questions(args: Namespace) -> Iterator[Any]:
    """Each question, or an error object in the place of a line that is none."""
    from stk.cli.inputs import input_batches  # which --help need not wait for
    from stk.cqa.reading import THREADS

    if args.question is not None:
        yield stk.Question(args.question, args.description)
        return
    for batch in input_batches([], THREADS, options.reading(args), reply_to_errors=args.json):
        yield from batch.replies(batch.inputs)


def _reply(index: "QuestionIndex", question: Any, args: Namespace) -> str:
    if not isinstance(question, stk.Question):
        return json.dumps(question)
    found = index.search(question, args.top)
    if args.json:
        rows = [{"score": round(similar.score, 6), **vars(similar.question)} for similar in found]
        return without_surrogates(json.dumps(rows, ensure_ascii=False))
    blocks = [_as_text(similar, args.answers) for similar in found]
    return without_surrogates("\n".join(blocks)) or "No question in the index is like this one.\n"


def _paragraph(text: str, indent: str) -> str:
    words = " ".join(_CONTROLS.sub(" ", plain_text(text)).split())
    shown = words[: 2 * _WIDTH * _MOST_LINES]  # wrapping is slow
    return textwrap.fill(
        shown, _WIDTH, initial_indent=indent, subsequent_indent=" " * len(indent), max_lines=_MOST_LINES
    )


def _as_text(similar: "Similar", n_answers: int) -> str:
    question = similar.question
    heading = f"{question.title} [{question.id}]" if question.id else question.title
    paragraphs = [_paragraph(heading, f"{similar.score:.2f}  "), _paragraph(question.description, _INDENT)]
    paragraphs += [_paragraph(answer, f"{_INDENT}> ") for answer in question.answers[:n_answers]]
    if len(question.answers) > n_answers:
        paragraphs.append(f"{_INDENT}and {len(question.answers) - n_answers} more")
    return "\n".join(filter(None, paragraphs)) + "\n"
