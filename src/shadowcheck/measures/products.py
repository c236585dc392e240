"""Squared distances from matrix products, and float32 screens of them with limits on their error."""

from typing import Any

import numpy as np

from shadowcheck.measures.kernels import fill_squared
from shadowcheck.measures.sources import Columns
from shadowcheck.measures.storage import chunks
from shadowcheck.validation import Array

CENTRE_ROWS = 33
SLAB = 256  # columns summed at once: the worst error grows with their number
TILE = 256
MIRRORED = 4  # tiles held for later blocks may take this many times the memory of the factors
ROUNDOFF = 2.0**-24
HUGE = 1e30  # a square past which float32 could overflow
TINY = 1e-30  # what it could lose by underflow


class Factors:
    """Rows (b, 1, |b|²), so that one product gives |a - b|² as |a|² + |b|² - 2 a·b for a whole block.

    They are taken about a centre that no far row can move. `norms` are the squared ones.
    """

    def __init__(self, points: Array, dtype: Any, more_norms: Any = 0.0) -> None:
        n, features = points.shape
        some = np.sort(points[:: -(-n // CENTRE_ROWS)], axis=0)
        centre = some[len(some) // 2].astype(np.float64)
        self.table, self.norms = np.empty((n, features + 2), dtype), np.zeros(n) + more_norms
        with np.errstate(over="ignore"):
            for part in chunks(n, features):
                centred = points[part] - centre
                self.table[part, :-2] = centred
                self.norms[part] += np.einsum("ij,ij->i", centred, centred)
            self.table[:, -2], self.table[:, -1] = 1, self.norms

    def queries(self, rows: Array) -> Array:
        """Rows (-2a, |a|², 1)."""
        queries = self.table[rows] * -2
        queries[:, -2], queries[:, -1] = self.table[rows, -1], 1
        return queries

    def multiply(self, rows: Array, columns: Columns) -> Array:
        return self.queries(rows) @ self.table[columns].T


class Screen:
    """Rough distances, for exact ones to settle what they cannot.

    A value errs by at most `error` times the sum of itself and its row's entry in `norms`.
    """

    error: float
    norms: Array

    def squared(self, rows: Array) -> Array:
        """From `rows` to every row."""
        raise NotImplementedError

    def lowest(self, squared: Array, rows: Array) -> Array:
        """The least that the screen can show for a true squared distance from each row, or a greater one."""
        return np.minimum(squared * (1 - self.error) - self._slack(rows), HUGE / 4)

    def highest(self, squared: Array, rows: Array) -> Array:
        """The most that it can show for one, or a smaller one. Also the most that can hide behind a value."""
        most = (squared + self._slack(rows)) / (1 - self.error)
        return np.where(most < HUGE / 4, most, np.inf)

    def _slack(self, rows: Array) -> Array:
        norms = self.norms[rows]
        return np.where(norms < HUGE / 16, self.error * norms + TINY, np.inf)


class DirectScreen(Screen):
    """For a few columns: exact distances, rounded so that a block takes half the cache."""

    def __init__(self, by_column: Array) -> None:
        self.by_column, self.error, self.norms = by_column, 2 * ROUNDOFF, np.zeros(by_column.shape[1])

    def squared(self, rows: Array) -> Array:
        out = np.empty((len(rows), len(self.norms)), np.float32)
        fill_squared(np.ascontiguousarray(self.by_column.T[rows]), self.by_column, 0, out)
        return out


class ProductScreen(Screen):
    """A matrix product. Its limits hold in any order of summing."""

    def __init__(self, points: Array) -> None:
        self.factors, features = Factors(points, np.float32), points.shape[1]
        # A row too far out to multiply is merely marked as far from all.
        self.norms = self.factors.norms
        far = self.norms > HUGE
        self.factors.table[far, :-2], self.factors.table[far, -1] = 0, HUGE
        # With |b| <= |a| + d, the sizes of all terms sum to at most 5 (|a|² + d²), and of 2 a·b to half that.
        self.slabs, terms = [slice(None)], 5.0 * features
        if features > SLAB:
            self.slabs = [slice(start, min(start + SLAB, features)) for start in range(0, features, SLAB)]
            self.slabs, terms = [*self.slabs, slice(features, None)], 2.5 * SLAB
        self.error = (terms + 5 * (len(self.slabs) + 6)) * ROUNDOFF
        self._mirrors: dict[tuple[int, int], Array] = {}
        self._begun: set[int] = set()

    def squared(self, rows: Array) -> Array:
        n, first = len(self.factors.table), int(rows[0])
        if len(self.slabs) == 1:
            return self.factors.multiply(rows, slice(None))
        out, queries = np.empty((len(rows), n), np.float32), self.factors.queries(rows)
        on_grid = first % TILE == 0 and np.array_equal(rows, np.arange(first, min(first + TILE, n)))
        if on_grid:
            self._fill_with_mirrors(out, queries, first)
        else:
            for start in range(0, n, 8 * TILE):
                out[:, start : start + 8 * TILE] = self._tile(queries, slice(start, start + 8 * TILE))
        return out

    def _fill_with_mirrors(self, out: Array, queries: Array, first: int) -> None:
        """Wide products are dear, so each tile is kept for the block of its columns while there is room."""
        starts = range(0, out.shape[1], TILE)
        room = MIRRORED * self.factors.table.size // TILE**2
        if len(self._begun) == len(starts):  # a new sweep
            self._begun.clear()
        self._begun.add(first)
        for start in starts:
            columns, tile = slice(start, start + TILE), self._mirrors.pop((first, start), None)
            if tile is None:
                tile = self._tile(queries, columns)
                if start not in self._begun and len(self._mirrors) < room:
                    self._mirrors[start, first] = tile.T
            out[:, columns] = tile

    def _tile(self, queries: Array, columns: slice) -> Array:
        products = (queries[:, slab] @ self.factors.table[columns, slab].T for slab in self.slabs)
        total = next(products)
        for product in products:
            total += product
        return total
