"""How far rounding can have moved a distance, which is the tolerance within which distances tie."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from shadowcheck.measures.storage import as_floats, row_norms, used_columns
from shadowcheck.validation import EPSILON, Array

SINGLE = float(np.finfo(np.float32).eps)
ROUNDINGS = 4  # two distances have four ends
SPARE_BITS = 3  # a number that leaves this many of its bits unused was not rounded
PRINTED_DIGITS = range(6, 15)  # fewer are exact readings, and more are as good as float64
PARSED = 4 * EPSILON
SINGLE_DIGITS = 9  # the most that a float32 prints
# An entry is taken as exact if its rounding is over this share of the gap between rows, and it lies
# over this many gaps from zero. It is a sentinel or a timestamp, and would make everything tie.
COARSEST, NEAR_ZERO = 2.5e-4, 16
FAINTEST = 1e-20  # rounding leaves no smaller share of a distance, so such a gap is real


@dataclass(frozen=True, eq=False)
class Rounding:
    """`by_row` is what storage did to distances near each row. `relative` grows with the distance.

    Distances past `diameter` run mostly along exact entries, at right angles to the errors. `floor` is
    what float64 did to those entries.
    """

    precision: float
    by_row: Array
    most: float
    relative: float
    diameter: float = np.inf
    floor: float = 0.0

    def tie_tolerance(self, distances: Any = 0.0, rows: Any = None) -> Any:
        """The tie tolerance at these distances, as seen from `rows` or else from anywhere."""
        stored: Any = self.most
        if self.diameter < np.inf:
            stored = stored * self.diameter / np.maximum(distances, self.diameter)
        if rows is not None:
            stored = np.minimum(self.by_row[rows] + ROUNDINGS * self.precision * distances, stored)
        return stored + self.floor + self.relative * distances

    def take(self, rows: Array) -> "Rounding":
        return replace(self, by_row=self.by_row[rows])


def of_coordinates(points: Any, precision: float, gap: float, order: float, magnifier: Any) -> Rounding:
    """For distances that are a norm of differences. `magnifier` is how much centring enlarged the errors."""
    magnifiers = np.broadcast_to(magnifier, points.shape[0])

    def norms_rounded_at(precision: float) -> Array:
        def rounded(values: Array, rows: Array) -> Array:
            sizes = np.abs(values) * magnifiers[rows]
            return sizes * (_credible(sizes, precision, gap) & ~_is_short(values, precision))

        return row_norms(points, order, rounded)

    norms = norms_rounded_at(precision)
    # A row near the origin has usually been computed from numbers of the ordinary size.
    by_row = ROUNDINGS * precision * np.maximum(norms, np.median(norms))
    diameter = 2 * norms.max() if order == 2 and norms.any() else np.inf
    floor = ROUNDINGS * EPSILON * np.median(norms_rounded_at(EPSILON)) if precision > EPSILON else 0
    return Rounding(precision, by_row, by_row.max(), _arithmetic(points.shape[1]), diameter, float(floor))


def of_distances(typical: float, precision: float, gap: float, n: int, terms: int) -> Rounding:
    """For distances that have no coordinates to go by, each a sum of so many `terms`."""
    size = typical if _credible(typical, precision, gap) else gap
    most = ROUNDINGS * precision * size
    return Rounding(precision, np.full(n, most), most, ROUNDINGS * precision + _arithmetic(terms))


def typical_gap(among: Array, precision: float, points: Any = None) -> float:
    """The median distance from each of a few rows to the next, given the distances `among` them.

    Rows that were meant to coincide, and differ by what rounding left, are not each other's next.
    """
    extent = np.quantile(squareform(among, checks=False), 0.25) if len(among) > 1 else 0
    residue = precision**0.75
    is_residue = (among < residue * extent) & (among > FAINTEST * extent)
    if points is not None and is_residue.any():
        # Ordinary gaps would look so beside a sentinel, so each column's largest value is set aside.
        values = as_floats(used_columns(points) if sparse.issparse(points) else points)
        largest = np.take_along_axis(values, np.abs(values).argmax(axis=0)[None], axis=0)
        is_residue &= among < residue * np.quantile(pdist(np.where(values == largest, 0, values)), 0.25)
    return float(np.median(among.min(axis=1, where=(among > 0) & ~is_residue, initial=among.max())))


def precision_of(table: Any) -> float:
    """The relative precision of some rows, read from their values so that it survives a change of format."""
    values = np.asarray(table.data if sparse.issparse(table) else table, np.float64).ravel()
    stored = dtype_precision(table.dtype)
    exact = (values == np.rint(values)) & (np.abs(values) <= 2 / stored)
    if table.dtype.kind != "f" or exact.all() or _is_short(values, max(stored, SINGLE)).all():
        return EPSILON
    if stored > EPSILON:
        return stored
    with np.errstate(over="ignore", under="ignore"):
        # A quick parser may miss the last bits.
        if (np.abs(values.astype(np.float32) - values) <= PARSED * np.abs(values)).all():
            return SINGLE
    return _printed_precision(values[values != np.rint(values)])


def dtype_precision(dtype: np.dtype) -> float:
    return max(float(np.finfo(dtype).eps), EPSILON) if dtype.kind == "f" else EPSILON


def _printed_precision(fractions: Array) -> float:
    """Text carries only the digits that it prints."""
    sizes = np.abs(fractions[np.abs(fractions) > 1e-290])
    leading = sizes / 10.0 ** np.floor(np.log10(sizes))

    def fits(digits: int, count: int | None = None) -> bool:
        scaled = leading[:count] * 10.0 ** (digits - 1)
        return bool((np.abs(scaled - np.rint(scaled)) <= PARSED * scaled).all())

    candidates = range(PRINTED_DIGITS.start - 1, PRINTED_DIGITS.stop)
    digits = next((count for count in candidates if fits(count, 16) and fits(count)), 0)
    if digits not in PRINTED_DIGITS:
        return EPSILON
    return max(10.0**-digits, SINGLE if digits <= SINGLE_DIGITS else 0)


def _credible(sizes: Any, precision: float, gap: float) -> Any:
    return sizes <= max(COARSEST / precision, NEAR_ZERO) * gap


def _is_short(values: Array, precision: float) -> Array:
    unused = round(np.log2(precision / EPSILON)) + SPARE_BITS
    return values.view(np.uint64) & np.uint64(2**unused - 1) == 0


def _arithmetic(terms: int) -> float:
    """Our own sums, with room for the cancellation that `euclidean.CANCELLED` lets through."""
    return 32 * (4 + terms**0.5) * EPSILON
