"""stk train-ranker: a ranker of similar forum questions, from labelled pairs or from an archive's links."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

import stk
from stk.cli import options
from stk.cli.training import FORUM_PARAMETERS, Training, add_forum_training
from stk.cqa.reading import EXAMPLE_FORUM, EXAMPLE_PAIRS
from stk.formats.dataset import Dataset
from stk.formats.stack_exchange import is_dump
from stk.utils.timing import timed


def add_arguments(command: ArgumentParser) -> None:
    """Add this command's arguments."""
    command.add_argument(
        "data",
        nargs="*",
        metavar="DATA",
        help="labelled pairs, or an archive with links between its questions (default: an example)",
    )
    add_forum_training(
        command,
        "from meaning,rank (the default),wording,trees,answer_types and overlap,question_words,alignment,category "
        "(or paper); all; or none",
    )
    command.add_argument("--cnn-weight", type=float, metavar="X", help="the CNN's share of the score, from 0 to 1")
    command.add_argument("--dev", metavar="DATA", help="choose the epoch on these; with no --test, score on them")
    command.add_argument("--archive", metavar="FILE", help="more of the forum's threads, to learn its words from")
    options.add_cutoff(command)


def run(args: Namespace) -> None:
    """Train, score and report."""
    options.check_outputs(args, args.out, args.report)
    model = stk.QuestionRanker(**options.given(args, *FORUM_PARAMETERS, "cnn_weight"), parser=options.parser(args))
    model = options.with_cutoff(args, model)
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        source = _Source(args, model.reader)
        data = source.training_set()
        dev = source.read([args.dev]) if args.dev else None
        test = source.read([args.test]) if args.test else None
    fit_arguments: dict[str, Any] = {"archive": source.archive}
    if dev:
        fit_arguments["dev"] = (dev.inputs, dev.labels)
    Training(model, data, test or dev, seconds, fit_arguments, "test set" if test else "dev set").run(args)


class _Source:
    """The command's files as labelled pairs. An archive's links become pairs through an index of that archive."""

    def __init__(self, args: Namespace, reader: Any) -> None:
        self._args = args
        self._reader = reader
        self._options = options.reading(args)
        self._index: Any = None
        self.archive = stk.read_threads(args.archive, encoding=args.encoding) if args.archive else []

    def training_set(self) -> Dataset:
        """The pairs of the command's arguments, or the embedded ones."""
        if self._args.data:
            return self.read(self._args.data)
        self.archive = self.archive or stk.read_threads(EXAMPLE_FORUM)
        example = self._reader.labelled([EXAMPLE_PAIRS], self._options)
        return replace(example, name="the embedded example forum (model-labelled)")

    def read(self, paths: list[str]) -> Dataset:
        """The pairs that these files hold, or else those of their links."""
        if any(map(is_dump, paths)):
            return self._pairs_of_links(paths, self._threads(paths))
        try:
            return self._reader.labelled(paths, self._options)
        except ValueError as error:
            fault_as_pairs = str(error)
        try:
            threads = self._threads(paths)
        except ValueError as error:
            is_another_fault = str(error) != fault_as_pairs
            raise ValueError(f"{fault_as_pairs}. As an archive: {error}" if is_another_fault else error) from None
        return self._pairs_of_links(paths, threads)

    def _threads(self, paths: list[str]) -> list[Any]:
        from stk.cqa.search.links import has_links

        args = self._args
        threads = stk.read_threads(*paths, columns=args.columns, encoding=args.encoding, format=args.format)
        if not has_links(threads):
            raise ValueError(
                f"no question of {paths[0]} links to another, which takes the columns id and duplicate_of, or a "
                "Stack Exchange dump with its PostLinks.xml"
            )
        return threads

    def _pairs_of_links(self, paths: list[str], threads: list[Any]) -> Dataset:
        """The first archive is indexed. The questions of a later one are searched for in it."""
        if self._index is None:
            self.archive = threads + self.archive
            self._index = stk.QuestionIndex(encoder=self._args.encoder).fit(self.archive)
        pairs, relevant = self._index.training_pairs(threads)
        if not relevant.any():
            raise ValueError(
                f"the index finds none of the questions that {paths[0]} links to, so there is nothing to rank; "
                "check that its ids are the archive's"
            )
        return Dataset(f"the links of {', '.join(paths)}", pairs, relevant.tolist())
