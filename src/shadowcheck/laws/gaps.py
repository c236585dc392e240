"""How far apart two embeddings are, and the path lengths that graph methods start from."""

import numpy as np
from scipy.linalg import orth
from scipy.spatial.distance import pdist

from shadowcheck.geometry import graph_paths
from shadowcheck.laws.outcomes import Undecided, Violation
from shadowcheck.laws.subject import Subject
from shadowcheck.validation import Array

USUAL_NEIGHBOURS = 5


def position_gap(first: Array, second: Array, *, whole: Array) -> float:
    """The largest difference in any coordinate, over the extent of the `whole` map."""
    if first.shape != second.shape:
        raise Violation(f"The same rows came out with shapes {first.shape} and {second.shape}.")
    return float(abs(first - second).max() / (np.ptp(whole, axis=0).max() or 1))


def distance_gap(first: Array, second: Array, *, rescale: bool = False) -> float:
    """The largest change in any distance, over the largest distance. Sign, rotation and shift are free."""
    before, after = pdist(first), pdist(second)
    if rescale:
        after *= before.max() / (after.max() or 1)
    return float(abs(before - after).max() / (before.max() or 1))


def column_space(Y: Array) -> Array:
    """Orthonormal coordinates for the centred columns, which every invertible map of Y shares."""
    return orth(Y - Y.mean(axis=0))


def geodesics(subject: Subject, X: Array) -> Array:
    """Path lengths between all rows in the reducer's neighbour graph. Undecided if it is in pieces."""
    count = int(subject.largest("n_neighbors")) or USUAL_NEIGHBOURS
    # Some graph methods count a point as its own neighbour.
    lengths, _ = graph_paths(X, np.arange(len(X)), k=max(1, count - (subject.family == "graph")))
    if np.isinf(lengths).any():
        raise Undecided
    return lengths
