"""`TopicClassifier`: a forum question's title and description in, its topic out."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.utils.validation import column_or_1d

from stk.classify.questions import QuestionClassifier
from stk.cqa.answer_types import KeepsAnswerTypes, answer_type_classifier
from stk.cqa.conversions import as_questions
from stk.cqa.posts import Posts, TermWeights
from stk.cqa.topics.inputs import TopicInputs
from stk.io.archive import State
from stk.io.text import StrPath
from stk.learning.previous_decisions import Classifier, CrossValidation
from stk.learning.previous_labels import (
    FOLDS,
    Labels,
    checked_labels,
    deal_folds,
    fit_sharpness,
    pack_class_weight,
    unpack_class_weight,
)
from stk.learning.previous_linear import Linear
from stk.lexicon.vectors import VectorSource
from stk.lexicon.word_table import LEARN, WordTable, english_table
from stk.neural.inputs import Inputs
from stk.parsing.parser import Parser
from stk.text.encoders import checked_encoder
from stk.utils.checks import check_choice, check_count, check_number, feature_names
from stk.utils.timing import timed

NETWORKS = ("hybrid", "cnn", "lstm", "bilstm", "cnn-lstm", "cnn-bilstm")
ARCHITECTURES = ("svm", "maxent", *NETWORKS)
FEATURES = ("ngrams", "vectors", "answer_types")
_ENGLISH_SHARE = 0.75  # of the words, from which the shipped vectors are used
_ENCODER_WEIGHT = 2.0
_ANSWER_TYPE_WEIGHT = 0.5
_MAXENT_C = 30  # times the SVM's, for about the same fit
_DEV_PART = 10
_SMALLEST_DEV = 20  # examples; fewer would stop the training at random
_QUESTIONS_AT_ONCE = 16_384


class TopicClassifier(KeepsAnswerTypes, Classifier):
    """Routes forum questions, in English or Chinese, by a linear model or a network.

    architecture  "svm", "maxent", "hybrid", "cnn", "lstm", "bilstm", "cnn-lstm" or "cnn-bilstm"
    features      any of "ngrams", "vectors" and "answer_types", or "none". A network gets them as the scores of
                  the SVM on them. By default "ngrams", and "vectors" if there are pretrained ones
    vectors       a file or mapping of word vectors, or "learn"; by default the shipped ones, if the text is English
    encoder       the name or folder of a sentence-transformers model: one more feature, and a network's token vectors
    answer_types  a fitted `QuestionClassifier` or its file; by default one is trained on the embedded questions
    C             the cost of a training error in the linear model
    class_weight  "balanced", None, or a weight for each label
    epochs        the most that a network is trained for
    """

    kind = "TopicClassifier"
    network_: Any
    epoch_: int | None

    def __init__(
        self,
        architecture: str = "svm",
        *,
        features: Iterable[str] | str | None = None,
        vectors: VectorSource = None,
        encoder: StrPath | None = None,
        answer_types: Any = None,
        C: float = 0.2,
        class_weight: Any = "balanced",
        epochs: int = 20,
        random_state: int = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.architecture = architecture
        self.features = features
        self.vectors = vectors
        self.encoder = encoder
        self.answer_types = answer_types
        self.C = C
        self.class_weight = class_weight
        self.epochs = epochs
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _start_fit(self) -> None:
        self.architecture_ = str(self.architecture).lower()
        check_choice("architecture", self.architecture_, ARCHITECTURES)
        check_number("C", self.C, positive=True)
        check_count("epochs", self.epochs)
        names = feature_names(self.features)
        for name in names:
            check_choice("feature", name, FEATURES)
        if not (self.features is None or names or self.encoder or self.architecture_ in NETWORKS):
            raise ValueError(f"the {self.architecture_} needs features; leave them as they are, or choose a network")
        if self.answer_types is not None and "answer_types" not in names:
            raise ValueError("answer_types is given but is not among the features; add 'answer_types' to them")
        self.encoder_, self.answer_types_ = checked_encoder(self.encoder), None
        if "answer_types" in names:
            self.answer_types_ = answer_type_classifier(self.answer_types, Parser(n_jobs=self.n_jobs), self.n_jobs)

    def _inputs(self, questions: list[Any], for_network: bool) -> TopicInputs:
        return TopicInputs.of(questions, self.answer_types_, self.encoder_, for_network)

    def _choose_words(self, posts: Posts) -> None:
        counts, is_learnt = posts.counts[0].sum(axis=0), isinstance(self.vectors, str) and self.vectors == LEARN
        self.table_: WordTable | None = None
        if self.vectors is not None and not is_learnt:
            self.table_ = WordTable.read(self.vectors, (posts.vocabulary[i] for i in counts.nonzero()[0]))
        elif not is_learnt and counts @ (english_table().rows(posts.vocabulary) > 0) >= _ENGLISH_SHARE * counts.sum():
            self.table_ = english_table()
        usual = FEATURES[: 2 if self.table_ or is_learnt else 1]
        self.features_ = usual if self.features is None else feature_names(self.features)
        if not self.table_ and ("vectors" in self.features_ or (self.architecture_ in NETWORKS and not self.encoder_)):
            self.table_ = WordTable.learn(posts, self.random_state)

    def _matrix(self, inputs: TopicInputs) -> Any:
        dense = [_ANSWER_TYPE_WEIGHT * inputs.answer_types, _ENCODER_WEIGHT * inputs.encoded]
        if "vectors" in self.features_:
            assert self.table_
            dense.append(self.terms_.mean_vectors(inputs.posts, self.table_))
        ngrams = self.terms_.ngrams(inputs.posts) if "ngrams" in self.features_ else []
        return sparse.hstack([*ngrams, sparse.csr_array(np.hstack(dense, dtype=np.float32))], "csr", np.float32)

    def _fit_linear(self, matrix: Any, labels: Labels, rows: Any = slice(None)) -> Linear:
        if self.architecture_ == "maxent":
            estimator = LogisticRegression(C=self.C * _MAXENT_C, max_iter=200, tol=1e-3 / matrix.shape[0] ** 0.5)
        else:
            estimator = LinearSVC(C=self.C, dual=True, tol=0.01, random_state=self.random_state)
        chosen = matrix if isinstance(rows, slice) else matrix[rows]
        return Linear.fit(estimator, chosen, labels.codes[rows], len(labels.classes), labels.weights[rows])

    def _held_out(self, matrix: Any, labels: Labels) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        folds = deal_folds(labels.codes, FOLDS, self.random_state)
        for fold in np.unique(folds):
            tested = (folds == fold).nonzero()[0]
            yield tested, self._fit_linear(matrix, labels, (folds != fold).nonzero()[0]).decide(matrix[tested])

    def _network_inputs(self, inputs: TopicInputs, scores: np.ndarray) -> Inputs:
        texts = inputs.texts(self.table_, apart=self.architecture_ == "hybrid")
        return Inputs(texts, np.hstack([inputs.answer_types, (scores * self.linear_sharpness_).clip(-20, 20)]))

    def _new_network(self) -> Any:
        from stk.neural.networks import TopicNetwork

        scores = len(self.classes_) if self.linear_ else 0
        features = scores + (len(self.answer_types_.classes_) if self.answer_types_ else 0)
        network = TopicNetwork(self.dimensions_, len(self.classes_), self.architecture_, features)
        return network.start_from_scores() if scores else network

    def _fit_network(self, inputs: TopicInputs, labels: Labels, scores: np.ndarray) -> None:
        from stk.neural.training import Targets, train

        read = self._network_inputs(inputs, scores)
        is_dev = deal_folds(labels.codes, _DEV_PART, self.random_state) == _DEV_PART - 1
        is_dev &= np.bincount(labels.codes)[labels.codes] > 1  # a class's only example is needed for learning
        is_dev &= bool(self.linear_) or is_dev.sum() >= _SMALLEST_DEV
        # The SVM's scores have the classes' weights in them already.
        weights = np.ones(len(is_dev)) if self.linear_ else labels.weights
        self.dimensions_ = read.texts[0].table.shape[1]
        self.network_, self.epoch_ = train(
            self._new_network, read, Targets(labels.codes, weights, is_dev),
            epochs=self.epochs, seed=self.random_state, n_jobs=self.n_jobs, refines=bool(self.linear_),
        )  # fmt: skip

    def _fit(self, inputs: TopicInputs, labels: Labels) -> Self:
        self.seconds_: dict[str, float] = {}
        with timed(self.seconds_, "word vectors"):
            self._choose_words(inputs.posts)
        is_network, scores = self.architecture_ in NETWORKS, np.empty((len(inputs.posts), 0))
        self.terms_, self.linear_, self.linear_sharpness_ = TermWeights.fit(inputs.posts), None, 1.0
        self.network_, self.epoch_, self.dimensions_, self.classes_ = None, None, 0, labels.classes
        if self.features_ or not is_network:
            with timed(self.seconds_, "linear model"):
                matrix = self._matrix(inputs)
                self.linear_, held_out = self._fit_linear(matrix, labels), self._held_out(matrix, labels)
                if is_network:  # which must not learn from scores that have seen their own labels
                    scores, held_out = np.empty((matrix.shape[0], len(labels.classes))), iter(folds := list(held_out))
                    for tested, decisions in folds:
                        scores[tested] = decisions
                self.linear_sharpness_ = fit_sharpness(labels.codes, labels.weights, held_out)
                del matrix, held_out
        if is_network:
            with timed(self.seconds_, "network"):
                self._fit_network(inputs, labels, scores)
        return self

    def _prepare(self, X: Any, y: Any) -> tuple[TopicInputs, Labels, dict[str, float]]:
        questions, seconds = as_questions(X), dict[str, float]()
        labels = checked_labels(y, len(questions), self.class_weight)
        self._start_fit()
        with timed(seconds, "words and encoder" if self.encoder_ else "words"):
            return self._inputs(questions, self.architecture_ in NETWORKS), labels, seconds

    def fit(self, X: Any, y: Any) -> Self:
        """`X` holds (title, description) pairs, texts or `Question`s, or is a data frame."""
        inputs, labels, seconds = self._prepare(X, y)
        self.seconds_ = seconds | self._fit(inputs, labels).seconds_
        return self

    def fit_cross_validated(self, X: Any, y: Any, folds: int = FOLDS) -> CrossValidation:
        """Fit on everything, and also cross-validate, in stratified folds, without encoding anything twice."""
        inputs, labels, seconds = self._prepare(X, y)
        with timed(seconds, "cross-validation"):
            held_out = self._cross_validate(inputs, labels, folds)
        self.seconds_ = seconds | self._fit(inputs, labels).seconds_
        return held_out

    def _cross_validate(self, inputs: TopicInputs, labels: Labels, folds: int) -> CrossValidation:
        dealt = deal_folds(labels.codes, folds)
        probabilities, models = np.empty((len(dealt), len(labels.classes))), np.empty(len(dealt), object)
        for fold in np.unique(dealt):
            learnt, tested = (dealt != fold).nonzero()[0], (dealt == fold).nonzero()[0]
            part = Labels(labels.classes, labels.codes[learnt], labels.weights[learnt])
            models[tested] = model = copy.copy(self)._fit(inputs.take(learnt), part)
            probabilities[tested] = model._probabilities(model._logits(inputs.take(tested)))
        return CrossValidation(labels.classes[probabilities.argmax(axis=1)], probabilities.max(axis=1), list(models))

    @property
    def sharpness_(self) -> float:  # type: ignore[override]
        return 1.0 if self.network_ else self.linear_sharpness_

    def _logits(self, inputs: TopicInputs) -> np.ndarray:
        scores = self.linear_.decide(self._matrix(inputs)) if self.linear_ else np.empty((len(inputs.posts), 0))
        if self.network_ is None:
            return scores
        from stk.neural.training import class_logits

        logits = class_logits(self.network_, self._network_inputs(inputs, scores), self.n_jobs)
        return logits - logits.mean(axis=1, keepdims=True)

    def _decide(self, X: Any) -> np.ndarray:
        questions, step = as_questions(X), _QUESTIONS_AT_ONCE
        parts = (self._inputs(questions[at : at + step], bool(self.network_)) for at in range(0, len(questions), step))
        return np.vstack([np.empty((0, len(self.classes_))), *map(self._logits, parts)])

    def describe(self) -> dict[str, Any]:
        fitted = {"architecture": self.architecture_, "features": self.features_}
        return fitted | {"encoder": self.encoder_, "epoch": self.epoch_}

    def pack(self) -> State:
        state = {
            "settings": {"C": self.C, "epochs": self.epochs, "random_state": self.random_state},
            "class_weight": pack_class_weight(self.class_weight),
            "classes": self.classes_.tolist(),
            **self.describe(),
            "answer_types": self.answer_types_ and self.answer_types_.pack(),
            "table": self.table_ and self.table_.pack(),
            "terms": self.terms_.pack(),
            "linear": self.linear_ and self.linear_._asdict(),
            "sharpness": self.linear_sharpness_,
        }
        if self.network_:
            from stk.neural.training import pack_network

            state |= {"network": pack_network(self.network_), "dimensions": self.dimensions_}
        return state

    @classmethod
    def unpack(cls, state: State, n_jobs: int | None) -> Self:
        self = cls(state["architecture"], features=tuple(state["features"]), n_jobs=n_jobs, **state["settings"])
        check_choice("architecture", self.architecture, ARCHITECTURES)
        self.architecture_, self.features_, self.epoch_ = self.architecture, tuple(state["features"]), state["epoch"]
        self.encoder = self.encoder_ = None if state["encoder"] is None else str(state["encoder"])
        self.class_weight, self.classes_ = unpack_class_weight(state["class_weight"]), column_or_1d(state["classes"])
        types, table = state["answer_types"], state["table"]
        self.answer_types_ = None if types is None else QuestionClassifier.unpack(types, n_jobs)
        self.table_, self.terms_ = (
            None if table is None else WordTable.unpack(table),
            TermWeights.unpack(state["terms"]),
        )
        self.linear_sharpness_ = check_number("sharpness", state["sharpness"])
        self.linear_, self.network_, self.dimensions_ = None, None, 0
        if self.features_ or self.architecture_ not in NETWORKS:
            self.linear_ = Linear.unpack(state["linear"], len(state["linear"]["coefficients"]), len(self.classes_))
        if self.architecture_ in NETWORKS:
            from stk.neural.training import unpack_network

            self.dimensions_ = check_count("dimensions", state["dimensions"])
            self.network_ = unpack_network(self._new_network, state["network"])
        if not self.table_ and ("vectors" in self.features_ or (self.network_ and not self.encoder_)):
            raise ValueError("the word vectors are missing")
        if not (self.encoder_ or self.answer_types_):  # those would be slow to load
            self.predict([""])  # all the parts must fit together
        return self
