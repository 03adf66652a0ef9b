"""What networks are trained for: labels, or telling matching texts from the rest of their batch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stk.neural.inputs import Inputs, Schedule, Targets
from stk.neural.loop import DevSet, train_network
from stk.neural.running import for_each_class


def in_batch_loss(logits: Tensor, rows: np.ndarray) -> Tensor:
    """For a network that scores each example's first text against every second text: its own should win, both ways."""
    own = torch.arange(len(rows), device=logits.device)
    return (functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)) / 2


def _label_loss(logits: Tensor, targets: Targets, rows: np.ndarray) -> Tensor:
    labels = torch.as_tensor(targets.labels[rows], device=logits.device)
    if labels.ndim == 2:
        losses = functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="none").sum(dim=1)
    else:
        losses = functional.cross_entropy(
            for_each_class(logits), labels.long(), reduction="none", label_smoothing=targets.smoothing
        )
    return (losses * torch.as_tensor(targets.weights[rows], device=logits.device)).mean()


def train_classifier(
    build: Callable[[], nn.Module],
    inputs: Inputs,
    targets: Targets,
    schedule: Schedule,
    *,
    seed: int,
    n_jobs: int | None,
) -> tuple[nn.Module, int]:
    """`train_network` by weighted cross-entropy. The dev examples choose the epoch by that loss."""
    dev_rows = targets.is_dev.nonzero()[0]

    def loss(logits: Tensor, rows: np.ndarray) -> Tensor:
        return _label_loss(logits, targets, rows)

    def merit(logits: Tensor) -> float:
        return -float(loss(logits, dev_rows))

    dev = DevSet(dev_rows, merit) if len(dev_rows) else None
    return train_network(build, inputs, loss, schedule, seed=seed, n_jobs=n_jobs, dev=dev)
