"""The hypercube [-1, 1]^d and its faces."""

from itertools import combinations
from math import comb

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.validation import Array, check_integer

MAX_DIMENSION = 20
MAX_FACE_ENTRIES = 50_000_000


def hypercube(dimension: int = 4) -> Array:
    """The 2^d vertices, in the order of `itertools.product([-1, 1], repeat=d)`.

    Parameters
    ----------
    dimension
        d, from 1 to 20.

    Examples
    --------
    >>> hypercube(2).tolist()
    [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]
    """
    numbers = _vertex_numbers(dimension)
    return np.where(np.indices(numbers.shape, dtype=bool).reshape(numbers.ndim, -1).T, 1.0, -1.0)


def hypercube_faces(dimension: int, k: int) -> Array:
    """Every k-dimensional face, as a row of its 2^k vertex numbers. k = 1 gives the edges.

    A face lets k coordinates vary and fixes the others. Faces along the same axes come together,
    so the edges along the first axis are listed first.

    Parameters
    ----------
    dimension, k
        Those of the hypercube and of its faces.

    Examples
    --------
    >>> hypercube_faces(2, 1).tolist()
    [[0, 2], [1, 3], [0, 1], [2, 3]]
    """
    numbers = _vertex_numbers(dimension)
    k = check_integer(k, "k", 0, dimension, "a face has no more dimensions than its hypercube")
    if comb(dimension, k) * numbers.size > MAX_FACE_ENTRIES:
        raise InputError(
            f"The {k}-faces of a {dimension}-cube list more than {MAX_FACE_ENTRIES:,} vertices, "
            "too many for memory. Choose a lower dimension."
        )
    choices = combinations(range(dimension), k)
    return np.vstack([np.moveaxis(numbers, free, range(-k, 0)).reshape(-1, 2**k) for free in choices])


def _vertex_numbers(dimension: int) -> Array:
    """The vertex numbers on a 2 x ... x 2 grid."""
    dimension = check_integer(dimension, "dimension", 1, MAX_DIMENSION, "2^d vertices must fit in memory")
    return np.arange(2**dimension).reshape((2,) * dimension)
