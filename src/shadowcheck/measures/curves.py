"""The co-ranking curves over every neighbourhood size, and Lee and Verleysen's summaries of them."""

from typing import NamedTuple

import numpy as np

from shadowcheck.measures.definition import Bounded, Statistic, View, define
from shadowcheck.measures.ties import Ranks
from shadowcheck.validation import Array

PLATEAU = 1e-10  # LCMC values this close are equal but for rounding


class Curves(NamedTuple):
    """For K = 1 .. n - 2. At n - 1 every map keeps every neighbour."""

    q_nx: Array
    r_nx: Array
    lcmc: Array
    sample: int | None

    def at_peak(self, values: Array) -> Bounded:
        """The value at the first K where LCMC is greatest.

        A jackknife misses how far sampling moves a flat peak. So with a sample, the limits take in every
        K whose LCMC is within the largest standard error that a mean of shares can have.
        """
        peak = np.argmax(self.lcmc >= self.lcmc.max() - PLATEAU)
        if self.sample is None:
            return Bounded(*[values[peak]] * 3)
        error = np.sqrt(self.q_nx[peak] * (1 - self.q_nx[peak]) / self.sample)
        plausible = values[self.lcmc >= self.lcmc[peak] - error]
        return Bounded(values[peak], plausible.min(), plausible.max())


class CoRanking(Statistic):
    """Entry K of the total is how much weight the two neighbourhoods gain in common from K to K + 1."""

    def zero(self) -> Array:
        return np.zeros(self.y.n + 2)

    def add(self, total: Array, view: View) -> None:
        x, y = view.x.all_ranks, view.y.all_ranks
        tied = (x.tied > 1) | (y.tied > 1)
        total += np.bincount(np.maximum(x.nearer, y.nearer)[~tied], minlength=len(total))
        if tied.any():
            total += _tied_gains(
                Ranks(x.nearer[tied], x.tied[tied]), Ranks(y.nearer[tied], y.tied[tied]), len(total)
            )

    def summarise(self, total: Array) -> Curves:
        n = self.y.n
        sizes = np.arange(1, n - 1)
        queries = round(total[n - 1])  # each row ranks itself last
        q_nx = np.minimum(np.cumsum(total[: n - 2]) / (sizes * queries), 1)
        r_nx, lcmc = ((n - 1) * q_nx - sizes) / (n - 1 - sizes), q_nx - sizes / (n - 1)
        return Curves(q_nx, r_nx, lcmc, queries if self.setup.sampled else None)

    def curves(self, summary: Curves) -> dict[str, Array]:
        return {"q_nx": summary.q_nx, "r_nx": summary.r_nx, "lcmc": summary.lcmc}


def _tied_gains(x: Ranks, y: Ranks, length: int) -> Array:
    """min(w_X, w_Y) rises in K along at most two straight pieces, which meet where the two ramps cross."""
    start, stop = np.maximum(x.nearer, y.nearer), np.maximum(x.nearer + x.tied, y.nearer + y.tied)
    first = np.maximum(x.tied * (x.nearer == start), y.tied * (y.nearer == start))
    second = np.where(x.nearer + x.tied == stop, x.tied, y.tied)
    bends = start + first < stop
    second = np.where(bends, second, first)
    crossing = start + first * (start + second - stop) / np.where(bends, second - first, 1)
    whole, turn = crossing.astype(np.intp), 1 / second - 1 / first
    part = crossing - whole
    places = [start, whole, whole + 1, stop]
    changes = [1 / first, turn * (1 - part), turn * part, -1 / second]
    return np.cumsum(np.bincount(np.concatenate(places), np.concatenate(changes), length))


@define(CoRanking, limits=(-1, 1))
def rnx_auc(curves: Curves) -> float:
    """Neighbourhoods kept beyond chance, over all sizes on a log scale."""
    return float(np.average(curves.r_nx, weights=1 / np.arange(1, len(curves.r_nx) + 1)))


@define(CoRanking)
def q_local(curves: Curves) -> Bounded:
    """The mean share of neighbours kept, up to the size where the map most beats chance."""
    return curves.at_peak(_running_means(curves.q_nx))


@define(CoRanking)
def q_global(curves: Curves) -> Bounded:
    """The mean share of neighbours kept, from the size where the map most beats chance."""
    return curves.at_peak(_running_means(np.append(1, curves.q_nx[::-1]))[:0:-1])


def _running_means(values: Array) -> Array:
    return np.cumsum(values) / np.arange(1, len(values) + 1)
