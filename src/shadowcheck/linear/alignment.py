"""Procrustes alignment: the similarity that lays one set of points on another."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from shadowcheck.linear.centring import Cloud, as_cloud, lengths
from shadowcheck.validation import Array, check_same_rows


@dataclass(frozen=True)
class Alignment:
    """`aligned` is `scale * (source - its mean) @ rotation + the target's mean`.

    `residuals` is each row's distance from its target, and `disparity` their norm over the centred
    target's. `determined` is false when another rotation fits as well.
    """

    aligned: Array
    rotation: Array
    scale: float
    residuals: Array
    disparity: float
    determined: bool


def procrustes(source: Any, target: Any, *, scale: bool = True, reflection: bool = True) -> Alignment:
    """Shift, rotate, and optionally scale and reflect `source`, to minimise its squared error on `target`.

    The rotation is U V', from the SVD of source' target after centring. If the two differ in columns,
    the narrower one gains columns of zeros.

    Parameters
    ----------
    source, target
        The same points in two places, a row each.
    scale, reflection
        Whether the fit may change the size, and whether it may mirror.

    References
    ----------
    Schönemann (1966), A generalized solution of the orthogonal Procrustes problem. Psychometrika 31.

    Examples
    --------
    >>> fit = procrustes([[0, 0], [1, 0], [0, 2]], [[5, 5], [5, 8], [-1, 5]])
    >>> round(fit.scale, 6), round(fit.disparity, 6)
    (3.0, 0.0)
    """
    start, end = as_cloud(source, "source", min_rows=1), as_cloud(target, "target", min_rows=1)
    check_same_rows(len(start.centred), len(end.centred), ("source", "target"))
    columns = max(len(start.units), len(end.units))
    moving, size, noise = _shape(start, columns)
    fixed, target_size, target_noise = _shape(end, columns)
    left, values, right = linalg.svd(moving.T @ fixed)
    if not reflection and linalg.det(left @ right) < 0:
        left[:, -1] *= -1
        values[-1] *= -1
    rotation = left @ right
    new_size = max(float(values.sum()), 0.0) * target_size if scale else size
    moved = new_size * moving @ rotation
    residuals = lengths(moved - target_size * fixed)
    error = float(lengths(residuals))
    disparity = np.inf if error else 0.0  # from a target that is one point
    if target_size:
        disparity = error / target_size
    # The cheapest other fit mirrors the weakest axis or, failing that, turns the weakest two.
    margin = values[-1] if reflection else np.r_[np.inf, values][-2:].sum()
    return Alignment(
        aligned=moved + np.pad(end.centre.mean, (0, columns - len(end.units))),
        rotation=rotation,
        scale=new_size / size if size else 1.0,
        residuals=residuals,
        disparity=disparity,
        determined=bool(margin > noise + target_noise),
    )


def _shape(cloud: Cloud, columns: int) -> tuple[Array, float, float]:
    """The centred rows at unit norm and padded to `columns`, their former norm, and their rounding noise."""
    size = float(lengths(cloud.centred.ravel()))
    unit = size or 1
    shape = np.pad(cloud.centred / unit, [(0, 0), (0, columns - len(cloud.units))])
    return shape, size, cloud.noise * (cloud.units * cloud.varies).max() / unit
