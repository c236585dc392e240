"""Squared distances from some rows to others, for each way in which points can be stored."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist, num_obs_y

from shadowcheck.errors import InputError
from shadowcheck.measures import deferred
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.kernels import TILE, fill_squared
from shadowcheck.validation import Array, as_dense

Columns = Array | slice  # row numbers, or every row from some start
CHUNK_CELLS = 1 << 20  # how much is converted or made dense at once


def chunks(count: int, columns: int, multiple: int = 1) -> list[slice]:
    """Cut `count` rows into pieces of about CHUNK_CELLS numbers."""
    step = max(CHUNK_CELLS // (columns * multiple), 1) * multiple
    return [slice(start, start + step) for start in range(0, count, step)]


@dataclass(frozen=True, eq=False)
class Coordinates:
    """Points as stored, dense or sparse, to be multiplied by `scale` (one factor a column) when read."""

    points: Any
    scale: Array

    def dense(self, rows: Columns) -> Array:
        return np.multiply(as_dense(self.points[rows]), self.scale, dtype=np.float64)

    def take(self, rows: Array) -> "Coordinates":
        return replace(self, points=self.points[rows])

    def squared(self, rows: Array, columns: Columns) -> Array:
        return self._by_scipy(rows, columns, "sqeuclidean")

    def _by_scipy(self, rows: Array, columns: Columns, metric: str) -> Array:
        queries, columns = self.dense(rows), np.arange(self.points.shape[0])[columns]
        out = np.empty((len(rows), len(columns)))
        for part in chunks(len(columns), len(self.scale)):
            out[:, part] = cdist(queries, self.dense(columns[part]), metric)
        return out


class Dense(Coordinates):
    """Euclidean distances between the rows of an array."""

    def squared(self, rows: Array, columns: Columns) -> Array:
        n, features = self.points.shape
        few = not isinstance(columns, slice) and len(rows) * len(columns) * features < CHUNK_CELLS
        if few or n * max(1, features / 1000) ** 0.5 < deferred.COMPILE_FROM_ROWS:
            return super().squared(rows, columns)
        source, start = (self, columns.start) if isinstance(columns, slice) else (self.take(columns), 0)
        queries = np.zeros((_round_up(len(rows), 4), _round_up(features, 4)))
        queries[: len(rows), :features] = self.dense(rows)
        out = np.empty((len(rows), len(source.points) - start))
        fill_squared(queries, source.tiles[start // TILE :], start % TILE, out)  # type: ignore[attr-defined]
        return out

    @lazy
    def tiles(self) -> Array:
        n, features = self.points.shape
        shape = (_round_up(n, TILE) // TILE, _round_up(features, 4), TILE)
        buffer = np.zeros(np.prod(shape) + 8)
        start = -buffer.ctypes.data % 64 // 8  # a vector load that straddles cache lines costs double
        tiles = buffer[start : start - 8].reshape(shape)
        for part in chunks(n, features, TILE):
            points = self.dense(part)
            points = np.pad(points, [(0, -len(points) % TILE), (0, 0)]).reshape(-1, TILE, features)
            tiles[part.start // TILE : part.stop // TILE, :features] = points.transpose(0, 2, 1)
        return tiles.reshape(len(tiles), -1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dense, (self.points, self.scale)  # a worker makes its own tiles


@dataclass(frozen=True, eq=False)
class Sparse(Coordinates):
    """Euclidean distances by a sparse product. With `centred`, each row has its own mean taken off."""

    centred: bool = False

    def dense(self, rows: Columns) -> Array:
        points = super().dense(rows)
        return points - points.mean(axis=1, keepdims=True) if self.centred else points

    @lazy
    def _factors(self) -> tuple[Any, Any, Array, Array]:
        points = (self.points.astype(np.float64) * self.scale).tocsr()
        shifts = points.sum(axis=1) * (self.centred / len(self.scale) ** 0.5)
        return points, points.T.tocsr(), (points * points).sum(axis=1), shifts

    def squared(self, rows: Array, columns: Columns) -> Array:
        points, transposed, norms, shifts = self._factors
        if isinstance(columns, slice):
            products = (points[rows] @ transposed).toarray()[:, columns]
        else:
            products = (points[rows] @ points[columns].T).toarray()
        sizes = norms[rows, None] + norms[columns]
        out = sizes - 2 * products
        if self.centred:
            out -= (shifts[rows, None] - shifts[columns]) ** 2
        # Where the product cancelled, take direct differences.
        row, column = np.divmod(np.flatnonzero(out < sizes / 8), out.shape[1])
        first, second = rows[row], np.arange(len(norms))[columns][column]
        for part in chunks(len(row), 2 * points.nnz // len(norms) + 1):
            gaps = points[first[part]] - points[second[part]]
            shift = shifts[first[part]] - shifts[second[part]]
            out[row[part], column[part]] = np.maximum((gaps * gaps).sum(axis=1) - shift**2, 0)
        return out


@dataclass(frozen=True, eq=False)
class OtherMetric(Coordinates):
    """One of SciPy's metrics that is not Euclidean distance in disguise."""

    metric: str

    def squared(self, rows: Array, columns: Columns) -> Array:
        distances = self._by_scipy(rows, columns, self.metric)
        if not np.isfinite(distances).all():
            row = rows[np.isfinite(distances).all(axis=1).argmin()]
            raise InputError(
                f"metric {self.metric!r} is undefined between row {row} and some row (are there rows of "
                "zeros, or negative values?). Drop such rows or choose another metric."
            )
        return np.square(distances, out=distances)


@dataclass(frozen=True, eq=False)
class Precomputed:
    """A square or condensed distance matrix, of which `kept` are the rows in use."""

    matrix: Array
    scale: float
    kept: Array

    def take(self, rows: Array) -> "Precomputed":
        return replace(self, kept=self.kept[rows])

    def squared(self, rows: Array, columns: Columns) -> Array:
        i, j = self.kept[rows, None], self.kept[columns]
        if self.matrix.ndim == 2 and isinstance(columns, slice):
            distances = self.matrix[i[:, 0]].take(j, axis=1)  # far quicker for long rows
        elif self.matrix.ndim == 2:
            distances = self.matrix[i, j]
        else:
            low, high = np.minimum(i, j), np.maximum(i, j)
            before = low * (2 * num_obs_y(self.matrix) - low - 3) // 2 - 1
            distances = self.matrix[before + high] * (i != j)
        return np.multiply(distances, self.scale, dtype=np.float64) ** 2


def _round_up(count: int, multiple: int) -> int:
    return count + -count % multiple
