"""A topic network with the word vectors that it reads."""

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
LARGEST_SCORE = 20  # of the linear model's, as a logit


@dataclass(frozen=True)
class TopicReader:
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
    """

    architecture: str
    starting_vectors: WordVectors | None
    trained_vectors: WordVectors | None = None
    module: Any = None
    dimensions: int = 0

    def _table(self, words: list[str]) -> np.ndarray:
        if self.starting_vectors is None:
            table = unit_rows(sum_subwords([subword_ids(word) for word in words]))
        else:
            table = self.starting_vectors.lookup(words)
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
        if inputs.tokens is None:
            words = inputs.posts.wholes
            texts = self._texts(Texts(table, words.ids, words.starts, words.lengths), inputs.posts.titles.lengths)
        else:
            texts = self._texts(*inputs.tokens)
        if scores is None:
            return Inputs(texts, inputs.answer_types)
        return Inputs(texts, np.hstack([inputs.answer_types, scores.clip(-LARGEST_SCORE, LARGEST_SCORE)]))

    def trained(self, inputs: TopicInputs, labels: Labels, epochs: int, seed: int, n_jobs: int | None) -> Self:
        """A reader that has learnt these labels. Word vectors are trained too, and an encoder's stay fixed."""
        words = inputs.posts.wholes.vocabulary
        table: Any = self._table(words) if inputs.tokens is None else inputs.tokens.wholes.table

        def build() -> Any:
            features = inputs.answer_types.shape[1]
            module = neural.TopicNetwork(table.shape[1], len(labels.classes), self.architecture, features)
            return neural.WithVectors(module, table) if inputs.tokens is None else module

        truth = labels.codes if labels.indicator is None else labels.indicator
        targets = Targets(truth, labels.weights / labels.weights.mean(), np.zeros(len(labels), bool))
        schedule = Schedule(epochs, learning_rate=2e-3, vector_rate=5e-3, batch_size=32, decays=True)
        module, _ = neural.train_classifier(
            build, self._inputs(inputs, None), targets, schedule, seed=seed, n_jobs=n_jobs
        )
        if inputs.tokens is not None:
            return replace(self, module=module, dimensions=table.shape[1])
        used = np.unique(inputs.posts.wholes.flattened()[0])
        vectors = WordVectors([words[row] for row in used], module.table()[used].astype(np.float16))
        return replace(self, trained_vectors=vectors, module=module.network, dimensions=table.shape[1])

    def logits(self, inputs: TopicInputs, scores: np.ndarray | None, n_jobs: int | None) -> np.ndarray:
        """The module's output. `scores` are the linear model's, if its last layer takes them."""
        table = self._table(inputs.posts.wholes.vocabulary) if inputs.tokens is None else None
        return neural.run_network(self.module, self._inputs(inputs, table, scores), n_jobs)

    def pack(self) -> State:
        """All but the architecture and the starting vectors, which the classifier holds."""
        return {
            "trained_vectors": pack_vectors(self.trained_vectors),
            "weights": neural.pack_network(self.module),
            "dimensions": self.dimensions,
        }

    def unpacked(self, state: State, classes: int, features: int) -> Self:
        """The trained reader that `pack` described."""
        dimensions = check_count("dimensions", state["dimensions"])
        module = neural.unpack_network(
            lambda: neural.TopicNetwork(dimensions, classes, self.architecture, features), state["weights"]
        )
        trained_vectors = unpack_vectors(state["trained_vectors"])
        return replace(self, trained_vectors=trained_vectors, module=module, dimensions=dimensions)
