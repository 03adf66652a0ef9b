"""Learning without labels: the two halves of a thread should find each other among those of other threads."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse, special

TEMPERATURE = 0.1
_EPOCHS = 3
_BATCH = 256
_LEARNING_RATE = 0.03
_DROPOUT = 0.2

View = tuple[sparse.csr_array, np.ndarray]  # of one half of each thread: its terms' weights, and its unit vector


def learn_offsets(tasks: Sequence[tuple[View, View]], seed: int) -> np.ndarray:
    """Learn a vector for each term, to be added to the vectors of the texts that have it, in proportion to its weight.

    This is gradient descent on the InfoNCE loss, in both directions, with the rest of the batch as negatives. It is
    written in NumPy because importing torch would take longer than it does.

    Parameters
    ----------
    tasks : sequence of (View, View)
        Each is two halves of the same threads, such as their titles and their descriptions.
    seed : int

    Returns
    -------
    ndarray of shape (n_terms, n_dimensions)
    """
    weights, vectors = tasks[0][0]
    offsets = np.zeros((weights.shape[1], vectors.shape[1]), np.float32)
    rng = np.random.default_rng(seed)
    for _ in range(_EPOCHS):
        for (first_weights, first_vectors), (second_weights, second_vectors) in tasks:
            has_both = first_vectors.any(axis=1) & second_vectors.any(axis=1)
            for rows in _batches(rng.permutation(np.flatnonzero(has_both))):
                weights = sparse.vstack([first_weights[rows], second_weights[rows]], "csr")
                weights.data[rng.random(weights.nnz) < _DROPOUT] = 0
                vectors = np.vstack([first_vectors[rows], second_vectors[rows]]) + weights @ offsets
                used = np.unique(weights.indices)
                offsets[used] -= _LEARNING_RATE * (weights[:, used].T @ _gradient(vectors))
    return offsets


def _batches(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, math.ceil(len(rows) / _BATCH)) if len(rows) else []


def _gradient(vectors: np.ndarray) -> np.ndarray:
    """Of the summed loss times the temperature. Each row of the upper half belongs with that row of the lower."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    directions = vectors / lengths
    first, second = np.split(directions, 2)
    logits = first @ second.T / TEMPERATURE
    errors = special.softmax(logits, axis=1) + special.softmax(logits, axis=0) - 2 * np.eye(len(logits), dtype="f")
    gradient = np.vstack([errors @ second, errors.T @ first])
    radial = (gradient * directions).sum(axis=1, keepdims=True) * directions  # which changes no cosine
    return (gradient - radial) / lengths
