"""Training and running the paper's CNN: first on the forum's threads, without labels, and then on the pairs."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from stk import neural
from stk.cqa.ranking.profiles import Match, Profile
from stk.cqa.ranking.word_vectors import PaperVectors
from stk.io.archive import State
from stk.learning.linear import LinearModel
from stk.neural.inputs import Inputs, Schedule, Targets, Texts
from stk.text.corpus import Corpus
from stk.utils.checks import check_choice

_COMPARED_PARTS = 2  # the whole question, and its title
_MOST_THREADS = 5000  # for learning without labels
_QUESTION_WORDS = 48  # that count while learning without labels
_ANSWER_WORDS = 64
_WITHOUT_LABELS = Schedule(epochs=3, learning_rate=6e-3, batch_size=128, least_steps=8, decays=True)
_LEARNING_RATE = 1e-4  # with labels, which only refine a good start


def _inputs(columns: list[list[list[str]]], features: np.ndarray, vectors: PaperVectors) -> Inputs:
    """Each column has one text, as a list of words, for each example."""
    corpus = Corpus.of(words for column in columns for words in column)
    table = vectors.weighted(corpus.vocabulary)
    parts = map(corpus.take, np.split(np.arange(len(corpus)), len(columns)))
    return Inputs([Texts(table, part.ids, part.starts, part.lengths) for part in parts], features)


def _halves(thread: Profile) -> list[tuple[list[str], list[str]]]:
    """The title with its description, and the question with its answers."""
    halves = [
        (thread.title_words[:_QUESTION_WORDS], thread.description_words[:_QUESTION_WORDS]),
        (thread.words[:_QUESTION_WORDS], thread.answer_words[:_ANSWER_WORDS]),
    ]
    return [(first, second) for first, second in halves if first and second]


def _word_clusters(threads: list[Profile], vectors: PaperVectors, n_clusters: int, seed: int) -> np.ndarray:
    """The directions of clusters of the questions' words, in which frequent and weighty words count most."""
    from sklearn.cluster import KMeans

    corpus = Corpus.of(thread.words for thread in threads)
    frequencies = np.bincount(corpus.counts().indices, minlength=len(corpus.vocabulary))
    weights = np.sqrt(frequencies) * (vectors.weighted(corpus.vocabulary) ** 2).sum(axis=1)
    directions, rows = np.unique(vectors.directions(corpus.vocabulary)[weights > 0], axis=0, return_index=True)
    if len(directions) <= n_clusters:
        return directions
    k_means = KMeans(n_clusters, init="random", n_init=1, max_iter=8, random_state=seed)
    return k_means.fit(directions, sample_weight=weights[weights > 0][rows]).cluster_centers_


def learn_filters(threads: list[Profile], vectors: PaperVectors, seed: int, n_jobs: int | None) -> Any:
    """A `Comparer` whose filters start as clusters of words, and learn which halves of threads belong together."""
    threads = threads[:_MOST_THREADS]

    def build() -> Any:
        comparer = neural.Comparer(vectors.dimensions)
        comparer.start_from_words(_word_clusters(threads, vectors, comparer.reader.size, seed))
        return neural.ThreadMatcher(comparer)

    halves = [pair for thread in threads for pair in _halves(thread)]
    columns = [[first for first, _ in halves], [second for _, second in halves]]
    inputs = _inputs(columns, np.empty((len(halves), 0)), vectors)
    matcher, _ = neural.train_network(build, inputs, neural.in_batch_loss, _WITHOUT_LABELS, seed=seed, n_jobs=n_jobs)
    return matcher.comparer


def _pair_inputs(matches: list[Match], features: np.ndarray, vectors: PaperVectors, parts: int) -> Inputs:
    columns = [[match.new.words for match in matches], [match.related.words for match in matches]]
    if parts:
        columns += [[match.new.title_words for match in matches], [match.related.title_words for match in matches]]
    return _inputs(columns, features, vectors)


def first_layer_inputs(
    comparer: Any, matches: list[Match], features: np.ndarray, vectors: PaperVectors, n_jobs: int | None
) -> np.ndarray:
    """For each pair, what the filters read in its two questions, then their cosines, and then its features."""
    inputs = _pair_inputs(matches, features, vectors, _COMPARED_PARTS)
    return np.hstack([neural.run_network(comparer, inputs, n_jobs), features])


def cosines_and_features(comparer: Any, rows: np.ndarray) -> np.ndarray:
    """Those columns of `first_layer_inputs`."""
    return rows[:, 2 * comparer.reader.size :]


@dataclass(frozen=True)
class TrainedCNN:
    """A `PairCNN`, and the epoch of training with labels at which it was best."""

    network: Any
    epoch: int

    @classmethod
    def fit(
        cls,
        comparer: Any,
        start: LinearModel,
        rows: np.ndarray,
        targets: Targets,
        *,
        dimensions: int,
        epochs: int,
        seed: int,
        n_jobs: int | None,
    ) -> Self:
        """Train the hidden layers on `first_layer_inputs`, from a linear model of the `cosines_and_features`."""

        def build() -> Any:
            n_features = len(start.coefficients) - _COMPARED_PARTS**2
            network = neural.PairCNN(dimensions, n_features, compared_parts=_COMPARED_PARTS)
            return neural.HiddenLayers(network.start_from(comparer, start.coefficients[:, 1], start.intercepts[1]))

        empty_texts = Texts.of(None, [np.empty(0, np.int32)] * len(rows))  # the loop makes its batches by length
        inputs = Inputs([empty_texts], rows)
        schedule = Schedule(epochs, _LEARNING_RATE)
        trained, epoch = neural.train_classifier(build, inputs, targets, schedule, seed=seed, n_jobs=n_jobs)
        return cls(trained.network, epoch)

    def logits(
        self, matches: list[Match], features: np.ndarray, vectors: PaperVectors, n_jobs: int | None
    ) -> np.ndarray:
        """The log-odds of each pair being relevant."""
        inputs = _pair_inputs(matches, features, vectors, self.network.compared_parts)
        return neural.run_network(self.network, inputs, n_jobs)[:, 0]

    def pack(self) -> State:
        """The network as the values of a model file."""
        weights = neural.pack_network(self.network)
        return {"weights": weights, "compared_parts": self.network.compared_parts, "epoch": self.epoch}

    @classmethod
    def unpack(cls, state: State, dimensions: int, n_features: int) -> Self:
        """The network that `pack` described."""
        check_choice("number of compared parts", str(state["compared_parts"]), ["0", str(_COMPARED_PARTS)])
        build = partial(neural.PairCNN, dimensions, n_features, compared_parts=int(state["compared_parts"]))
        return cls(neural.unpack_network(build, state["weights"]), int(state["epoch"]))
