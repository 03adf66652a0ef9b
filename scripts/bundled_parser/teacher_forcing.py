"""Scores every gold transition of a batch at once, for stanza's in-order parser.

stanza's own trainer steps each parser state through Python. When the gold transitions are followed,
all states are known beforehand, so the same network can run one stack depth at a time over the batch.
"""

from collections import defaultdict
from dataclasses import dataclass

import torch
from stanza.models.constituency.lstm_model import LSTMModel
from stanza.models.constituency.parse_transitions import OpenConstituent, Shift, Transition
from torch import Tensor

Place = tuple[int, int]  # a level and a position within it


@dataclass
class _Plan:
    """Which vector goes where. Constituents are placed by height, stack entries by depth."""

    children: dict[int, list[list[Place]]]
    pushed: dict[int, list[tuple[int, Place]]]  # the entry underneath, and the constituent
    next_word: list[int]
    stack_top: list[Place]


def _plan(model: LSTMModel, sequences: list[list[Transition]], width: int) -> _Plan:
    plan = _Plan(defaultdict(list), defaultdict(list), [], [])
    first_open = len(sequences) * width  # height 0 holds the words, then the open labels
    for row, sequence in enumerate(sequences):
        word = row * width + 1
        stack: list[tuple[int, Place, bool]] = [(0, (0, 0), False)]
        for transition in sequence:
            plan.next_word.append(word)
            plan.stack_top.append((len(stack) - 1, stack[-1][0]))
            is_open = isinstance(transition, OpenConstituent)
            if isinstance(transition, Shift):
                place = (0, word)
                word += 1
            elif is_open:
                place = (0, first_open + model.constituent_open_map[transition.label])
            else:
                opened = max(depth for depth, entry in enumerate(stack) if entry[2])
                children = [entry[1] for entry in stack[opened - 1 :] if not entry[2]]
                del stack[opened - 1 :]
                height = max(level for level, _ in children) + 1
                place = (height, len(plan.children[height]))
                plan.children[height].append(children)
            level = plan.pushed[len(stack)]
            level.append((stack[-1][0], place))
            stack.append((len(level) - 1, place, is_open))
    return plan


def _rows(places: list[Place], starts: list[int]) -> Tensor:
    return torch.tensor([starts[level] + position for level, position in places])


def _after(start: Tensor, inputs: Tensor) -> Tensor:
    return torch.cat([start.expand(1, inputs.shape[1], -1), inputs])


def gold_scores(
    model: LSTMModel, words: Tensor, deltas: Tensor, tags: Tensor, sequences: list[list[Transition]]
) -> Tensor:
    """One row of scores for each transition, sentence after sentence. Ids are (length, batch)."""
    inputs = torch.cat([model.embedding(words), model.delta_embedding(deltas), model.tag_embedding(tags)], 2)
    end = model.word_end_embedding.expand(1, len(sequences), -1)
    inputs = torch.cat([_after(model.word_start_embedding, inputs), end])
    encoded = model.word_lstm(model.word_dropout(inputs))[0].transpose(0, 1)
    word_vectors = model.nonlinearity(model.word_to_constituent(encoded)).flatten(0, 1)
    plan = _plan(model, sequences, len(inputs))

    constituents = torch.cat([word_vectors, model.dummy_embedding.weight])
    starts = [0]
    for height in sorted(plan.children):
        groups = plan.children[height]
        widest = max(map(len, groups))
        padded = [place for group in groups for place in group + group[:1] * (widest - len(group))]
        pooled = constituents.index_select(0, _rows(padded, starts)).view(len(groups), widest, -1).max(1)[0]
        starts.append(len(constituents))
        composed = model.nonlinearity(model.reduce_linear(model.lstm_input_dropout(pooled)))
        constituents = torch.cat([constituents, composed])

    levels = [plan.pushed[depth] for depth in sorted(plan.pushed)]
    pushed = constituents.index_select(0, _rows([place for level in levels for _, place in level], starts))
    output, state = model.constituent_stack.lstm(model.constituent_stack.start_embedding.view(1, 1, -1))
    tops = [output[0]]
    starts = [0]
    for level, vectors in zip(levels, model.lstm_input_dropout(pushed).split([len(x) for x in levels]), strict=True):
        below = torch.tensor([entry for entry, _ in level])
        output, state = model.constituent_stack.lstm(vectors[None], [part.index_select(1, below) for part in state])
        starts.append(starts[-1] + len(tops[-1]))
        tops.append(output[0])

    ids = torch.nn.utils.rnn.pad_sequence([transition_ids(model, [sequence]) for sequence in sequences])
    history = model.lstm_input_dropout(model.transition_embedding(ids[:-1]))
    history = model.transition_stack.lstm(_after(model.transition_stack.start_embedding, history))[0]
    is_real = torch.arange(len(ids)) < torch.tensor([[len(sequence)] for sequence in sequences])

    hidden = torch.cat(
        [
            word_vectors.index_select(0, torch.tensor(plan.next_word)),
            history.transpose(0, 1)[is_real],
            torch.cat(tops).index_select(0, _rows(plan.stack_top, starts)),
        ],
        1,
    )
    for layer in model.output_layers:
        hidden = layer(model.nonlinearity(model.predict_dropout(hidden)))
    return hidden


def transition_ids(model: LSTMModel, sequences: list[list[Transition]]) -> Tensor:
    return torch.tensor([model.transition_map[step] for sequence in sequences for step in sequence])
