"""A validated set of points with its metric and its tie width."""

from dataclasses import dataclass, replace
from math import isqrt
from typing import Any

import numpy as np
from scipy import sparse

from shadowcheck.errors import InputError, check_name
from shadowcheck.linear import span
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.sources import Coordinates, Dense, OtherMetric, Precomputed, Sparse, chunks
from shadowcheck.measures.ties import tie_width
from shadowcheck.validation import Array, as_matrix, column_bounds

ALIASES = {
    "manhattan": "cityblock",
    "l1": "cityblock",
    "l2": "euclidean",
    "minkowski": "euclidean",
    "matching": "hamming",
}
EUCLIDEAN_FORMS = ("euclidean", "sqeuclidean", "seuclidean", "mahalanobis", "cosine", "correlation")
NORM_ORDERS = {"cityblock": 1, "chebyshev": np.inf}
RATIOS = ("braycurtis", "canberra", "hamming", "jensenshannon")
SET_METRICS = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
METRICS = (*EUCLIDEAN_FORMS, "precomputed", *ALIASES, *NORM_ORDERS, *RATIOS, *SET_METRICS)


@dataclass(frozen=True, eq=False)
class Space:
    """Points whose distances can be had in blocks.

    Distances and `width` are in internal units, near 1, so that no square overflows. The user's distance
    is `(distance * unit) ** power`: cosine distance, for one, is half the squared chord.
    """

    name: str
    metric: str
    data: Any
    source: Coordinates | Precomputed
    n: int
    width: float
    unit: float = 1.0
    power: int = 1

    @lazy
    def is_point(self) -> bool:
        """Whether all rows coincide. The first few nearly always settle it."""
        tries = (np.arange(1, min(self.n, 8)), np.arange(1, self.n))
        return all((self.distances([0], columns) <= self.width).all() for columns in tries)

    def distances(self, rows: Any, columns: Any = None) -> Array:
        """From each of `rows` to each of `columns` (default: every row)."""
        columns = slice(0, None) if columns is None else np.asarray(columns)
        return np.sqrt(self.source.squared(np.asarray(rows), columns))

    def subset(self, rows: Array) -> "Space":
        """Some of the rows, in the same units and with the same width."""
        data = self.data if self.metric == "precomputed" else self.data[rows]
        return replace(self, data=data, source=self.source.take(rows), n=len(rows))


def as_space(X: Any, metric: str = "euclidean", *, name: str = "X") -> Space:
    """Validate X once, and estimate from all its rows whatever the metric needs."""
    if isinstance(X, Space):
        return X
    metric = metric.lower() if isinstance(metric, str) else metric
    check_name("metric", metric, METRICS)
    if metric == "precomputed":
        return _precomputed(X, name)
    data = as_matrix(X, name, min_rows=3)
    n, columns = data.shape
    if name == "X" and n == columns and _distance_fault(data) is None and data.max() > 0:
        raise InputError(
            f"X is a {n} x {n} symmetric matrix with a zero diagonal, so it looks like distances. Pass "
            'metric="precomputed" (--metric precomputed), or add a column of zeros if these are features.'
        )
    form = ALIASES.get(metric, metric)
    source, size, unit = _coordinates(data, form, name)
    width = tie_width(data.dtype, size, columns)
    power = 2 if form in ("sqeuclidean", "cosine", "correlation") else 1
    return Space(name, metric, data, source, n, width, unit, power)


def _coordinates(data: Any, metric: str, name: str) -> tuple[Coordinates, float, float]:
    """A source of distances, the size of what was rounded to make them, and their unit."""
    ones = np.ones(data.shape[1])
    if metric in ("cosine", "correlation"):
        return (*_directions(data, metric, name), 0.5**0.5)
    if metric == "mahalanobis":
        flat = span(data, name=name)
        whitened = flat.whitened if flat.rank else np.zeros((data.shape[0], 1))
        size = float(np.linalg.norm(flat.cloud.units @ np.abs(flat.axes)))
        return Dense(whitened, np.ones(whitened.shape[1])), size, 1.0
    if metric in RATIOS + SET_METRICS:
        points = data != 0 if metric in SET_METRICS else data
        return OtherMetric(points, ones, metric), len(ones) if metric == "canberra" else 1, 1.0
    lows, highs = column_bounds(data).astype(np.float64)
    # A constant column is rounded alike in every row, so it must not widen the ties.
    largest = np.maximum(-lows, highs) * (lows < highs)
    unit = _power_of_two(largest.max())
    scale = (largest > 0) / unit
    if metric == "seuclidean":
        unit, scale = 1.0, _inverse_deviations(data, (largest > 0) / _power_of_two(largest))
    euclidean = Sparse if sparse.issparse(data) else Dense
    source = OtherMetric(data, scale, metric) if metric in NORM_ORDERS else euclidean(data, scale)
    return source, float(_row_norms(source, NORM_ORDERS.get(metric, 2)).max()), unit


def _directions(data: Any, metric: str, name: str) -> tuple[Coordinates, float]:
    """Rows of unit length, centred first for correlation."""
    ones, centred = np.ones(data.shape[1]), metric == "correlation"
    points = data * (1 / _power_of_two(_row_norms(Coordinates(data, ones), np.inf)))[:, None]
    points = points.tocsr() if sparse.issparse(points) else points
    sizes = _row_norms(Coordinates(points, ones), 2)
    lengths = _row_norms(Sparse(points, ones, centred), 2) if centred else sizes
    flat = lengths <= tie_width(data.dtype, 1, len(ones)) * sizes
    if flat.any():
        raise InputError(
            f"metric {metric!r} is undefined for row {flat.argmax()} of {name}, which is "
            f"{'constant' if centred else 'all zeros'}. Drop such rows or choose another metric."
        )
    size = float((sizes / lengths).max())
    if sparse.issparse(points):
        return Sparse((points * (1 / lengths)[:, None]).tocsr(), ones, centred), size
    points -= points.mean(axis=1, keepdims=True) * centred
    points /= lengths[:, None]
    return Dense(points, ones), size


def _precomputed(X: Any, name: str) -> Space:
    if sparse.issparse(X):
        raise InputError(
            f"{name} is sparse, but precomputed distances must hold every pair: a missing entry is not a "
            "distance of 0. Pass a dense matrix, or the points themselves."
        )
    condensed = np.ndim(X) == 1
    data = as_matrix(np.reshape(X, (1, -1)) if condensed else X, name)
    n = (1 + isqrt(1 + 8 * data.size)) // 2 if condensed else len(data)
    if n < 3 or data.shape != ((1, n * (n - 1) // 2) if condensed else (n, n)):
        raise InputError(
            f'With metric="precomputed", {name} must be n x n or a vector of n(n-1)/2 distances, with n at '
            f"least 3, but its shape is {np.shape(X)}. Pass distances, or name the points' metric."
        )
    data = data[0] if condensed else data
    if fault := _distance_fault(data):
        raise InputError(f'With metric="precomputed", {name} must hold distances, but {fault}.')
    unit = _power_of_two(float(data.max()))
    width = tie_width(data.dtype, float(data.max()) / unit, 1)
    return Space(name, "precomputed", data, Precomputed(data, 1 / unit, np.arange(n)), n, width, unit)


def _distance_fault(matrix: Any) -> str | None:
    """Why a square or condensed matrix holds no distances. The slack is that of a matrix product."""
    slack = tie_width(matrix.dtype, 1, 1) ** 0.5 * abs(float(matrix.max()))
    if matrix.min() < -slack:
        return f"it has a negative entry, {matrix.min()}"
    if matrix.ndim == 1:
        return None
    if matrix.diagonal().max() > slack:
        return f"its diagonal is not zero in row {matrix.diagonal().argmax()}. Convert similarities first"
    for part in chunks(*matrix.shape):
        if abs(matrix[part.start :, part].astype(float) - matrix[part, part.start :].T).max() > slack:
            return "it is not symmetric. Average it with its transpose"
    return None


def _power_of_two(size: Any) -> Any:
    """A unit near `size` that dividing by does not round, and whose reciprocal is finite."""
    return np.ldexp(1.0, np.clip(np.frexp(size)[1], -1000, 1000))


def _row_norms(source: Coordinates, order: float) -> Array:
    def norms(rows: Array) -> Array:
        return (
            np.sqrt(np.einsum("ij,ij->i", rows, rows)) if order == 2 else np.linalg.norm(rows, order, axis=1)
        )

    return np.concatenate([norms(source.dense(part)) for part in chunks(*source.points.shape)])


def _inverse_deviations(data: Any, scale: Array) -> Array:
    source, parts, n = Coordinates(data, scale), chunks(*data.shape), data.shape[0]
    mean = sum(source.dense(part).sum(axis=0) for part in parts) / n
    variance = sum(((source.dense(part) - mean) ** 2).sum(axis=0) for part in parts) / (n - 1)
    return scale / np.sqrt(np.where(scale > 0, variance, 1))
