"""What a ranker learns: from the forum's text first, and then from the labelled pairs."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from stk.cqa.ranking import cnn
from stk.cqa.ranking.features.base import FeatureGroup, Forum, Shared
from stk.cqa.ranking.features.table import GROUPS
from stk.cqa.ranking.priors import Candidates, Correction
from stk.cqa.ranking.profiles import Match
from stk.cqa.ranking.queries import query_folds, query_numbers
from stk.cqa.ranking.scaling import Scaling
from stk.cqa.ranking.word_vectors import PaperVectors
from stk.io.archive import State
from stk.learning.labels import Labels
from stk.learning.linear import LinearModel, fit_linear, logistic_regression
from stk.learning.parameters import Overrides
from stk.neural.inputs import Targets
from stk.utils.checks import check_share
from stk.utils.lists import in_batches

_PAIRS_AT_ONCE = 512  # their texts' vectors take a hundred times the memory of the texts
_DEV_PART = 8  # one new question in this many chooses the CNN's epoch, if there is no dev set


class Settings(NamedTuple):
    """A ranker's parameters, checked."""

    groups: tuple[str, ...]
    cnn_weight: float
    vectors: Any
    C: float
    epochs: int
    seed: int
    n_jobs: int | None


class Labelled(NamedTuple):
    """Pairs, with class 1 for the relevant ones."""

    matches: list[Match]
    labels: Labels


@dataclass(frozen=True)
class Features:
    """The chosen groups of features, with the word vectors that they and the CNN share."""

    groups: dict[str, FeatureGroup]
    word_vectors: PaperVectors

    @classmethod
    def learn(cls, forum: Forum, settings: Settings) -> Self:
        """Learn from the forum's text, without labels."""
        groups = {name: GROUPS[name].learn(forum) for name in settings.groups}
        return cls(groups, PaperVectors.learn(settings.vectors, forum.threads, forum.seed))

    def _columns(self, group: FeatureGroup, matches: list[Match], n_jobs: int | None) -> np.ndarray:
        shared = Shared(self.word_vectors, n_jobs)
        parts = [group.values(some, shared) for some in in_batches(matches, _PAIRS_AT_ONCE)]
        return np.vstack([np.empty((0, group.size)), *parts])

    def values(self, matches: list[Match], n_jobs: int | None) -> np.ndarray:
        """A row for each of one or more matches, with NaN for what cannot be known."""
        columns = [self._columns(group, matches, n_jobs) for group in self.groups.values()]
        return np.hstack([np.empty((len(matches), 0)), *columns])

    def fit(self, matches: list[Match], n_jobs: int | None) -> tuple[Self, np.ndarray]:
        """The features once they have also learnt from the training pairs, and those pairs' values."""
        groups = {}
        columns = [np.empty((len(matches), 0))]
        for name, group in self.groups.items():
            groups[name], held_out = group.fit(matches, Shared(self.word_vectors, n_jobs))
            columns.append(self._columns(groups[name], matches, n_jobs) if held_out is None else held_out)
        return replace(self, groups=groups), np.hstack(columns)

    def pack(self) -> State:
        """The features as the values of a model file."""
        groups = {name: group.pack() for name, group in self.groups.items()}
        return {"groups": groups, "word_vectors": self.word_vectors.pack()}

    @classmethod
    def unpack(cls, state: State, overrides: Overrides) -> Self:
        """The features that `pack` described."""
        groups = {name: GROUPS[name].unpack(packed, overrides) for name, packed in state["groups"].items()}
        return cls(groups, PaperVectors.unpack(state["word_vectors"]))


class Unsupervised(NamedTuple):
    """All that is learnt without labels, which the folds of a cross-validation may share."""

    features: Features
    comparer: Any  # the CNN's filters, if there is to be one

    @classmethod
    def learn(cls, forum: Forum, settings: Settings) -> Self:
        """Learn from the forum's text."""
        features = Features.learn(forum, settings)
        if not settings.cnn_weight:
            return cls(features, None)
        return cls(features, cnn.learn_filters(forum.threads, features.word_vectors, forum.seed, settings.n_jobs))


def _priors(matches: list[Match]) -> np.ndarray:
    """NaN for a pair that no index has scored."""
    return np.array([match.pair.prior for match in matches], float)


def _regression(features: np.ndarray, labels: Labels, C: float) -> LinearModel:
    return fit_linear(logistic_regression(C, max_iter=1000), features, labels)


def _correction(training: Labelled, features: np.ndarray, seed: int) -> Correction:
    queries = query_numbers(training.matches)
    priors = _priors(training.matches)
    relevant = training.labels.has(1)
    if np.isnan(priors).all():
        return Correction.blend(features.shape[1], len(np.unique(queries[relevant])))
    candidates = Candidates(queries, priors, features, relevant, training.labels.weights)
    return Correction.fit(candidates.take(np.flatnonzero(~np.isnan(priors))), seed)


@dataclass(frozen=True)
class Scorer:
    """Gives the log-odds of a pair being relevant.

    Attributes
    ----------
    features : Features
    scaling : Scaling
    linear : LinearModel
        The logistic regression on the scaled features.
    correction : Correction
        For pairs that an index has scored.
    network : TrainedCNN or None
    cnn_weight : float
        The network's share of the logit.
    """

    features: Features
    scaling: Scaling
    linear: LinearModel
    correction: Correction
    network: cnn.TrainedCNN | None = None
    cnn_weight: float = 0.0

    @classmethod
    def fit(cls, learnt: Unsupervised, training: Labelled, dev: Labelled | None, settings: Settings) -> Self:
        """Learn from labelled pairs. `dev` chooses the CNN's epoch."""
        features, values = learnt.features.fit(training.matches, settings.n_jobs)
        scaling = Scaling.fit(values)
        scaled = scaling.apply(values)
        linear = _regression(scaled, training.labels, settings.C)
        scorer = cls(features, scaling, linear, _correction(training, scaled, settings.seed))
        if learnt.comparer is None:
            return scorer
        network = scorer._trained_cnn(learnt.comparer, training, scaled, dev, settings)
        return replace(scorer, network=network, cnn_weight=settings.cnn_weight)

    def _trained_cnn(
        self, comparer: Any, training: Labelled, scaled: np.ndarray, dev: Labelled | None, settings: Settings
    ) -> cnn.TrainedCNN:
        matches, labels = training
        vectors = self.features.word_vectors
        rows = cnn.first_layer_inputs(comparer, matches, scaled, vectors, settings.n_jobs)
        start = _regression(cnn.cosines_and_features(comparer, rows), labels, settings.C)
        targets = Targets(labels.codes, labels.weights, np.zeros(len(matches), bool))
        if dev is None:
            for fold in query_folds(matches, _DEV_PART, settings.seed)[:1]:
                targets.is_dev[fold.test] = True
        elif dev.matches:
            codes = np.append(labels.codes, dev.labels.codes)
            weights = np.append(labels.weights, dev.labels.weights)
            targets = Targets(codes, weights, np.arange(len(codes)) >= len(matches))
            dev_scaled = self._scaled(dev.matches, settings.n_jobs)
            rows = np.vstack(
                [rows, cnn.first_layer_inputs(comparer, dev.matches, dev_scaled, vectors, settings.n_jobs)]
            )
        return cnn.TrainedCNN.fit(
            comparer,
            start,
            rows,
            targets,
            dimensions=vectors.dimensions,
            epochs=settings.epochs,
            seed=settings.seed,
            n_jobs=settings.n_jobs,
        )

    def _scaled(self, matches: list[Match], n_jobs: int | None) -> np.ndarray:
        return self.scaling.apply(self.features.values(matches, n_jobs))

    def logits(self, matches: list[Match], n_jobs: int | None) -> np.ndarray:
        """A logit for each of one or more matches. That of a pair with a prior starts from the prior."""
        features = self._scaled(matches, n_jobs)
        logits = self.linear.decide(features)[:, 1]
        if self.network is not None:
            of_network = self.network.logits(matches, features, self.features.word_vectors, n_jobs)
            logits = (1 - self.cnn_weight) * logits + self.cnn_weight * of_network
        priors = _priors(matches)
        return np.where(np.isnan(priors), logits, self.correction.apply(priors, features, logits))

    def pack(self) -> State:
        """The scorer as the values of a model file."""
        return {
            "features": self.features.pack(),
            "scaling": self.scaling.pack(),
            "linear": self.linear.pack(),
            "correction": self.correction.pack(),
            "network": None if self.network is None else self.network.pack(),
            "cnn_weight": self.cnn_weight,
        }

    @classmethod
    def unpack(cls, state: State, overrides: Overrides) -> Self:
        """The scorer that `pack` described."""
        features = Features.unpack(state["features"], overrides)
        scaling = Scaling.unpack(state["scaling"])
        n_features = sum(group.size for group in features.groups.values())
        if len(scaling.means) != n_features:
            raise ValueError("its groups of features do not match its weights")
        network = None
        if state["network"] is not None:
            network = cnn.TrainedCNN.unpack(state["network"], features.word_vectors.dimensions, n_features)
        return cls(
            features,
            scaling,
            LinearModel.unpack(state["linear"], n_features, 2),
            Correction.unpack(state["correction"], n_features),
            network,
            check_share("cnn_weight", state["cnn_weight"]),
        )
