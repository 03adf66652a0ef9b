"""A linear model on kernel values with support examples. It knows nothing of what its outputs mean."""

from typing import Any, NamedTuple, Self

import numpy as np

from stk.formats.readers import Reader
from stk.io.archive import State, checked_array
from stk.kernels.base import Kernel
from stk.kernels.example_packing import pack_examples, unpack_examples
from stk.kernels.packing import pack_kernel, unpack_kernel
from stk.learning.example_forms import reader_for
from stk.learning.linear import LinearModel
from stk.matrices.blocks import KeptExamples
from stk.utils.cluster import Shared, map_tasks
from stk.utils.examples import count, part_of, spans, take

_VALUES_AT_ONCE = 1 << 23  # of the kernel, while predicting


class Solution(NamedTuple):
    """What a solver finds: the positions of the support examples, and a linear model on kernel values with them."""

    support: np.ndarray
    linear: LinearModel


def _decide_block(examples: Any, kept: KeptExamples, linear: LinearModel) -> np.ndarray:
    return linear.decide(kept.gram(examples))


class KernelMachine:
    """Each output is an intercept plus a weighted sum of kernel values with the support examples.

    Parameters
    ----------
    kept : KeptExamples
        The kernel, and the support examples as its `checked` gives them.
    solution : Solution
    first_example : sequence or table
        Of one training example, which shows the form of the input.

    Attributes
    ----------
    kept : KeptExamples
    support : ndarray of shape (n_support,)
        The positions of the support examples in the training set.
    linear : LinearModel
    """

    def __init__(self, kept: KeptExamples, solution: Solution, first_example: Any) -> None:
        self.kept = kept
        self.support = solution.support
        self.linear = solution.linear
        self._first_example = first_example

    @classmethod
    def of(cls, kernel: Kernel, training_examples: Any, solution: Solution) -> Self:
        """The machine that keeps a copy of those training examples on which the solution rests."""
        support_examples = kernel.checked(take(training_examples, solution.support))
        return cls(KeptExamples(kernel, support_examples), solution, take(training_examples, np.arange(1)))

    @property
    def reader(self) -> Reader:
        """Reads a file's lines into the form of the training examples."""
        return reader_for(self._first_example)

    @property
    def kernel(self) -> Kernel:
        """The kernel, with its weights if it is a sum."""
        return self.kept.kernel

    @property
    def coefficients(self) -> np.ndarray:
        """The dual coefficients, with a row for each support example and a column for each output."""
        return self.linear.coefficients

    @property
    def intercepts(self) -> np.ndarray:
        """The intercept of each output."""
        return self.linear.intercepts

    def decide(self, examples: Any) -> np.ndarray:
        """A row of outputs for each example. The work is done in blocks, on the cluster if there is one."""
        height = _VALUES_AT_ONCE // (len(self.support) + 1) + 1
        shared = (Shared(self.kept), Shared(self.linear))
        calls = ((part_of(examples, rows), *shared) for rows in spans(count(examples), height))
        return np.vstack([np.empty((0, len(self.intercepts))), *map_tasks(_decide_block, calls)])

    def pack(self) -> State:
        """The machine as the values of a model file."""
        return {
            "kernel": pack_kernel(self.kernel),
            "examples": pack_examples(self.kept.examples),
            "first_example": pack_examples(self._first_example),
            "support": self.support,
            **self.linear.pack(),
        }

    @classmethod
    def unpack(cls, state: State, n_outputs: int, n_jobs: int | None) -> Self:
        """The machine that `pack` described, with its index built."""
        kernel = unpack_kernel(state["kernel"], n_jobs)
        examples = unpack_examples(state["examples"])
        support = checked_array(state["support"], "i", (count(examples),), "support positions")
        kept = KeptExamples(kernel, examples)
        kept.gram(part_of(examples, slice(1)))  # so that a wrong parameter is reported as damage to the file
        solution = Solution(support, LinearModel.unpack(state, len(support), n_outputs))
        return cls(kept, solution, unpack_examples(state["first_example"]))
