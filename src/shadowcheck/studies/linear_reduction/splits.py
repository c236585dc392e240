"""Held-out comparisons over random splits of the rows."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist


def training_half(labels: NDArray, seed: int) -> NDArray:
    """A mask of a random half of each class, rounded up."""
    rng, train = np.random.default_rng(seed), np.ones(len(labels), dtype=bool)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        train[rng.choice(rows, len(rows) // 2, replace=False)] = False
    return train


def accuracy(known: NDArray, known_labels: NDArray, queries: NDArray, labels: NDArray) -> float:
    """The share of queries whose nearest known row has their label."""
    return float(np.mean(known_labels[cdist(queries, known).argmin(axis=1)] == labels))
