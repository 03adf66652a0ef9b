"""stk index: build an index of a forum's archive, or add to one."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

import stk
from stk.cli import options
from stk.resources import FOLDER


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    command.add_argument("data", nargs="*", metavar="ARCHIVE", help="questions and answers (default: an example)")
    command.add_argument("--out", metavar="INDEX", help="(default: the archive's name with .index.stk, in this folder)")
    command.add_argument("--add", metavar="INDEX", help="add the questions to this index")
    command.add_argument("--ranker", metavar="MODEL", help="re-rank with a model of `stk train-ranker`")
    command.add_argument("--encoder", metavar="NAME", help="also retrieve with a sentence-transformers model")
    options.add_reading(command)


def run(args: Namespace) -> None:
    """Write the index."""
    if args.add and (args.ranker or args.encoder or not args.data):
        raise ValueError("--add takes a file of questions, and keeps the index's ranker and encoder; give only those")
    paths = args.data or [FOLDER / "examples" / "forum.jsonl"]
    out = args.out or args.add or Path(paths[0]).name.partition(".")[0] + ".index.stk"
    options.check_outputs(args, out)
    questions = stk.read_threads(*paths, columns=args.columns, encoding=args.encoding)
    if args.add:
        built = options.model(args, args.add, needs="search", advice="make an index with `stk index`").add(questions)
    else:
        built = stk.QuestionIndex(args.ranker and stk.load(args.ranker), encoder=args.encoder).fit(questions)
    built.save(out)
    answered = sum(bool(question.answers) for question in questions)
    if args.json:
        print(json.dumps({"read": len(questions), "answered": answered, "indexed": built.n_questions, "saved_as": out}))
    else:
        print(f"Read {len(questions):,} questions, {answered:,} with answers. {out} now holds {built.n_questions:,}.")
        print(f'Search it with: stk similar {out} "your question"')
