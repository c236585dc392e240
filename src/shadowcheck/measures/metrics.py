"""From a validated table and the name of a metric to a source of distances."""

from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from shadowcheck.errors import InputError
from shadowcheck.linear import span
from shadowcheck.measures.euclidean import Dense, Sparse
from shadowcheck.measures.rounding import ROUNDINGS, dtype_precision
from shadowcheck.measures.sources import SET_METRICS, OtherMetric, Precomputed, Sets, Source
from shadowcheck.measures.storage import as_floats, chunks, rescaled, row_norms, used_columns
from shadowcheck.validation import EPSILON, Array, as_matrix, column_bounds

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
METRICS = (*EUCLIDEAN_FORMS, "precomputed", *ALIASES, *NORM_ORDERS, *RATIOS, *SET_METRICS)

ORDINARY = 2.0**20  # numbers within this factor of 1 are squared as they are, in float32 too
GAP_ROWS = 64  # enough to tell the size of a typical gap
WIDEST_RANGE = 1e100  # of the largest number over a gap between rows: both squares must fit in a float64


class Geometry(NamedTuple):
    """The user's distance is `(distance * unit) ** power`: cosine distance is half the squared chord.

    `order` is that of the norm whose differences the distances are, if any. `magnifier` says how many
    times larger than the coordinates the numbers were when they were rounded.
    """

    source: Source
    unit: float = 1.0
    power: int = 1
    order: float | None = None
    magnifier: Any = 1.0


def geometry_of(data: Any, metric: str, name: str) -> Geometry:
    """Estimate from all rows whatever the metric needs."""
    metric, features = ALIASES.get(metric, metric), data.shape[1]
    precision = dtype_precision(data.dtype)
    points = used_columns(data) if sparse.issparse(data) else data
    if metric == "mahalanobis":
        return _whitened(data, name)
    if metric in SET_METRICS:
        members = (points != 0).astype(np.float32 if points.shape[1] <= 2**24 else np.float64)
        return Geometry(Sets(members, metric, features))
    if metric in RATIOS:
        return Geometry(OtherMetric(points, metric), points.shape[1] / features if metric == "hamming" else 1)
    if metric in ("cosine", "correlation"):
        return _directions(points, features if metric == "correlation" else 0, precision, name)
    if metric == "seuclidean":
        points = _standardised(points)
    points, unit = _in_range(points, precision, name)
    if metric in NORM_ORDERS:
        return Geometry(OtherMetric(points, metric), unit, order=NORM_ORDERS[metric])
    return Geometry(_euclidean(points), unit, 2 if metric == "sqeuclidean" else 1, order=2)


def _euclidean(points: Any) -> Source:
    if sparse.issparse(points):
        return Sparse(points)
    return Dense(np.ascontiguousarray(points, np.float32 if points.dtype == np.float32 else np.float64))


def _in_range(points: Any, precision: float, name: str) -> tuple[Any, float]:
    """Points whose squares cannot overflow, and their unit. Constant columns become zero."""
    lows, highs = column_bounds(points).astype(np.float64)
    sizes, varies = np.maximum(-lows, highs), lows < highs
    if (highs / 2 - lows / 2 <= ROUNDINGS / 2 * precision * sizes).all():  # one point, but for rounding
        varies[:] = False
    largest = (sizes * varies).max()
    if 1 / ORDINARY < largest < ORDINARY and not sizes[~varies].any():
        return points, 1.0
    halves = rescaled(points[:: -(-points.shape[0] // GAP_ROWS)], varies / 2)  # whole gaps could overflow
    gaps = 2 * np.minimum(row_norms(halves[1:] - halves[:-1], np.inf), largest / 2)
    unit = _unit(largest, gaps, name)
    return rescaled(points, varies / unit), unit


def _unit(largest: float, gaps: Array, name: str) -> float:
    """A power of two near the typical gap between rows, so that a far row leaves the others near 1."""
    gaps = np.sort(gaps[gaps > 0]) if gaps.any() else np.array([largest])
    if largest / WIDEST_RANGE > max(gaps[0], 1):
        raise InputError(
            f"{name} reaches {largest:.3g}, yet has rows within {gaps[0]:.3g} of each other, and no float "
            "holds both squares. If the large number stands for a missing value, drop its rows or fill it."
        )
    return float(_power_of_two(max(gaps[len(gaps) // 2], largest * 2.0**-100)))


def _power_of_two(size: Any) -> Any:
    """A unit near `size` that dividing by does not round, and whose reciprocal is finite."""
    return np.ldexp(1.0, np.clip(np.frexp(size)[1], -1000, 1000))


def _standardised(points: Any) -> Any:
    lows, highs = column_bounds(points).astype(np.float64)
    points, n = rescaled(points, (lows < highs) / _power_of_two(np.maximum(-lows, highs))), points.shape[0]
    mean = points.sum(axis=0) / n
    if sparse.issparse(points):
        stored = np.bincount(points.indices, (points.data - mean[points.indices]) ** 2, len(mean))
        squares = stored + (n - np.bincount(points.indices, minlength=len(mean))) * mean**2
    else:
        squares = sum(((points[part] - mean) ** 2).sum(axis=0) for part in chunks(*points.shape))
    return rescaled(points, np.where(lows < highs, squares / (n - 1), 1) ** -0.5)


def _whitened(data: Any, name: str) -> Geometry:
    affine = span(data, name=name)
    if not affine.rank:
        return Geometry(Dense(np.zeros((data.shape[0], 1))), order=2)
    size = np.linalg.norm(affine.cloud.units @ np.abs(affine.axes))
    return Geometry(Dense(as_floats(affine.whitened)), order=2, magnifier=max(size / affine.rank**0.5, 1))


def _directions(points: Any, centred_over: int, precision: float, name: str) -> Geometry:
    """Rows of unit length. For correlation they are first centred over so many columns."""
    points = rescaled(points, 1 / _power_of_two(row_norms(points, np.inf))[:, None])
    sizes = lengths = row_norms(points, 2)
    if centred_over:
        means = points.sum(axis=1) / centred_over
        lengths = row_norms(points, 2, lambda values, rows: values - means[rows])
        if sparse.issparse(points):
            lengths = np.hypot(lengths, means * np.sqrt(centred_over - np.diff(points.indptr)))
    empty = np.flatnonzero(lengths <= (ROUNDINGS * precision + (12 + centred_over**0.5) * EPSILON) * sizes)
    if len(empty):
        metric, fault = ("correlation", "constant") if centred_over else ("cosine", "all zeros")
        others = f" So are {len(empty) - 1:,} more, {len(empty):,} in all." if len(empty) > 1 else ""
        raise InputError(
            f"metric {metric!r} is undefined for row {empty[0]} of {name}, which is {fault}.{others} "
            "Drop such rows or choose another metric."
        )
    if sparse.issparse(points):
        shifts = means * centred_over**0.5 / lengths if centred_over else None
        return Geometry(Sparse(rescaled(points, 1 / lengths[:, None]), shifts), 0.5**0.5, 2, order=2)
    if centred_over:
        points -= means[:, None]
    points /= lengths[:, None]
    points, unit = _in_range(points, precision, name)
    return Geometry(Dense(points), unit * 0.5**0.5, 2, order=2, magnifier=sizes / lengths)


def precomputed(X: Any, name: str) -> tuple[Array, Geometry]:
    """Validate a square or condensed matrix of distances."""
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
    if fault := distance_fault(data):
        raise InputError(f'With metric="precomputed", {name} must hold distances, but {fault}.')
    some = as_floats(data[:: -(-len(data) // GAP_ROWS)] if condensed else data.diagonal(1))
    unit = _unit(float(data.max()), some, name)
    return data, Geometry(Precomputed(data, 1 / unit, np.arange(n)), unit)


def distance_fault(matrix: Any) -> str | None:
    """Why a square or condensed matrix holds no distances. The slack is that of a matrix product."""
    slack = (ROUNDINGS * dtype_precision(matrix.dtype) + 13 * EPSILON) ** 0.5 * abs(float(matrix.max()))
    if matrix.min() < -slack:
        return f"it has a negative entry, {matrix.min()}"
    if matrix.ndim == 1:
        return None
    if matrix.diagonal().max() > slack:
        return f"its diagonal is not zero in row {matrix.diagonal().argmax()}. Convert similarities first"
    for part in chunks(matrix.shape[0], matrix.shape[1] // 16):
        if abs(matrix[part.start :, part].astype(float) - matrix[part, part.start :].T).max() > slack:
            return "it is not symmetric. Average it with its transpose"
    return None
