"""What the commands and reports ask of a model, so that they need not know its kind."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from stk.formats.dataset import Dataset
from stk.formats.options import ReadOptions
from stk.formats.readers import Reader
from stk.io.text import StrPath
from stk.learning.folds import FOLDS, HeldOut, in_training_order
from stk.learning.model import Model
from stk.learning.scores import Scores
from stk.utils.errors import argument


@dataclass(frozen=True)
class Predictions:
    """A prediction for each example, with what a report shows beside it.

    Attributes
    ----------
    predicted : ndarray
        The label, the list of labels, or the real value.
    confidence : ndarray
        The probability of that prediction, or NaN if the model has none.
    decisions : ndarray of shape (n_examples, n_classes)
        The decision values.
    scope : ndarray
        A score that is low for an example unlike any class.
    models : ndarray of estimators
        The fitted model that made the prediction. In cross-validation it has not seen the example.
    """

    predicted: np.ndarray
    confidence: np.ndarray
    decisions: np.ndarray
    scope: np.ndarray
    models: np.ndarray

    @classmethod
    def of_folds(cls, held_out: Iterable[HeldOut]) -> Self:
        """Those of all the training examples, each from the fitted `Predictor` of the fold that held it out."""
        folds = list(held_out)
        by_fold = [fold.model._predictions(fold.decisions) for fold in folds]
        columns = [in_training_order(folds, [getattr(part, field.name) for part in by_fold]) for field in fields(cls)]
        return cls(*columns)


@dataclass(frozen=True)
class Evaluation:
    """What scoring a model found. A report lists the errors if it has the examples and their predictions."""

    method: str  # such as "5-fold cross-validation"
    scored_on: str
    scores: Scores
    dataset: Dataset | None = None
    predictions: Predictions | None = None


class Predictor(Model):
    """A model that learns from labelled examples. It says what it reads, how it is scored and what it writes.

    Attributes
    ----------
    reader : Reader
        Turns files and arguments into this model's inputs.
    seconds_ : dict
        The wall time of each stage of the last fit.
    """

    reader: Reader
    seconds_: dict[str, float]

    @abstractmethod
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from examples and their labels."""

    @abstractmethod
    def fit_cross_validated(self, X: Any, y: Any, folds: int = FOLDS) -> Predictions:
        """Fit on everything, and also predict each example by a model that has not seen it."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The fitted model's settings, for reports."""

    @abstractmethod
    def predictions(self, X: Any) -> Predictions:
        """Predictions in the form that cross-validation gives its own."""

    @abstractmethod
    def scores(self, X: Any, y: Any, predictions: Predictions) -> Scores:
        """How well the predictions of `X` match the labels `y`."""

    @abstractmethod
    def answers(self, X: Any, top: int = 1, share: float | None = None) -> list[dict[str, Any]]:
        """The columns that `stk predict` adds to each input's row."""

    def own_labels(self, labels: list[Any]) -> list[Any]:
        """A test file's labels, spelt as this model predicts them."""
        return labels

    def evaluation(self, paths: Sequence[StrPath], options: ReadOptions, level: str | None = None) -> Evaluation:
        """What `stk evaluate` reports: the scores on labelled files, whose labels are cut to `level` if it is given."""
        if not paths:
            raise ValueError(f"a {self.kind} is scored on labelled data; name a file of it after the model")
        dataset = self.reader.labelled(paths, options)
        return self.evaluation_on(dataset.at_level(level) if level else dataset, "test set")

    def evaluation_on(self, dataset: Dataset, method: str, predictions: Predictions | None = None) -> Evaluation:
        """The scores of predictions of a data set; by default, of this model's own."""
        dataset = replace(dataset, labels=self.own_labels(dataset.labels))
        if predictions is None:
            predictions = self.predictions(dataset.inputs)
        scores = self.scores(dataset.inputs, dataset.labels, predictions)
        return Evaluation(method, dataset.name, scores, dataset, predictions)

    def scorer_lines(self, X: Any) -> list[str]:
        """Predictions in the format of SemEval's official scorer."""
        raise ValueError(f"{argument('semeval')} is for a ranker of questions, not a {self.kind}; leave it out")

    def can_explain(self) -> bool:
        """Whether this model has `explain`."""
        return False
