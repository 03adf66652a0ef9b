"""A network's weights as the arrays of a model file."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from stk.io.archive import Weights


def pack_network(network: nn.Module) -> Weights:
    """The network's weights, by name."""
    return Weights({name: tensor.contiguous().numpy() for name, tensor in network.state_dict().items()})


def unpack_network(build: Callable[[], nn.Module], weights: Any) -> nn.Module:
    """The network that `build` returns, with the weights that `pack_network` gave."""
    with torch.device("meta"):  # nothing is allocated until the shapes are known to fit
        network = build()
    tensors = {name: torch.tensor(array, dtype=torch.float32) for name, array in weights.arrays.items()}
    network.load_state_dict(tensors, assign=True)
    return network.eval()
