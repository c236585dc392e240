"""Hypothesis strategies for point clouds and the motions that act on them.

Hypothesis draws the sizes, the spectrum and a seed, and NumPy fills in the entries. So a cloud is in
general position unless its name says otherwise, and a failure shrinks to few rows and columns.
Every bound is inclusive, and every cloud is a float64 array with one point per row.

>>> from hypothesis import given
>>> @given(clouds(min_dim=3, max_dim=3), rigid_motions(3))
... def test_a_motion_keeps_the_spread(X, motion):
...     assert np.isclose(motion(X).var(axis=0).sum(), X.var(axis=0).sum())
>>> test_a_motion_keeps_the_spread()
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import log10, pi

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from shadowcheck.errors import InputError
from shadowcheck.geometry import hypercube, random_rotation
from shadowcheck.validation import Array, check_integer


@dataclass(frozen=True)
class RigidMotion:
    """A rotation followed by a shift. Call it on a cloud.

    Parameters
    ----------
    rotation, shift : ndarray
        A square matrix and a vector, of the cloud's dimension.

    Examples
    --------
    >>> RigidMotion(np.eye(2), np.array([0, 5]))(np.ones((1, 2))).tolist()
    [[1.0, 6.0]]
    """

    rotation: Array
    shift: Array

    def __call__(self, points: Array) -> Array:
        return points @ self.rotation.T + self.shift


def dimensions(*, min_dim: int = 1, max_dim: int = 6) -> SearchStrategy[int]:
    """Numbers of coordinates.

    Parameters
    ----------
    min_dim, max_dim : int
        Bounds on the number.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(dimensions(min_dim=2), lambda dim: True)
    2
    """
    return _counts("dim", min_dim, max_dim)


def angles(*, min_angle: float = -2 * pi, max_angle: float = 2 * pi) -> SearchStrategy[float]:
    """Angles in radians, often multiples of 45 degrees, where edges vanish and distances tie.

    Parameters
    ----------
    min_angle, max_angle : float
        Bounds on the angle.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(angles(), lambda angle: True)
    0.0
    """
    _check_bounds("angle", min_angle, max_angle)
    eighths = [turn * pi / 4 for turn in sorted(range(-8, 9), key=abs)]
    special = [angle for angle in eighths if min_angle <= angle <= max_angle]
    return st.sampled_from(special or [min_angle]) | st.floats(min_angle, max_angle, allow_subnormal=False)


def planes(dim: int) -> SearchStrategy[tuple[int, int]]:
    """Coordinate planes of `dim` dimensions, as pairs of axes (i, j) with i < j.

    Parameters
    ----------
    dim : int
        The number of coordinates.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(planes(3), lambda plane: True)
    (0, 1)
    """
    return st.sampled_from(list(combinations(range(check_integer(dim, "dim", 2)), 2)))


def scales(*, min_scale: float = 1e-6, max_scale: float = 1e6) -> SearchStrategy[float]:
    """Positive factors, spread over the orders of magnitude. They shrink towards 1.

    Parameters
    ----------
    min_scale, max_scale : float
        Bounds on the factor.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(scales(), lambda factor: True)
    1.0
    """
    return _magnitudes("scale", min_scale, max_scale)


@st.composite
def offsets(draw: DrawFn, dim: int, *, min_offset: float = 1.0, max_offset: float = 1e6) -> Array:
    """Vectors in any direction, with lengths spread over the orders of magnitude.

    Parameters
    ----------
    dim : int
        The number of coordinates.
    min_offset, max_offset : float
        Bounds on the length.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(offsets(3), lambda vector: True).shape
    (3,)
    """
    direction = draw(_generators("offsets")).normal(size=check_integer(dim, "dim", 1))
    return direction / np.linalg.norm(direction) * draw(_magnitudes("offset", min_offset, max_offset))


def rotations(dim: int) -> SearchStrategy[Array]:
    """Rotation matrices, uniform over all poses.

    Parameters
    ----------
    dim : int
        The number of coordinates.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(rotations(3), lambda matrix: True).shape
    (3, 3)
    """
    if check_integer(dim, "dim", 1) == 1:
        return st.builds(np.eye, st.just(1))
    return _generators("rotations").map(lambda rng: random_rotation(dim, rng=rng))


def rigid_motions(
    dim: int, *, min_offset: float = 1.0, max_offset: float = 1e3
) -> SearchStrategy[RigidMotion]:
    """Maps that keep every distance: `motion(X)` is the moved cloud.

    Parameters
    ----------
    dim : int
        The number of coordinates.
    min_offset, max_offset : float
        Bounds on the length of the shift.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(rigid_motions(3), lambda motion: True)(np.eye(3)).shape
    (3, 3)
    """
    return st.builds(RigidMotion, rotations(dim), offsets(dim, min_offset=min_offset, max_offset=max_offset))


def hypercubes(*, min_dim: int = 1, max_dim: int = 6) -> SearchStrategy[Array]:
    """The 2^d vertices of [-1, 1]^d, whose distances and covariance eigenvalues all tie.

    Parameters
    ----------
    min_dim, max_dim : int
        Bounds on d.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(hypercubes(min_dim=3), lambda X: True).shape
    (8, 3)
    """
    return dimensions(min_dim=min_dim, max_dim=max_dim).map(hypercube)


@st.composite
def clouds(
    draw: DrawFn, *, min_rows: int = 4, max_rows: int = 30, min_dim: int = 1, max_dim: int = 6
) -> Array:
    """Standard normal points: no ties, no duplicates, and the highest rank that the shape allows.

    Parameters
    ----------
    min_rows, max_rows, min_dim, max_dim : int
        Bounds on the shape.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(clouds(), lambda X: len(X) >= 7).shape
    (7, 1)
    """
    shape = draw(_counts("rows", min_rows, max_rows)), draw(_counts("dim", min_dim, max_dim))
    return draw(_generators("clouds")).normal(size=shape)


@st.composite
def clouds_with_spectrum(
    draw: DrawFn, spectrum: Sequence[float] | Array, *, min_rows: int = 2, max_rows: int = 30
) -> Array:
    """Centred clouds in any pose whose covariance (over n - 1) has the eigenvalues `spectrum`.

    There is one column for each eigenvalue, and there are more rows than columns.

    Parameters
    ----------
    spectrum : sequence of float
        The variances along the principal axes.
    min_rows, max_rows : int
        Bounds on the number of points.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(clouds_with_spectrum([9, 4]), lambda X: True).shape
    (3, 2)
    """
    variances = np.asarray(spectrum, dtype=float)
    if variances.ndim != 1 or not variances.size or not np.all((variances >= 0) & np.isfinite(variances)):
        raise InputError(f"spectrum must be a list of finite variances, none negative, but is {spectrum!r}.")
    dim = len(variances)
    rows = draw(_counts("rows", min_rows, max_rows, floor=dim + 1))
    return _white(draw(_generators("spectrum")), rows, dim) * np.sqrt(variances) @ draw(rotations(dim))


@st.composite
def ill_conditioned_clouds(
    draw: DrawFn,
    *,
    min_condition: float = 1e2,
    max_condition: float = 1e6,
    min_rows: int = 4,
    max_rows: int = 30,
    min_dim: int = 2,
    max_dim: int = 6,
) -> Array:
    """Centred clouds whose widest spread is 1 and whose narrowest is 1 / condition.

    Parameters
    ----------
    min_condition, max_condition : float
        Bounds on the widest spread over the narrowest.
    min_rows, max_rows, min_dim, max_dim : int
        Bounds on the shape.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(ill_conditioned_clouds(), lambda X: True).shape
    (4, 2)
    """
    condition = draw(_magnitudes("condition", min_condition, max_condition, least=1))
    dim = draw(_counts("dim", min_dim, max_dim, floor=2, room=max_rows - 1))
    spreads = np.geomspace(1, 1 / condition, dim)
    return draw(clouds_with_spectrum(spreads**2, min_rows=min_rows, max_rows=max_rows))


@st.composite
def offset_clouds(
    draw: DrawFn,
    *,
    min_offset: float = 1e3,
    max_offset: float = 1e8,
    min_rows: int = 4,
    max_rows: int = 30,
    min_dim: int = 1,
    max_dim: int = 6,
) -> Array:
    """`clouds` far from the origin, where formulas that square before they centre cancel.

    Parameters
    ----------
    min_offset, max_offset : float
        Bounds on the distance from the origin.
    min_rows, max_rows, min_dim, max_dim : int
        Bounds on the shape.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(offset_clouds(), lambda X: abs(X).min() > 100).shape
    (4, 1)
    """
    points = draw(clouds(min_rows=min_rows, max_rows=max_rows, min_dim=min_dim, max_dim=max_dim))
    return points + draw(offsets(points.shape[1], min_offset=min_offset, max_offset=max_offset))


@st.composite
def tied_clouds(
    draw: DrawFn, *, min_rows: int = 4, max_rows: int = 30, min_dim: int = 1, max_dim: int = 6
) -> Array:
    """Distinct points of a small integer lattice. At least two of their distances tie exactly.

    Parameters
    ----------
    min_rows, max_rows, min_dim, max_dim : int
        Bounds on the shape.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(tied_clouds(), lambda X: True).shape
    (4, 1)
    """
    rows, dim = draw(_counts("rows", min_rows, max_rows, floor=3)), draw(_counts("dim", min_dim, max_dim))
    rng = draw(_generators("lattice"))
    points = dict.fromkeys((step, *[0] * (dim - 1)) for step in range(3))
    side = max(3, int(rows ** (1 / dim)) + 2)
    while len(points) < rows:
        points[tuple(rng.integers(side, size=dim))] = None
    return rng.permutation(np.array(list(points), dtype=float))


@st.composite
def clouds_with_duplicates(
    draw: DrawFn, *, min_rows: int = 4, max_rows: int = 30, min_dim: int = 1, max_dim: int = 6
) -> Array:
    """`clouds` in which from one row to half of the rows repeat others exactly.

    Parameters
    ----------
    min_rows, max_rows, min_dim, max_dim : int
        Bounds on the shape.

    Examples
    --------
    >>> from hypothesis import find
    >>> len(np.unique(find(clouds_with_duplicates(), lambda X: True)))
    3
    """
    rows = draw(_counts("rows", min_rows, max_rows, floor=3))
    distinct = rows - draw(st.integers(1, rows // 2))
    points = draw(clouds(min_rows=distinct, max_rows=distinct, min_dim=min_dim, max_dim=max_dim))
    rng = draw(_generators("duplicates"))
    return rng.permutation(np.vstack([points, rng.choice(points, rows - distinct)]))


@st.composite
def labelled_clusters(
    draw: DrawFn,
    *,
    min_clusters: int = 2,
    max_clusters: int = 4,
    min_separation: float = 3.0,
    max_separation: float = 30.0,
    min_rows: int = 4,
    max_rows: int = 40,
    min_dim: int = 1,
    max_dim: int = 6,
) -> tuple[Array, Array]:
    """(X, labels): standard normal clusters, whose two nearest centres are `separation` apart.

    The labels are 0, 1, ..., in shuffled order. Sizes differ by at most one, and each is at least two.

    Parameters
    ----------
    min_clusters, max_clusters : int
        Bounds on the number of clusters.
    min_separation, max_separation : float
        Bounds on the distance between the two nearest centres.
    min_rows, max_rows, min_dim, max_dim : int
        Bounds on the shape.

    Examples
    --------
    >>> from hypothesis import find
    >>> np.bincount(find(labelled_clusters(), lambda pair: True)[1]).tolist()
    [2, 2]
    """
    count = draw(_counts("clusters", min_clusters, max_clusters, floor=2, room=max_rows // 2))
    rows = draw(_counts("rows", min_rows, max_rows, floor=2 * count))
    noise = draw(clouds(min_rows=rows, max_rows=rows, min_dim=min_dim, max_dim=max_dim))
    rng = draw(_generators("clusters"))
    centres = rng.normal(size=(count, noise.shape[1]))
    nearest = min(np.linalg.norm(first - second) for first, second in combinations(centres, 2))
    centres *= draw(_magnitudes("separation", min_separation, max_separation)) / nearest
    labels = rng.permutation(np.arange(rows) % count)
    return noise + centres[labels], labels


@st.composite
def paired_views(
    draw: DrawFn,
    *,
    min_correlation: float = 0.1,
    max_correlation: float = 0.9,
    min_rows: int = 4,
    max_rows: int = 40,
    min_dim: int = 1,
    max_dim: int = 5,
) -> tuple[Array, Array]:
    """(X, Y): two well-conditioned views of the same rows, with more rows than columns in all.

    Their canonical correlations fall evenly from `max_correlation` to `min_correlation`.

    Parameters
    ----------
    min_correlation, max_correlation : float
        Bounds on the canonical correlations.
    min_rows, max_rows, min_dim, max_dim : int
        Bounds on each view's shape.

    Examples
    --------
    >>> from hypothesis import find
    >>> [view.shape for view in find(paired_views(), lambda views: True)]
    [(4, 1), (4, 1)]
    """
    _check_bounds("correlation", min_correlation, max_correlation, within=(0, 1))
    widths = _counts("dim", min_dim, max_dim, room=(max_rows - 1) // 2)
    left, right = draw(widths), draw(widths)
    rng = draw(_generators("views"))
    rows = draw(_counts("rows", min_rows, max_rows, floor=left + right + 1))
    first, second = np.split(_white(rng, rows, left + right), [left], axis=1)
    for axis, correlation in enumerate(np.linspace(max_correlation, min_correlation, min(left, right))):
        second[:, axis] = correlation * first[:, axis] + np.sqrt(1 - correlation**2) * second[:, axis]

    def mixed(view: Array) -> Array:
        dim = view.shape[1]
        stretched = view @ draw(rotations(dim)) * np.geomspace(2, 0.5, dim)
        return stretched @ np.linalg.qr(rng.normal(size=(dim, dim)))[0] + rng.normal(size=dim)

    return mixed(first), mixed(second)


@st.composite
def sheets(
    draw: DrawFn,
    *,
    sheet_dim: int = 2,
    min_bend: float = 0.0,
    max_bend: float = 0.0,
    min_rows: int = 4,
    max_rows: int = 40,
    min_dim: int = 3,
    max_dim: int = 6,
) -> tuple[Array, Array]:
    """(X, coordinates): points of the box [0, 2] x [0, 1] x ..., set unstretched in more dimensions.

    The sheet is flat by default. Otherwise its long side follows a circular arc of `bend` radians.

    Parameters
    ----------
    sheet_dim : int
        The dimension of the sheet itself.
    min_bend, max_bend : float
        Bounds on the arc, in radians.
    min_rows, max_rows, min_dim, max_dim : int
        Bounds on the shape.

    Examples
    --------
    >>> from hypothesis import find
    >>> [part.shape for part in find(sheets(), lambda sheet: True)]
    [(4, 3), (4, 2)]
    """
    _check_bounds("bend", min_bend, max_bend, within=(0, 2 * pi))
    dim = draw(_counts("dim", min_dim, max_dim, floor=check_integer(sheet_dim, "sheet_dim", 1) + 1))
    coordinates = draw(_generators("sheets")).random((draw(_counts("rows", min_rows, max_rows)), sheet_dim))
    coordinates[:, 0] *= 2
    points = np.pad(coordinates, [(0, 0), (0, dim - sheet_dim)])
    # A chord of the arc, written with sinc so that it stays exact as the bend goes to zero.
    half_turn = draw(st.floats(min_bend, max_bend, allow_subnormal=False)) * coordinates[:, 0] / 4
    chord = coordinates[:, 0] * np.sinc(half_turn / pi)
    points[:, 0], points[:, -1] = chord * np.cos(half_turn), chord * np.sin(half_turn)
    return draw(rigid_motions(dim, max_offset=10))(points), coordinates


def _generators(salt: str) -> SearchStrategy[np.random.Generator]:
    # Hypothesis often repeats an integer. The salt keeps a cloud and its rotation independent even so.
    return st.integers(0, 2**32 - 1).map(lambda seed: np.random.default_rng([seed, *salt.encode()]))


def _white(rng: np.random.Generator, rows: int, dim: int) -> Array:
    """Columns of mean zero whose covariance is the identity."""
    basis = np.linalg.qr(np.column_stack([np.ones(rows), rng.normal(size=(rows, dim))]))[0]
    return basis[:, 1:] * np.sqrt(rows - 1)


def _counts(
    name: str, low: int, high: int, *, floor: int = 1, room: int | None = None
) -> SearchStrategy[int]:
    """Whole numbers from `low` to `high`, within the `floor` and the `room` that the other sizes leave."""
    low = max(check_integer(low, f"min_{name}", 1), floor)
    why = f"raise it, or lower min_{name} or the other sizes"
    high = check_integer(high, f"max_{name}", low, why=why)
    return st.sampled_from(range(low, min(high, max(low, room or high)) + 1))


def _magnitudes(name: str, low: float, high: float, *, least: float = 1e-300) -> SearchStrategy[float]:
    _check_bounds(name, low, high, within=(least, 1e300))
    return st.floats(log10(low), log10(high)).map(lambda power: min(max(10**power, low), high))


def _check_bounds(name: str, low: float, high: float, within: tuple[float, float] = (-1e300, 1e300)) -> None:
    if not within[0] <= low <= high <= within[1]:
        raise InputError(
            f"min_{name}={low!r} and max_{name}={high!r} must be in that order, "
            f"from {within[0]:g} to {within[1]:g}. Change one of them."
        )
