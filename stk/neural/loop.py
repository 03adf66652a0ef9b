"""The one training loop."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from stk.neural.devices import best_device, running_on, seeded
from stk.neural.inputs import Inputs, Schedule
from stk.neural.running import as_tensors, outputs, useful_jobs
from stk.neural.word_vectors import WithVectors

Loss = Callable[[Tensor, np.ndarray], Tensor]  # of a network's output for some examples, and their positions

_SMALLEST_BATCH = 4
_LARGEST_GRADIENT = 5  # its norm


class DevSet(NamedTuple):
    """The examples that choose the epoch, in increasing order, and the merit of a network's output for them."""

    rows: np.ndarray
    merit: Callable[[Tensor], float]  # higher is better


class _Adam(torch.optim.Adam):
    """At each step torch's own asks any listed GPU whether it is capturing a graph, which fails on an unusable one."""

    def _accelerator_graph_capture_health_check(self) -> None:
        """No graph is ever captured here."""

    _cuda_graph_capture_health_check = _accelerator_graph_capture_health_check  # its name in older releases


class _Optimizer:
    """Adam, in its sparse form for word vectors, which would otherwise all be updated at each step."""

    def __init__(self, network: nn.Module, schedule: Schedule) -> None:
        vectors = {part.weight for part in network.modules() if isinstance(part, nn.Embedding) and part.sparse}
        self._dense = [weight for weight in network.parameters() if weight not in vectors]
        self._optimizers = [_Adam(self._dense, schedule.learning_rate, fused=True)]
        if vectors:
            self._optimizers.append(torch.optim.SparseAdam(list(vectors), schedule.vector_rate))

    def step(self, share_of_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._dense, _LARGEST_GRADIENT)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = share_of_rate * optimizer.defaults["lr"]
            optimizer.step()
            optimizer.zero_grad()


class _BestEpoch:
    """Keeps the weights of the epoch with the highest merit. Epoch 0 is before any training."""

    def __init__(self, network: nn.Module, merit: float) -> None:
        self._network = network
        self._keep(0, merit)

    def _keep(self, epoch: int, merit: float) -> None:
        self.epoch = epoch
        self._merit = merit
        self._weights = copy.deepcopy(self._network.state_dict())

    def offer(self, epoch: int, merit: float) -> None:
        if merit > self._merit:
            self._keep(epoch, merit)

    def restore(self) -> None:
        self._network.load_state_dict(self._weights)


def train_network(
    build: Callable[[], nn.Module],
    inputs: Inputs,
    loss: Loss,
    schedule: Schedule,
    *,
    seed: int,
    n_jobs: int | None,
    dev: DevSet | None = None,
) -> tuple[nn.Module, int]:
    """Build a network and train it on all the examples but those of `dev`.

    Parameters
    ----------
    build : callable
        Returns the network, new or trained already. It is called once torch is seeded.
    inputs : Inputs
    loss : callable
        Takes the network's output for a batch and the batch's positions in `inputs`.
    schedule : Schedule
    seed : int
    n_jobs : int or None
    dev : DevSet, optional

    Returns
    -------
    network : torch.nn.Module
        As it was after its best epoch on `dev`, or else after the last.
    epoch : int
        That epoch; 0 is before any training.
    """
    rows = np.arange(len(inputs.features))
    if dev is not None:
        rows = np.setdiff1d(rows, dev.rows)
    batch_size = min(schedule.batch_size, max(len(rows) // schedule.least_steps, _SMALLEST_BATCH))
    rng = np.random.default_rng(seed)
    device = best_device()

    def backpropagate(batch: np.ndarray) -> None:
        texts, features = as_tensors(inputs, batch, device)
        if schedule.perturbation and isinstance(network, WithVectors):
            network.backpropagate_adversarially(
                texts, features, lambda output: loss(output, batch), schedule.perturbation
            )
        else:
            loss(network(texts, features), batch).backward()

    def train_epoch(epoch: int) -> None:
        network.train()
        batches = inputs.batches(rows, batch_size, rng)
        for step, batch in enumerate(tqdm(batches, desc=f"epoch {epoch}", unit=" batches", disable=None, leave=False)):
            backpropagate(batch)
            progress = (epoch - 1 + step / len(batches)) / schedule.epochs
            optimizer.step(1 - progress if schedule.decays else 1)

    def merit(epoch: int) -> float:
        return epoch if dev is None else dev.merit(outputs(network, inputs, dev.rows, device))

    with seeded(seed, device), torch.enable_grad():
        network = build()
        with running_on(device, network, useful_jobs(inputs, n_jobs)):
            optimizer = _Optimizer(network, schedule)
            best = _BestEpoch(network, merit(0))
            for epoch in range(1, schedule.epochs + 1):
                train_epoch(epoch)
                best.offer(epoch, merit(epoch))
                if epoch - best.epoch >= schedule.patience:
                    break
            best.restore()
    return network.eval(), best.epoch
