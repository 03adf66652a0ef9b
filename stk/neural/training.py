"""The one training loop, and running a trained network."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from stk.io.archive import Weights
from stk.neural.inputs import Inputs
from stk.utils.threads import worker_count

BATCH = 64
_PATIENCE = 3  # epochs


class Targets(NamedTuple):
    codes: np.ndarray
    weights: np.ndarray
    is_dev: np.ndarray  # these examples choose the epoch, and are not learnt from


@contextmanager
def _on_device(network: nn.Module, n_jobs: int | None) -> Iterator[torch.device]:
    """Between calls a network rests on the CPU, so that it can be pickled for any machine."""
    device, threads = torch.device("cuda" if torch.cuda.is_available() else "cpu"), torch.get_num_threads()
    torch.set_num_threads(worker_count(n_jobs))
    try:
        # With TF32, a score would depend on its batch in the third digit.
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            network.to(device)
            yield device
    finally:
        network.cpu()
        torch.set_num_threads(threads)


def _forward(network: nn.Module, inputs: Inputs, rows: np.ndarray, device: torch.device) -> Tensor:
    widths = inputs.widths or [None] * len(inputs.texts)
    texts = [
        [torch.as_tensor(part, device=device) for part in text.padded(rows, width)]
        for text, width in zip(inputs.texts, widths, strict=True)
    ]
    logits = network(texts, torch.as_tensor(inputs.features[rows], dtype=torch.float32, device=device))
    return functional.pad(logits, (1, 0)) if logits.shape[1] == 1 else logits  # a sigmoid is a softmax against 0


def _logits(network: nn.Module, inputs: Inputs, rows: np.ndarray, device: torch.device) -> Tensor:
    network.eval()
    batches = inputs.batches(rows, BATCH)
    with torch.no_grad():
        logits = torch.cat([_forward(network, inputs, batch, device) for batch in batches]).cpu()
    return logits[np.concatenate(batches).argsort()]


def class_logits(network: nn.Module, inputs: Inputs, n_jobs: int | None) -> np.ndarray:
    with _on_device(network, n_jobs) as device:
        return _logits(network, inputs, np.arange(len(inputs.features)), device).double().numpy()


def _loss(logits: Tensor, targets: Targets, rows: np.ndarray) -> Tensor:
    codes, weights = (torch.as_tensor(part[rows], device=logits.device) for part in targets[:2])
    return (functional.cross_entropy(logits, codes.long(), reduction="none") * weights).mean()


def train(
    build: Callable[[], nn.Module],
    inputs: Inputs,
    targets: Targets,
    *,
    epochs: int,
    seed: int,
    n_jobs: int | None,
    refines: bool = False,
) -> tuple[nn.Module, int]:
    """The network at its best epoch by dev accuracy, and that epoch; 0 is before any training.

    One that `refines` a good start takes small steps, and is judged by the steadier dev loss.
    """
    learnt, dev = (~targets.is_dev).nonzero()[0], targets.is_dev.nonzero()[0]

    def merit(epoch: int) -> tuple[float, ...]:
        if not len(dev):
            return (epoch,)
        logits = _logits(network, inputs, dev, device)
        right = targets.weights[dev] @ (logits.argmax(dim=1).numpy() == targets.codes[dev])
        return 0 if refines else round(right, 6), -float(_loss(logits, targets, dev))

    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        network, rng = build(), np.random.default_rng(seed)
        with _on_device(network, n_jobs) as device:
            optimizer = torch.optim.Adam(network.parameters(), 3e-4 if refines else 1e-3, fused=True)
            best, best_epoch, best_state = merit(0), 0, copy.deepcopy(network.state_dict())
            for epoch in range(1, epochs + 1):
                network.train()
                # A small set gets smaller batches, or it would stop before it had taken enough steps to learn.
                batches = inputs.batches(learnt, min(BATCH, max(len(learnt) // 24, 4)), rng)
                for rows in tqdm(batches, desc=f"epoch {epoch}", unit=" batches", disable=None, leave=False):
                    optimizer.zero_grad()
                    _loss(_forward(network, inputs, rows, device), targets, rows).backward()
                    nn.utils.clip_grad_norm_(network.parameters(), 5)
                    optimizer.step()
                if (reached := merit(epoch)) > best:
                    best, best_epoch, best_state = reached, epoch, copy.deepcopy(network.state_dict())
                elif epoch - best_epoch >= _PATIENCE:
                    break
            network.load_state_dict(best_state)
    return network.eval(), best_epoch


def pack_network(network: nn.Module) -> Weights:
    return Weights({name: tensor.contiguous().numpy() for name, tensor in network.state_dict().items()})


def unpack_network(build: Callable[[], nn.Module], weights: Any) -> nn.Module:
    with torch.device("meta"):  # nothing is allocated until the shapes are known to fit
        network = build()
    tensors = {name: torch.tensor(array, dtype=torch.float32) for name, array in weights.arrays.items()}
    network.load_state_dict(tensors, assign=True)
    return network.eval()
