"""Shadows: projections that lose one or more dimensions. The last coordinate is called w."""

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.errors import InputError
from shadowcheck.validation import Array, as_points, check_integer


def parallel_projection(points: ArrayLike) -> Array:
    """Drop w.

    Parameters
    ----------
    points
        A row for each point.

    Examples
    --------
    >>> parallel_projection([[1, 2, 3, 4]]).tolist()
    [[1.0, 2.0, 3.0]]
    """
    return _split(points)[0].copy()


def perspective_projection(points: ArrayLike, camera: float = 3.0) -> Array:
    """The view from w = `camera` on the w axis: drop w and magnify by camera / (camera - w).

    Parameters
    ----------
    points
        A row for each point.
    camera
        The eye's w, which must lie beyond the points.

    Examples
    --------
    >>> perspective_projection([[1, 1, 1, 1], [1, 1, 1, -1]]).round(9).tolist()
    [[1.5, 1.5, 1.5], [0.75, 0.75, 0.75]]
    """
    visible, w = _split(points)
    depth = w / camera if camera else np.ones_like(w)
    if not depth.max() < 1:
        raise InputError(
            f"camera must lie beyond the object and off the screen at w = 0, but is at w = {camera} and the "
            f"points reach from w = {w.min():g} to {w.max():g}. Move the camera further out."
        )
    return visible / (1 - depth)


def random_projection(points: ArrayLike, dimension: int = 2, *, rng: int | np.random.Generator = 0) -> Array:
    """Project orthogonally on a uniformly random subspace, spanned by the QR of a Gaussian matrix.

    Parameters
    ----------
    points
        A row for each point.
    dimension
        That of the subspace.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> random_projection(np.eye(4), 2).shape
    (4, 2)
    """
    cloud = as_points(points, "points")
    dimension = check_integer(dimension, "dimension", 1, cloud.shape[1], "the points' own dimension")
    return cloud @ np.linalg.qr(np.random.default_rng(rng).normal(size=(cloud.shape[1], dimension))).Q


def hidden_axis(lengths: ArrayLike) -> Array:
    """The direction u that a hypercube's parallel shadow dropped, up to the sign of each entry.

    The lengths are proportional to sqrt(1 - u_i^2), and those squares sum to d - 1, which gives the scale.

    Parameters
    ----------
    lengths
        The shadow's edge length along each of the hypercube's axes, at any scale.

    Examples
    --------
    >>> hidden_axis([2, 2, 2, 0]).tolist()
    [0.0, 0.0, 0.0, 1.0]
    """
    seen = as_points(lengths, "lengths", min_rows=2).ravel()
    if seen.min() >= 0 and seen.max() > 0:
        squares = (seen / seen.max()) ** 2
        hidden = 1 - squares * (len(seen) - 1) / squares.sum()
        if hidden.min() > -1e-9:
            return np.sqrt(hidden.clip(0))
    raise InputError(f"lengths must be those of a hypercube's parallel shadow, one an axis, but are {seen}.")


def _split(points: ArrayLike) -> tuple[Array, Array]:
    cloud = as_points(points, "points")
    if cloud.shape[1] < 2:
        raise InputError("points must have at least 2 columns, one to drop and one to keep, but has 1.")
    return cloud[:, :-1], cloud[:, -1:]
