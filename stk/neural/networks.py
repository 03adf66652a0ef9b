"""The networks. Each takes a (vectors, lengths) pair for each text of its examples, and their features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from stk.neural.layers import Padded, PooledConvolutions, Recurrent
from stk.neural.pair_cnn import PairCNN

__all__ = ["PairCNN", "TopicNetwork"]


def _reader(architecture: str, dimensions: int, mean_pooling: bool) -> nn.Module:
    if architecture == "cnn":
        return PooledConvolutions(dimensions)
    directions = 2 if architecture.endswith("bilstm") else 1
    return Recurrent(dimensions, directions, convolved=architecture.startswith("cnn"), mean_pooling=mean_pooling)


class TopicNetwork(nn.Module):
    """The networks of Zhou, Zhu, He and Qu. They give a logit for each class.

    Parameters
    ----------
    dimensions : int
        Of the word vectors.
    classes : int
    architecture : str, default="hybrid"
        "hybrid" reads a title by "cnn" and a description by "cnn-bilstm". Those two, "lstm", "bilstm" and
        "cnn-lstm" read one text.
    features : int, default=0
        How many other values join the texts' vectors before the last layer.
    dropout : float, default=0.5
    mean_pooling : bool, default=False
        Whether an LSTM gives the mean of its states as well as their maximum.

    References
    ----------
    Zhou, Zhu, He and Qu, "Question Classification Based on Hybrid Neural Networks".

    Examples
    --------
    >>> text = (torch.zeros(1, 8, 50), torch.tensor([5]))  # one text of five words, padded to eight
    >>> TopicNetwork(dimensions=50, classes=3)([text, text], torch.zeros(1, 0)).shape
    torch.Size([1, 3])
    """

    def __init__(
        self,
        dimensions: int,
        classes: int,
        architecture: str = "hybrid",
        features: int = 0,
        dropout: float = 0.5,
        mean_pooling: bool = False,
    ) -> None:
        super().__init__()
        parts = ("cnn", "cnn-bilstm") if architecture == "hybrid" else (architecture,)
        self.readers = nn.ModuleList(_reader(part, dimensions, mean_pooling) for part in parts)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(sum(reader.size for reader in self.readers) + features, classes)

    @torch.no_grad()
    def add_scores(self, own_weight: float, score_weight: float) -> None:
        """Take another model's scores as further features, and give a weighted sum of them and its own logits."""
        output = self.output
        weights = torch.cat([own_weight * output.weight, score_weight * torch.eye(output.out_features)], dim=1)
        output.weight = nn.Parameter(weights)
        output.in_features = weights.shape[1]
        output.bias *= own_weight

    def forward(self, texts: Sequence[Padded], features: Tensor) -> Tensor:
        """The logits of a batch."""
        read = [self.dropout(reader(*text)) for reader, text in zip(self.readers, texts, strict=True)]
        return self.output(torch.cat([*read, features], dim=1))
