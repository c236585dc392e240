"""How far apart two embeddings are."""

import numpy as np
from scipy.linalg import orth
from scipy.spatial.distance import cdist

from shadowcheck.laws.outcomes import Violation
from shadowcheck.validation import Array

ANCHORS = 100  # every row's distance to this many fixes a map, at a cost that grows only with the rows
NEIGHBOURS = 5


def require_same_shape(first: Array, second: Array) -> None:
    if first.shape != second.shape:
        raise Violation(f"The same rows came out with shapes {first.shape} and {second.shape}.")


def position_gap(first: Array, second: Array, *, whole: Array) -> float:
    """The largest difference in any coordinate, over the extent of the `whole` map."""
    require_same_shape(first, second)
    return float(abs(first - second).max() / (np.ptp(whole, axis=0).max() or 1))


def distance_gap(first: Array, second: Array, *, rescale: bool = False) -> float:
    """The largest change in a distance, over the largest distance. Sign, rotation and shift are free."""
    step = max(1, len(first) // ANCHORS)
    before, after = cdist(first, first[::step]), cdist(second, second[::step])
    if rescale:
        after *= before.max() / (after.max() or 1)
    return float(abs(before - after).max() / (before.max() or 1))


def column_space(Y: Array) -> Array:
    """Orthonormal coordinates for the centred columns, which every invertible map of Y shares."""
    return orth(Y - Y.mean(axis=0))


def trustworthiness(X: Array, Y: Array) -> float:
    """With five neighbours. A map that is one single point gets 0."""
    from shadowcheck.measures import measure

    if not np.ptp(Y, axis=0).any():
        return 0
    return float(measure(X, Y, ["trustworthiness"], k=NEIGHBOURS)["trustworthiness"])
