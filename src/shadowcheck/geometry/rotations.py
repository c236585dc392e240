"""Rotation matrices. Turn rows of points with `points @ rotation.T`."""

import numpy as np

from shadowcheck.errors import InputError, check_name
from shadowcheck.validation import Array, check_integer

AXES = "xyzw"
PLANES = ("xy", "yz", "zx", "wx", "wy", "wz")
MAX_DIMENSION = 10_000


def plane_rotation(plane: str | tuple[int, int], angle: float, *, dimension: int = 4) -> Array:
    """Turn the plane's first axis towards its second by `angle` radians, and fix the other axes.

    Parameters
    ----------
    plane
        Two of the letters x, y, z, w (axes 0 to 3), or two axis numbers.
    angle
        In radians.
    dimension
        That of the space.

    Examples
    --------
    >>> plane_rotation("xy", np.pi / 2, dimension=2).round().tolist()
    [[0.0, -1.0], [1.0, 0.0]]
    """
    rotation = np.eye(check_integer(dimension, "dimension", 2, MAX_DIMENSION))
    axes = _axes(plane, dimension)
    if not np.isfinite(angle):
        raise InputError(f"angle must be a finite number of radians, but is {angle}.")
    rotation[np.ix_(axes, axes)] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    return rotation


def double_rotation(first: float, second: float, *, plane: str | tuple[int, int] = "wx") -> Array:
    """Turn 4-D space by `first` in `plane` and by `second` in the plane of the two other axes.

    Parameters
    ----------
    first, second
        Angles in radians.
    plane
        As in `plane_rotation`.

    Examples
    --------
    >>> np.allclose(double_rotation(np.pi, np.pi), -np.eye(4))
    True
    """
    low, high = sorted({0, 1, 2, 3} - set(_axes(plane, 4)))
    return plane_rotation(plane, first) @ plane_rotation((low, high), second)


def random_rotation(dimension: int, *, rng: int | np.random.Generator = 0) -> Array:
    """A general rotation, drawn uniformly (by Haar measure) from all those of the space.

    Parameters
    ----------
    dimension
        That of the space.
    rng
        A seed or a NumPy generator.

    Examples
    --------
    >>> float(np.linalg.det(random_rotation(5)).round(9))
    1.0
    """
    check_integer(dimension, "dimension", 1, MAX_DIMENSION)
    # Not SciPy's special_ortho_group, which draws other rotations from one seed in other releases.
    rotation, triangle = np.linalg.qr(np.random.default_rng(rng).normal(size=(dimension, dimension)))
    rotation *= np.sign(triangle.diagonal())  # QR's own choice of signs is not uniform
    rotation[0] *= np.sign(np.linalg.det(rotation))
    return rotation


def _axes(plane: str | tuple[int, int], dimension: int) -> list[int]:
    if isinstance(plane, str):
        check_name("plane", plane, [*PLANES, *(name[::-1] for name in PLANES)])
        plane = AXES.index(plane[0]), AXES.index(plane[1])
    axes = [check_integer(axis, "An axis of plane", 0, dimension - 1) for axis in plane]
    if len(axes) != 2 or axes[0] == axes[1]:
        raise InputError(f"plane must be two different axes, such as 'wx' or (3, 0), but is {plane}.")
    return axes
