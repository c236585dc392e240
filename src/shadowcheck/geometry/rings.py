"""Two rings linked like a chain, and the tools that see linking and connection."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from shadowcheck.errors import InputError
from shadowcheck.validation import Array, as_matrix, as_points, check_integer, check_size

MAX_PAIRS = 4_000_000  # about 1 GB of directions
TOUCH = 1e-9  # how near to degenerate a triangle of directions may be


def ring_points(first: Array, second: Array) -> tuple[Array, Array]:
    """Points at these angles on two unit circles: about the origin in xy, and about (1, 0, 0) in xz.

    Parameters
    ----------
    first, second
        Angles in radians on each ring.

    Examples
    --------
    >>> [ring.tolist() for ring in ring_points(np.zeros(1), np.zeros(1))]
    [[[1.0, 0.0, 0.0]], [[2.0, 0.0, 0.0]]]
    """
    return (
        np.column_stack([np.cos(first), np.sin(first), np.zeros_like(first)]),
        np.column_stack([1 + np.cos(second), np.zeros_like(second), np.sin(second)]),
    )


def linked_rings(
    noise: float = 0.05, *, per_ring: int = 400, rng: int | np.random.Generator = 0
) -> tuple[Array, Array]:
    """Uniform points on both rings with Gaussian `noise` added, and each point's ring (0 or 1).

    Parameters
    ----------
    noise
        The standard deviation in each coordinate. The rings have radius 1.
    per_ring
        The number of points on each.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> points, rings = linked_rings(per_ring=2)
    >>> points.shape, rings
    ((4, 3), array([0, 0, 1, 1]))
    """
    check_size((2 * check_integer(per_ring, "per_ring", 1), 3), "The pair of rings")
    if not 0 <= noise < np.inf:
        raise InputError(f"noise must be a finite standard deviation of at least 0, but is {noise!r}.")
    generator = np.random.default_rng(rng)
    points = np.vstack(ring_points(*generator.uniform(0, 2 * np.pi, (2, per_ring))))
    return points + generator.normal(0, noise, points.shape), np.repeat([0, 1], per_ring)


def linking_number(first: Any, second: Any) -> int:
    """How many times one closed polygon in 3-D winds through another, signed by the right-hand rule.

    This is Gauss's integral, summed exactly: the signed area on the unit sphere that the direction from one
    curve to the other sweeps, over 4 pi. A triangle a, b, c has tan(area / 2) = [a b c] / (1 + ab + bc + ca).

    Parameters
    ----------
    first, second
        Each polygon's corners in order, a row each.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    >>> linking_number(*ring_points(angles, -angles))
    1
    """
    loops = as_points(first, "first", min_rows=3), as_points(second, "second", min_rows=3)
    if {loop.shape[1] for loop in loops} != {3}:
        raise InputError(f"Loops must have 3 columns, but have {loops[0].shape[1]} and {loops[1].shape[1]}.")
    check_integer(len(loops[0]) * len(loops[1]), "The product of the corner counts", 9, MAX_PAIRS)
    chords = loops[0][:, None] - loops[1]
    spans = np.hypot.reduce(chords, axis=2, keepdims=True)
    start = chords / np.where(spans > 0, spans, np.nan)
    end = np.roll(start, (-1, -1), axis=(0, 1))
    area = 0.0
    for axis, turn in [(0, -1), (1, 1)]:
        corner = np.roll(start, -1, axis=axis)
        volume = np.vecdot(start, np.cross(corner, end))
        closeness = 1 + np.vecdot(start, corner) + np.vecdot(corner, end) + np.vecdot(end, start)
        if not np.all((np.abs(volume) > TOUCH) | (closeness > TOUCH)):
            raise InputError("The loops touch, so they have no linking number. Move them apart.")
        area += turn * 2 * np.arctan2(volume, closeness).sum()
    return round(area / (4 * np.pi))


def graph_laplacian(adjacency: Any) -> sparse.csr_array:
    """L = D - W, where W = (A + A') / 2 and D holds W's row sums. A one-way edge weighs a half.

    Parameters
    ----------
    adjacency
        A, a dense or sparse square matrix of weights.

    Examples
    --------
    >>> graph_laplacian([[0, 1], [0, 0]]).toarray()
    array([[ 0.5, -0.5],
           [-0.5,  0.5]])
    """
    edges = sparse.csr_array(as_matrix(adjacency, "adjacency"), dtype=np.float64)
    if edges.shape[0] != edges.shape[1] or edges.min() < 0:
        raise InputError(
            "adjacency must be square with no negative weight, "
            f"but has shape {edges.shape} and least weight {edges.min():g}."
        )
    return sparse.csr_array(csgraph.laplacian((edges + edges.T) / 2))
