"""Word vectors that are trained along with a network."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stk.neural.inputs import vector_scale
from stk.neural.layers import Padded


class WithVectors(nn.Module):
    """A network with word vectors that are trained along with it. It reads ids in place of vectors.

    Each step changes only the vectors of the batch's words. Afterwards `network` and `table()` do the same work
    without this wrapper. In training, `word_dropout` is the share of words that are read as unknown.
    """

    def __init__(self, network: nn.Module, table: np.ndarray, word_dropout: float = 0.0) -> None:
        super().__init__()
        self.network = network
        self.word_dropout = word_dropout
        self.scale = vector_scale(table.shape[1])
        weights = functional.pad(torch.tensor(table, dtype=torch.float32) * self.scale, (0, 0, 1, 0))  # row 0 is id -1
        self.vectors = nn.Embedding.from_pretrained(weights, freeze=False, padding_idx=0, sparse=True)

    def forward(self, texts: Sequence[Padded], features: Tensor) -> Tensor:
        """What `network` makes of the vectors of these ids."""
        return self.network(self._embedded(texts), features)

    def backpropagate_adversarially(
        self, texts: Sequence[Padded], features: Tensor, loss: Callable[[Tensor], Tensor], distance: float
    ) -> None:
        """Add the gradients of a batch's loss, and of its loss with each example moved the way that raises it most.

        An example's word vectors move by `distance` in all (Miyato, Dai and Goodfellow, 2017).
        """
        embedded = self._embedded(texts)
        for vectors, _ in embedded:
            vectors.retain_grad()
        loss(self.network(embedded, features)).backward(retain_graph=True)

        gradients = torch.cat([vectors.grad for vectors, _ in embedded], dim=1)
        directions = functional.normalize(gradients.flatten(1)).view_as(gradients)
        steps = distance * directions
        steps_by_text = steps.split([vectors.shape[1] for vectors, _ in embedded], dim=1)
        moved = [(vectors + step, lengths) for (vectors, lengths), step in zip(embedded, steps_by_text, strict=True)]
        loss(self.network(moved, features)).backward()

    def _embedded(self, texts: Sequence[Padded]) -> list[Padded]:
        return [(self._vectors_of(ids), lengths) for ids, lengths in texts]

    def _vectors_of(self, ids: Tensor) -> Tensor:
        if self.training and self.word_dropout:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < self.word_dropout, -1)
        return self.vectors(ids + 1)

    def table(self) -> np.ndarray:
        """The word vectors as they now are."""
        return self.vectors.weight.detach().cpu().numpy()[1:] / self.scale
