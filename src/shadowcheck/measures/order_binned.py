"""How the order of the pairs agrees between X and Y, from histograms, within limits that always hold."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shadowcheck.measures.definition import Bounded, Setup, Statistic, View, ratio
from shadowcheck.measures.kernels import locate, tally
from shadowcheck.measures.order_exact import Concordance, isotonic
from shadowcheck.measures.sources import Coordinates, chunks
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import SPAN, rank_all
from shadowcheck.validation import Array

BINS = 1024
SAMPLED_BINS = 384  # a sample keeps one histogram for each group of rows, and its own error is larger
PILOT_ROWS = 400
HINTS = 1 << 15


class Bins:
    """Bins of about equal count. A large class of ties gets one to itself."""

    def __init__(self, space: Space, pilot: Array, count: int) -> None:
        values = np.sort(space.distances(pilot, pilot)[np.triu_indices(len(pilot), 1)])
        nearer, tied = rank_all(values, space.width)
        step = -(-len(values) // count)
        starts = np.unique(nearer[::step])
        stops = starts + tied[starts]
        large = tied[starts] > 1
        between = starts[~large & (starts > 0)]
        edges = [
            (values[between - 1] + values[between]) / 2,
            values[starts[large]] - space.width,
            values[stops[large] - 1] + space.width,
            [values[-1] + space.width],
        ]
        self.edges, self.width = np.unique(np.concatenate(edges)), space.width
        self.count = len(self.edges) + 1
        grid = np.arange(HINTS + 2) * (self.edges[-1] / HINTS)
        ends = [grid * (1 - 1e-9), np.append(grid[1:-1], [np.inf] * 2) * (1 + 1e-9)]
        self.hints = np.searchsorted(self.edges, np.transpose(ends), "right").astype(np.int16, order="C")

    def no_extremes(self) -> Array:
        return np.tile([np.inf, -np.inf], (self.count, 1))

    def find(self, values: Array, extremes: Array) -> Array:
        bins = np.empty(len(values), np.uint16)
        locate(values, self.edges, self.hints, bins, extremes)
        return bins

    def doubts(self, sizes: Array, extremes: Array) -> tuple[Array, Array, Array]:
        """For each bin in use: whether it is one class for certain, and the range of bins it may tie with."""
        lows, highs = extremes[sizes > 0].T
        joined = np.concatenate([[False], lows[1:] - highs[:-1] <= self.width, [False]])
        certain = (highs - lows <= self.width) & ~joined[:-1] & ~joined[1:]
        own = np.arange(len(lows))
        first = np.where(joined[:-1], np.searchsorted(highs, lows - SPAN * self.width), own)
        last = np.where(joined[1:], np.searchsorted(lows, highs + SPAN * self.width, "right") - 1, own)
        return certain, first, last


@dataclass
class Histogram:
    """Sums for each bin, and the least and greatest value that each bin of each axis has seen."""

    sums: Array
    extremes: list[Array]

    def __add__(self, other: "Histogram") -> "Histogram":
        both = zip(self.extremes, other.extremes, strict=True)
        widest = [np.where([True, False], np.minimum(*pair), np.maximum(*pair)) for pair in both]
        return Histogram(self.sums + other.sums, widest)


class _Comparison(NamedTuple):
    rank_correlation: Bounded
    concordance: Concordance


class _Binned(Statistic):
    reads = "pairs"

    def __init__(self, setup: Setup, y: Space) -> None:
        super().__init__(setup, y)
        pilot = _pilot_rows(y)
        self.bins = [Bins(space, pilot, SAMPLED_BINS if setup.sampled else BINS) for space in (setup.x, y)]


class BinnedOrder(_Binned):
    """The joint histogram of d and e."""

    def zero(self) -> Histogram:
        return Histogram(
            np.zeros([b.count for b in self.bins], np.int64), [b.no_extremes() for b in self.bins]
        )

    def add(self, total: Histogram, view: View) -> None:
        axes = zip(self.bins, (view.x.pairs, view.y.pairs), total.extremes, strict=True)
        tally(*(bins.find(values, extremes) for bins, values, extremes in axes), total.sums)

    def summarise(self, total: Histogram) -> _Comparison:
        counts = total.sums.astype(np.float64)
        x, y = (_axis(self.bins[i], counts.sum(axis=1 - i), total.extremes[i]) for i in (0, 1))
        rho = float(np.clip(ratio(np.einsum("i,ij,j", x.ranks, counts, y.ranks), x.norm * y.norm), -1, 1))
        # A correlation is the cosine of an angle, and binning turns each rank vector by a bounded one.
        angles = np.clip(np.arccos(rho) + np.array([1, -1]) * (x.turn + y.turn), 0, np.pi)
        earlier = np.cumsum(counts, axis=0) - counts
        lower = np.cumsum(earlier, axis=1) - earlier
        surplus = (counts * (2 * lower + earlier - earlier.sum(axis=1, keepdims=True))).sum()
        # Pairs that share one bin agree as often as not. Those that share both lie along the trend.
        cells = counts[np.ix_(x.mixed, y.mixed)]
        surplus += (cells * (cells - 1)).sum() / 2
        doubtful = x.doubtful + y.doubtful
        return _Comparison(
            Bounded(rho, *(np.cos(angles) if doubtful else (rho, rho))),
            Concordance(surplus, x.untied, y.untied, doubtful),
        )


class _Axis(NamedTuple):
    ranks: Array  # each bin's centred midrank
    norm: float
    turn: float  # a bound on the angle between the true and the binned ranks
    mixed: Array  # whether each bin seems to hold more than one class
    untied: float
    doubtful: float


def _axis(bins: Bins, sizes: Array, extremes: Array) -> _Axis:
    certain, first, last = bins.doubts(sizes, extremes)
    used, pairs = sizes[sizes > 0], sizes.sum()
    rivals = (np.cumsum(used)[last] - (np.cumsum(used) - used)[first] - 1) * ~certain
    ranks = np.cumsum(sizes) - sizes / 2 - pairs / 2
    norm, error = np.sqrt((sizes * ranks**2).sum()), np.sqrt((used * rivals**2).sum()) / 2
    turn = np.arcsin(error / norm) if error < norm else np.pi
    mixed = extremes[:, 1] - extremes[:, 0] > bins.width
    untied = (sizes * (pairs - np.where(mixed, 1, sizes))).sum() / 2
    return _Axis(ranks, norm, turn, mixed, untied, (used * rivals).sum() / 2)


class BinnedFit(_Binned):
    """The isotonic regression of e on d, from the moments of each bin of d."""

    def zero(self) -> Histogram:
        return Histogram(np.zeros((6, self.bins[0].count)), [self.bins[0].no_extremes()])

    def add(self, total: Histogram, view: View) -> None:
        bins, e = self.bins[0], view.y.pairs
        found = bins.find(view.x.pairs, total.extremes[0]).astype(np.intp)
        d = view.x.pairs - np.append(bins.edges[0], bins.edges)[found]
        total.sums += [np.bincount(found, term, bins.count) for term in (None, d, e, d * d, d * e, e * e)]

    def summarise(self, total: Histogram) -> Bounded:
        certain, first, last = self.bins[0].doubts(total.sums[0], total.extremes[0])
        sizes, *sums = total.sums[:, total.sums[0] > 0]
        d, e, dd, de, ee = np.array(sums) / sizes
        fit, scale = isotonic(e, sizes), np.sqrt((sizes * ee).sum())
        misfits = sizes * (np.maximum(ee - e * e, 0) + (e - fit.x) ** 2)
        stepped = np.sqrt(misfits.sum())
        # The true fit rises by no more than the largest e in all, so it strays little from its bin means.
        largest = 2 * self.y.distances([0]).max()
        low = stepped - largest / 2 * np.sqrt((sizes * ~certain).max())
        # Steps are themselves a fit, once a class that spans bins is given one value.
        high = stepped + np.sqrt((sizes * (fit.x[last] - fit.x[first]) ** 2).sum())
        # The estimate lets the fit rise along a line within each bin.
        rising = np.maximum(de - d * e, 0) ** 2 / np.where(certain | (dd <= d * d), np.inf, dd - d * d)
        value = np.sqrt(np.maximum(misfits - sizes * rising, 0).sum())
        return Bounded(max(value, low) / scale, low / scale, high / scale)


def _pilot_rows(y: Space) -> Array:
    """Rows from Y's centre to its rim: a choice that row order and rigid motion leave alone."""
    assert isinstance(y.source, Coordinates)
    parts = chunks(*y.data.shape)
    centre = sum(y.source.dense(part).sum(axis=0) for part in parts) / y.n
    radii = np.concatenate([np.linalg.norm(y.source.dense(part) - centre, axis=1) for part in parts])
    return np.argsort(radii)[np.linspace(0, y.n - 1, min(y.n, PILOT_ROWS)).astype(np.intp)]
