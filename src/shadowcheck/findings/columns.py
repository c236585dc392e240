"""The linear structure of a table of any size: its constant columns, rank and principal axes."""

from typing import Any

import numpy as np
from scipy import sparse

from shadowcheck import linear
from shadowcheck.linear.centring import as_cloud
from shadowcheck.measures import sizes
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.rounding import SINGLE, dtype_precision
from shadowcheck.validation import Array, column_bounds

DENSE_CELLS = 4_000_000
MOST_AXES = 1_024


class Columns:
    """Decomposes the `rows` that fit in a small dense block. If they are too few, it is not `solvable`."""

    def __init__(self, table: Any, shuffled: Array, names: list[str] | None = None) -> None:
        self.table, self.names = table, names
        self.n, self.count = table.shape
        self.solvable = min(table.shape) <= MOST_AXES and min(table.shape) * self.count <= DENSE_CELLS
        room = DENSE_CELLS if self.solvable else 10 * DENSE_CELLS
        width = self.count if self.solvable or not sparse.issparse(table) else table.nnz // self.n + 1
        self.rows = shuffled[: min(sizes.AUDIT_ALL_ROWS, max(3, room // width))]
        self.sample = len(self.rows) if len(self.rows) < self.n else None

    @lazy
    def bounds(self) -> Array:
        """Each column's least and greatest value, over every row."""
        return column_bounds(self.table)

    @lazy
    def constant(self) -> Array:
        """The numbers of the columns that vary by no more than rounding."""
        return np.flatnonzero(~as_cloud(self.bounds, "X").varies)

    @lazy
    def span(self) -> linear.Span:
        """The flat that holds every row, found by adding the rows that stick out until none does."""
        rows, flat = self.rows, linear.span(self.table[self.rows])
        while self.sample and flat.deficient:
            mixture = np.random.default_rng(0).normal(size=(self.count - flat.rank, 1))
            heights = self.project(flat.null_directions @ mixture).ravel()
            rows = np.union1d(rows, np.argsort(np.abs(heights - np.median(heights)))[-MOST_AXES:])
            rank, flat = flat.rank, linear.span(self.table[rows])
            if flat.rank <= rank:
                break
        return flat

    @lazy
    def rank(self) -> int:
        """The principal components settle most cases, and spare a second decomposition."""
        rounding = max(dtype_precision(self.table.dtype), SINGLE) * np.abs(self.bounds.astype(float)).max()
        varying = self.count - len(self.constant)
        return varying if np.count_nonzero(self.pca.spreads > 100 * rounding) == varying else self.span.rank

    @lazy
    def pca(self) -> linear.PCA:
        return linear.pca(self.table[self.rows])

    @lazy
    def axes(self) -> int:
        """The rank, less any principal axes too slight beside the first to be computed."""
        return min(self.rank, int((self.pca.spreads > 1e-12 * self.pca.spreads[0]).sum()))

    def unexplained(self, points: Array, axes: int) -> float:
        """The share of the variance of `points`, one for each of `rows`, that the leading axes leave."""
        points = points - points.mean(axis=0)
        basis = self.pca.scores[:, :axes] / self.pca.spreads[:axes] / np.sqrt(len(points) - 1)
        return float(1 - ((basis.T @ points) ** 2).sum() / ((points**2).sum() or 1))

    def project(self, axes: Array) -> Array:
        """Every row's coordinates along `axes`, up to a shift, a block at a time."""
        if sparse.issparse(self.table):
            return self.table @ axes
        step, origin = DENSE_CELLS // self.count + 1, self.table[self.rows[0]].astype(float)
        return np.vstack([(self.table[at : at + step] - origin) @ axes for at in range(0, self.n, step)])

    def principal_scores(self, dimension: int) -> Array:
        """Every row's position in a PCA with `dimension` axes."""
        if self.solvable:
            return self.project(self.pca.axes[:, :dimension])
        from sklearn.decomposition import PCA

        block = self.table[self.rows].astype(float) / np.abs(self.bounds.astype(float)).max()
        truncated = PCA(min(dimension, min(block.shape) - 1), svd_solver="arpack", random_state=0)
        return self.project(truncated.fit(block).components_.T)
