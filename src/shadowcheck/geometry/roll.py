"""The swiss roll with its true flat sheet, a round hole in it, and paths along it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.errors import InputError
from shadowcheck.validation import MAX_ROWS, Array, as_points, check_integer

HOLE_POSITION = (0.55, 0.5)


@dataclass(frozen=True)
class Roll:
    """Points in 3-D, each with its winding `angle` t and its place (arc length, width) on the `sheet`."""

    points: Array
    angle: Array
    sheet: Array
    centre: Array

    def punched(self, radius: float, rows: int, *, rng: int | np.random.Generator = 0) -> "Roll":
        """A sample of `rows` points from those at least `radius` from `centre` on the sheet.

        Parameters
        ----------
        radius, rows
            That of the hole, and the number of points to keep.
        rng
            A seed or a NumPy generator.

        Examples
        --------
        >>> swiss_roll().punched(8, 1500).points.shape
        (1500, 3)
        """
        if not radius >= 0:
            raise InputError(f"radius must be 0 or more, but is {radius}.")
        outside = np.flatnonzero(np.linalg.norm(self.sheet - self.centre, axis=1) >= radius)
        rows = check_integer(rows, "rows", 1, len(outside), "the points left outside the hole")
        kept = np.random.default_rng(rng).choice(outside, rows, replace=False)
        return replace(self, points=self.points[kept], angle=self.angle[kept], sheet=self.sheet[kept])


def swiss_roll(rows: int = 6000, *, noise: float = 0.05, seed: int = 0) -> Roll:
    """scikit-learn's roll (t cos t, y, t sin t). Its centre lies at 0.55 of the length, mid-width.

    Parameters
    ----------
    rows, noise, seed
        The `n_samples`, `noise` and `random_state` of `make_swiss_roll`.

    Examples
    --------
    >>> np.ptp(swiss_roll().sheet, axis=0).round().tolist()
    [89.0, 21.0]
    """
    from sklearn.datasets import make_swiss_roll

    rows = check_integer(rows, "rows", 1, MAX_ROWS)
    points, angle = make_swiss_roll(rows, noise=noise, random_state=seed)
    sheet = np.column_stack([arc_length(angle) - arc_length(angle.min()), points[:, 1]])
    return Roll(points, angle, sheet, sheet.min(axis=0) + np.ptp(sheet, axis=0) * HOLE_POSITION)


def arc_length(angle: ArrayLike) -> Array:
    """The length of the spiral r = t from 0 to `angle`: (t sqrt(1 + t^2) + asinh t) / 2.

    Parameters
    ----------
    angle
        t in radians: one number or many.

    Examples
    --------
    >>> float(arc_length(2 * np.pi).round(3))
    21.256
    """
    t = np.asarray(angle, dtype=float)
    return (t * np.hypot(1, t) + np.arcsinh(t)) / 2


def graph_paths(points: ArrayLike, sources: ArrayLike, *, k: int = 10) -> tuple[Array, Array]:
    """Shortest paths in the undirected k-neighbour graph, which is how Isomap estimates geodesics.

    Gives, for each source row, the length to every row (infinite if there is no path) and the
    previous row on the way there (negative at the source).

    Parameters
    ----------
    points
        A row for each point.
    sources
        The numbers of the rows to start from.
    k
        How many neighbours each point is joined to.

    Examples
    --------
    >>> lengths, previous = graph_paths([[0, 0], [3, 0], [3, 4]], [0], k=1)
    >>> lengths.tolist(), int(previous[0, 2])
    ([[0.0, 3.0, 7.0]], 1)
    """
    from scipy.sparse.csgraph import dijkstra
    from sklearn.neighbors import kneighbors_graph

    cloud = as_points(points, "points", min_rows=2)
    graph = kneighbors_graph(cloud, check_integer(k, "k", 1, len(cloud) - 1), mode="distance")
    return dijkstra(graph, directed=False, indices=sources, return_predecessors=True)


def path_round_disc(start: ArrayLike, end: ArrayLike, radius: float) -> float:
    """The length of the shortest path in the plane that avoids a disc about the origin.

    Where the disc is in the way, the path is a tangent, an arc and another tangent.

    Parameters
    ----------
    start, end
        Two points in the plane, outside the disc.
    radius
        That of the disc.

    Examples
    --------
    >>> round(path_round_disc([-1, 0], [1, 0], 1), 4)
    3.1416
    """
    ends = as_points([start, end], "start and end")
    reach = np.hypot.reduce(ends, axis=1)
    if ends.shape[1] != 2 or not 0 < radius <= reach.min():
        raise InputError(
            f"start and end must be 2-D points outside a disc of positive radius, but are {ends.tolist()} "
            f"with radius {radius}."
        )
    first, second = ends @ [1, 1j] / reach
    to_tangent = np.arccos(radius / reach)
    arc = abs(np.angle(first / second)) - to_tangent.sum()
    if arc <= 0:
        return float(np.hypot(*(ends[0] - ends[1])))
    return float(reach @ np.sin(to_tangent) + radius * arc)
