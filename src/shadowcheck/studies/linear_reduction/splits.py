"""Held-out comparisons over random splits of the rows."""

import numpy as np
from scipy.spatial.distance import cdist

from shadowcheck.validation import Array


def training_half(labels: Array, seed: int) -> Array:
    """A mask of a random half of each class, rounded up."""
    rng, train = np.random.default_rng(seed), np.ones(len(labels), dtype=bool)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        train[rng.choice(rows, len(rows) // 2, replace=False)] = False
    return train


def accuracy(known: Array, known_labels: Array, queries: Array, labels: Array) -> float:
    """The share of queries whose nearest known row has their label."""
    return float(np.mean(known_labels[cdist(queries, known).argmin(axis=1)] == labels))
