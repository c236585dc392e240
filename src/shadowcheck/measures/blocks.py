"""Distances from a few query rows, and the ranks within them that measures share."""

from collections.abc import Iterator
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

import numpy as np

from shadowcheck.measures.deferred import compiles, lazy
from shadowcheck.measures.euclidean import Dense
from shadowcheck.measures.kernels import count_windows, fill_lane_minima, sort_short_lines
from shadowcheck.measures.products import Screen
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import REACH, Ranks, ranges, rank_all, rank_at
from shadowcheck.validation import Array

LISTED_PAIRS = 1 << 17  # at once, so that they stay in the cache
SHORT_LINE = 128  # NumPy sorts longer lines quicker than a kernel does
MOST_COUNTED = 150  # past this many targets a row, sorting is quicker than counting
LANE_GROUP = 64  # a multiple of this fills whole vector registers
TREE_SHARE = 64  # a tree beats a scan until it is asked for one point in this many


class Near(NamedTuple):
    """Every point with some weight in a k-neighbourhood, by row of the block and then by distance."""

    row: Array
    column: Array
    ranks: Ranks


class Block:
    """From `rows` to every point. At least `listed` nearest points are found, and at least `k`."""

    def __init__(self, space: Space, rows: Array, k: int = 1, listed: int = 0) -> None:
        self.space, self.rows, self.k, self.listed = space, rows, k, max(k, listed)
        self.itself = (np.arange(len(rows)), rows)

    @lazy
    def squared(self) -> Array:
        """Squared distances. A row is infinitely far from itself, so that it is never its own neighbour."""
        squared = self.space.source.squared(self.rows, slice(0, None))
        squared[self.itself] = np.inf
        return squared

    def later_pairs(self) -> Iterator[Array]:
        """The squared distances from each row to the rows after it, in lists that fit the cache.

        The rows must be consecutive. Blocks of the same rows list their pairs alike in every space.
        """
        source, count, first = self.space.source, len(self.rows), int(self.rows[0])
        starts = [first, *range(first + count, self.space.n, max(LISTED_PAIRS // count, 1)), self.space.n]
        if "squared" in vars(self):
            tiles = (self.squared[:, start:stop] for start, stop in pairwise(starts))
        elif isinstance(source, Dense):
            tiles = (source.squared(self.rows, slice(start, stop)) for start, stop in pairwise(starts))
        else:  # these are slow to cut by columns
            later = source.squared(self.rows, slice(first, None))
            tiles = (later[:, start - first : stop - first] for start, stop in pairwise(starts))
        yield next(tiles)[~np.tri(count, dtype=bool)]
        yield from (tile.ravel() for tile in tiles)

    def all_pairs(self, row: int) -> Array:
        """The squared distances from one row of the block to every other row."""
        return np.delete(self.squared[row], self.rows[row])

    @lazy
    def shortlist(self) -> tuple[Array, Array]:
        """Each row's nearest points and all that could tie with them: columns, and distances up to inf."""
        for columns, distances in self._nearest_lists():
            if (distances[:, -1] > self._reach(distances[:, self.listed - 1])).all():
                distances[:, -1] = np.inf
                return columns, distances
        return self._scanned_shortlist()

    @lazy
    def near(self) -> Near:
        columns, distances = self.shortlist
        nearer, tied = self._rank_lines(distances)
        inside = nearer < self.k
        return Near(np.nonzero(inside)[0], columns[inside], Ranks(nearer[inside], tied[inside]))

    @lazy
    def all_ranks(self) -> Ranks:
        """The rank of every point from every row. The row itself comes last."""
        order = (np.arange(len(self.rows))[:, None], np.argsort(self.squared, axis=1))
        ranks = Ranks(*np.empty((2, *self.squared.shape), np.int64))
        ranks.nearer[order], ranks.tied[order] = self._rank_lines(np.sqrt(self.squared[order]))
        return ranks

    def ranks_of(self, row: Array, column: Array) -> Ranks:
        """The ranks of some points, listed by row.

        Points that are surely nearer than a target are only counted. Those that might tie with it, or that
        the screen might have misplaced, are sorted by their exact distances.
        """
        n, count = self.space.n, len(self.rows)
        if not compiles(n) or len(row) > MOST_COUNTED * count:
            targets, limits = self.squared[row, column], np.zeros(count)
            np.maximum.at(limits, row, targets)
            limits = self._reach(np.sqrt(limits)) ** 2
            listed = np.flatnonzero(self.squared <= limits[:, None])
            return self._rank_among(listed // n, self.squared.take(listed), row, targets)

        targets = self._exact(row, column)
        nearer, crowded, listed = self._count(row, *self._windows(targets, self.rows[row]))
        tied = np.ones_like(row)
        if len(listed):
            lines, columns = self._split(listed)
            among = self._rank_among(lines, self._exact(lines, columns), row[crowded], targets[crowded])
            nearer[crowded] += among.nearer
            tied[crowded] = among.tied
        return Ranks(nearer, tied)

    @lazy
    def _screen(self) -> Screen | None:
        return self.space.source.screen if isinstance(self.space.source, Dense) else None

    @lazy
    def _rough(self) -> Array:
        """The screen's squared distances, or the exact ones where there is no screen."""
        if self._screen is None:
            return self.squared
        rough = self._screen.squared(self.rows)
        rough[self.itself] = np.inf
        return rough

    def _exact(self, row: Array, column: Array) -> Array:
        if self._screen is None:
            return self.squared.take(row * self.space.n + column)
        first = self.rows[row]
        return np.where(first == column, np.inf, self.space.source.paired(first, column))

    def _windows(self, squared: Array, rows: Array) -> tuple[Array, Array]:
        """The rough values between which lies all that could tie with each exact one."""
        distances = np.sqrt(squared)
        reach = REACH * self.space.tie_tolerance(distances, rows)
        lows, highs = np.maximum(distances - reach, 0) ** 2, (distances + reach) ** 2
        if self._screen is not None:
            lows, highs = self._screen.lowest(lows, rows), self._screen.highest(highs, rows)
        return lows, highs

    def _count(self, row: Array, lows: Array, highs: Array) -> tuple[Array, Array, Array]:
        """`count_windows` on the rough distances: the counts, which are crowded, and their entries."""
        below, crowded = np.empty_like(row), np.empty(len(row), bool)
        starts = np.searchsorted(row, np.arange(len(self.rows) + 1))
        listed = np.empty(self._rough.size, np.intp)  # pages that stay untouched cost nothing
        with np.errstate(over="ignore"):
            lows, highs = lows.astype(np.float32), highs.astype(np.float32)
        count = count_windows(self._rough, starts, lows, highs, below, crowded, listed)
        return below, crowded, listed[:count]

    def _nearest_lists(self) -> Iterator[tuple[Array, Array]]:
        """Ever longer lists of each row's nearest points, as far as they can be had without a scan."""
        known, source, count = self.space.found_neighbors, self.space.source, self.listed + 4
        if known and known[0].shape[1] > self.listed:
            yield known[0][self.rows], known[1][self.rows]
        while isinstance(source, Dense) and source.is_narrow and count * TREE_SHARE < self.space.n:
            distances, columns = source.tree.query(source.points[self.rows], count)
            # Among its duplicates, a row need not come first.
            yield np.where(columns == self.rows[:, None], columns[:, :1], columns)[:, 1:], distances[:, 1:]
            count *= 4

    def _scanned_shortlist(self) -> tuple[Array, Array]:
        minima, (count, n) = self._rough, self._rough.shape
        if compiles(n):
            # The k-th least of the minima of many lanes is a tight bound on the k-th least of all.
            lanes = max(4 * isqrt(n), 8 * self.listed)
            minima = np.empty((count, min(lanes + -lanes % LANE_GROUP, n)), self._rough.dtype)
            fill_lane_minima(self._rough, minima)
        limits = np.partition(minima, self.listed - 1, axis=1)[:, self.listed - 1].astype(float)
        if self._screen is None:
            listed = np.flatnonzero(self._rough <= self._reach(np.sqrt(limits))[:, None] ** 2)
        else:
            farthest = self._reach(np.sqrt(self._screen.highest(limits, self.rows)))
            highs = self._screen.highest(farthest**2, self.rows)
            _, _, listed = self._count(np.arange(count), np.full(count, -np.inf), highs)
        row, column = self._split(listed)

        sizes = np.bincount(row, minlength=count)
        distances = np.full((count, sizes.max() + 1), np.inf)
        columns, starts = np.zeros(distances.shape, np.intp), np.arange(0, distances.size, distances.shape[1])
        slots = ranges(starts, sizes)
        distances.ravel()[slots], columns.ravel()[slots] = np.sqrt(self._exact(row, column)), column
        order = np.argsort(distances, axis=1) + starts[:, None]
        return columns.take(order), distances.take(order)

    def _split(self, positions: Array) -> tuple[Array, Array]:
        """Rows and columns, several times quicker than by `divmod`."""
        row = positions // self.space.n
        return row, positions - row * self.space.n

    def _rank_among(self, lines: Array, squared: Array, row: Array, targets: Array) -> Ranks:
        """The ranks of the targets of each `row` among the entries of its line. Both are listed by row."""
        count = len(self.rows)
        sizes = np.bincount(lines, minlength=count) + 1  # each line ends in an infinity
        starts, ordered = np.append(0, np.cumsum(sizes)), np.full(sizes.sum(), np.inf)
        ordered[np.arange(len(lines)) + lines] = squared
        positions = np.empty_like(row)
        if compiles(self.space.n) and sizes.max() <= SHORT_LINE:
            sort_short_lines(ordered, starts, row, targets, positions)
        else:
            for line, (first, last) in enumerate(pairwise(np.searchsorted(row, np.arange(count + 1)))):
                entries = ordered[starts[line] : starts[line + 1]]
                entries.sort()
                positions[first:last] = entries.searchsorted(targets[first:last])
        ordered = np.sqrt(ordered)
        tolerances = self.space.tie_tolerance(ordered, self.rows.repeat(sizes))
        ranks = rank_at(ordered, tolerances, positions + starts[row])
        return Ranks(ranks.nearer - starts[row], ranks.tied)

    def _rank_lines(self, ordered: Array) -> Ranks:
        tolerances = self.space.tie_tolerance(ordered, self.rows[:, None])
        nearer, tied = (part.reshape(ordered.shape) for part in rank_all(ordered.ravel(), tolerances.ravel()))
        return Ranks(nearer - np.arange(0, ordered.size, ordered.shape[1])[:, None], tied)

    def _reach(self, distances: Array) -> Array:
        """For one distance from each row, the furthest that could tie with it."""
        return distances + REACH * self.space.tie_tolerance(distances, self.rows)
