"""stk classes."""

import json
from argparse import Namespace
from pathlib import Path

from stk.classify.datasets import read_dataset
from stk.classify.seeds import propose_seeds
from stk.cli import options
from stk.lexicon.classes import load_classes
from stk.lexicon.growing import grow_classes, write_classes
from stk.lexicon.vectors import english_vectors, load_vectors
from stk.parsing.models import language


def _seeds(args: Namespace, is_english: bool) -> dict[str, list[str]]:
    if args.seed:
        seeds: dict[str, list[str]] = {}
        for seed in args.seed:
            name, _, words = seed.partition("=")
            if not (name.strip() and words.strip(", ")):
                raise ValueError(f"--seed {seed!r} needs a name and words, as in --seed fruit=apple,pear,plum")
            seeds.setdefault(name.strip(), []).extend(words.replace(",", " ").split())
        return seeds
    if Path(args.data).is_dir():
        return {name: [w for w in lines if w and w[0] != "#"] for name, lines in load_classes(args.data).lists.items()}
    data = read_dataset(args.data, options.columns(args), args.encoding).at_level(args.labels or "fine")
    if data.has_trees or not is_english:
        raise ValueError("classes can be proposed only from the text of English questions; give seeds with --seed")
    return propose_seeds(options.parser(args).analyse(data.inputs), data.labels)


def classes(args: Namespace) -> None:
    is_english = language(options.parser(args).model) == "en"
    if not args.vectors and not is_english:
        raise ValueError("WordNet and the shipped vectors are English; give vectors of your own with --vectors")
    if args.vectors and args.source == "wordnet":
        raise ValueError("--vectors has no use with --source wordnet; leave one of them out")
    vectors = load_vectors(args.vectors) if args.vectors else english_vectors() if args.source == "vectors" else None
    lists = grow_classes(_seeds(args, is_english), vectors, args.size, is_english)
    write_classes(args.out, lists)
    if args.json:
        print(json.dumps(lists, indent=2))
        return
    for name, words in lists.items():
        print(f"{name} ({len(words)}): {', '.join(words[:12])}{', ...' * (len(words) > 12)}")
    print(f"Train with them: stk train DATA --classes {args.out}")
