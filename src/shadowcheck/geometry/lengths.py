"""Lengths and angles within one small figure."""

from collections import defaultdict
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist, squareform

from shadowcheck.errors import InputError
from shadowcheck.validation import Array, as_points, check_integer

MAX_POINTS = 8192
# Lengths this close, as a share of the largest coordinate, differ only by rounding.
ROUNDING = 256 * np.finfo(float).eps


def edge_lengths(points: ArrayLike, edges: ArrayLike) -> Array:
    """The length of each edge, given as a pair of row numbers.

    Parameters
    ----------
    points, edges
        A row for each point, and a pair of row numbers for each edge.

    Examples
    --------
    >>> edge_lengths([[0, 0], [3, 4]], [[0, 1]]).tolist()
    [5.0]
    """
    cloud, unit = _rescaled(points)
    first, second = _as_edges(edges, len(cloud)).T
    return np.hypot.reduce(cloud[first] - cloud[second], axis=1, initial=0) * unit


def edge_angles(points: ArrayLike, edges: ArrayLike) -> Array:
    """The angle in degrees between each two edges that meet. An edge of no length has no angles.

    Parameters
    ----------
    points, edges
        A row for each point, and a pair of row numbers for each edge.

    Examples
    --------
    >>> edge_angles([[0, 0], [1, 0], [1, 1]], [[0, 1], [0, 2]]).round(9).tolist()
    [45.0]
    """
    cloud, _ = _rescaled(points)
    leaving = defaultdict(list)
    for first, second in _as_edges(edges, len(cloud)):
        step = cloud[second] - cloud[first]
        if (length := np.linalg.norm(step)) > ROUNDING:
            leaving[first].append(step / length)
            leaving[second].append(-step / length)
    corners = (corner for directions in leaving.values() for corner in combinations(directions, 2))
    # Unlike arccos, this form keeps its digits near 0 and 180 degrees.
    return np.degrees([2 * np.arctan2(np.linalg.norm(a - b), np.linalg.norm(a + b)) for a, b in corners])


def distance_classes(points: ArrayLike) -> dict[float, int]:
    """Each distance that occurs, in rising order, with its number of pairs.

    Parameters
    ----------
    points
        A row for each point. At most 8,192.

    Examples
    --------
    >>> distance_classes([[0], [1], [2]])
    {1.0: 2, 2.0: 1}
    """
    distances, unit = _pair_distances(points)
    distances.sort()
    starts = np.flatnonzero(np.diff(distances, prepend=-1) > ROUNDING)
    sizes = np.diff(starts, append=len(distances))
    return dict(zip((distances[starts] * unit).tolist(), sizes.tolist(), strict=True))


def distance_cv(points: ArrayLike) -> float:
    """The coefficient of variation of all distances: their population deviation over their mean.

    Parameters
    ----------
    points
        A row for each point. At most 8,192.

    Examples
    --------
    >>> round(distance_cv([[0], [1], [2]]), 4)
    0.3536
    """
    distances, _ = _pair_distances(points)
    if not distances.any():
        raise InputError("points must hold two different rows for distances to vary, but all are equal.")
    return float(distances.std() / distances.mean())


def coincident_pairs(points: ArrayLike) -> Array:
    """The pairs of row numbers that share a position, up to rounding.

    Parameters
    ----------
    points
        A row for each point. At most 8,192.

    Examples
    --------
    >>> coincident_pairs([[0.3], [5], [0.1 + 0.2]]).tolist()
    [[0, 2]]
    """
    distances, _ = _pair_distances(points)
    return np.argwhere(np.triu(squareform(distances <= ROUNDING)))


def _rescaled(points: ArrayLike) -> tuple[Array, float]:
    """The points over a power of two near their largest coordinate, so that no square overflows."""
    cloud = as_points(points, "points")
    unit = float(np.ldexp(0.5, np.frexp(np.abs(cloud).max())[1]))
    return cloud / unit, unit


def _pair_distances(points: ArrayLike) -> tuple[Array, float]:
    cloud, unit = _rescaled(points)
    check_integer(len(cloud), "The number of points", 1, MAX_POINTS, "every pair is held in memory")
    return pdist(cloud), unit


def _as_edges(edges: ArrayLike, rows: int) -> Array:
    pairs = as_points(edges, "edges")
    if pairs.shape[1] != 2 or not np.isin(pairs, np.arange(rows)).all():
        raise InputError(
            f"edges must be pairs of row numbers from 0 to {rows - 1}, but has shape {pairs.shape} "
            f"and values from {pairs.min():g} to {pairs.max():g}."
        )
    return pairs.astype(np.intp)
