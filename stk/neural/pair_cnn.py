"""The network that compares two questions."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from stk.neural.layers import Padded, PooledConvolutions


class PairCNN(nn.Module):
    """The network of Nguyen, Le and Nguyen. It gives the logit of two questions being alike."""

    def __init__(self, dimensions: int, features: int = 0, hidden: int = 128, dropout: float = 0.2) -> None:
        super().__init__()
        self.reader, self.dropout = PooledConvolutions(dimensions), nn.Dropout(dropout)
        self.layers = nn.Sequential(
            nn.Linear(2 * self.reader.size + features, hidden), nn.ReLU(), nn.Dropout(dropout),
            nn.Linear(hidden, hidden), nn.ReLU(),
            nn.Linear(hidden, 1),
        )  # fmt: skip
        if features:  # or the few features would start as a small part of the sum, and be learnt too late
            nn.init.normal_(self.layers[0].weight[:, -features:], std=features**-0.5)

    def forward(self, texts: Sequence[Padded], features: Tensor) -> Tensor:
        """The logits of a batch."""
        return self.layers(torch.cat([*(self.dropout(self.reader(*text)) for text in texts), features], dim=1))
