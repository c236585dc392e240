"""Bins of squared distances of about equal count, placed by a pilot sample of pairs."""

from typing import NamedTuple

import numpy as np

from shadowcheck.measures.definition import Setup
from shadowcheck.measures.kernels import locate
from shadowcheck.measures.order_sorted import Ranking
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import SPAN
from shadowcheck.validation import Array

HINTS_PER_CELL, MOST_HINTS = 16, 1 << 20
TAIL_CELLS = 24  # from the last quantile to the longest distance, evenly on a log scale


class Resolution(NamedTuple):
    """So many cells, each of 2**depth bins, from so many pilot pairs."""

    cells: int
    depth: int
    pilot: int


FINE = Resolution(1024, 5, 1 << 18)
# A sample keeps a histogram for each group of rows, and errs more itself.
COARSE = Resolution(192, 4, 1 << 14)


class Bins:
    """Cells end at the pilot's quantiles, and are cut evenly into bins. A large tie class has its own cell.

    The pilot is the same pairs in every space, and in any row order.
    """

    def __init__(self, space: Space, setup: Setup) -> None:
        cells, self.depth, count = COARSE if setup.sampled else FINE
        rng, n = np.random.default_rng(0), space.n
        first = np.arange(count) * n // count
        second = (first + rng.integers(1, n, count)) % n
        squared = space.source.paired(setup.order[first], setup.order[second])
        self.space, self.pilot = space, Ranking(np.sqrt(squared), space.tie_tolerance)

        ordered, longest = np.sqrt(squared[self.pilot.order]), 2 * space.distances(setup.order[:1]).max()
        self.edges, class_floors = self._edges(ordered, max(count // cells, 1), longest)
        self.is_class = np.isin(self.edges, class_floors)
        lengths = np.maximum(np.diff(self.edges, append=np.inf), 1e-300)
        self.slopes = np.where(self.is_class, 0, 2**self.depth / lengths)
        self.cells, self.count = len(self.edges), len(self.edges) << self.depth

        self.base, self.shift, self.hints = _hints(self.edges)

        self.pilot_bins = self.find(squared)
        self.pilot_ranks = mid_ranks(np.bincount(self.pilot_bins, minlength=self.count)).astype(np.float32)

    def _edges(self, values: Array, step: int, longest: float) -> tuple[Array, Array]:
        starts, sizes = self.pilot.starts, self.pilot.sizes
        # Each quantile moves down to the start of its class, so that no class of the pilot is cut.
        ranks = self.pilot.doubled_ranks
        cuts = np.searchsorted(ranks, ranks[step::step])
        large = sizes >= max(step, 2)
        firsts, lasts = starts[large], (starts + sizes - 1)[large]
        cuts = cuts[(cuts > 0) & ~np.isin(cuts, firsts) & ~np.isin(cuts, lasts + 1)]
        floors = np.maximum(values[firsts] - self.space.tie_tolerance(values[firsts]), 0) ** 2
        ceilings = np.nextafter((values[lasts] + self.space.tie_tolerance(values[lasts])) ** 2, np.inf)
        edges = np.concatenate([[0], ((values[cuts - 1] + values[cuts]) / 2) ** 2, floors, ceilings])
        top = max(edges.max(), longest**2 * 1e-200, 1e-300)
        return np.union1d(edges, np.geomspace(top, max(longest**2, top), TAIL_CELLS)[1:]), floors

    def find(self, squared: Array) -> Array:
        bins = np.empty(len(squared), np.uint32)
        locate(squared, self.edges, self.slopes, self.hints, self.base, self.shift, self.depth, bins)
        return bins

    def by_cell(self, values: Array) -> Array:
        return values.reshape(self.cells, -1).sum(axis=1)

    def empty_table(self) -> Array:
        """For `kernels.tally`: each bin's weight, a sum, and its least and greatest squared distance."""
        table = np.zeros((self.count, 4))
        table[:, 2] = np.inf
        return table

    def doubts(self, table: Array) -> tuple[Array, Array, Array]:
        """For each bin in use: whether it is one class for certain, and the range of bins it may tie with."""
        lows, highs = np.sqrt(table[table[:, 0] > 0, 2:].T)
        tolerances = self.space.tie_tolerance(highs)
        joined = np.concatenate([[False], lows[1:] - highs[:-1] <= tolerances[:-1], [False]])
        certain = (highs - lows <= self.space.tie_tolerance(lows)) & ~joined[:-1] & ~joined[1:]
        own = np.arange(len(lows))
        first = np.where(joined[:-1], np.searchsorted(highs, lows - SPAN * tolerances), own)
        last = np.where(joined[1:], np.searchsorted(lows, highs + SPAN * tolerances, "right") - 1, own)
        return certain, first, last


def _hints(edges: Array) -> tuple[int, int, Array]:
    """For `kernels.locate`: the cells at values evenly spaced in their bits, the first one and their step.

    The step suits a typical cell, since clusters crowd most distances into a small part of their range.
    """
    bits = edges.view(np.int64)
    base, top = bits[1 + len(bits) // 50], bits[-1]  # the lowest cells may lie far below the rest
    step = max(np.median(np.diff(bits)) / HINTS_PER_CELL, (top - base) / MOST_HINTS, 1)
    shift = int(np.ceil(np.log2(step)))
    firsts = 1 + np.maximum(-((base - bits[1:]) >> shift), 0)  # each cell's first hint
    counts = np.diff(firsts, prepend=0, append=firsts[-1] + 1)
    return int(base) - (1 << shift), shift, np.repeat(np.arange(len(edges), dtype=np.uint16), counts)


def merge_tables(first: Array, second: Array) -> Array:
    merged = first + second
    np.minimum(first[:, 2], second[:, 2], out=merged[:, 2])
    np.maximum(first[:, 3], second[:, 3], out=merged[:, 3])
    return merged


def mid_ranks(sizes: Array) -> Array:
    """Each bin's, from 0 to 1."""
    return (np.cumsum(sizes) - sizes / 2) / sizes.sum()
