"""Running a network on its inputs, in batches."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stk.neural.devices import best_device, running_on
from stk.neural.inputs import Inputs
from stk.neural.layers import Padded

_BATCH_SIZE = 64
_WORDS_FOR_THREADS = 20_000  # with fewer, threads spend longer waiting for each other than working


def useful_jobs(inputs: Inputs, n_jobs: int | None) -> int | None:
    """`n_jobs`, or 1 if the texts are few."""
    return n_jobs if sum(texts.lengths.sum() for texts in inputs.texts) >= _WORDS_FOR_THREADS else 1


def as_tensors(inputs: Inputs, rows: np.ndarray, device: torch.device) -> tuple[list[Padded], Tensor]:
    """One batch's texts and features, as a network takes them."""
    texts = []
    for text in inputs.texts:
        words, lengths = text.padded(rows)
        texts.append((torch.as_tensor(words, device=device), torch.as_tensor(lengths, device=device)))
    return texts, torch.as_tensor(inputs.features[rows], dtype=torch.float32, device=device)


def outputs(network: nn.Module, inputs: Inputs, rows: np.ndarray, device: torch.device) -> Tensor:
    """The output for each of any number of examples, without dropout."""
    network.eval()
    batches = inputs.batches(rows, _BATCH_SIZE)
    with torch.no_grad():
        by_length = torch.cat([network(*as_tensors(inputs, batch, device)) for batch in batches]).cpu()
    return by_length[np.concatenate(batches).argsort()]


def run_network(network: nn.Module, inputs: Inputs, n_jobs: int | None) -> np.ndarray:
    """A trained network's output, with a row for each example."""
    device = best_device()
    with running_on(device, network, useful_jobs(inputs, n_jobs)):
        return outputs(network, inputs, np.arange(len(inputs.features)), device).double().numpy()


def for_each_class(logits: Tensor) -> Tensor:
    """A single logit as those of two classes, since a sigmoid is a softmax against 0."""
    return functional.pad(logits, (1, 0)) if logits.shape[1] == 1 else logits
