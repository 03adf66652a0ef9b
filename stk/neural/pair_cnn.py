"""The network that compares two questions, and the modules that train its two halves."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stk.neural.layers import Padded, PooledConvolutions

_FILTER_THRESHOLD = 0.5  # what a word's product with a filter must pass at the start
_COSINE_SCALE = 5  # so that cosines vary about as much as the standardised features beside them
_TEMPERATURE = 0.1
_WORD_DROPOUT = 0.1
_CENTRE_MOMENTUM = 0.1


class Comparer(nn.Module):
    """The paper's filters and pooling, and the cosines of what they read in two questions.

    Its texts are the new question and the related one, and then any further parts of the two in the same order.

    Attributes
    ----------
    reader : PooledConvolutions
    centre : Tensor
        What the reader gives for an average text. Pooled values are all positive, so cosines are taken around it.
    """

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.reader = PooledConvolutions(dimensions)
        self.centre: Tensor
        self.register_buffer("centre", torch.zeros(self.reader.size))

    @torch.no_grad()
    def start_from_words(self, directions: np.ndarray) -> Self:
        """Make a filter for each direction, which finds the words that point that way. Any others stay random."""
        start = 0
        for convolution in self.reader.convolutions:
            filters = convolution.filters
            own = torch.as_tensor(directions[start : start + filters.out_channels], dtype=torch.float32)
            filters.weight[: len(own)] = 0
            filters.weight[: len(own), :, 0, 0] = functional.normalize(own)
            filters.bias[: len(own)] = -_FILTER_THRESHOLD
            start += filters.out_channels
        return self

    def forward(self, texts: Sequence[Padded], features: Tensor) -> Tensor:
        """The directions of the two questions from the centre, and then each part's cosine with each of the other's."""
        directions = [
            functional.normalize(self.reader(vectors, lengths) - self.centre) * (lengths > 0)[:, None]
            for vectors, lengths in texts
        ]
        products = [ours * theirs for ours in directions[::2] for theirs in directions[1::2]]
        cosines = torch.stack(products, dim=1).sum(dim=2)
        return torch.cat([directions[0], directions[1], _COSINE_SCALE * cosines], dim=1)


class ThreadMatcher(nn.Module):
    """Trains a `Comparer` without labels: the two halves of a thread should be closer than those of two threads."""

    def __init__(self, comparer: Comparer) -> None:
        super().__init__()
        self.comparer = comparer

    def forward(self, texts: Sequence[Padded], features: Tensor) -> Tensor:
        """The logit of each first half with each second half of the batch, for `in_batch_loss`."""
        halves = []
        for vectors, lengths in texts:
            is_kept = torch.rand_like(vectors[:, :, :1]) >= _WORD_DROPOUT
            halves.append(self.comparer.reader(vectors * is_kept, lengths))
        self.comparer.centre.lerp_(torch.cat(halves).detach().mean(dim=0), _CENTRE_MOMENTUM)
        first, second = (functional.normalize(half - half.mean(dim=0)) for half in halves)
        return first @ second.T / _TEMPERATURE


class PairCNN(Comparer):
    """The network of Nguyen, Le and Nguyen. It gives the logit of two questions being alike.

    Parameters
    ----------
    dimensions : int
        Of the word vectors.
    features : int, default=0
        How many other values each pair has.
    hidden : int, default=128
        The units of each of the two hidden layers.
    dropout : float, default=0.2
    compared_parts : int, default=1
        How many texts each question has, such as its whole and its title. The first hidden layer gets the cosine of
        each with each of the other question's. With 0 it gets no cosine, as in the paper, and must learn to compare
        the two vectors from the labels alone.

    References
    ----------
    Nguyen, Le and Nguyen 2021. A Model of Convolutional Neural Network Combined with External Knowledge to Measure the
    Question Similarity for Community Question Answering Systems.

    Examples
    --------
    >>> import torch
    >>> new = (torch.randn(3, 8, 50), torch.tensor([8, 5, 2]))  # padded word vectors, and each question's length
    >>> related = (torch.randn(3, 6, 50), torch.tensor([6, 6, 1]))
    >>> PairCNN(50, features=2)([new, related], torch.zeros(3, 2)).shape
    torch.Size([3, 1])
    """

    def __init__(
        self, dimensions: int, features: int = 0, hidden: int = 128, dropout: float = 0.2, compared_parts: int = 1
    ) -> None:
        super().__init__(dimensions)
        self.compared_parts = compared_parts
        self.layers = nn.Sequential(
            nn.Linear(2 * self.reader.size + compared_parts**2 + features, hidden),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, 1),
        )

    @torch.no_grad()
    def start_from(self, comparer: Comparer, coefficients: np.ndarray, intercept: float) -> Self:
        """Take a comparer's filters, and begin as a linear model of its cosines and the features.

        A quarter of the first layer's units carry that model's logit, and a quarter its negative, so that it passes
        the ReLUs and survives dropout. The other units stay random, and have no say until training gives them one.
        """
        self.reader.load_state_dict(comparer.reader.state_dict())
        self.centre.copy_(comparer.centre)
        first, second, output = (layer for layer in self.layers if isinstance(layer, nn.Linear))
        carriers = first.out_features // 4
        second.weight[:2] = 0
        second.bias[:2] = 0
        output.weight.zero_()
        output.bias.zero_()
        for unit, sign in enumerate((1, -1)):
            own = slice(unit * carriers, (unit + 1) * carriers)
            first.weight[own] = 0
            first.weight[own, -len(coefficients) :] = sign * torch.as_tensor(coefficients)
            first.bias[own] = sign * intercept
            second.weight[unit, own] = 1 / carriers
            output.weight[0, unit] = sign
        return self

    def forward(self, texts: Sequence[Padded], features: Tensor) -> Tensor:
        """The logit of each pair, as a column."""
        if self.compared_parts:
            return self.layers(torch.cat([super().forward(texts, features), features], dim=1))
        return self.layers(torch.cat([*(self.reader(*text) for text in texts), features], dim=1))


class HiddenLayers(nn.Module):
    """Trains the layers of a `PairCNN` above its filters. Its features are all of the first layer's input."""

    def __init__(self, network: PairCNN) -> None:
        super().__init__()
        self.network = network

    def forward(self, texts: Sequence[Padded], features: Tensor) -> Tensor:
        """The logit of each pair, as a column."""
        return self.network.layers(features)
