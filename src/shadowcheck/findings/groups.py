"""Groups of rows, and statistics of them that need only distances, so that X and a map get the same ones."""

import numpy as np

from shadowcheck.findings.graphs import CLOSE, Graph
from shadowcheck.measures import Space
from shadowcheck.validation import Array

FEWEST_ROWS = 20  # for a group to be judged
MOST_GROUPS = 1_000
MEMBERS = 3_000  # rows that stand for the groups, in all
MOST_MEMBERS = 500  # and of one group
NEAREST_SHARE = 0.05  # of each group's members vote on a row: of the smallest group, one
LEAST_LENGTH = 1e-6  # of the widest group: shorter lengths are all alike to a reader


class Groups:
    """`of_rows` has each row's position in `every_name`, or -1.

    Only groups that are large enough are `judged`. `names`, `sizes` and `members`, the rows that stand
    for each, list just those, and so does a `Profile`.
    """

    def __init__(self, of_rows: Array, every_name: list[str], shuffled: Array, *, labelled: bool) -> None:
        self.of_rows, self.every_name, self.labelled = of_rows, every_name, labelled
        sizes = np.bincount(of_rows + 1, minlength=len(every_name) + 1)
        largest = np.sort(np.argsort(-sizes[1:], kind="stable")[:MOST_GROUPS])
        self.judged = largest[sizes[1:][largest] >= FEWEST_ROWS]
        self.names = [every_name[group] for group in self.judged]
        self.sizes, self.count = sizes[1:][self.judged], len(self.judged)
        each = np.clip(MEMBERS // max(self.count, 1), FEWEST_ROWS, MOST_MEMBERS)
        by_group = np.split(shuffled[np.argsort(of_rows[shuffled], kind="stable")], np.cumsum(sizes))
        self.members = [by_group[group + 1][:each] for group in self.judged]

    def membership(self) -> Array:
        """The name of each row's group, or ""."""
        return np.array([*self.every_name, ""], dtype=object)[self.of_rows]

    def commonest(self, rows: Array) -> str:
        """The name of the group that holds over half of these rows, or ""."""
        counts = np.bincount(self.of_rows[rows] + 1, minlength=1)
        group = counts.argmax() - 1
        return self.every_name[group] if group >= 0 and 2 * counts.max() > len(rows) else ""

    def spoken(self, name: str) -> str:
        """A name as it stands in a sentence."""
        return f"'{name}'" if self.labelled else name

    def of_members(self, values: Array) -> Array:
        """A value for each judged group, as a value for each row. Other rows get 0."""
        padded = np.zeros(len(self.every_name) + 1)
        padded[self.judged] = values
        return padded[self.of_rows]


class Profile:
    """The judged groups in one space, with lengths in its internal units.

    `spread` is the median distance between two rows of a group. `distance` is that between two centres:
    the root of the mean squared distance across, less half of each group's own. Their `_error` is the
    standard error as a share of the value.
    `separation` is the share of two groups' rows that have their own group's nearest rows nearer than the
    other's, with both groups weighing the same.
    `purity` is the share of a group's neighbours that are its own.
    """

    def __init__(self, space: Space, groups: Groups, graph: Graph, examined: Array) -> None:
        count, self.unit = groups.count, space.unit
        self.sampled = np.array([len(members) for members in groups.members], np.intp)
        self.spread, self.spread_error = np.zeros((2, count))
        self._squares, self._variances, self._wins = np.zeros((3, count, count))
        self.purity = _purity(groups, graph, examined)
        self._starts = np.cumsum(self.sampled) - self.sampled
        width = 0.0
        if count:
            part = space.subset(np.concatenate(groups.members))
            width = float(np.median(part.width(rows=np.arange(part.n))))
            for group in range(count):
                self._add(part, group)

        own = np.diag(self._squares)
        self.distance = np.sqrt(np.maximum(self._squares - (own[:, None] + own) / 2, 0))
        self.separation = (self._wins + self._wins.T) / 2
        self.spread[self.spread <= width] = 0
        # Spreads set the scale where they can, since one far row carries a centre away but not a median.
        self.least = LEAST_LENGTH * (self.spread.max(initial=0) or self.distance.max(initial=0) or 1)
        squared_error = np.sqrt(self._variances + self._variances.T)
        distance, spread = self.floored(self.distance), self.floored(self.spread)
        self.distance_error = squared_error / (2 * distance**2) + width / distance
        self.spread_error = (self.spread_error + width) / spread

    def floored(self, lengths: Array) -> Array:
        """Lengths that can be divided by."""
        return np.maximum(lengths, self.least)

    def _add(self, part: Space, group: int) -> None:
        size, start = self.sampled[group], self._starts[group]
        rows = np.arange(start, start + size)
        block = part.distances(rows)
        itself = np.arange(size), rows
        block[itself] = 0

        others = self.sampled - (np.arange(len(self.sampled)) == group)
        squares = np.add.reduceat(block**2, self._starts, axis=1) / others
        self._squares[group] = squares.mean(axis=0)
        self._variances[group] = (squares - squares[:, [group]]).var(axis=0) / size

        within = block[:, rows][~np.eye(size, dtype=bool)].reshape(size, -1)
        self.spread[group] = np.median(within)
        # Each row is at either end of pairs, which doubles its pull. 1.35 deviations span two quartiles.
        deviation = np.ptp(np.quantile(np.median(within, axis=1), [0.25, 0.75])) / 1.35
        self.spread_error[group] = 2 * deviation / np.sqrt(size)

        block[itself] = np.inf
        reach = self._reach(block)
        lead = reach - reach[:, [group]]
        decided = np.abs(lead) > part.width(reach, rows[:, None])
        self._wins[group] = np.where(decided, lead > 0, 0.5).mean(axis=0)

    def _reach(self, block: Array) -> Array:
        """How far from each row of the block the nearest share of each group's members extends."""
        reach = np.empty((len(block), len(self.sampled)))
        for size in np.unique(self.sampled):
            alike = np.flatnonzero(self.sampled == size)
            depth = round(NEAREST_SHARE * size) - 1
            by_group = block[:, self._starts[alike, None] + np.arange(size)]
            reach[:, alike] = np.partition(by_group, depth)[:, :, depth] if depth else by_group.min(axis=2)
        return reach


def _purity(groups: Groups, graph: Graph, examined: Array) -> Array:
    group, count = groups.of_rows[examined] + 1, len(groups.every_name) + 1
    own = (group[graph.neighbours[:, :CLOSE]] == group[:, None]).mean(axis=1)
    with np.errstate(invalid="ignore"):  # a subsample may miss a group
        return (np.bincount(group, own, count) / np.bincount(group, minlength=count))[groups.judged + 1]
