"""Training a topic model, and calibrating it on questions that it has not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stk.cqa.topics.features import TopicFeatures
from stk.cqa.topics.inputs import TopicInputs
from stk.cqa.topics.mixing import mixing_weights
from stk.cqa.topics.model import TopicModel
from stk.cqa.topics.network import LARGEST_SCORE, QuestionNetwork
from stk.learning.calibration import Calibration
from stk.learning.folds import FOLDS, Decisions, Fold, HeldOut, make_folds, run_folds
from stk.learning.labels import Labels
from stk.learning.linear import LinearModel, fit_linear, logistic_regression
from stk.learning.scope import ClassCentroids
from stk.utils.timing import timed

_MAXENT_C = 30  # times the SVM's, for about the same fit
_LARGE_MATRIX = 40_000_000  # values, or about 50,000 posts; liblinear's copies take 28 bytes for each
_SMALL_SET = 1000  # questions; a smaller set can spare none, so its network is trained again on all
_DEV_QUESTIONS = 300  # that a larger set holds out from its network, or a tenth if that is fewer


@dataclass(frozen=True)
class Trainer:
    """A classifier's checked settings. The time of each stage is added to `seconds`."""

    architecture: str
    C: float
    epochs: int
    seed: int
    n_jobs: int | None
    seconds: dict[str, float]

    def linear(self, features: TopicFeatures, inputs: TopicInputs, labels: Labels) -> tuple[TopicModel, Calibration]:
        """The linear model alone, calibrated on as many folds as that needs."""
        with timed(self.seconds, "features"):
            matrix = features.matrix(inputs)

        def fit_and_decide(fold: Fold) -> tuple[None, Decisions]:
            return None, _held_out_decisions(model, self._fold_scores(matrix, labels, fold), inputs, labels, fold)

        with timed(self.seconds, "linear model"):
            model = self._model(features, inputs, labels, self._fit_linear(matrix, labels), None)
            folds = make_folds(inputs.groups(), labels.codes, FOLDS, self.seed)
            return model, Calibration.fit(labels, run_folds(folds, fit_and_decide))

    def network(
        self, features: TopicFeatures, untrained: QuestionNetwork, inputs: TopicInputs, labels: Labels
    ) -> tuple[TopicModel, Calibration]:
        """A network, with the SVM on the features if there are any. They are trained apart, and then summed."""
        dev = _dev_fold(inputs, labels, self.seed)
        with timed(self.seconds, "network"):
            network = self._fit_network(untrained, inputs.take(dev.train), labels.take(dev.train))
            logits = np.empty((0, len(labels.classes)))
            if len(dev.test):
                logits = network.logits(inputs.take(dev.test), None, self.n_jobs)
                if len(labels) < _SMALL_SET:
                    network = self._fit_network(untrained, inputs, labels)
        linear = None
        if features.names:
            with timed(self.seconds, "linear model"):
                matrix = features.matrix(inputs)
                linear = self._fit_linear(matrix, labels)
                scores = self._fold_scores(matrix, labels, dev).clip(-LARGEST_SCORE, LARGEST_SCORE)
            network_weight, score_weight = mixing_weights(logits, scores, labels.take(dev.test))
            network.module.add_scores(network_weight, score_weight)
            logits = network_weight * logits + score_weight * scores
        model = self._model(features, inputs, labels, linear, network)
        held_out = HeldOut(dev.test, None, _held_out_decisions(model, logits, inputs, labels, dev))
        return model, Calibration.fit(labels, [held_out])

    def _model(
        self,
        features: TopicFeatures,
        inputs: TopicInputs,
        labels: Labels,
        linear: LinearModel | None,
        network: QuestionNetwork | None,
    ) -> TopicModel:
        centroids = ClassCentroids.fit(inputs.subwords, labels)
        return TopicModel(self.architecture, labels.is_multilabel, features, centroids, linear, network)

    def _fit_network(self, untrained: QuestionNetwork, inputs: TopicInputs, labels: Labels) -> QuestionNetwork:
        return untrained.trained(inputs, labels, self.epochs, self.seed, self.n_jobs)

    def _estimator(self, n_rows: int, is_large: bool) -> Any:
        from sklearn.linear_model import SGDClassifier
        from sklearn.svm import LinearSVC

        if self.architecture == "maxent":
            return logistic_regression(self.C * _MAXENT_C, max_iter=200, tol=1e-3 / n_rows**0.5)
        if not is_large:
            return LinearSVC(C=self.C, dual=True, tol=0.05, random_state=self.seed)
        # The same loss but for gross errors, by averaged stochastic gradient descent, which copies nothing.
        return SGDClassifier(
            "modified_huber",
            alpha=1 / (self.C * n_rows),
            learning_rate="constant",
            eta0=0.02,
            average=n_rows,
            max_iter=5,
            tol=None,
            random_state=self.seed,
            n_jobs=self.n_jobs,
        )

    def _fit_linear(self, matrix: Any, labels: Labels, rows: np.ndarray | None = None) -> LinearModel:
        """On all the rows, or on some by the same solver."""
        is_large = matrix.nnz > _LARGE_MATRIX
        if rows is not None:
            matrix = matrix[rows]
            labels = labels.take(rows)
        model = fit_linear(self._estimator(matrix.shape[0], is_large), matrix, labels)
        return LinearModel(model.coefficients.astype(np.float32), model.intercepts)

    def _fold_scores(self, matrix: Any, labels: Labels, fold: Fold) -> np.ndarray:
        return self._fit_linear(matrix, labels, fold.train).decide(matrix[fold.test])


def _held_out_decisions(
    model: TopicModel, outputs: np.ndarray, inputs: TopicInputs, labels: Labels, fold: Fold
) -> Decisions:
    """The scope scores of held-out questions need centroids that have not seen them either."""
    centroids = ClassCentroids.fit(inputs.subwords[fold.train], labels.take(fold.train))
    return replace(model, centroids=centroids).decisions(outputs, inputs.subwords[fold.test])


def _dev_fold(inputs: TopicInputs, labels: Labels, seed: int) -> Fold:
    """The questions that a network is calibrated on. Repeats stay together, and every class stays to be learnt."""
    n_folds = FOLDS if len(labels) < _SMALL_SET else max(len(labels) // _DEV_QUESTIONS, 10)
    groups = inputs.groups()
    is_dev = np.zeros(len(labels), bool)
    for fold in make_folds(groups, labels.codes, n_folds, seed)[:1]:
        is_dev[fold.test] = True
    is_learnt = ~is_dev & (labels.weights > 0)
    is_needed = ~np.isin(labels.codes, labels.codes[is_learnt])
    is_dev &= ~np.isin(groups, groups[is_needed])
    return Fold(np.flatnonzero(~is_dev), np.flatnonzero(is_dev))
