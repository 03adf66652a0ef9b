"""Readers of a padded batch of texts. Each gives one vector a text, which no padding can change."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

Padded = tuple[Tensor, Tensor]  # vectors of the shape (texts, positions, dimensions), and each text's length

_MEAN_SCALE = 3  # the mean of an LSTM's states is smaller than their maximum, and would count for too little


def _with_padding_of(value: float, states: Tensor, lengths: Tensor) -> Tensor:
    is_padding = torch.arange(states.shape[1], device=states.device) >= lengths[:, None]
    return states.masked_fill(is_padding[..., None], value)


def _largest(states: Tensor, lengths: Tensor, floor: float) -> Tensor:
    """The maximum over each text's own positions; `floor` for an empty text."""
    return _with_padding_of(floor, states, lengths).max(dim=1).values


def _mean(states: Tensor, lengths: Tensor) -> Tensor:
    """The mean over each text's own positions; 0 for an empty text."""
    return _with_padding_of(0, states, lengths).sum(dim=1) / lengths.clamp(min=1)[:, None]


def _reversed(sequences: Tensor, lengths: Tensor) -> Tensor:
    """Each text backwards within its own length. Packed sequences would forgo the CPU's fused LSTM."""
    texts, width, _ = sequences.shape
    positions = (lengths[:, None] - 1 - torch.arange(width, device=sequences.device)) % width
    rows = positions + width * torch.arange(texts, device=sequences.device)[:, None]
    return sequences.flatten(0, 1).index_select(0, rows.flatten()).view(texts, width, -1)


class Convolution(nn.Module):
    """One window for each word. Windows run on into zeros, so a text may be shorter than they are."""

    def __init__(self, dimensions: int, filters: int, width: int) -> None:
        super().__init__()
        self.filters = nn.Conv2d(dimensions, filters, (1, width))

    def forward(self, vectors: Tensor) -> Tensor:
        """From (texts, positions, dimensions) to (texts, positions, filters)."""
        # As an image with its channels last, the batch is convolved where it lies; Conv1d would copy it twice.
        padded = functional.pad(vectors, (0, 0, 0, self.filters.kernel_size[1] - 1))
        return self.filters(padded[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2)


class PooledConvolutions(nn.Module):
    """Convolutions of several widths, ReLU and max-pooling."""

    def __init__(self, dimensions: int, filters: int = 128, widths: Sequence[int] = (2, 3, 4)) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(Convolution(dimensions, filters, width) for width in widths)
        self.size = filters * len(widths)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """A vector of `size` values for each text."""
        return torch.cat([_largest(convolve(vectors), lengths, 0) for convolve in self.convolutions], dim=1).relu()


class Recurrent(nn.Module):
    """An LSTM in one or both directions, perhaps over an unpooled convolution, and its states' maximum and mean."""

    def __init__(
        self, dimensions: int, directions: int, convolved: bool, mean_pooling: bool, filters: int = 128, units: int = 64
    ) -> None:
        super().__init__()
        self.mean_pooling = mean_pooling
        self.convolution = nn.Sequential(Convolution(dimensions, filters, 3), nn.ReLU()) if convolved else nn.Identity()
        width = filters if convolved else dimensions
        self.lstms = nn.ModuleList(nn.LSTM(width, units, batch_first=True) for _ in range(directions))
        self.size = units * directions * (2 if mean_pooling else 1)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """A vector of `size` values for each text; zeros for an empty one."""
        sequences = [self.convolution(vectors)]
        if len(self.lstms) == 2:
            sequences.append(_reversed(sequences[0], lengths))
        pooled = []
        for lstm, sequence in zip(self.lstms, sequences, strict=True):
            states, _ = lstm(sequence)
            pooled.append(_largest(states, lengths, -1))
            if self.mean_pooling:
                pooled.append(_MEAN_SCALE * _mean(states, lengths))
        return torch.cat(pooled, dim=1).masked_fill((lengths == 0)[:, None], 0)
