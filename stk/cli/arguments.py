"""Every command's arguments."""

import argparse
import re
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
_FORMATS = "a UIUC label file, or CSV, TSV, Excel or JSON Lines of text or trees"


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _named_parts(text: str) -> dict[str, str]:
    pairs = [item.partition("=") for item in re.split(r",(?=\s*\w+\s*=)", text)]
    if not all(part.strip() and name.strip() for part, _, name in pairs):
        raise argparse.ArgumentTypeError(f"expected PART=NAME, as in title=Subject,description=Text, not {text!r}")
    return {part.strip().lower(): name.strip() for part, _, name in pairs}


def _command(commands: Any, name: str, module: str, summary: str) -> argparse.ArgumentParser:
    command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
    command.set_defaults(module=module)
    command.add_argument("--json", action="store_true", help="print JSON")
    command.add_argument("--jobs", type=int, default=-1, metavar="N", help="cores to use (default: all)")
    command.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
    command.add_argument("--parser", metavar="NAME", help="bundled (the default), stanza:LANGUAGE or spacy:NAME")
    return command


def _add_reading(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading files")
    group.add_argument("--column", metavar="NAME", help="the column of texts or trees, or one tree of a KeLP line")
    group.add_argument("--label-column", metavar="NAME", help="the column of labels")
    group.add_argument(
        "--columns", dest="parts", type=_named_parts, metavar="PART=NAME,...", help="other columns, as in title=Subject"
    )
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


def _add_training(command: argparse.ArgumentParser) -> None:
    command.add_argument("--test", metavar="DATA", help="score on this file, not by cross-validation")
    command.add_argument("--out", metavar="MODEL", help="save the model")
    command.add_argument("--encoder", metavar="NAME", help="add a frozen sentence-transformers model")
    command.add_argument("--folds", type=_positive, default=5, metavar="K", help="of cross-validation (default: 5)")
    command.add_argument("--report", metavar="FILE.html", help="write a page of scores and errors")


def _add_train(commands: Any) -> None:
    train = _command(commands, "train", "training", "train a classifier and report its accuracy")
    train.add_argument("data", nargs="?", metavar="DATA", help=f"{_FORMATS} (default: the UIUC questions)")
    _add_training(train)
    train.add_argument(
        "--features", metavar="LIST", help="from classes,wordnet,ne,ngrams,head,vectors; or none (default: all)"
    )
    _add_level(train, "coarse for UIUC's labels, else fine")
    train.add_argument("-C", "--C", type=float, default=10.0, help="the cost of a training error (default: 10)")
    train.add_argument("--heads", action="store_true", help="keep only the head word of each noun chunk")
    train.add_argument("--tune", action="store_true", help="search kernel parameters, weights and C")
    train.add_argument(
        "--landmarks", type=_positive, metavar="N", help="approximate the kernel (default: only if memory is short)"
    )
    _add_kernel(train)
    _add_reading(train)


def _add_forum_training(command: argparse.ArgumentParser, features: str) -> None:
    _add_training(command)
    command.add_argument("--features", metavar="LIST", help=features)
    command.add_argument("--vectors", metavar="FILE", help="word vectors of your own")
    command.add_argument("--answer-types", metavar="MODEL", help="a model of `stk train`, for that feature")
    command.add_argument("-C", "--C", type=float, help="the cost of a training error in the linear model")
    command.add_argument("--epochs", type=_positive, metavar="N", help="the most to train a network (default: 20)")
    command.add_argument("--seed", dest="random_state", type=int, metavar="N", help="(default: 0)")


def _add_forum_commands(commands: Any) -> None:
    ranker = _command(commands, "train-ranker", "training", "train a ranker of similar forum questions")
    ranker.add_argument(
        "data", nargs="*", metavar="PAIRS", help="tables, JSON Lines or SemEval XML (default: an example)"
    )
    _add_forum_training(
        ranker,
        "from overlap,question_words,alignment,category (or paper),wording,trees,answer_types,rank; all; or none",
    )
    ranker.add_argument("--cnn-weight", type=float, metavar="X", help="the CNN's share of the score, from 0 to 1")
    ranker.add_argument("--dev", metavar="PAIRS", help="choose the CNN's epoch on these; with no --test, score on them")
    ranker.add_argument("--archive", metavar="FILE", help="more of the forum's threads, to learn its words from")

    topics = _command(commands, "train-topics", "training", "train a classifier of forum questions by topic")
    topics.add_argument(
        "data", nargs="*", metavar="DATA", help="titles, descriptions and categories (default: an example)"
    )
    _add_forum_training(topics, "from ngrams,vectors,answer_types; or none")
    topics.add_argument(
        "--architecture",
        metavar="NAME",
        help="svm (the default), maxent, hybrid, cnn, lstm, bilstm, cnn-lstm, cnn-bilstm",
    )

    index = _command(commands, "index", "searching", "index a forum's archive for `stk similar`")
    index.add_argument("data", nargs="*", metavar="ARCHIVE", help="questions with their answers (default: an example)")
    index.add_argument("--out", metavar="INDEX", help="(default: the archive's name with .index.stk, in this folder)")
    index.add_argument("--add", metavar="INDEX", help="add the questions to this index")
    index.add_argument("--ranker", metavar="MODEL", help="re-rank with a model of `stk train-ranker`")
    index.add_argument("--encoder", metavar="NAME", help="also retrieve with a sentence-transformers model")
    for command in (ranker, topics, index):
        _add_reading(command)

    similar = _command(commands, "similar", "searching", "find the questions that a forum has already answered")
    similar.add_argument("model", metavar="INDEX")
    similar.add_argument("question", nargs="?", metavar="QUESTION", help="(default: each line of standard input)")
    similar.add_argument("description", nargs="?", default="", metavar="DESCRIPTION")
    similar.add_argument("--top", type=_positive, default=5, metavar="K", help="questions to show (default: 5)")
    similar.add_argument("--answers", type=_positive, default=3, metavar="K", help="of each, in text (default: 3)")


def _add_model_commands(commands: Any) -> None:
    predict = _command(commands, "predict", "rows", "label questions, pairs or trees with a saved model")
    evaluate = _command(commands, "evaluate", "training", "score a saved model on labelled data")
    explain = _command(commands, "explain", "rows", "show why a saved model labels a question as it does")
    for command in (predict, evaluate, explain):
        command.add_argument("model", metavar="MODEL")
    predict.add_argument("--top", type=_positive, default=1, metavar="K", help="give the K likeliest labels")
    predict.add_argument("--semeval", action="store_true", help="for a ranker, write the official scorer's format")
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


def _add_matrix_commands(commands: Any) -> None:
    gram = _command(commands, "gram", "matrices", "write the kernel matrix of trees, or of texts once parsed")
    gram.add_argument("--out", metavar="FILE", help="write .npy or .zarr, which resume if stopped; or .tsv or .csv")
    gram.add_argument("--dtype", choices=["float64", "float32"], default="float64", help="(default: float64)")
    nearest = _command(commands, "nearest", "matrices", "list the most similar trees, sentences or Python functions")
    nearest.add_argument("--out", metavar="FILE", help="write .tsv, .csv or .jsonl, not to standard output")
    nearest.add_argument("-k", "--top", type=_positive, default=5, metavar="K", help="neighbours of each (default: 5)")
    nearest.add_argument("--min", type=float, default=0, metavar="X", help="leave out lower similarities")
    for command in (gram, nearest):
        command.add_argument("rows", metavar="DATA", help="trees in any format, texts, or a Python file or folder")
        command.add_argument("columns", nargs="?", metavar="OTHER", help="what to compare them with (default: DATA)")
        command.add_argument("--features", metavar="LIST", help="from classes,wordnet; or none (default: both)")
        command.add_argument("--normalize", action=argparse.BooleanOptionalAction, help="(default: normalise)")
        command.add_argument("--strip", action="store_true", help="remove traces and function tags")
        command.add_argument("--shape", choices=["relation", "word"], default="relation", help="of CoNLL-U trees")
        _add_kernel(command)
        _add_reading(command)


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
    parser = argparse.ArgumentParser(prog="stk", description="Tree kernels, and systems for question answering.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_train(commands)
    _add_model_commands(commands)
    _add_rows(_command(commands, "parse", "rows", "turn texts into trees"))
    _add_matrix_commands(commands)
    _add_forum_commands(commands)
    _add_classes(commands)
    return parser
