"""A validated set of points with its metric and its tie tolerance."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from shadowcheck.errors import InputError, check_name
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.metrics import METRICS, distance_fault, geometry_of, precomputed
from shadowcheck.measures.rounding import Rounding, of_coordinates, of_distances, precision_of, typical_gap
from shadowcheck.measures.sources import Coordinates, Precomputed, Source
from shadowcheck.measures.storage import as_floats, chunks, row_hashes, row_norms, unordered_hashes
from shadowcheck.validation import Array, as_matrix

LANDMARKS = 64


@dataclass(frozen=True, eq=False)
class Space:
    """Points whose distances can be had in blocks.

    Distances and tolerances are in internal units, in which no square overflows. `metrics.Geometry` explains
    the fields from `source` to `magnifier`. `found_neighbors` keeps the nearest, once they are found.
    """

    name: str
    metric: str
    data: Any
    n: int
    source: Source
    unit: float
    power: int
    order: float | None
    magnifier: Any
    found_neighbors: list[Array] = field(default_factory=list)

    def distances(self, rows: Any, columns: Any = None) -> Array:
        """From each of `rows` to each of `columns` (default: every row)."""
        columns = slice(0, None) if columns is None else np.asarray(columns)
        return np.sqrt(self.source.squared(np.asarray(rows), columns))

    def paired(self, first: Array, second: Array) -> Array:
        """From row `first[i]` to row `second[i]`, for arrays that broadcast together."""
        first, second = np.broadcast_arrays(first, second)
        return np.sqrt(self.source.paired(first.ravel(), second.ravel())).reshape(first.shape)

    def tie_tolerance(self, distances: Any = 0.0, rows: Any = None) -> Any:
        """How near to these distances others must lie to tie, as seen from `rows` or else from anywhere."""
        return self.rounding.tie_tolerance(distances, rows)

    def subset(self, rows: Array) -> "Space":
        """Some of the rows, in the same units and with the same tolerances."""
        if len(rows) == self.n and np.array_equal(rows, np.arange(self.n)):
            return self
        data = self.data if self.metric == "precomputed" else self.data[rows]
        part = replace(self, data=data, source=self.source.take(rows), n=len(rows), found_neighbors=[])
        vars(part).update(rounding=self.rounding.take(rows), hashes=self.hashes[rows])
        return part

    @lazy
    def is_point(self) -> bool:
        """Whether all rows coincide. The first few nearly always settle it."""
        if self.distances([0], np.arange(1, min(self.n, 8))).any():
            return False
        # Under some metrics a row of zeros is at no distance from any row, so one row cannot decide.
        return not (self._landmark_distances.any() or self.distances([0])[0, 1:].any())

    @lazy
    def hashes(self) -> Array:
        """A number for each row that its place among the rows does not change."""
        if not isinstance(self.source, Precomputed):
            return row_hashes(self.data)
        blocks = (np.arange(self.n)[part] for part in chunks(self.n, self.n))
        return np.concatenate([unordered_hashes(self.source.stored(rows, slice(None))) for rows in blocks])

    @lazy
    def radii(self) -> Array:
        """Each row's distance from the mean, or a rising function of it. Row order changes no bit."""
        if not isinstance(self.source, Coordinates):
            return np.zeros(self.n)
        points, order = self.source.points, np.argsort(self.hashes)
        if sparse.issparse(points):
            return row_norms(points, 2) ** 2 - 2 * (points @ points[order].mean(axis=0))
        mean = sum(as_floats(points[order[part]]).sum(axis=0) for part in chunks(*points.shape)) / self.n
        return row_norms(points, 2, lambda values, rows: values - mean)

    @lazy
    def rounding(self) -> Rounding:
        source, rows, among = self.source, self._landmarks, self._landmark_distances
        stored = source.stored(rows, rows) if isinstance(source, Precomputed) else self.data[rows]
        precision = precision_of(stored)
        if isinstance(source, Coordinates) and self.order is not None:
            gap = typical_gap(among, precision, source.points[rows])
            return of_coordinates(source.points, precision, gap, self.order, self.magnifier)
        gap = typical_gap(among, precision)
        terms = source.points.shape[1] if isinstance(source, Coordinates) else 1
        return of_distances(float(np.median(among)), precision, gap, self.n, terms)

    @lazy
    def _landmarks(self) -> Array:
        """A few distinct rows, the same in any row order."""
        distinct = np.unique(self.hashes, return_index=True)[1]
        return distinct[:: -(-len(distinct) // LANDMARKS)]

    @lazy
    def _landmark_distances(self) -> Array:
        rows = np.arange(len(self._landmarks))
        among = np.sqrt(self.source.take(self._landmarks).squared(rows, rows))
        np.fill_diagonal(among, 0)
        return among


def as_space(X: Any, metric: str = "euclidean", *, name: str = "X") -> Space:
    """Validate X once, and estimate from all its rows whatever the metric needs.

    Parameters
    ----------
    X : array or sparse matrix
        A row for each point, or their distances.
    metric : str
        As for `measure`.
    name : str
        What messages call X.

    Examples
    --------
    >>> as_space([[0, 0], [3, 4], [6, 8]]).distances([0]).tolist()
    [[0.0, 5.0, 10.0]]
    """
    metric = metric.lower() if isinstance(metric, str) else metric
    check_name("metric", metric, METRICS)
    if metric == "precomputed":
        data, geometry = precomputed(X, name)
        return Space(name, metric, data, len(geometry.source.kept), *geometry)  # type: ignore[attr-defined]
    data = as_matrix(X, name, min_rows=3)
    n, columns = data.shape
    if name == "X" and n == columns and distance_fault(data) is None and data.max() > 0:
        raise InputError(
            f"X is a {n} x {n} symmetric matrix with a zero diagonal, so it looks like distances. Pass "
            'metric="precomputed" (--metric precomputed), or add a column of zeros if these are features.'
        )
    return Space(name, metric, data, n, *geometry_of(data, metric, name))
