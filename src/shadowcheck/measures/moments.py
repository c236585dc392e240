"""Measures of the distances' values, from sums over pairs."""

from typing import NamedTuple

import numpy as np

from shadowcheck.measures.deferred import compiles
from shadowcheck.measures.definition import PairSums, Setup, define, ratio
from shadowcheck.measures.kernels import sum_products
from shadowcheck.measures.spaces import Space
from shadowcheck.validation import Array


class LineFit(NamedTuple):
    """The best line through the origin from e to d, in the user's units, and their correlation."""

    misfit: float  # |d - b e| / |d| at the best b
    raw_excess: float  # |e - b e| / |d|, which is at right angles to the misfit
    correlation: float


class Moments(PairSums):
    def __init__(self, setup: Setup, y: Space) -> None:
        super().__init__(setup, y)
        d, e = setup.x.distances([0])[0, 1:] ** setup.x.power, y.distances([0])[0, 1:]
        self.guess = (d.mean(), e.mean(), (d * e).sum() / (e * e).sum())

    def zero(self) -> Array:
        return np.zeros(8)

    def add_pairs(self, total: Array, dd: Array, ee: Array, weight: float) -> None:
        options = self.setup.x.power == 2, *self.guess
        if compiles(self.y.n):
            sums = sum_products(dd, ee, *options)
        else:  # one turn of the same loop, on whole vectors
            sums = map(np.sum, sum_products.plain(dd[None], ee[None], *options))
        total += weight * np.array([len(dd), *sums])

    def summarise(self, total: Array) -> LineFit:
        x, (d0, e0, slope) = self.setup.x, self.guess
        u, v, uu, vv, uv, rr, re = total[1:] / total[0]
        dd, ee = uu + d0 * (2 * u + d0), vv + e0 * (2 * v + e0)
        # Distances that differ only by rounding do not vary.
        length = dd ** (0.5 / x.power)
        in_data = x.power * length ** (x.power - 1) * x.tie_tolerance(length)
        tolerances = in_data, self.y.tie_tolerance(ee**0.5)
        variances = np.array([uu - u * u, vv - v * v])
        deviations = np.sqrt(np.where(variances > np.square(tolerances), variances, 0))
        with np.errstate(over="ignore"):
            raw_slope = self.y.unit / x.unit / x.unit ** (x.power - 1)
            raw_excess = (raw_slope - slope - re / ee) * np.sqrt(ee / dd)
        misfit = np.sqrt(max(rr - re * re / ee, 0) / dd)
        return LineFit(misfit, raw_excess, ratio(uv - u * v, deviations.prod()))


@define(Moments, higher_is_better=False)
def stress(fit: LineFit) -> float:
    """The relative error of the distances, with the map at its best scale."""
    return fit.misfit


@define(Moments, higher_is_better=False, limits=(0, np.inf))
def raw_stress(fit: LineFit) -> float:
    """The relative error of the distances, with the map as it is."""
    return np.hypot(fit.misfit, fit.raw_excess)


@define(Moments, limits=(-1, 1))
def pearson(fit: LineFit) -> float:
    """The linear correlation of the distances."""
    return fit.correlation
