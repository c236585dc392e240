"""Held-out comparisons over random splits of the rows."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from shadowcheck.studies.claims import Claim, holds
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


def beats(id: str, statement: str, ours: Array, rival: ArrayLike, *, note: str = "") -> Claim:
    """`reproduced` if the mean score over the splits is higher than the rival's. Shows the share of wins."""
    mean, rivals_mean = np.mean(ours), np.mean(np.asarray(rival))
    shown = f"{mean:.3f} against {rivals_mean:.3f}; higher in {np.sum(ours > rival)} of {len(ours)} splits"
    return holds(id, statement, mean > rivals_mean, shown, note=note)
