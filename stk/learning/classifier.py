"""What every classifier makes of its decision values: labels, probabilities and refusals."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d

from stk.formats.dataset import Dataset
from stk.io.archive import State
from stk.learning.calibration import Calibration
from stk.learning.folds import Decisions
from stk.learning.labels import Labels, is_label_list, label_list
from stk.learning.predictor import Predictions, Predictor
from stk.learning.scores import MultilabelScores, Scores, SingleLabelScores, same_labels
from stk.utils.checks import check_count, check_share


class Classifier(ClassifierMixin, Predictor):
    """A subclass implements `_decide`. Its `fit` calls `_keep_classes`, and then sets `calibration_`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    multilabel_ : bool
        Whether training gave a list of labels for each example. Predictions are then lists too.
    calibration_ : Calibration or None
        None if the model was fitted without probabilities.
    """

    calibrate = True
    classes_: np.ndarray
    multilabel_: bool
    calibration_: Calibration | None

    @abstractmethod
    def _decide(self, X: Any) -> Decisions:
        """The decision values and scope scores of inputs as the user gave them."""

    def _decide_values(self, X: Any) -> np.ndarray:
        """The decision values alone. A subclass whose scope score has a cost of its own leaves that out here."""
        return self._decide(X).values

    def _keep_classes(self, labels: Labels) -> None:
        self.classes_ = labels.classes
        self.multilabel_ = labels.is_multilabel
        self._always_labels = labels.indicator is None or bool(labels.indicator.any(axis=1).all())
        self.calibration_ = None

    def _pack_classes(self) -> State:
        return {
            "classes": self.classes_.tolist(),
            "multilabel": self.multilabel_,
            "always_labels": self._always_labels,
            "calibration": None if self.calibration_ is None else self.calibration_.pack(),
        }

    def _unpack_classes(self, state: State) -> None:
        self.classes_ = column_or_1d(state["classes"])
        self.multilabel_ = bool(state["multilabel"])
        self._always_labels = bool(state["always_labels"])
        self.calibration_ = None if state["calibration"] is None else Calibration.unpack(state["calibration"])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _decisions(self, X: Any) -> Decisions:
        check_is_fitted(self)
        return self._decide(X)

    def _values(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._decide_values(X)

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        calibration = self.calibration_ or Calibration()
        return calibration.probabilities(values, self.multilabel_)

    def _are_given(self, values: np.ndarray) -> np.ndarray:
        """Which of several labels each example gets. If every training example had one, it gets at least the best."""
        calibration = self.calibration_ or Calibration()
        is_given = values >= calibration.threshold
        if self._always_labels:
            is_given[np.arange(len(values)), values.argmax(axis=1)] = True
        return is_given

    def _predictions(self, decisions: Decisions) -> Predictions:
        probabilities = self._probabilities(decisions.values)
        if self.multilabel_:
            is_given = self._are_given(decisions.values)
            lists = (self.classes_[row].tolist() for row in is_given)
            predicted = np.fromiter(lists, object, len(is_given))
            confidence = np.where(is_given, probabilities, 1 - probabilities).prod(axis=1)
        else:
            predicted = self.classes_[decisions.values.argmax(axis=1)]
            confidence = probabilities.max(axis=1)
        if self.calibration_ is None:
            confidence[:] = np.nan
        models = np.full(len(predicted), self, object)
        return Predictions(predicted, confidence, decisions.values, decisions.scope, models)

    def _ranked(self, values: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
        best = np.argsort(-values, axis=1, kind="stable")[:, : check_count("top", top)]
        return self.classes_[best], np.take_along_axis(self._probabilities(values), best, axis=1)

    def _are_in_scope(self, decisions: Decisions, share: float) -> np.ndarray:
        check_share("share", share)
        if self.calibration_ is None:
            raise ValueError("this model was fitted with calibrate=False; fit it again with True to refuse inputs")
        if not len(self.calibration_.scope_scores):
            raise ValueError(
                "this model has no held-out examples to set a threshold on, because stk 0.2 or earlier saved it, or "
                "because it had one example of each class; train it again"
            )
        return decisions.scope >= self.calibration_.scope_threshold(share)

    def predict(self, X: Any) -> Any:
        """Predict the label of each example.

        Parameters
        ----------
        X : sequence of examples
            In any form that `fit` takes.

        Returns
        -------
        ndarray of shape (n_examples,), or list of lists
            Lists if the model was trained on lists of labels.

        Examples
        --------
        >>> from stk import TreeKernelSVC
        >>> model = TreeKernelSVC().fit(["(N dog)", "(V runs)"], ["noun", "verb"])
        >>> model.predict(["(V runs)"]).tolist()
        ['verb']
        """
        predicted = self._predictions(Decisions.of(self._values(X))).predicted
        return predicted.tolist() if self.multilabel_ else predicted

    def decision_function(self, X: Any) -> np.ndarray:
        """Compute the decision value of each class.

        Parameters
        ----------
        X : sequence of examples

        Returns
        -------
        ndarray of shape (n_examples, n_classes)
            For two exclusive classes the shape is (n_examples,), and a positive value stands for the second.

        Examples
        --------
        >>> from stk import TreeKernelSVC
        >>> model = TreeKernelSVC().fit(["(N dog)", "(V runs)"], ["noun", "verb"])
        >>> model.decision_function(["(N dog)", "(V runs)"]).round(2).tolist()
        [-1.0, 1.0]
        """
        values = self._values(X)
        if len(self.classes_) == 2 and not self.multilabel_:
            return values[:, 1]
        return values

    @available_if(lambda self: self.calibrate)
    def predict_proba(self, X: Any) -> np.ndarray:
        """Compute the calibrated probability of each class.

        Parameters
        ----------
        X : sequence of examples

        Returns
        -------
        ndarray of shape (n_examples, n_classes)
            A row sums to 1, and its largest value is that of `predict`'s class. With several labels an example,
            each value is the probability of that label alone.

        Examples
        --------
        >>> from stk import TreeKernelSVC
        >>> model = TreeKernelSVC(calibrate=True).fit(["(N dog)", "(V runs)"], ["noun", "verb"])
        >>> model.predict_proba(["(N dog)"]).round(1).tolist()
        [[1.0, 0.0]]
        """
        values = self._values(X)
        if self.calibration_ is None:
            raise ValueError("this model was fitted with calibrate=False; fit it again to get probabilities")
        return self._probabilities(values)

    def rank(self, X: Any, top: int = 3) -> tuple[np.ndarray, np.ndarray]:
        """List each example's likeliest labels.

        Parameters
        ----------
        X : sequence of examples
        top : int, default=3
            How many labels to give.

        Returns
        -------
        labels : ndarray of shape (n_examples, top)
            The likeliest first.
        probabilities : ndarray of shape (n_examples, top)
            They are calibrated if the model is.

        Examples
        --------
        >>> from stk import TreeKernelSVC
        >>> model = TreeKernelSVC().fit(["(N dog)", "(V runs)"], ["noun", "verb"])
        >>> labels, probabilities = model.rank(["(V runs)"], top=2)
        >>> labels.tolist()
        [['verb', 'noun']]
        """
        return self._ranked(self._values(X), top)

    def in_scope(self, X: Any, share: float = 0.95) -> np.ndarray:
        """Tell the inputs that are like some class from those that the model should refuse.

        The threshold is set on held-out training examples, so no out-of-scope examples are needed.

        Parameters
        ----------
        X : sequence of examples
        share : float, default=0.95
            The share of real examples that should pass. A lower one refuses more.

        Returns
        -------
        ndarray of bool, of shape (n_examples,)
            False for an input unlike any class.

        Examples
        --------
        >>> from stk import SubsetTreeKernel, TreeKernelSVC
        >>> trees = [f"({tag} (W {tag}) (X {number}))" for tag in "ABC" for number in range(10)]
        >>> model = TreeKernelSVC(SubsetTreeKernel(), calibrate=True).fit(trees, [tree[1] for tree in trees])
        >>> model.in_scope(["(A (W A) (X 1))", "(Z (Y asdf))"]).tolist()
        [True, False]
        """
        return self._are_in_scope(self._decisions(X), share)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Compute the accuracy on labelled examples.

        Parameters
        ----------
        X : sequence of examples
        y : sequence of labels, or of lists of labels
        sample_weight : array-like of shape (n_examples,), optional

        Returns
        -------
        float
            The share of examples whose label, or whole set of labels, is predicted.

        Examples
        --------
        >>> from stk import TreeKernelSVC
        >>> model = TreeKernelSVC().fit(["(N dog)", "(V runs)"], ["noun", "verb"])
        >>> model.score(["(N dog)", "(V runs)"], ["noun", "noun"])
        0.5
        """
        check_is_fitted(self)
        if not self.multilabel_:
            return super().score(X, y, sample_weight)
        predicted = self.predict(X)
        is_right = list(map(same_labels, label_list(y, len(predicted)), predicted))
        return float(np.average(is_right, weights=sample_weight))

    def predictions(self, X: Any) -> Predictions:
        """Predictions in the form that cross-validation gives its own."""
        return self._predictions(self._decisions(X))

    def own_labels(self, labels: list[Any]) -> list[Any]:
        """A test file's labels, cut at the colon if this model's classes are."""
        return Dataset("", [], labels).like(self.classes_.tolist()).labels

    def scores(self, X: Any, y: Any, predictions: Predictions) -> Scores:
        """Accuracy and F1, overall and by class."""
        truth = label_list(y, len(predictions.predicted))
        if self.multilabel_ or any(map(is_label_list, truth)):
            return MultilabelScores(truth, predictions.predicted.tolist(), self.classes_.tolist())
        return SingleLabelScores(truth, predictions.predicted.tolist(), self.classes_.tolist())

    def answers(self, X: Any, top: int = 1, share: float | None = None) -> list[dict[str, Any]]:
        """Each input's label and confidence, then the next likeliest. With a `share`, those out of scope get none."""
        decisions = Decisions.of(self._values(X)) if share is None else self._decisions(X)
        return self._answers(decisions, top, share)

    def _answers(self, decisions: Decisions, top: int, share: float | None) -> list[dict[str, Any]]:
        predictions = self._predictions(decisions)
        columns = {"predicted": predictions.predicted.tolist(), "confidence": self._shown(predictions.confidence)}
        if top > 1:
            labels, probabilities = self._ranked(decisions.values, top)
            first_place = 0 if self.multilabel_ else 1  # a single prediction is the first place already
            for place in range(first_place, labels.shape[1]):
                columns[f"predicted_{place + 1}"] = labels[:, place].tolist()
                columns[f"confidence_{place + 1}"] = self._shown(probabilities[:, place])
        answers = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
        if share is not None:
            for answer, is_in_scope in zip(answers, self._are_in_scope(decisions, share).tolist(), strict=True):
                if not is_in_scope:
                    answer.update(dict.fromkeys(columns))
                answer["in_scope"] = is_in_scope
        return answers

    def _shown(self, probabilities: np.ndarray) -> list[float | None]:
        if self.calibration_ is None:
            return [None] * len(probabilities)
        return [round(probability, 4) for probability in probabilities.tolist()]


def migrate_classes(classes: list[Any], sharpness: float | None) -> State:
    """What `_unpack_classes` reads, from formats 1 and 2, which held the inverse of the temperature."""
    calibration = None if sharpness is None else Calibration(temperature=1 / sharpness).pack()
    return {"classes": classes, "multilabel": False, "always_labels": True, "calibration": calibration}
