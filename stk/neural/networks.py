"""The networks. Each takes a (vectors, lengths) pair for each text of its examples, and their features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from stk.neural.layers import PooledConvolutions, Recurrent

Padded = tuple[Tensor, Tensor]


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
        return self.layers(torch.cat([*(self.dropout(self.reader(*text)) for text in texts), features], dim=1))


def _reader(architecture: str, dimensions: int) -> nn.Module:
    if architecture == "cnn":
        return PooledConvolutions(dimensions)
    return Recurrent(dimensions, 2 if architecture.endswith("bilstm") else 1, architecture.startswith("cnn"))


class TopicNetwork(nn.Module):
    """The networks of Zhou, Zhu, He and Qu. They give a logit for each class.

    "hybrid" reads a title by "cnn" and a description by "cnn-bilstm". Those two, "lstm", "bilstm" and "cnn-lstm"
    read one text.
    """

    def __init__(
        self, dimensions: int, classes: int, architecture: str = "hybrid", features: int = 0, dropout: float = 0.5
    ) -> None:
        super().__init__()
        parts = ("cnn", "cnn-bilstm") if architecture == "hybrid" else (architecture,)
        self.readers, self.dropout = nn.ModuleList(_reader(part, dimensions) for part in parts), nn.Dropout(dropout)
        self.output = nn.Linear(sum(reader.size for reader in self.readers) + features, classes)

    @torch.no_grad()
    def start_from_scores(self) -> "TopicNetwork":
        """Begin by repeating the last features, which are another model's logits, and so learn only its errors."""
        classes = self.output.out_features
        self.output.weight.zero_()[:, -classes:] = torch.eye(classes)
        self.output.bias.zero_()
        return self

    def forward(self, texts: Sequence[Padded], features: Tensor) -> Tensor:
        read = [self.dropout(reader(*text)) for reader, text in zip(self.readers, texts, strict=True)]
        return self.output(torch.cat([*read, features], dim=1))
