"""The directions in which data varies, and the Mahalanobis distance within them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from shadowcheck.errors import InputError
from shadowcheck.linear.centring import Cloud, as_cloud, lengths, solver_noise, with_precision
from shadowcheck.validation import Array


@dataclass(frozen=True)
class Span:
    """The affine span of the rows.

    `whitened` is `(X - mean) @ axes`: `rank` columns with identity covariance, whose Euclidean distances
    are X's Mahalanobis distances. `noise` bounds what the input's rounding does to a whitened coordinate.
    `basis` is orthonormal once each column is divided by its unit, and `floor` is the largest singular value
    there that counts as zero.
    """

    cloud: Cloud
    basis: Array
    floor: float
    axes: Array
    whitened: Array
    noise: float

    @property
    def rank(self) -> int:
        """The number of independent directions with variance."""
        return self.axes.shape[1]

    @property
    def deficient(self) -> bool:
        """Whether the rank is below what this many rows and columns allow."""
        return self.rank < min(len(self.whitened) - 1, len(self.axes))

    @property
    def constant_columns(self) -> Array:
        """The numbers of the columns that do not vary."""
        return np.flatnonzero(~self.cloud.varies)

    @property
    def null_directions(self) -> Array:
        """Independent unit columns v for which `X @ v` is constant. The constant columns come first."""
        constant = np.eye(len(self.axes))[:, self.constant_columns]
        known = np.c_[self.basis, constant]
        rest = linalg.qr(known)[0][:, known.shape[1] :].T
        # Left in, a trace of rounding on a column in tiny units would become the whole direction.
        rest = rest * (np.abs(rest) > self.cloud.precision) / self.cloud.units
        return np.c_[constant, rest.T / lengths(rest)]


@dataclass(frozen=True)
class Mahalanobis:
    """Each query's distance from the mean. One that is `outside` the data's span is infinitely far."""

    distances: Array
    outside: Array
    rank: int


def span(X: Any, *, name: str = "X") -> Span:
    """Find X's rank, its zero-variance directions and its whitening map.

    A direction has no variance when rounding in X's dtype explains its spread. Each column is judged
    against its own magnitude, so columns in very different units are not mistaken for a lower rank.

    Parameters
    ----------
    X
        A row for each point.
    name
        What an error message calls X.

    Examples
    --------
    >>> shares = span([[1, 2, 7], [4, 4, 2], [3, 1, 6], [0, 5, 5]])  # every row sums to 10
    >>> shares.rank, shares.deficient
    (2, True)
    >>> abs(shares.null_directions.T).round(3)
    array([[0.577, 0.577, 0.577]])
    """
    cloud = as_cloud(X, name)
    scaled = cloud.centred / cloud.units * cloud.varies
    _, values, directions = linalg.svd(np.linalg.qr(scaled, mode="r"), full_matrices=False)
    floor = cloud.noise + solver_noise(values, scaled.size)
    kept = np.flatnonzero(values > floor)
    basis = directions[kept].T * cloud.varies[:, None]
    # A second pass restores the digits that the SVD loses on columns with a large offset.
    draft = scaled @ (basis / values[kept])
    polish = np.linalg.inv(np.linalg.cholesky(draft.T @ draft / (len(scaled) - 1))).T
    axes = (basis / values[kept]) @ polish / cloud.units[:, None]
    noise = floor / values[kept].min(initial=np.inf)
    return Span(cloud, basis, floor, axes, draft @ polish, float(noise))


def mahalanobis(X: Any, queries: Any = None) -> Mahalanobis:
    """The distance sqrt((q - mean)' C^-1 (q - mean)) of each query, with the mean and covariance C of X.

    If C is singular, distance is measured within the data's span.
    A query off that span is reported as `outside`; a pseudo-inverse would score it as near.

    Parameters
    ----------
    X
        A row for each point.
    queries
        The points to measure, a row each. The default is X's own rows.

    References
    ----------
    Mahalanobis (1936), On the generalised distance in statistics. Proc. Nat. Inst. Sci. India 2.

    Examples
    --------
    >>> line = [[-1, -1], [0, 0], [1, 1]]
    >>> result = mahalanobis(line, [[2, 2], [1, -1]])
    >>> result.distances.round(6), result.outside
    (array([ 2., inf]), array([False,  True]))
    """
    data_span = span(X)
    points, precision = with_precision(X if queries is None else queries, "queries")
    offsets, units = data_span.cloud.centre.subtract(points), data_span.cloud.units
    with np.errstate(over="ignore", invalid="ignore"):
        distances = lengths(offsets @ data_span.axes)
        scaled = offsets / units
        residuals = lengths(scaled - scaled @ data_span.basis @ data_span.basis.T)
    if not np.isfinite(distances + residuals).all():
        raise InputError("queries lie over 1e308 standard deviations from X. Pass both in the same units.")
    # The span itself is known only to `floor`, and that error grows with the distance from the mean.
    reach = 1 + distances / np.sqrt(len(data_span.whitened) - 1)
    outside = residuals > data_span.floor * reach + precision * lengths(points / units)
    return Mahalanobis(np.where(outside, np.inf, distances), outside, data_span.rank)
