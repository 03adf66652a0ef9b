"""What the training commands share: their options, and fitting, scoring, saving and reporting a model."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, field
from typing import Any

from stk.cli import options
from stk.formats.dataset import Dataset
from stk.report.page import write_page
from stk.report.summary import Summary
from stk.utils.timing import timed

FORUM_PARAMETERS = ("features", "vectors", "encoder", "answer_types", "C", "epochs", "random_state", "n_jobs")


def add_training(command: ArgumentParser) -> None:
    """Add the options of every training command."""
    command.add_argument("--test", metavar="DATA", help="score on this file, not by cross-validation")
    command.add_argument("--out", metavar="MODEL", help="save the model")
    command.add_argument("--encoder", metavar="NAME", help="add a frozen sentence-transformers model")
    command.add_argument("--folds", type=options.positive, default=5, metavar="K", help="to score by (default: 5)")
    add_report(command)
    options.add_reading(command)


def add_forum_training(command: ArgumentParser, features: str) -> None:
    """Add those, and the options for `FORUM_PARAMETERS`. `features` is the help of --features."""
    add_training(command)
    command.add_argument("--features", metavar="LIST", help=features)
    command.add_argument("--vectors", metavar="FILE", help="word vectors of your own")
    command.add_argument("--answer-types", metavar="MODEL", help="a model of `stk train`, for that feature")
    command.add_argument("-C", "--C", type=float, help="the cost of a training error in the linear model")
    command.add_argument(
        "--epochs", type=options.positive, metavar="N", help="epochs of a network; for a ranker, the most"
    )
    command.add_argument("--seed", dest="random_state", type=int, metavar="N", help="(default: 0)")


def add_report(command: ArgumentParser) -> None:
    """Add --report."""
    command.add_argument("--report", metavar="FILE.html", help="write a page of scores and errors")


@dataclass
class Training:
    """A training run, which is scored on `test` if there is one and otherwise by cross-validation.

    Attributes
    ----------
    seconds : dict
        The time of the stages so far, such as reading.
    fit_arguments : dict
        What `fit` takes beside the examples and their labels.
    test_role : str
        What the report calls `test`.
    tuning : dict or None
        What a search of parameters on the same folds found.
    """

    model: Any
    data: Dataset
    test: Dataset | None
    seconds: dict[str, float]
    fit_arguments: dict[str, Any] = field(default_factory=dict)
    test_role: str = "test set"
    tuning: dict[str, float] | None = None

    def run(self, args: Namespace) -> None:
        """Fit and score the model, save it, and report."""
        if self.data.costs is not None:
            self.fit_arguments["sample_weight"] = self.data.costs
        evaluation = self._test(self.test) if self.test else self._cross_validate(args.folds)
        if args.out:
            with timed(self.seconds, "save"):
                self.model.save(args.out)
        facts: dict[str, Any] = {"trained_on": self.data.name, "training_examples": len(self.data.labels)}
        if self.tuning:
            facts["tuning"] = self.tuning
        facts["saved_as"] = args.out
        report(args, Summary(evaluation, facts | self.model.describe(), self.seconds))

    def _test(self, test: Dataset) -> Any:
        self.model.fit(self.data.inputs, self.data.labels, **self.fit_arguments)
        self.seconds |= self.model.seconds_
        with timed(self.seconds, "predict"):
            return self.model.evaluation_on(test, self.test_role)

    def _cross_validate(self, folds: int) -> Any:
        predictions = self.model.fit_cross_validated(self.data.inputs, self.data.labels, folds, **self.fit_arguments)
        self.seconds |= self.model.seconds_
        method = f"{folds}-fold cross-validation"
        if self.tuning:
            method += ", optimistic since it also chose the parameters"
        return self.model.evaluation_on(self.data, method, predictions)


def report(args: Namespace, summary: Summary) -> None:
    """Write the page, if one is asked for, and print the summary even if that fails."""
    try:
        if args.report:
            write_page(args.report, summary)
    finally:
        print(json.dumps(summary.as_json(), indent=2) if args.json else summary)
