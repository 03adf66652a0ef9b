"""Constituency trees for tagged sentences, from the network that stanza trained."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from stk.parsing.analysis import TaggedSentence, flat_tree
from stk.parsing.bundled._layers import BidirectionalLSTM, Linear
from stk.parsing.bundled._transitions import StackLSTM, TransitionParser, Words
from stk.parsing.bundled.weights import Embedding, Weights
from stk.trees.escapes import BRACKETS
from stk.trees.tree import Tree
from stk.utils.lists import number_distinct

_BATCH_WORDS = 600  # so few that their states stay in the cache, and the allocator reuses their memory
_SHIFT = 0


def _lstm_layer(weights: Weights, name: str, layer: str) -> tuple[Linear, Linear]:
    """The layers that give an LSTM's gates from its input and from its last output."""
    bias = weights[f"{name}.bias_ih_{layer}"] + weights[f"{name}.bias_hh_{layer}"]
    return Linear(weights[f"{name}.weight_ih_{layer}"], bias), Linear(weights[f"{name}.weight_hh_{layer}"])


def _stack_lstm(weights: Weights, name: str) -> tuple[Linear, StackLSTM]:
    """The layer that reads a stack's inputs, and the rest of its LSTM."""
    first_input, first_recurrent = _lstm_layer(weights, f"{name}.lstm", "l0")
    second_input, second_recurrent = _lstm_layer(weights, f"{name}.lstm", "l1")
    (start_gates,) = first_input(weights[f"{name}.start_embedding"][None])
    return first_input, StackLSTM(first_recurrent, second_input, second_recurrent, start_gates)


def _linear(weights: Weights, name: str) -> Linear:
    return Linear(weights[f"{name}.weight"], weights[f"{name}.bias"])


def _batches(sentences: Sequence[TaggedSentence]) -> Iterator[list[TaggedSentence]]:
    batch: list[TaggedSentence] = []
    n_words = 0
    for sentence in sentences:
        batch.append(sentence)
        n_words += len(sentence) + 2
        if n_words >= _BATCH_WORDS:
            yield batch
            batch = []
            n_words = 0
    if batch:
        yield batch


class ConstituencyParser:
    """Two bidirectional LSTMs give each word a vector, and a transition parser builds the tree over them."""

    def __init__(self, weights: Weights, word_vectors: Embedding) -> None:
        self._word_vectors = word_vectors
        self._learnt_vectors = Embedding(weights.index["learnt_words"], weights.stored("delta_embedding.weight"))
        self._tag_vectors = Embedding(weights.index["learnt_tags"], weights["tag_embedding.weight"])
        self._boundaries = np.stack([weights["word_start_embedding"], weights["word_end_embedding"]])
        self._first_lstm, self._second_lstm = (
            BidirectionalLSTM(
                _lstm_layer(weights, "word_lstm", layer), _lstm_layer(weights, "word_lstm", f"{layer}_reverse")
            )
            for layer in ("l0", "l1")
        )
        self._word_to_constituent = _linear(weights, "word_to_constituent")

        # The scores' hidden layer reads the next word first. That part is computed once a word, not once a step.
        hidden_weight = weights["output_layers.0.weight"]
        word_width = self._word_to_constituent.n_outputs
        self._hidden_term = Linear(hidden_weight[:, :word_width], weights["output_layers.0.bias"])
        self._stack_input, stack_lstm = _stack_lstm(weights, "constituent_stack")
        history_input, history_lstm = _stack_lstm(weights, "transition_stack")
        self._labels = ["shift", "close", *weights.index["phrase_labels"]]  # by transition
        self._transitions = TransitionParser(
            stack_lstm=stack_lstm,
            history_lstm=history_lstm,
            stack_input=self._stack_input,
            compose=_linear(weights, "reduce_linear"),
            hidden_layer=Linear(hidden_weight[:, word_width:]),
            output_layer=_linear(weights, "output_layers.1"),
            label_gates=self._stack_input(weights["dummy_embedding.weight"]),
            transition_gates=history_input(weights["transition_embedding.weight"]),
            root=self._labels.index("ROOT"),
        )

    def __call__(self, sentences: Sequence[TaggedSentence]) -> list[Tree]:
        """A tree for each sentence, with no ROOT above it."""
        return [tree for batch in _batches(sentences) for tree in self._parse_batch(batch)]

    def _parse_batch(self, sentences: list[TaggedSentence]) -> Iterator[Tree]:
        # Each sentence has a row for its start, one for each word, and one for its end.
        lengths = [len(sentence) for sentence in sentences]
        starts = [0, *accumulate(length + 2 for length in lengths)]
        vectors = self._encode(sentences, starts)
        words = Words(vectors, self._stack_input(vectors), self._hidden_term(vectors))
        parses = self._transitions.parse(words, [start + 1 for start in starts[:-1]], lengths)
        for sentence, parse in zip(sentences, parses, strict=True):
            yield flat_tree(sentence) if parse is None else self._tree(sentence, *parse)

    def _encode(self, sentences: list[TaggedSentence], starts: list[int]) -> np.ndarray:
        distinct, numbers = number_distinct([pair for sentence in sentences for pair in sentence])
        words = [word.lower() for word, _ in distinct]
        tags = [tag for _, tag in distinct]
        embedded = np.concatenate(
            [self._word_vectors(words), self._learnt_vectors(words), self._tag_vectors(tags)], axis=1
        )
        inputs = np.concatenate([embedded, self._boundaries])

        bounds = np.array(starts, np.intp)
        input_rows = np.zeros(starts[-1], np.intp)
        input_rows[bounds[:-1]] = len(embedded)
        input_rows[bounds[1:] - 1] = len(embedded) + 1
        input_rows[input_rows == 0] = numbers

        hidden = self._first_lstm(inputs, input_rows, bounds)
        hidden = self._second_lstm(hidden, np.arange(len(hidden), dtype=np.intp), bounds)
        return np.maximum(self._word_to_constituent(hidden), 0)

    def _tree(self, sentence: TaggedSentence, nodes: list[int], node_arities: list[int]) -> Tree:
        remaining = iter(sentence)
        labels: list[str] = []
        arities: list[int] = []
        for node, arity in zip(nodes, node_arities, strict=True):
            if node == _SHIFT:
                word, tag = next(remaining)
                labels += (word, BRACKETS.get(tag, tag))
                arities += (0, 1)
            else:
                labels.append(self._labels[node])
                arities.append(arity)
        return Tree.from_postorder(labels, arities)
