"""The linear structure of a table of any size: its constant columns, rank and principal axes."""

from typing import Any

import numpy as np
from scipy import sparse

from shadowcheck import linear
from shadowcheck.linear.centring import LARGEST, as_cloud
from shadowcheck.measures import sizes
from shadowcheck.measures.deferred import lazy
from shadowcheck.validation import Array, column_bounds

DENSE_CELLS = 4_000_000
MOST_AXES = 1_024


class Columns:
    """Decomposes the `rows` that fit in a small dense block. If they are too few, it is not `solvable`."""

    def __init__(self, table: Any, shuffled: Array, names: list[str] | None = None) -> None:
        bounds = column_bounds(table)
        if np.abs(bounds.astype(float)).max() > LARGEST:
            # `linear` would refuse it. Nothing here depends on the scale, and a power of two rounds nothing.
            table, bounds = table / 2.0**64, bounds / 2.0**64
        self.table, self.names, self.largest = table, names, np.abs(bounds.astype(float)).max()
        self.n, self.count = table.shape
        self.constant = np.flatnonzero(~as_cloud(bounds, "X").varies)
        self.solvable = min(table.shape) <= MOST_AXES and min(table.shape) * self.count <= DENSE_CELLS
        room = DENSE_CELLS if self.solvable else 10 * DENSE_CELLS
        per_row = self.count if self.solvable or not sparse.issparse(table) else table.nnz // self.n + 1
        self.rows = shuffled[: min(sizes.AUDIT_ALL_ROWS, max(3, room // per_row))]
        self.sample = len(self.rows) if len(self.rows) < self.n else None

    @lazy
    def span(self) -> linear.Span:
        """The affine span of every row, found by adding the rows that stick out until none does."""
        rows, span = self.rows, linear.span(self.table[self.rows])
        while self.sample and span.deficient:
            mixture = np.random.default_rng(0).normal(size=(self.count - span.rank, 1))
            heights = self._project(span.null_directions @ mixture).ravel()
            rows = np.union1d(rows, np.argsort(np.abs(heights - np.median(heights)))[-MOST_AXES:])
            rank, span = span.rank, linear.span(self.table[rows])
            if span.rank <= rank:
                break
        return span

    @lazy
    def dependent(self) -> Array:
        """The numbers of the varying columns that depend on one another, beyond what few rows force."""
        if not self.solvable or self.span.rank >= min(self.n - 1, self.count - len(self.constant)):
            return np.arange(0)
        weights = np.abs(self.span.null_directions * self.span.cloud.units[:, None])
        involved = np.flatnonzero((weights > 1e-4 * weights.max(axis=0)).any(axis=1))
        return np.setdiff1d(involved, self.constant)

    @property
    def independent(self) -> int:
        """How many columns are left without the constant and the redundant ones."""
        return self.span.rank if len(self.dependent) else self.count - len(self.constant)

    @lazy
    def pca(self) -> linear.PCA:
        return linear.pca(self.table[self.rows])

    @lazy
    def axes(self) -> int:
        """The rank, less any principal axes too slight beside the first to be computed."""
        return min(self.span.rank, int((self.pca.spreads > 1e-12 * self.pca.spreads[0]).sum()))

    def unexplained(self, points: Array, axes: int) -> float:
        """The share of the variance of a map's `points` that so many leading axes leave."""
        points = points[self.rows] - points[self.rows].mean(axis=0)
        basis = self.pca.scores[:, :axes] / self.pca.spreads[:axes] / np.sqrt(len(points) - 1)
        return float(1 - ((basis.T @ points) ** 2).sum() / ((points**2).sum() or 1))

    def scaled(self, rows: Array) -> Any:
        """Some rows, in a unit in which squares cannot overflow."""
        return self.table[rows].astype(float) / self.largest

    def principal_scores(self, dimension: int) -> Array:
        """Every row's position in a PCA with `dimension` axes."""
        if self.solvable:
            return self._project(self.pca.axes[:, :dimension])
        from sklearn.decomposition import PCA

        block = self.scaled(self.rows)
        truncated = PCA(min(dimension, min(block.shape) - 1), svd_solver="arpack", random_state=0)
        return self._project(truncated.fit(block).components_.T)

    def _project(self, axes: Array) -> Array:
        """Every row's coordinates along `axes`, up to a shift, a block at a time."""
        if sparse.issparse(self.table):
            return self.table @ axes
        step, origin = DENSE_CELLS // self.count + 1, self.table[self.rows[0]].astype(float)
        return np.vstack([(self.table[at : at + step] - origin) @ axes for at in range(0, self.n, step)])
