"""What a topic classifier has learnt: a linear model, a network, or both."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stk.cqa.topics.features import TopicFeatures
from stk.cqa.topics.inputs import TopicInputs
from stk.cqa.topics.network import NETWORKS, QuestionNetwork
from stk.io.archive import State
from stk.learning.folds import Decisions
from stk.learning.linear import LinearModel
from stk.learning.scope import ClassCentroids

_LOGITS_A_MARGIN = 5  # about how many times an SVM's decision values the other models' are


@dataclass(frozen=True)
class TopicModel:
    """If there are both, the network's last layer takes the linear model's scores."""

    architecture: str
    is_multilabel: bool
    features: TopicFeatures
    centroids: ClassCentroids | None  # None in a model of format 2
    linear: LinearModel | None = None
    network: QuestionNetwork | None = None

    def decide(self, inputs: TopicInputs, n_jobs: int | None) -> Decisions:
        """The decision values and scope scores of some questions."""
        scores: Any = None if self.linear is None else self.linear.decide(self.features.matrix(inputs))
        if self.network is None:
            return self.decisions(scores, inputs.subwords)
        return self.decisions(self.network.logits(inputs, scores, n_jobs), inputs.subwords)

    def decisions(self, outputs: np.ndarray, subwords: np.ndarray) -> Decisions:
        """Those that follow from the last model's outputs, and the questions' subword vectors."""
        if self.network is not None and not self.is_multilabel:
            outputs = outputs - outputs.mean(axis=1, keepdims=True)  # exclusive classes count only against each other
        if self.centroids is None:
            return Decisions.of(outputs)
        margins = outputs if self.architecture == "svm" else outputs / _LOGITS_A_MARGIN
        return Decisions(outputs, self.centroids.decisions(margins, subwords).scope)

    def pack(self) -> State:
        """The saved form. The network's starting vectors, if it has any, are the features'."""
        network = None
        if self.network is not None:
            network = self.network.pack() | {"starts_from_vectors": self.network.starting_vectors is not None}
        return {
            "architecture": self.architecture,
            "features": self.features.pack(),
            "centroids": None if self.centroids is None else self.centroids.directions,
            "linear": None if self.linear is None else self.linear.pack(),
            "network": network,
        }

    @classmethod
    def unpack(cls, state: State, n_classes: int, n_answer_types: int) -> Self:
        """From what `pack` gave, beside the classifier's "multilabel"."""
        features = TopicFeatures.unpack(state["features"])
        is_network = state["architecture"] in NETWORKS
        linear = None
        if features.names or not is_network:
            linear = LinearModel.unpack(state["linear"], None, n_classes)
        network = None
        if is_network:
            starting_vectors = features.vectors if state["network"]["starts_from_vectors"] else None
            untrained = QuestionNetwork(state["architecture"], starting_vectors)
            n_scores = 0 if linear is None else n_classes
            network = untrained.unpacked(state["network"], n_classes, n_answer_types + n_scores)
        centroids = None if state["centroids"] is None else ClassCentroids.unpack(state["centroids"], n_classes)
        return cls(state["architecture"], bool(state["multilabel"]), features, centroids, linear, network)
