"""Readers of a padded batch of texts. Each gives one vector a text, which no padding can change."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional


def _is_word(states: Tensor, lengths: Tensor) -> Tensor:
    return (torch.arange(states.shape[1], device=states.device) < lengths[:, None])[..., None]


def _largest(states: Tensor, lengths: Tensor, floor: float) -> Tensor:
    """The maximum over each text's own positions; `floor` for an empty text."""
    return states.masked_fill(~_is_word(states, lengths), floor).max(dim=1).values


class Convolution(nn.Module):
    """One window for each word. Windows run on into zeros, so a text may be shorter than they are."""

    def __init__(self, dimensions: int, filters: int, width: int) -> None:
        super().__init__()
        self.filters = nn.Conv2d(dimensions, filters, (1, width))

    def forward(self, vectors: Tensor) -> Tensor:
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
        return torch.cat([_largest(convolve(vectors), lengths, 0) for convolve in self.convolutions], dim=1).relu()


class Recurrent(nn.Module):
    """An LSTM in one or both directions, perhaps over an unpooled convolution, and max-pooling of its states."""

    def __init__(self, dimensions: int, directions: int, convolved: bool, filters: int = 128, units: int = 64) -> None:
        super().__init__()
        self.convolution = nn.Sequential(Convolution(dimensions, filters, 3), nn.ReLU()) if convolved else nn.Identity()
        width = filters if convolved else dimensions
        self.lstms = nn.ModuleList(nn.LSTM(width, units, batch_first=True) for _ in range(directions))
        self.size = units * directions

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        sequences = [self.convolution(vectors)]
        if len(self.lstms) == 2:
            # Each text is reversed within its own length. Packed sequences would forgo the CPU's fused LSTM.
            texts, width, _ = sequences[0].shape
            positions = (lengths[:, None] - 1 - torch.arange(width, device=vectors.device)) % width
            rows = positions + width * torch.arange(texts, device=vectors.device)[:, None]
            sequences.append(sequences[0].flatten(0, 1).index_select(0, rows.flatten()).view(texts, width, -1))
        pooled = [
            _largest(lstm(sequence)[0], lengths, -1) for lstm, sequence in zip(self.lstms, sequences, strict=True)
        ]
        return torch.cat(pooled, dim=1) * (lengths > 0)[:, None]
