"""Distances from a few query rows, and the ranks within them that measures share."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from shadowcheck.measures import deferred
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.kernels import count_windows, list_roots
from shadowcheck.measures.parallel import run, split_blocks, split_tasks
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import REACH, Ranks, rank_all, rank_at, spread
from shadowcheck.validation import Array, check_integer

SEPARATOR = np.array([np.inf])
MOST_COUNTED = 100  # past this many targets a row, sorting is quicker than counting


class Near(NamedTuple):
    """Every point with some weight in a k-neighbourhood, by row of the block and then by distance."""

    row: Array
    column: Array
    ranks: Ranks


class Block:
    """From `rows` to the points from `first` on. `each_once` is set when all rows will take their turn."""

    def __init__(self, space: Space, rows: Array, k: int = 1, first: int = 0, each_once: bool = True) -> None:
        self.space, self.rows, self.k, self.first, self.each_once = space, rows, k, first, each_once
        self.itself = (np.arange(len(rows)), rows - first)

    @lazy
    def squared(self) -> Array:
        """Squared distances. A row is infinitely far from itself, so that it is never its own neighbour."""
        squared = self.space.source.squared(self.rows, slice(self.first, None))
        squared[self.itself] = np.inf
        return squared

    @lazy
    def pairs(self) -> Array:
        """The distances of this block's pairs, as one list."""
        own, ends = self.itself[1], np.full(len(self.rows), self.squared.shape[1])
        later = int((ends - own - 1).sum())
        pairs = np.empty(later if self.each_once else later + own.sum())
        fill = list_roots if self.space.n >= deferred.COMPILE_FROM_ROWS else list_roots.plain
        fill(self.squared, own + 1, ends, pairs)
        if not self.each_once:
            fill(self.squared, np.zeros_like(own), own, pairs[later:])
        return pairs

    @lazy
    def shortlist(self) -> tuple[Array, Array]:
        """Each row's nearest k and all that could tie with them: columns, and distances padded with inf."""
        count, n = self.squared.shape
        # The k-th least of the minima of many lanes is a tight bound on the k-th least of all.
        lanes = min(n, max(4 * isqrt(n), 8 * self.k))
        minima = self.squared[:, : n - n % lanes].reshape(count, -1, lanes).min(axis=1)
        limits = self._beyond(np.partition(minima, self.k - 1, axis=1)[:, self.k - 1], REACH)
        found = np.flatnonzero(self.squared <= limits[:, None])
        row = found // n
        sizes = np.bincount(row, minlength=count)
        slot = spread(np.zeros_like(sizes), sizes)
        distances = np.full((count, sizes.max() + 1), np.inf)
        columns = np.zeros(distances.shape, np.intp)
        distances[row, slot], columns[row, slot] = np.sqrt(self.squared.take(found)), found - row * n
        order = (np.arange(count)[:, None], np.argsort(distances, axis=1, kind="stable"))
        return columns[order], distances[order]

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
        """The ranks of some points, listed by row. One with nothing within a width is ranked by counting."""
        targets = self.squared[row, column]
        nearer, upto, tied = np.zeros_like(row), np.zeros_like(row), np.ones_like(row)
        if self.space.n >= deferred.COMPILE_FROM_ROWS and len(row) <= MOST_COUNTED * len(self.rows):
            count_windows(
                self.squared, row, self._beyond(targets, -1), self._beyond(targets, 1), nearer, upto
            )
        crowded = np.flatnonzero(upto - nearer != 1)
        if len(crowded):
            nearer[crowded], tied[crowded] = self._rank_by_sorting(row[crowded], targets[crowded])
        return Ranks(nearer, tied)

    def _rank_by_sorting(self, row: Array, targets: Array) -> Ranks:
        lines, firsts, counts = np.unique(row, return_index=True, return_counts=True)
        limits = self._beyond(np.maximum.reduceat(targets, firsts), REACH)
        lists, positions = [], []
        for line, limit, wanted in zip(lines, limits, np.split(targets, firsts[1:]), strict=True):
            ordered = np.compress(self.squared[line] <= limit, self.squared[line])
            ordered.sort()
            lists += [ordered, SEPARATOR]
            positions.append(ordered.searchsorted(wanted))
        starts = np.repeat(np.cumsum([0] + [len(ordered) + 1 for ordered in lists[:-2:2]]), counts)
        ranks = rank_at(np.sqrt(np.concatenate(lists)), self.space.width, np.concatenate(positions) + starts)
        return Ranks(ranks.nearer - starts, ranks.tied)

    def _rank_lines(self, ordered: Array) -> Ranks:
        nearer, tied = (part.reshape(ordered.shape) for part in rank_all(ordered.ravel(), self.space.width))
        return Ranks(nearer - np.arange(0, ordered.size, ordered.shape[1])[:, None], tied)

    def _beyond(self, squared: Array, widths: int) -> Array:
        return np.maximum(np.sqrt(squared) + widths * self.space.width, 0) ** 2


def nearest(
    space: Space, k: int, rows: Array | None = None, *, n_jobs: int | None = None
) -> tuple[Array, Array]:
    """The k nearest other rows of each of `rows` (default: all), and their distances, nearest first."""
    check_integer(k, "k", 1, space.n - 1)
    tasks = split_tasks(np.arange(space.n) if rows is None else np.asarray(rows), space.n)
    parts = [part for task in run(_nearest_in_task, tasks, space, k, n_jobs=n_jobs) for part in task]
    columns, distances = zip(*parts, strict=True)
    return np.concatenate(columns), np.concatenate(distances)


def _nearest_in_task(task: Array, space: Space, k: int) -> list[list[Array]]:
    blocks = (Block(space, rows, k) for rows in split_blocks(task, space.n))
    return [[part[:, :k].copy() for part in block.shortlist] for block in blocks]
