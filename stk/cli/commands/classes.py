"""stk classes: word lists grown from seeds."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from stk.classify.seeds import propose_seeds
from stk.cli import options
from stk.formats.readers import TEXTS
from stk.lexicon.classes import load_classes
from stk.lexicon.growing import grow_classes, write_classes
from stk.lexicon.vectors import english_vectors, load_vectors

_WORDS_SHOWN = 12  # of each class


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    command.add_argument("data", nargs="?", metavar="DATA", help="labelled questions, or a folder of seed lists")
    command.add_argument("--seed", action="append", metavar="NAME=WORD,WORD", help="a class and its seeds; repeat it")
    command.add_argument("--out", required=True, metavar="FOLDER", help="the new folder, for stk train --classes")
    command.add_argument("--source", choices=["wordnet", "vectors"], help="(default: wordnet, unless --vectors)")
    command.add_argument("--vectors", metavar="FILE", help="word vectors of your own")
    command.add_argument("--size", type=options.positive, metavar="N", help="the most words to grow a class to")
    options.add_level(command, "fine")
    options.add_reading(command)


def run(args: Namespace) -> None:
    """Write the folder of lists, and show how each begins."""
    if bool(args.data) == bool(args.seed):
        raise ValueError("the seeds come from DATA or from --seed; give one of the two")
    options.check_outputs(args, args.out, folders=True)
    is_english = options.parser(args).language() == "en"
    vectors = _vectors(args, is_english)
    lists = grow_classes(_seeds(args, is_english), vectors, args.size, is_english)
    write_classes(args.out, lists)
    if args.json:
        print(json.dumps(lists, indent=2))
        return
    for name, words in lists.items():
        shown = words if len(words) <= _WORDS_SHOWN else [*words[:_WORDS_SHOWN], "..."]
        print(f"{name} ({len(words)}): {', '.join(shown)}")
    print(f"Train with them: stk train DATA --classes {args.out}")


def _vectors(args: Namespace, is_english: bool) -> Any:
    """The vectors to find words by, or None for WordNet."""
    if args.vectors and args.source == "wordnet":
        raise ValueError("--vectors has no use with --source wordnet; leave one of them out")
    if args.vectors:
        return load_vectors(args.vectors)
    if not is_english:
        raise ValueError("WordNet and the shipped vectors are English; give vectors of your own with --vectors")
    return english_vectors() if args.source == "vectors" else None


def _seeds(args: Namespace, is_english: bool) -> dict[str, list[str]]:
    if args.seed:
        return _named_seeds(args.seed)
    if Path(args.data).is_dir():
        lists = load_classes(args.data).lists
        return {name: [line for line in lines if line and not line.startswith("#")] for name, lines in lists.items()}
    if not is_english:
        raise ValueError("classes can be proposed only from English questions; give seeds with --seed")
    data = TEXTS.labelled([args.data], options.reading(args)).at_level(args.labels or "fine")
    return propose_seeds(options.parser(args).analyse(data.inputs), data.labels)


def _named_seeds(arguments: list[str]) -> dict[str, list[str]]:
    seeds: dict[str, list[str]] = {}
    for argument in arguments:
        name, _, words = argument.partition("=")
        if not (name.strip() and words.strip(", ")):
            raise ValueError(f"--seed {argument!r} needs a name and words, as in --seed fruit=apple,pear,plum")
        seeds.setdefault(name.strip(), []).extend(words.replace(",", " ").split())
    return seeds
