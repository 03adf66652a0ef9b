"""stk index: build an index of a forum's archive, or change one."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import stk
from stk.cli import options
from stk.cqa.reading import EXAMPLE_FORUM
from stk.formats.stack_exchange import is_dump
from stk.io.compression import SUFFIXES


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    command.add_argument(
        "data", nargs="*", metavar="ARCHIVE", help="a table of threads, or a Stack Exchange dump (default: an example)"
    )
    command.add_argument("--out", metavar="INDEX", help="(default: the archive's name with .index.stk, in this folder)")
    command.add_argument(
        "--add", metavar="INDEX", help="add the questions to this index; an edit replaces its old text"
    )
    command.add_argument(
        "--remove",
        nargs="+",
        action="extend",
        metavar="ID",
        help="as in `stk index INDEX --remove 12 17`; a question with no id is named by its title",
    )
    command.add_argument("--ranker", metavar="MODEL", help="re-rank with a model of `stk train-ranker`")
    command.add_argument("--encoder", metavar="NAME", help="also search with a sentence-transformers model")
    options.add_reading(command)


def run(args: Namespace) -> None:
    """Write the index."""
    changed = _index_to_change(args)
    if not changed and not args.data:
        args.data = [str(EXAMPLE_FORUM)]
    out = args.out or changed or _default_name(args.data[0])
    options.check_outputs(args, out)
    questions = stk.read_threads(*args.data, columns=_named_columns(args), encoding=args.encoding, format=args.format)

    if changed:
        with _turn_at(out):
            index = options.model(args, changed, needs="search", advice="make an index with `stk index`")
            if args.encoder and not index.describe()["encoder"]:
                raise ValueError(f"{changed} has no encoder; leave out --encoder, or build the index again with it")
            n_before = index.n_questions
            n_removed = n_before - index.remove(args.remove or []).n_questions
            index.add(questions).save(out)
    else:
        ranker = _ranker(args)
        index = stk.QuestionIndex(ranker, encoder=args.encoder).fit(questions)
        n_before = 0
        n_removed = 0
        with _turn_at(out):
            index.save(out)

    summary = {
        "read": len(questions),
        "answered": sum(bool(question.answers) for question in questions),
        "linked": sum(bool(question.duplicate_of or question.linked_to) for question in questions),
        "known": max(n_before - n_removed + len(questions) - index.n_questions, 0),
        "removed": n_removed,
        "indexed": index.n_questions,
        "saved_as": out,
    }
    print(json.dumps(summary) if args.json else _as_text(summary))


def _index_to_change(args: Namespace) -> str | None:
    """That of --add; or with --remove alone, the argument, which is then taken out of the archives."""
    if (args.add or args.remove) and args.ranker:
        raise ValueError("--add and --remove keep the index's ranker; leave out --ranker, or build the index again")
    if args.add and not (args.data or args.remove):
        raise ValueError(f"--add needs a file of questions, as in: stk index new.csv --add {args.add}")
    if args.add or not args.remove:
        return args.add
    if len(args.data) != 1:
        raise ValueError("--remove changes one index, named before it, as in: stk index forum.index.stk --remove 12 17")
    return args.data.pop()


def _default_name(archive: str) -> str:
    """A dump is named after its folder, since every site's file is Posts.xml."""
    path = Path(archive).absolute()
    if is_dump(path):
        name = (path if path.is_dir() else path.parent).resolve().name
    else:
        uncompressed = path.with_suffix("") if path.suffix.lower() in SUFFIXES else path
        name = uncompressed.stem
    return f"{name}.index.stk"


def _named_columns(args: Namespace) -> dict[str, str]:
    title = {"title": args.column} if args.column else {}
    return title | (args.columns or {})


def _ranker(args: Namespace) -> Any:
    if not args.ranker:
        return None
    return options.model(args, args.ranker, needs="rerank", advice="make a ranker with `stk train-ranker`")


def _turn_at(out: str) -> AbstractContextManager[Any]:
    """Wait until no other command is changing this file, or the later one would undo the earlier one's work."""
    from filelock import FileLock

    path = Path(out).resolve()
    return FileLock(path.with_name(f".{path.name}.lock")) if path.is_file() else nullcontext()


def _as_text(summary: dict[str, Any]) -> str:
    sentences = []
    if summary["removed"]:
        sentences.append(f"Removed {summary['removed']:,}.")
    if summary["read"]:
        sentences.append(f"Read {summary['read']:,} questions, {summary['answered']:,} with answers.")
    if summary["known"]:
        sentences.append(f"{summary['known']:,} were in the index already, or replaced a question with the same id.")
    sentences.append(f"{summary['saved_as']} now holds {summary['indexed']:,}.")
    name = shlex.quote(summary["saved_as"])
    lines = [" ".join(sentences), f'Search it with: stk similar {name} "your question"']
    if summary["linked"]:
        lines.append(f"Measure it on the questions that link to others with: stk evaluate {name}")
    return "\n".join(lines)
