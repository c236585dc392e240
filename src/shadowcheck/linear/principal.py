"""Principal axes, from coordinates (PCA) or from distances alone (classical MDS)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from shadowcheck.errors import InputError
from shadowcheck.linear.axes import Embedding, Projection, count_axes, distinct_values, signs
from shadowcheck.linear.centring import as_cloud, lengths, solver_noise, with_precision
from shadowcheck.validation import Array


@dataclass(frozen=True)
class PCA(Projection):
    """`spreads` holds the standard deviation along all min(rows, columns) axes, kept or not."""

    spreads: Array

    @property
    def variances(self) -> Array:
        """The eigenvalues of the covariance or correlation matrix, largest first."""
        if self.spreads[0] and not 1e-150 < self.spreads[0] < 1e150:
            raise InputError(
                f"A standard deviation of {self.spreads[0]:g} has a square that floats cannot hold. "
                "Use .spreads or .shares, or rescale X."
            )
        return self.spreads**2

    @property
    def shares(self) -> Array:
        """Each axis's part of the total variance; all zero if the rows coincide."""
        return (self.spreads / (lengths(self.spreads) or 1)) ** 2


@dataclass(frozen=True)
class MDS(Embedding):
    """`spreads` is as in PCA. `negative_share` is the part of the eigenvalues' total magnitude that is
    negative: zero exactly when some Euclidean points have these distances."""

    spreads: Array
    negative_share: float


def pca(X: Any, n_components: int | None = None, *, correlation: bool = False) -> PCA:
    """The axes of most variance: the right singular vectors of the centred rows.

    Parameters
    ----------
    X
        A row for each point.
    n_components
        How many axes to keep. The default is all that there can be.
    correlation
        Whether to first divide each column by its standard deviation. Constant ones are ignored.

    References
    ----------
    Pearson (1901), On lines and planes of closest fit to systems of points in space. Phil. Mag. 2.

    Examples
    --------
    >>> pca([[2, 0], [-2, 0], [0, 1], [0, -1]]).shares.round(3)
    array([0.8, 0.2])
    >>> pca([[1, 1], [1, -1], [-1, 1], [-1, -1]], 1).subspace_determined  # a square has no longest axis
    False
    """
    cloud = as_cloud(X, "X")
    rows, columns = cloud.centred.shape
    count = count_axes(n_components, min(rows, columns), "the smaller of X's rows and columns")
    root = np.sqrt(rows - 1)
    deviations = weights = np.ones(columns)
    if correlation:
        deviations = lengths(cloud.centred.T) / root
        weights = 1 / np.where(cloud.varies, deviations, np.inf)
    data = cloud.centred * weights
    _, values, directions = linalg.svd(np.linalg.qr(data, mode="r"), full_matrices=False)
    rounding = cloud.noise * lengths(directions * (cloud.units * weights * cloud.varies))
    distinct = distinct_values(values, rounding + solver_noise(values, data.size), columns)[:count]
    scores = data @ directions[:count].T
    flip = signs(scores)
    kept = directions[:count] * flip[:, None]
    return PCA(
        scores=scores * flip,
        distinct=distinct,
        centre=cloud.centre,
        axes=(kept * weights).T,
        loadings=kept * deviations,
        spreads=values / root,
    )


def classical_mds(distances: Any, n_components: int = 2) -> MDS:
    """Points from a square distance matrix D: the leading eigenvectors of the double-centred -D^2 / 2.

    On Euclidean distances this is PCA. An axis whose eigenvalue is not positive has zero scores.

    Parameters
    ----------
    distances
        D, symmetric and zero on the diagonal.
    n_components
        How many axes to keep.

    References
    ----------
    Torgerson (1952), Multidimensional scaling: I. Theory and method. Psychometrika 17.

    Examples
    --------
    >>> classical_mds([[0, 1, 3], [1, 0, 2], [3, 2, 0]], 1).scores.T.round(3)
    array([[-1.333, -0.333,  1.667]])
    """
    matrix, precision = with_precision(distances, "distances", min_rows=2)
    unit = matrix.max() or 1.0
    _check_distances(matrix, np.sqrt(precision) * abs(unit))
    rows = len(matrix)
    count = count_axes(n_components, rows - 1, "one fewer than the points")
    squares = ((matrix + matrix.T) / (2 * unit)) ** 2
    squares -= squares.mean(axis=0)
    values, vectors = linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2, driver="evd")
    noise = 2 * precision * np.sqrt(rows) + solver_noise(values, matrix.size)
    values = np.where(np.abs(values) > noise, values, 0.0)[::-1]
    positive = values.clip(min=0)
    extents = unit * np.sqrt(positive)
    scores = vectors[:, ::-1][:, :count] * extents[:count]
    distinct = distinct_values(positive, noise, rows)[:count]
    negative_share = (positive - values).sum() / (np.abs(values).sum() or 1)
    return MDS(scores * signs(scores), distinct, extents / np.sqrt(rows - 1), float(negative_share))


def _check_distances(matrix: Array, slack: float) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"distances must be a square matrix, but its shape is {matrix.shape}. "
            "Use pca for coordinates, or scipy's squareform for a condensed vector."
        )
    faults = {
        "non-negative": matrix < 0,
        "zero on the diagonal": np.diag(matrix.diagonal() > slack),
        "symmetric": np.abs(matrix - matrix.T) > slack,
    }
    for rule, broken in faults.items():
        if broken.any():
            row, column = np.argwhere(broken)[0]
            raise InputError(
                f"distances must be {rule}, but has {matrix[row, column]:g} at row {row}, column {column}. "
                "Pass distances, not similarities or coordinates."
            )
