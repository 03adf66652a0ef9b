"""A topic network with the word vectors that it reads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from stk import neural
from stk.cqa.topics.inputs import TopicInputs
from stk.io.archive import State
from stk.learning.labels import Labels
from stk.lexicon.vectors import WordVectors, pack_vectors, unit_rows, unpack_vectors
from stk.neural.inputs import Inputs, Schedule, Targets, Texts
from stk.text.subwords import subword_ids, sum_subwords
from stk.utils.checks import check_count

NETWORKS = ("hybrid", "cnn", "lstm", "bilstm", "cnn-lstm", "cnn-bilstm")
TITLE_TOKENS = 32  # that a network reads
DESCRIPTION_TOKENS = 256
_WORD_DROPOUT = 0.25
_LABEL_SMOOTHING = 0.1
_LENGTH_EXPONENT = 0.6  # a word's vector keeps some of the weight that the subword table gives it
_USUAL_LENGTH = 13  # of a vector in that table
LARGEST_SCORE = 20  # of the linear model's, as a logit


def usual_epochs(architecture: str) -> int:
    """An LSTM with no convolution below it learns more slowly than the other networks."""
    return 10 if architecture in ("lstm", "bilstm") else 6


def _subword_vectors(words: list[str]) -> np.ndarray:
    sums = sum_subwords([subword_ids(word) for word in words])
    return unit_rows(sums) * (np.linalg.norm(sums, axis=1, keepdims=True) / _USUAL_LENGTH) ** _LENGTH_EXPONENT


def _targets(labels: Labels) -> Targets:
    """Classes count by the square roots of their weights. At full weight a network gives rare ones far too often."""
    class_weights = np.bincount(labels.codes, labels.weights)[labels.codes] / np.bincount(labels.codes)[labels.codes]
    weights = labels.weights / np.sqrt(np.where(class_weights > 0, class_weights, 1))
    truth = labels.codes if labels.indicator is None else labels.indicator
    return Targets(truth, weights / weights.mean(), np.zeros(len(labels), bool), _LABEL_SMOOTHING)


@dataclass(frozen=True)
class QuestionNetwork:
    """A network that reads questions, and gives a logit for each class.

    Attributes
    ----------
    architecture : str
    starting_vectors : WordVectors or None
        The word vectors before training. With None, a word's vector is made from its subwords.
    trained_vectors : WordVectors or None
        Those of the training text's words, afterwards. None if the network reads an encoder's token vectors.
    module : TopicNetwork or None
        None until it is trained.
    dimensions : int
        Of the vectors that the module reads.
    mean_pooling : bool
        As for `TopicNetwork`. A network of format 2 has none.
    """

    architecture: str
    starting_vectors: WordVectors | None
    trained_vectors: WordVectors | None = None
    module: Any = None
    dimensions: int = 0
    mean_pooling: bool = True

    def _table(self, words: list[str]) -> np.ndarray:
        table = _subword_vectors(words) if self.starting_vectors is None else self.starting_vectors.lookup(words)
        if self.trained_vectors is not None:
            rows = self.trained_vectors.rows(words)
            table[rows >= 0] = self.trained_vectors.matrix[rows[rows >= 0]]
        return table

    def _texts(self, whole: Texts, title_lengths: np.ndarray) -> list[Texts]:
        """Titles and descriptions for the hybrid, and both as one text for the others."""
        if self.architecture != "hybrid":
            return [whole.cut(TITLE_TOKENS + DESCRIPTION_TOKENS)]
        # A long title runs on into the description, so that a question given as one text is read whole.
        titles = whole._replace(lengths=title_lengths).cut(TITLE_TOKENS)
        descriptions = whole._replace(starts=whole.starts + titles.lengths, lengths=whole.lengths - titles.lengths)
        return [titles, descriptions.cut(DESCRIPTION_TOKENS)]

    def _inputs(self, inputs: TopicInputs, table: np.ndarray | None, scores: np.ndarray | None = None) -> Inputs:
        if inputs.tokens is not None:
            texts = self._texts(*inputs.tokens)
        else:
            assert inputs.sequences is not None
            words = inputs.sequences.wholes
            texts = self._texts(Texts(table, words.ids, words.starts, words.lengths), inputs.sequences.titles.lengths)
        if scores is None:
            return Inputs(texts, inputs.answer_types)
        return Inputs(texts, np.hstack([inputs.answer_types, scores.clip(-LARGEST_SCORE, LARGEST_SCORE)]))

    def _new_module(self, dimensions: int, classes: int, features: int) -> Any:
        return neural.TopicNetwork(dimensions, classes, self.architecture, features, mean_pooling=self.mean_pooling)

    def trained(self, inputs: TopicInputs, labels: Labels, epochs: int, seed: int, n_jobs: int | None) -> Self:
        """A network that has learnt these labels. Word vectors are trained too, and an encoder's stay fixed."""
        read = self._inputs(inputs, None)
        schedule = Schedule(epochs, learning_rate=2e-3, vector_rate=5e-3, perturbation=2, batch_size=32, decays=True)

        def network(dimensions: int) -> Any:
            return self._new_module(dimensions, len(labels.classes), read.features.shape[1])

        def train(build: Callable[[], Any]) -> Any:
            return neural.train_classifier(build, read, _targets(labels), schedule, seed=seed, n_jobs=n_jobs)[0]

        if inputs.sequences is None:
            dimensions = read.texts[0].dimensions
            return replace(self, module=train(lambda: network(dimensions)), dimensions=dimensions)
        words = inputs.sequences.wholes
        table = self._table(words.vocabulary)
        module = train(lambda: neural.WithVectors(network(table.shape[1]), table, _WORD_DROPOUT))
        used = np.unique(words.flattened()[0])
        vectors = WordVectors([words.vocabulary[row] for row in used], module.table()[used].astype(np.float16))
        return replace(self, trained_vectors=vectors, module=module.network, dimensions=table.shape[1])

    def logits(self, inputs: TopicInputs, scores: np.ndarray | None, n_jobs: int | None) -> np.ndarray:
        """The module's output. `scores` are the linear model's, if its last layer takes them."""
        table = None
        if inputs.tokens is None and inputs.sequences is not None:
            table = self._table(inputs.sequences.wholes.vocabulary)
        return neural.run_network(self.module, self._inputs(inputs, table, scores), n_jobs)

    def pack(self) -> State:
        """All but the architecture and the starting vectors, which the classifier holds."""
        return {
            "trained_vectors": pack_vectors(self.trained_vectors),
            "weights": neural.pack_network(self.module),
            "dimensions": self.dimensions,
            "mean_pooling": self.mean_pooling,
        }

    def unpacked(self, state: State, classes: int, features: int) -> Self:
        """The trained network that `pack` described."""
        dimensions = check_count("dimensions", state["dimensions"])
        network = replace(self, dimensions=dimensions, mean_pooling=bool(state["mean_pooling"]))
        module = neural.unpack_network(lambda: network._new_module(dimensions, classes, features), state["weights"])
        return replace(network, trained_vectors=unpack_vectors(state["trained_vectors"]), module=module)
