"""Groups of rows, and statistics of them that need only distances, so that X and a map get the same ones."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from shadowcheck.findings.graphs import CLOSE, NeighborGraph
from shadowcheck.findings.margins import FEWEST_ROWS
from shadowcheck.measures import Space
from shadowcheck.validation import Array

MOST_GROUPS = 1_000
MEMBERS = 3_000  # rows that stand for the groups, in all
MOST_MEMBERS = 500  # and of one group
LEAST_LENGTH = 1e-6  # of the widest group: shorter lengths are all alike to a reader


class Groups:
    """`of_rows` has each row's position in `every_name`, or -1, where that has "".

    Only groups that are large enough are `judged`. `names`, `sizes` and `members`, the rows that stand
    for each, list just those, and so do their statistics.
    """

    def __init__(self, of_rows: Array, names: Iterable[Any], shuffled: Array, *, labelled: bool) -> None:
        self.of_rows, self.labelled = of_rows, labelled
        self.every_name = np.array([*map(str, names), ""], dtype=object)
        sizes = np.bincount(of_rows[of_rows >= 0])
        largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_GROUPS])
        self.judged = largest[sizes[largest] >= FEWEST_ROWS]
        self.names, self.sizes, self.count = (
            self.every_name[self.judged],
            sizes[self.judged],
            len(self.judged),
        )
        each = np.clip(MEMBERS // max(self.count, 1), FEWEST_ROWS, MOST_MEMBERS)
        grouped = shuffled[of_rows[shuffled] >= 0]
        by_group = np.split(grouped[np.argsort(of_rows[grouped], kind="stable")], np.cumsum(sizes))
        self.members = [by_group[group][:each] for group in self.judged]

    def membership(self) -> Array:
        """The name of each row's group, or ""."""
        return self.every_name[self.of_rows]

    def majority(self, rows: Array) -> Any:
        """The name of the group that holds over half of these rows, or "". A table has one a line."""
        groups, count = np.sort(self.of_rows[rows]), rows.shape[-1]
        middle = groups[..., count // 2]
        holds = 2 * (groups == middle[..., None]).sum(axis=-1) > count
        return self.every_name[np.where(holds, middle, -1)]

    def spoken(self, name: str) -> str:
        """A name as it stands in a sentence."""
        return f"'{name}'" if self.labelled else name


class GroupStatistics:
    """The judged groups in one space, with lengths in its internal units.

    `spread` is the median distance between two rows of a group. `distance` is that between two centres:
    the root of the mean squared distance across, less half of each group's own. Their `_error` is the
    standard error as a share of the value.
    `separation` is the share of two groups' rows that have their own group's nearest rows nearer than the
    other's, with both groups weighing the same.
    """

    def __init__(self, groups: Groups, space: Space, graph: NeighborGraph) -> None:
        self.groups, self.graph = groups, graph
        self.sampled = np.array([len(members) for members in groups.members], np.intp)
        self._starts = np.cumsum(self.sampled) - self.sampled
        self.spread, spread_error = np.zeros((2, groups.count))
        squares, variances, wins = np.zeros((3, groups.count, groups.count))
        tie_tolerance = 0.0
        if groups.count:
            members = space.subset(np.concatenate(groups.members))
            tie_tolerance = float(np.median(members.tie_tolerance(rows=np.arange(members.n))))
        for group, (start, size) in enumerate(zip(self._starts, self.sampled, strict=True)):
            rows = np.arange(start, start + size)
            block, itself = members.distances(rows), (np.arange(size), rows)
            block[itself] = 0
            self.spread[group], spread_error[group] = _median_and_error(block[:, rows])
            squares[group], variances[group] = self._mean_squares(block, group)
            block[itself] = np.inf
            reach = self._reach(block)
            lead = reach - reach[:, [group]]
            decided = np.abs(lead) > members.tie_tolerance(reach, rows[:, None])
            wins[group] = np.where(decided, lead > 0, 0.5).mean(axis=0)

        own = np.diag(squares)
        self.distance = np.sqrt(np.maximum(squares - (own[:, None] + own) / 2, 0))
        self.separation = (wins + wins.T) / 2
        self.spread[self.spread <= tie_tolerance] = 0
        # Spreads set the scale where they can, since one far row carries a centre away but not a median.
        self._least = LEAST_LENGTH * (self.spread.max(initial=0) or self.distance.max(initial=0) or 1)
        distance = self.floored(self.distance)
        self.distance_error = np.sqrt(variances + variances.T) / (2 * distance**2) + tie_tolerance / distance
        self.spread_error = (spread_error + tie_tolerance) / self.floored(self.spread)

    def floored(self, lengths: Array) -> Array:
        """Lengths that can be divided by."""
        return np.maximum(lengths, self._least)

    def purity(self) -> Array:
        """The share of each group's neighbours that are its own."""
        group, count = self.groups.of_rows[self.graph.rows] + 1, len(self.groups.every_name)
        own = (group[self.graph.neighbors[:, :CLOSE]] == group[:, None]).mean(axis=1)
        with np.errstate(invalid="ignore"):  # a subsample may miss a group
            shares = np.bincount(group, own, count) / np.bincount(group, minlength=count)
        return shares[self.groups.judged + 1]

    def nearest(self) -> Array:
        """The name of the group whose centre is nearest to each one's."""
        if self.groups.count < 2:
            return np.full(self.groups.count, "", dtype=object)
        to_others = np.where(np.eye(self.groups.count, dtype=bool), np.inf, self.distance)
        return self.groups.names[to_others.argmin(axis=1)]

    def _mean_squares(self, block: Array, group: int) -> tuple[Array, Array]:
        """One group's mean squared distance to each, and the variance of its excess over the group's own."""
        others = self.sampled - (np.arange(self.groups.count) == group)
        by_row = np.add.reduceat(block**2, self._starts, axis=1) / others
        return by_row.mean(axis=0), (by_row - by_row[:, [group]]).var(axis=0) / len(block)

    def _reach(self, block: Array) -> Array:
        """How far from each row the nearest share of each group's members extends: of the smallest, one."""
        reach = np.empty((len(block), self.groups.count))
        for size in np.unique(self.sampled):
            alike = np.flatnonzero(self.sampled == size)
            depth = round(size / FEWEST_ROWS) - 1
            by_group = block[:, self._starts[alike, None] + np.arange(size)]
            reach[:, alike] = np.partition(by_group, depth)[:, :, depth] if depth else by_group.min(axis=2)
        return reach


def _median_and_error(distances: Array) -> tuple[float, float]:
    size = len(distances)
    to_others = distances[~np.eye(size, dtype=bool)].reshape(size, -1)
    # Each row is at either end of pairs, which doubles its pull. 1.35 deviations span two quartiles.
    deviation = np.ptp(np.quantile(np.median(to_others, axis=1), [0.25, 0.75])) / 1.35
    return float(np.median(to_others)), 2 * deviation / np.sqrt(size)
