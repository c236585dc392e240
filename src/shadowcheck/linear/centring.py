"""Centring that survives large offsets, and how much of the result is rounding."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.validation import EPSILON, Array, as_matrix, as_points

LARGEST = 1e290  # leaves room for sums over rows, and for reciprocals


@dataclass(frozen=True)
class Centre:
    """A mean kept in two parts, since adding a small `shift` to a large `origin` would round it away."""

    origin: Array
    shift: Array

    @property
    def mean(self) -> Array:
        return self.origin + self.shift

    def subtract(self, points: Array) -> Array:
        if points.shape[1] != len(self.origin):
            raise InputError(
                f"The new rows have {points.shape[1]} column(s), but the fitted rows had {len(self.origin)}. "
                "Pass the same columns, and a single point as a table of one row."
            )
        return (points - self.origin) - self.shift


@dataclass(frozen=True)
class Cloud:
    """Centred rows, each column's largest magnitude before centring, and the input's relative precision."""

    centred: Array
    centre: Centre
    units: Array
    precision: float

    @property
    def varies(self) -> Array:
        """For each column, whether its values differ by more than rounding."""
        return np.ptp(self.centred, axis=0) > self.precision * self.units

    @property
    def noise(self) -> float:
        """The largest singular value that rounding explains, with each column in its own unit."""
        return self.precision * float(np.sqrt(self.centred.shape).sum())


def with_precision(values: Any, name: str, min_rows: int = 1) -> tuple[Array, float]:
    """Float64 rows, and the relative error that a few roundings in their own dtype could leave."""
    matrix = as_matrix(values, name, min_rows=min_rows)
    points = as_points(matrix, name)
    largest = max(points.max(), -points.min())
    if largest > LARGEST:
        raise InputError(f"{name} must stay within ±{LARGEST:g}, but reaches {largest:g}. Rescale it.")
    rounding = float(np.finfo(matrix.dtype).eps) if matrix.dtype.kind == "f" else EPSILON
    return points, max(4 * rounding, 32 * EPSILON)


def as_cloud(values: Any, name: str, min_rows: int = 2) -> Cloud:
    """Validate and centre. Subtracting a row first makes a constant column exactly zero."""
    points, precision = with_precision(values, name, min_rows)
    centre = Centre(points[0].copy(), (points - points[0]).mean(axis=0))
    units = np.abs(points).max(axis=0)
    units[units == 0] = units.min(where=units > 0, initial=units.max())
    return Cloud(centre.subtract(points), centre, np.maximum(units, 1 / LARGEST), precision)


def lengths(vectors: Array) -> Array:
    """Euclidean norms along the last axis, without the squares that overflow near 1e200."""
    return np.hypot.reduce(vectors, axis=-1, initial=0.0)


def solver_noise(values: Array, size: int) -> float:
    """The error that a decomposition of a matrix with `size` entries leaves in each of its `values`."""
    return EPSILON * (8 + size**0.5) * float(np.abs(values).max())
