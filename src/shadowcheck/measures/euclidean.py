"""Squared Euclidean distances: from a matrix product, and by direct differences wherever that cancels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree

from shadowcheck.measures.deferred import compiles, lazy
from shadowcheck.measures.kernels import add_sparse_products, fill_paired, fill_sparse_paired, fill_squared
from shadowcheck.measures.products import DirectScreen, Factors, ProductScreen, Screen
from shadowcheck.measures.sources import Columns, Coordinates
from shadowcheck.measures.storage import as_floats, chunks, row_norms
from shadowcheck.validation import Array

NARROW = 6  # up to this many columns, direct differences and a tree beat a product
CANCELLED = 64  # a product is not trusted for a square this many times smaller than its row's
FEW_TERMS = 1 << 18  # a smaller request does not repay preparing a product
FILLED = 0.15  # a sparse column with this share of entries is quicker to multiply as a dense one


@dataclass(frozen=True, eq=False)
class Dense(Coordinates):
    """Contiguous float32 or float64 rows."""

    @property
    def is_narrow(self) -> bool:
        return self.points.shape[1] <= NARROW

    @lazy
    def screen(self) -> Screen | None:
        """Quick, rough distances, where they save time."""
        if not compiles(len(self.points)):
            return None
        return DirectScreen(self._by_column) if self.is_narrow else ProductScreen(self.points)

    @lazy
    def tree(self) -> KDTree:
        return KDTree(self.points, balanced_tree=False)

    @lazy
    def _factors(self) -> Factors:
        return Factors(self.points, np.float64)

    @lazy
    def _by_column(self) -> Array:
        return as_floats(self.points.T)

    def squared(self, rows: Array, columns: Columns) -> Array:
        n, features = self.points.shape
        count = len(range(n)[columns]) if isinstance(columns, slice) else len(columns)
        if self.is_narrow and compiles(n) and isinstance(columns, slice):
            out = np.empty((len(rows), count))
            fill_squared(as_floats(self.points[rows]), self._by_column, columns.start, out)
            return out
        if self.is_narrow or len(rows) == 1 or len(rows) * count * features < FEW_TERMS:
            return self.by_scipy(rows, columns, "sqeuclidean")
        return _mended(self, self._factors.multiply(rows, columns), self._factors.norms, rows, columns)

    def paired(self, first: Array, second: Array) -> Array:
        out = np.empty(len(first))
        if compiles(len(self.points)):
            fill_paired(self.points, _indices(first), _indices(second), out)
            return out
        for part in chunks(len(first), self.points.shape[1]):
            gaps = np.subtract(self.points[first[part]], self.points[second[part]], dtype=np.float64)
            out[part] = np.einsum("ij,ij->i", gaps, gaps)
        return out


@dataclass(frozen=True, eq=False)
class Sparse(Coordinates):
    """Float64 rows. For correlation, `shifts` are their lengths along the direction that centring removes."""

    shifts: Array | None = None

    def take(self, rows: Array) -> Self:
        return replace(super().take(rows), shifts=None if self.shifts is None else self.shifts[rows])

    @lazy
    def _parts(self) -> tuple[Factors, Any, Any]:
        """The well-filled columns as dense factors, and the others by row and by column."""
        n, features = self.points.shape
        filled = np.bincount(self.points.indices, minlength=features) > FILLED * n
        rest = self.points[:, np.flatnonzero(~filled)]
        dense = self.points[:, np.flatnonzero(filled)].toarray()
        return Factors(dense, np.float64, row_norms(rest, 2) ** 2), rest, rest.T.tocsr()

    def squared(self, rows: Array, columns: Columns) -> Array:
        factors, rest, by_column = self._parts
        out, queries = factors.multiply(rows, columns), rest[rows] * -2
        if isinstance(columns, slice) and compiles(rest.shape[0]):
            parts = [(table.indptr, table.indices, table.data) for table in (queries, by_column)]
            add_sparse_products(*parts[0], *parts[1], columns.start, out)
        else:
            out += (queries @ rest[columns].T).toarray()
        if self.shifts is not None:
            out -= (self.shifts[rows, None] - self.shifts[columns]) ** 2
        return _mended(self, out, factors.norms, rows, columns)

    def paired(self, first: Array, second: Array) -> Array:
        points, out = self.points, np.empty(len(first))
        if compiles(points.shape[0]):
            stored, gaps = (points.indptr, points.indices, points.data), np.zeros(points.shape[1])
            fill_sparse_paired(*stored, _indices(first), _indices(second), gaps, out)
        else:
            for part in chunks(len(first), points.nnz // points.shape[0] // 16):
                out[part] = ((points[first[part]] - points[second[part]]) ** 2).sum(axis=1)
        if self.shifts is not None:
            out = np.maximum(out - (self.shifts[first] - self.shifts[second]) ** 2, 0)
        return out


def _indices(rows: Array) -> Array:
    """Of one type, since a kernel is compiled for each."""
    return np.require(rows, np.intp, ["C", "W"])


def _mended(source: Coordinates, products: Array, norms: Array, rows: Array, columns: Columns) -> Array:
    cancelled = np.flatnonzero(products <= norms[rows, None] / CANCELLED)
    row, column = np.divmod(cancelled, products.shape[1])
    second = column + columns.start if isinstance(columns, slice) else columns[column]
    products[row, column] = source.paired(rows[row], second)
    return products
