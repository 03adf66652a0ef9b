"""Builds and scores the bundled parser. resources/parser/README.md describes the data."""

import argparse
from pathlib import Path

import spacy
import torch

from . import constituency, entities, index, score, tagger, vectors
from .treebanks import Treebanks

STEPS = ["vectors", "tagger", "constituency", "index", "score"]


def main() -> None:
    options = argparse.ArgumentParser(prog="python -m scripts.bundled_parser", description=__doc__)
    options.add_argument("data", type=Path, help="the folder that holds treebanks/ and uiuc/")
    options.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "resources" / "parser")
    options.add_argument("--epochs", type=int, default=30)
    options.add_argument("--part", choices=["dev", "held_out"], default="held_out", help="the trees to score")
    args = options.parse_args()

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    treebanks = Treebanks(args.data)
    vector_file = args.out / "vectors.pt"
    args.out.mkdir(parents=True, exist_ok=True)
    if "vectors" in args.steps:
        vectors.build(vector_file)
    if "tagger" in args.steps:
        sentences = tagger.sentences_for_entities(treebanks)
        labels = dict(zip(map(tuple, sentences), entities.label(sentences), strict=True))
        spacy.util.fix_random_seed(0)
        tagger.train(treebanks, labels, vector_file, args.out / "tagger", args.epochs)
    if "constituency" in args.steps:
        spacy.util.fix_random_seed(0)  # seeds Python and torch too
        constituency.train(treebanks, vector_file, args.out / "constituency.pt", args.epochs)
        (args.out / "resources.json").write_text('{"en": {"lang_name": "English"}}\n')
    if "index" in args.steps:
        index.write(args.out)
    if "score" in args.steps:
        score.report(treebanks, args.out, args.part)


if __name__ == "__main__":
    main()
