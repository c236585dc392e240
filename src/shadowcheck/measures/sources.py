"""Squared distances between rows, for metrics that are not Euclidean distance in disguise."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist, num_obs_y

from shadowcheck.errors import InputError
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.storage import as_floats, chunks
from shadowcheck.validation import Array, as_dense

Columns = Array | slice  # row numbers, or a range of them


class Source:
    """What every way of storing points can answer."""

    def squared(self, rows: Array, columns: Columns) -> Array:
        """From each of `rows` to each of `columns`."""
        raise NotImplementedError

    def paired(self, first: Array, second: Array) -> Array:
        """From `first[i]` to `second[i]`."""
        out, order = np.empty(len(first)), np.argsort(first, kind="stable")
        rows, starts = np.unique(first[order], return_index=True)
        for row, pairs in zip(rows, np.split(order, starts)[1:], strict=True):
            out[pairs] = self.squared(np.array([row]), second[pairs])[0]
        return out

    def take(self, rows: Array) -> Self:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker makes its own lazy attributes, which may be several times the size of the data.
        return type(self), tuple(getattr(self, field.name) for field in fields(self))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Coordinates(Source):
    """Points as a table, dense or sparse."""

    points: Any

    def take(self, rows: Array) -> Self:
        return replace(self, points=self.points[rows])

    def by_scipy(self, rows: Array, columns: Columns, metric: str) -> Array:
        others = self.points[columns]
        out = np.empty((len(rows), others.shape[0]))
        # Larger chunks than usual, since slicing a sparse table is slow.
        parts = chunks(others.shape[0], others.shape[1] // 16)
        for queries in chunks(len(rows), others.shape[1] // 64):
            dense = as_floats(self.points[rows[queries]])
            for part in parts:
                out[queries, part] = cdist(dense, as_floats(others[part]), metric)
        return out


@dataclass(frozen=True, eq=False)
class OtherMetric(Coordinates):
    """One of SciPy's metrics."""

    metric: str

    def squared(self, rows: Array, columns: Columns) -> Array:
        return _defined(self.by_scipy(rows, columns, self.metric), rows, self.metric)


def _share(top: Array, bottom: Array) -> Array:
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)


def _yule(both: Array, first: Array, second: Array, neither: Array) -> Array:
    return _share(2 * first * second, both * neither + first * second)


# SciPy's formulas, from the counts of columns true in both rows, in one, in the other and in neither.
SET_METRICS: dict[str, Callable[[Array, Array, Array, Array], Array]] = {
    "dice": lambda both, first, second, neither: (first + second) / (2 * both + first + second),
    "jaccard": lambda both, first, second, neither: _share(first + second, both + first + second),
    "rogerstanimoto": lambda both, first, second, neither: (
        1 / (1 + (both + neither) / (2 * (first + second)))
    ),
    "russellrao": lambda both, first, second, neither: 1 - both / (both + first + second + neither),
    "sokalsneath": lambda both, first, second, neither: 1 / (1 + both / (2 * (first + second))),
    "yule": _yule,
}


@dataclass(frozen=True, eq=False)
class Sets(Coordinates):
    """Rows of zeros and ones, among `universe` columns in all. One product counts what they share."""

    metric: str
    universe: int

    @lazy
    def _sizes(self) -> Array:
        return np.asarray(self.points.sum(axis=1, dtype=np.float64))

    @lazy
    def _transposed(self) -> Any:
        return self.points.T.tocsr() if sparse.issparse(self.points) else self.points.T

    def squared(self, rows: Array, columns: Columns) -> Array:
        if isinstance(columns, slice) and sparse.issparse(self.points):
            both = as_dense(self.points[rows] @ self._transposed)[:, columns]
        else:
            both = as_dense(self.points[rows] @ self.points[columns].T)
        return self._from_counts(both, self._sizes[rows, None], self._sizes[columns], rows)

    def paired(self, first: Array, second: Array) -> Array:
        both = np.empty(len(first))
        for part in chunks(len(first), self.points.size // self.points.shape[0] // 16):
            both[part] = (self.points[first[part]] * self.points[second[part]]).sum(axis=1)
        return self._from_counts(both, self._sizes[first], self._sizes[second], first)

    def _from_counts(self, both: Array, first: Array, second: Array, rows: Array) -> Array:
        both = both.astype(np.float64)
        neither = self.universe - first - second + both
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = SET_METRICS[self.metric](both, first - both, second - both, neither)
        return _defined(distances, rows, self.metric)


def _defined(distances: Array, rows: Array, metric: str) -> Array:
    """The squares, unless the metric has no value for some pair."""
    if not np.isfinite(distances).all():
        row = rows[np.nonzero(~np.isfinite(distances))[0][0]]
        raise InputError(
            f"metric {metric!r} is undefined between row {row} and some row (are there rows of "
            "zeros, or negative values?). Drop such rows or choose another metric."
        )
    return np.square(distances, out=distances)


@dataclass(frozen=True, eq=False)
class Precomputed(Source):
    """A square or condensed distance matrix, of which `kept` are the rows in use."""

    matrix: Array
    scale: float
    kept: Array

    def take(self, rows: Array) -> Self:
        return replace(self, kept=self.kept[rows])

    def stored(self, rows: Array, columns: Columns) -> Array:
        """The user's own numbers."""
        if self.matrix.ndim == 2 and isinstance(columns, slice):
            return self.matrix[self.kept[rows]].take(self.kept[columns], axis=1)  # far quicker for long rows
        return self._entries(self.kept[rows, None], self.kept[columns])

    def squared(self, rows: Array, columns: Columns) -> Array:
        return self._square(self.stored(rows, columns))

    def paired(self, first: Array, second: Array) -> Array:
        return self._square(self._entries(self.kept[first], self.kept[second]))

    def _square(self, distances: Array) -> Array:
        scaled = np.multiply(distances, self.scale, dtype=np.float64)
        return np.square(scaled, out=scaled)

    def _entries(self, i: Array, j: Array) -> Array:
        if self.matrix.ndim == 2:
            return self.matrix[i, j]
        low, high = np.minimum(i, j), np.maximum(i, j)
        before = low * (2 * num_obs_y(self.matrix) - low - 3) // 2 - 1
        return self.matrix[before + high] * (i != j)
