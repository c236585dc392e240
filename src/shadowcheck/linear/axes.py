"""What the reductions share: their results, and the test for axes that the data leaves open."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.linear.centring import Centre, with_precision
from shadowcheck.validation import Array, check_integer


@dataclass(frozen=True)
class Embedding:
    """The fitted rows' `scores`, one column an axis.

    `distinct[i]` says that axis i's eigenvalue exceeds the next by more than rounding could explain.
    """

    scores: Array
    distinct: Array

    @property
    def determined(self) -> Array:
        """For each axis, whether the data fixes its scores up to sign. Tied axes may be turned freely."""
        return self.distinct & np.r_[True, self.distinct[:-1]]

    @property
    def subspace_determined(self) -> bool:
        """Whether the data fixes the kept axes as a set: false when the cut falls inside a tie."""
        return bool(self.distinct[-1])


@dataclass(frozen=True)
class Projection(Embedding):
    """A linear map `(X - mean) @ axes`, and its least-squares way back, `scores @ loadings + mean`."""

    centre: Centre
    axes: Array
    loadings: Array

    def transform(self, X: Any) -> Array:
        """The scores of new rows.

        Parameters
        ----------
        X
            A row for each point, with the fitted rows' columns.

        Examples
        --------
        >>> from shadowcheck import linear
        >>> linear.pca([0, 1, 5]).transform([6]).round(9)
        array([[4.]])
        """
        return self.centre.subtract(with_precision(X, "X")[0]) @ self.axes

    def reconstruct(self, scores: Any) -> Array:
        """The rows that these scores stand for.

        Parameters
        ----------
        scores
            A row for each point, and a column for each axis.

        Examples
        --------
        >>> from shadowcheck import linear
        >>> linear.pca([0, 1, 5]).reconstruct([4]).round(9)
        array([[6.]])
        """
        points, _ = with_precision(scores, "scores")
        if points.shape[1] != len(self.loadings):
            raise InputError(
                f"scores must have one column for each of {len(self.loadings)} axes, "
                f"but has {points.shape[1]}. Pass a single point as a table of one row."
            )
        return points @ self.loadings + self.centre.mean


def count_axes(n_components: int | None, most: int, why: str) -> int:
    """The number of axes to keep: all of them unless stated."""
    return most if n_components is None else check_integer(n_components, "n_components", 1, most, why)


def distinct_values(values: Array, noise: Array | float, dimension: int) -> Array:
    """Whether each descending value stands clear of the next. Values left out of `dimension` are zero."""
    following = np.r_[values[1:], 0.0 if dimension > len(values) else -np.inf]
    error = np.broadcast_to(noise, values.shape)
    return values - following > error + np.r_[error[1:], 0.0]


def signs(scores: Array) -> Array:
    """The sign that makes each axis's most extreme score positive, whichever the solver chose."""
    return np.where(scores.max(axis=0) >= -scores.min(axis=0), 1.0, -1.0)
