"""`TopicClassifier`: a forum question's title and description in, its topic out."""

import copy
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from stk.cqa.answer_types import answer_type_classifier, unpack_answer_types
from stk.cqa.conversions import as_questions
from stk.cqa.questions import Question
from stk.cqa.reading import QUESTIONS
from stk.cqa.topics.features import FEATURES, TopicFeatures, default_features
from stk.cqa.topics.inputs import TopicInputs
from stk.cqa.topics.migration import migrate
from stk.cqa.topics.model import TopicModel
from stk.cqa.topics.network import NETWORKS, QuestionNetwork, usual_epochs
from stk.cqa.topics.training import Trainer
from stk.io.archive import State
from stk.io.text import StrPath
from stk.learning.classifier import Classifier
from stk.learning.folds import FOLDS, Decisions, Fold, make_folds, run_folds
from stk.learning.labels import Labels, checked_labels
from stk.learning.parameters import Overrides
from stk.learning.predictor import Predictions
from stk.lexicon.forum_vectors import LEARN, learn_vectors, select_vectors
from stk.lexicon.vectors import VectorSource, WordVectors
from stk.text.encoder import Encoder, pack_encoder, unpack_encoder
from stk.text.subwords import check_same_subwords, subword_fingerprint
from stk.text.words import fold, split_characters, split_words
from stk.utils.checks import (
    Constraints,
    check_choice,
    check_count,
    check_parameters,
    check_positive,
    check_seed,
    feature_names,
    optional,
)
from stk.utils.errors import parameter
from stk.utils.timing import timed

ARCHITECTURES = ("svm", "maxent", *NETWORKS)
_QUESTIONS_AT_ONCE = 4096


def _check_architecture(name: str, value: Any) -> None:
    check_choice(name, str(value).lower(), ARCHITECTURES)


def _check_features(name: str, value: Any) -> None:
    for feature in feature_names(value):
        check_choice("feature", feature, FEATURES)


class TopicClassifier(Classifier):
    """Route forum questions, in English or Chinese, by a linear model or a network.

    Parameters
    ----------
    architecture : str, default="svm"
        "svm", "maxent", "hybrid", "cnn", "lstm", "bilstm", "cnn-lstm" or "cnn-bilstm".
    features : str or list of str, optional
        Any of "ngrams", "subwords", "vectors" and "answer_types", or "none". A network adds the scores of the SVM on
        them to its own. The default is "ngrams", with "subwords" and "vectors" if they suit the language.
    vectors : path, mapping or "learn", optional
        Word vectors for the "vectors" feature, and for a network to start from. "learn" trains skip-gram vectors on
        the questions. By default the feature has the shipped English ones, and a network starts from the subwords.
    encoder : str or path, optional
        The name or folder of a sentence-transformers model: one more feature, and a network's token vectors.
    answer_types : QuestionClassifier or path, optional
        A fitted classifier, or its file, for that feature. By default one is trained on the embedded questions.
    C : float, default=0.2
        The cost of a training error in the linear model.
    class_weight : "balanced", dict or None, default="balanced"
    epochs : int, optional
        How long a network is trained for. The default is 6, or 10 for "lstm" and "bilstm".
    random_state : int, RandomState or None, default=0
    n_jobs : int or None, default=-1
        The number of cores for a network; -1 is all.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    features_ : tuple of str
        The features that were used.
    network_ : TopicNetwork or None
        The trained torch module.
    seconds_ : dict
        The wall time of each stage of the last fit.

    References
    ----------
    Zhou, Zhu, He and Qu, "Question Classification Based on Hybrid Neural Networks".

    Examples
    --------
    >>> posts = [("Sore throat", "It hurts to swallow."), ("Flat tyre", "Is there a garage nearby?")]
    >>> model = TopicClassifier().fit(posts, ["health", "cars"])
    >>> model.predict(["My cough hurts"]).tolist()
    ['health']
    """

    reader = QUESTIONS
    _constraints: ClassVar[Constraints] = {
        "architecture": _check_architecture,
        "features": _check_features,
        "C": check_positive,
        "epochs": optional(check_count),
    }
    _fitted_parameters = ("answer_types",)
    _model: TopicModel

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
        epochs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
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

    @property
    def network_(self) -> Any:
        """The trained torch module, or None."""
        return None if self._model.network is None else self._model.network.module

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from questions and their topics.

        Parameters
        ----------
        X : sequence or data frame
            (title, description) pairs, texts or `Question` objects.
        y : sequence
            A label, or a list of labels, for each question.
        sample_weight : array-like of shape (n_questions,), optional

        Returns
        -------
        self

        Examples
        --------
        >>> titles = ["Bus fare", "Cheap lunch", "Lunch on the bus"]
        >>> model = TopicClassifier().fit(titles, [["transport"], ["food"], ["food", "transport"]])
        >>> model.classes_.tolist()
        ['food', 'transport']
        """
        inputs, labels, seed = self._prepare(X, y, sample_weight)
        self._fit(inputs, labels, seed, self.seconds_)
        return self

    def fit_cross_validated(self, X: Any, y: Any, folds: int = FOLDS, sample_weight: Any = None) -> Predictions:
        """Fit on everything, and also predict each question by a model that has not seen it or a repeat of it.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.
        folds : int, default=5

        Returns
        -------
        Predictions
            With `predicted` and `confidence` for each question.

        Examples
        --------
        >>> titles = ["Bus fare", "Bus stop", "Cheap lunch", "Late lunch"]
        >>> TopicClassifier().fit_cross_validated(titles, ["bus", "bus", "food", "food"], 2).predicted.tolist()
        ['bus', 'bus', 'food', 'food']
        """
        inputs, labels, seed = self._prepare(X, y, sample_weight)

        def fit_and_decide(fold: Fold) -> tuple[Self, Decisions]:
            model = copy.copy(self)
            model._fit(inputs.take(fold.train), labels.take(fold.train), seed, {})
            return model, model._model.decide(inputs.take(fold.test), self.n_jobs)

        outer_folds = make_folds(inputs.groups(), labels.codes, folds)
        self._fit(inputs, labels, seed, self.seconds_)  # first, so that the folds find the terms counted
        with timed(self.seconds_, "cross-validation"):
            return Predictions.of_folds(run_folds(outer_folds, fit_and_decide))

    def _check_combination(self) -> None:
        names = feature_names(self.features)
        if self.features is not None and not (names or self.encoder or self.architecture_ in NETWORKS):
            raise ValueError(
                f"the {self.architecture_} needs features; leave {parameter('features')} out, or choose a network"
            )
        if self.answer_types is not None and "answer_types" not in names:
            raise ValueError(
                f"{parameter('answer_types')} is given but is not among the features; add 'answer_types' to them"
            )

    def _prepare(self, X: Any, y: Any, sample_weight: Any) -> tuple[TopicInputs, Labels, int]:
        """Check everything, and do the work that needs no labels."""
        check_parameters(self)
        seed = check_seed("random_state", self.random_state)
        questions = as_questions(X)
        labels = checked_labels(y, len(questions), self.class_weight, sample_weight)
        self.architecture_ = str(self.architecture).lower()
        self._check_combination()
        self.encoder_ = Encoder.open(self.encoder)
        self.seconds_ = {}
        with timed(self.seconds_, "words and encoder" if self.encoder_ else "words"):
            self._reads_characters = self.vectors is None  # word vectors need words
            inputs = TopicInputs.of(questions, self._network_split())
            self.features_ = feature_names(self.features)
            if self.features is None:
                self.features_ = default_features(inputs.posts, has_own_vectors=self.vectors is not None)
            self.answer_types_ = None
            if "answer_types" in self.features_:
                self.answer_types_ = answer_type_classifier(self.answer_types, None, self.n_jobs)
            return self._completed(inputs, questions), labels, seed

    def _network_split(self) -> Callable[[str], list[str]] | None:
        """The tokeniser of a network that reads words, and not an encoder's tokens."""
        if self.architecture_ not in NETWORKS or self.encoder_ is not None:
            return None
        return split_characters if self._reads_characters else partial(split_words, parts=False)

    def _completed(self, inputs: TopicInputs, questions: list[Question]) -> TopicInputs:
        """The questions' words, with whatever else this model reads."""
        if self.answer_types_ is not None:
            inputs = inputs.with_answer_types(questions, self.answer_types_)
        if self.encoder_ is not None:
            inputs = inputs.with_encoder(questions, self.encoder_.at(self.encoder), self.architecture_ in NETWORKS)
        return inputs

    def _inputs(self, questions: list[Question]) -> TopicInputs:
        is_old = self._subword_fingerprint is None
        words = TopicInputs.of_old_words(questions) if is_old else TopicInputs.of(questions, self._network_split())
        return self._completed(words, questions)

    def _own_vectors(self, inputs: TopicInputs, seed: int) -> WordVectors | None:
        """The word vectors that `vectors` asks for, if anything reads them."""
        if self.vectors is None or (inputs.sequences is None and "vectors" not in self.features_):
            return None
        if isinstance(self.vectors, str) and self.vectors == LEARN:
            return learn_vectors(inputs.posts.wholes, seed)
        return select_vectors(self.vectors, inputs.posts.wholes.vocabulary, lambda word: fold(word).casefold())

    def _fit(self, inputs: TopicInputs, labels: Labels, seed: int, seconds: dict[str, float]) -> None:
        with timed(seconds, "word vectors"):
            vectors = self._own_vectors(inputs, seed)
        with timed(seconds, "features"):
            features = TopicFeatures.fit(self.features_, inputs.posts, vectors, seed)
        epochs = self.epochs or usual_epochs(self.architecture_)
        trainer = Trainer(self.architecture_, self.C, epochs, seed, self.n_jobs, seconds)
        if self.architecture_ in NETWORKS:
            self._model, calibration = trainer.network(
                features, QuestionNetwork(self.architecture_, vectors), inputs, labels
            )
        else:
            self._model, calibration = trainer.linear(features, inputs, labels)
        self._keep_classes(labels)
        self.calibration_ = calibration
        self.epoch_ = epochs if self.architecture_ in NETWORKS else None
        self._subword_fingerprint: str | None = subword_fingerprint()

    def _decide(self, X: Any) -> Decisions:
        questions = as_questions(X)
        if self._subword_fingerprint is not None:
            check_same_subwords(self._subword_fingerprint)
        parts = []
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            inputs = self._inputs(questions[start : start + _QUESTIONS_AT_ONCE])
            parts.append(self._model.decide(inputs, self.n_jobs))
        return Decisions.stack(parts, len(self.classes_))

    def describe(self) -> dict[str, Any]:
        """The fitted model's settings, for reports."""
        return {
            "architecture": self.architecture_,
            "features": self.features_,
            "encoder": None if self.encoder_ is None else self.encoder_.name,
            "epoch": self.epoch_,
        }

    def _pack_fitted(self) -> State:
        answer_types = None
        if self.answer_types_ is not None and self.answer_types_ is not self.answer_types:  # else saved as a parameter
            answer_types = self.answer_types_.pack()
        return self._pack_classes() | {
            "encoder": pack_encoder(self.encoder_),
            "answer_types": answer_types,
            "subwords": self._subword_fingerprint,
            "reads_characters": self._reads_characters,
            "epoch": self.epoch_,
            **self._model.pack(),
        }

    def _unpack_fitted(self, state: State) -> None:
        self._unpack_classes(state)
        self.architecture_ = state["architecture"]
        self.features_ = tuple(state["features"]["names"])
        check_choice("architecture", self.architecture_, ARCHITECTURES)
        _check_features("features", self.features_)
        self.encoder_ = unpack_encoder(state["encoder"])
        self.answer_types_ = unpack_answer_types(state["answer_types"], self.n_jobs)
        if self.answer_types_ is None and "answer_types" in self.features_:
            self.answer_types_ = self.answer_types
        self._subword_fingerprint = state["subwords"]
        self._reads_characters = bool(state["reads_characters"])
        self.epoch_ = state["epoch"]
        n_answer_types = 0 if self.answer_types_ is None else len(self.answer_types_.classes_)
        self._model = TopicModel.unpack(state, len(self.classes_), n_answer_types)
        if self.encoder_ is None and self.answer_types_ is None:  # those would be slow to load
            self._model.decide(self._inputs([Question("")]), 1)  # the parts must fit together

    @classmethod
    def _migrate(cls, state: State, overrides: Overrides) -> tuple[dict[str, Any], State]:
        return migrate(state, overrides)
