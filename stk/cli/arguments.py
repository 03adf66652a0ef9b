"""Every command's arguments."""

import argparse
from typing import Any

KERNELS = {
    "semantic": "SemanticTreeKernel",
    "subset": "SubsetTreeKernel",
    "subtree": "SubtreeKernel",
    "partial": "PartialTreeKernel",
    "smoothed": "SmoothedPartialTreeKernel",
}
KERNEL_NUMBERS = {
    "lam": "decay with a fragment's size",
    "mu": "decay with depth",
    "sigma": "weight of ending a fragment early",
    "gamma": "weight of word similarity",
    "kappa": "similarity within a semantic class",
    "alpha": "similarity of WordNet synonyms",
    "beta": "similarity of a word and its hypernym",
    "terminal_factor": "weight of a pair of leaves in the partial-tree kernels",
}
_FORMATS = "a UIUC label file, or CSV, TSV or JSON Lines of text or trees"


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _command(commands: Any, name: str, module: str, summary: str) -> argparse.ArgumentParser:
    command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
    command.set_defaults(module=module)
    command.add_argument("--json", action="store_true", help="print JSON")
    command.add_argument("--jobs", type=int, default=-1, metavar="N", help="cores to use (default: all)")
    command.add_argument("--parser", metavar="NAME", help="bundled (the default), stanza:LANGUAGE or spacy:NAME")
    return command


def _add_reading(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading files")
    group.add_argument("--column", metavar="NAME", help="the column of texts or trees, or one tree of a KeLP line")
    group.add_argument("--label-column", metavar="NAME", help="the column of labels")
    group.add_argument("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")


def _add_kernel(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("the tree kernel")
    group.add_argument("--kernel", choices=KERNELS, default="semantic", help="(default: semantic)")
    for name, meaning in KERNEL_NUMBERS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="X", help=meaning)
    group.add_argument("--leaves", action=argparse.BooleanOptionalAction, help="count pairs of leaves by themselves")
    group.add_argument("--classes", metavar="FOLDER", help="word lists of your own")
    group.add_argument("--vectors", metavar="FILE", help="word vectors of your own")


def _add_level(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument(
        "--labels", choices=["coarse", "fine"], help=f"cut labels at the colon, or keep them whole (default: {default})"
    )


def _add_train(commands: Any) -> None:
    train = _command(commands, "train", "training", "train a classifier and report its accuracy")
    train.add_argument("data", nargs="?", metavar="DATA", help=f"{_FORMATS} (default: the UIUC questions)")
    train.add_argument("--test", metavar="DATA", help="score on this file, not by cross-validation")
    train.add_argument("--out", metavar="MODEL", help="save the model")
    train.add_argument(
        "--features", metavar="LIST", help="from classes,wordnet,ne,ngrams,head,vectors; or none (default: all)"
    )
    train.add_argument("--encoder", metavar="NAME", help="add a frozen sentence-transformers model")
    _add_level(train, "coarse for UIUC's labels, else fine")
    train.add_argument("-C", "--C", type=float, default=10.0, help="the cost of a training error (default: 10)")
    train.add_argument("--heads", action="store_true", help="keep only the head word of each noun chunk")
    train.add_argument("--tune", action="store_true", help="search kernel parameters, weights and C")
    train.add_argument("--folds", type=_positive, default=5, metavar="K", help="of cross-validation (default: 5)")
    train.add_argument("--report", metavar="FILE.html", help="write a page of scores and errors")
    _add_kernel(train)
    _add_reading(train)


def _add_model_commands(commands: Any) -> None:
    predict = _command(commands, "predict", "rows", "label questions or trees with a saved model")
    evaluate = _command(commands, "evaluate", "training", "score a saved model on labelled data")
    explain = _command(commands, "explain", "rows", "show why a saved model labels a question as it does")
    for command in (predict, evaluate, explain):
        command.add_argument("model", metavar="MODEL")
    predict.add_argument("--top", type=_positive, default=1, metavar="K", help="give the K likeliest labels")
    _add_rows(predict)
    evaluate.add_argument("data", metavar="DATA", help=_FORMATS)
    _add_level(evaluate, "as the model's")
    evaluate.add_argument("--report", metavar="FILE.html", help="write a page of scores and errors")
    _add_reading(evaluate)
    explain.add_argument("question", metavar="QUESTION", help="or a bracketed tree, for a model of trees")
    explain.add_argument("--label", help="the class to explain (default: the predicted one)")
    explain.add_argument("--top", type=_positive, default=8, metavar="K", help="fragments and examples to list")


def _add_rows(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="a file, or questions in quotation marks (default: standard input)"
    )
    command.add_argument("--out", metavar="FILE", help="write .tsv, .csv or .jsonl, not to standard output")
    _add_reading(command)


def _add_gram(commands: Any) -> None:
    gram = _command(commands, "gram", "matrices", "write the kernel matrix of trees, or of texts once parsed")
    gram.add_argument("rows", metavar="DATA", help="Penn brackets, CoNLL-U, a table, or an SVM-Light-TK or KeLP file")
    gram.add_argument("columns", nargs="?", metavar="OTHER", help="the columns (default: DATA again)")
    gram.add_argument("--out", metavar="FILE", help="write .npy, .tsv or .csv, not to standard output")
    gram.add_argument("--features", metavar="LIST", help="from classes,wordnet; or none (default: both)")
    gram.add_argument("--normalize", action=argparse.BooleanOptionalAction, help="(default: normalise)")
    gram.add_argument("--strip", action="store_true", help="remove traces and function tags")
    gram.add_argument("--shape", choices=["relation", "word"], default="relation", help="the centre of CoNLL-U trees")
    _add_kernel(gram)
    _add_reading(gram)


def _add_classes(commands: Any) -> None:
    classes = _command(commands, "classes", "word_lists", "grow word lists from seeds or from labelled questions")
    source = classes.add_mutually_exclusive_group(required=True)
    source.add_argument("data", nargs="?", metavar="DATA", help="labelled questions, or a folder of seed lists")
    source.add_argument("--seed", action="append", metavar="NAME=WORD,WORD", help="a class and its seeds; repeat it")
    classes.add_argument("--out", required=True, metavar="FOLDER", help="the new folder, for stk train --classes")
    classes.add_argument("--source", choices=["wordnet", "vectors"], help="(default: wordnet, unless --vectors)")
    classes.add_argument("--vectors", metavar="FILE", help="word vectors of your own")
    classes.add_argument("--size", type=_positive, metavar="N", help="the most words to grow a class to")
    _add_level(classes, "fine")
    _add_reading(classes)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="stk", description="Tree kernels and question classification.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_train(commands)
    _add_model_commands(commands)
    _add_rows(_command(commands, "parse", "rows", "turn texts into trees"))
    _add_gram(commands)
    _add_classes(commands)
    return parser
