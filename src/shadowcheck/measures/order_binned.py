"""How the order of the pairs agrees between X and Y, from histograms, within limits that always hold.

One pass is enough, because the pilot gives each pair a rank close to its own. The pass sums the gaps
between those ranks in each bin, and the bins' counts then say how far each rank was off.
"""

from dataclasses import dataclass

import numpy as np

from shadowcheck.measures.bins import Bins, merge_tables, mid_ranks
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.definition import Bounded, PairSums, Setup, ratio
from shadowcheck.measures.kernels import tally, tally_jointly
from shadowcheck.measures.order_sorted import Agreement, Concordance, comparisons, isotonic
from shadowcheck.measures.spaces import Space
from shadowcheck.validation import Array


@dataclass
class Histograms:
    """Sums that add up, and one of `Bins.empty_table` for each binned space."""

    sums: list[Array]
    tables: list[Array]

    def __add__(self, other: "Histograms") -> "Histograms":
        sums = list(map(np.add, self.sums, other.sums))
        return Histograms(sums, list(map(merge_tables, self.tables, other.tables)))


class BinnedOrder(PairSums):
    """The joint histogram of the cells of d and e, and the gaps between the pilot's ranks of the two."""

    def __init__(self, setup: Setup, y: Space) -> None:
        super().__init__(setup, y)
        self.x_bins, self.y_bins = setup.once(Bins), Bins(y, setup)

    def zero(self) -> Histograms:
        x, y = self.x_bins, self.y_bins
        return Histograms([np.zeros((x.cells, y.cells)), np.zeros(1)], [x.empty_table(), y.empty_table()])

    def add_pairs(self, total: Histograms, dd: Array, ee: Array, weight: float) -> None:
        x, y, (joint, squares) = self.x_bins, self.y_bins, total.sums
        in_x, in_y, gaps = x.find(dd), y.find(ee), np.empty(len(dd))
        squares += tally_jointly(in_x, in_y, x.depth, weight, x.pilot_ranks, y.pilot_ranks, gaps, joint)
        tally(dd, in_x, weight, gaps, total.tables[0])
        tally(ee, in_y, weight, gaps, total.tables[1])

    def summarise(self, total: Histograms) -> "BinnedAgreement":
        return BinnedAgreement(self, total)

    def hidden(self, joint: Array) -> Array:
        """For each count of a Concordance, how many comparisons lie within cells, where it cannot see."""
        x = comparisons(joint.sum(axis=1)[~self.x_bins.is_class])
        y = comparisons(joint.sum(axis=0)[~self.y_bins.is_class])
        return np.array([(x + y) / 2, x, y])

    @lazy
    def hidden_rates(self) -> Array:
        """What a hidden comparison adds to each count on average, by the pilot, which is sorted."""
        x, y = self.x_bins, self.y_bins
        cells = (x.pilot_bins >> x.depth).astype(np.intp) * y.cells + (y.pilot_bins >> y.depth)
        joint = np.bincount(cells, minlength=x.cells * y.cells).reshape(x.cells, y.cells)
        missed = np.subtract(Agreement(x.pilot, y.pilot).concordance, _between_cells(joint))
        return np.clip(missed / np.maximum(self.hidden(joint), 1), [-2, 0, 0], [2, 1, 1])


def _between_cells(joint: Array) -> Concordance:
    """The comparisons that the cells settle."""
    earlier = np.cumsum(joint, axis=0) - joint
    up_to = np.cumsum(earlier, axis=1)
    surplus = np.einsum("ij,ij", joint, 2 * up_to - earlier - up_to[:, -1:])
    untied = [(sizes * (sizes.sum() - sizes)).sum() / 2 for sizes in (joint.sum(axis=1), joint.sum(axis=0))]
    return Concordance(surplus, *untied)


class _Axis:
    """What the bins of one space say once they are counted. Ranks run from 0 to 1."""

    def __init__(self, bins: Bins, table: Array) -> None:
        self.bins, self.table, self.sizes = bins, table, table[:, 0]
        ranks = mid_ranks(self.sizes)
        self.variance = float(self.sizes @ (ranks - 0.5) ** 2)
        self.errors = ranks - bins.pilot_ranks
        cell_sizes = bins.by_cell(self.sizes)
        self.cell_errors = bins.by_cell(self.sizes * self.errors) / np.where(cell_sizes > 0, cell_sizes, 1)

    @lazy
    def _rivals(self) -> Array:
        """For each bin, with how many other pairs the order of one of its own is unknown."""
        certain, first, last = self.bins.doubts(self.table)
        used, rivals = self.sizes[self.sizes > 0], np.zeros(len(self.sizes))
        rivals[self.sizes > 0] = (np.cumsum(used)[last] - (np.cumsum(used) - used)[first] - 1) * ~certain
        return rivals

    @property
    def turn(self) -> float:
        """A bound on the angle between the true and the binned ranks."""
        error = np.sqrt(self.sizes @ self._rivals**2) / 2 / self.sizes.sum()
        return np.arcsin(error / np.sqrt(self.variance)) if error**2 < self.variance else np.pi

    @property
    def uneven(self) -> float:
        """The norm of the pilot's errors about their mean in each cell."""
        within = self.errors - self.cell_errors.repeat(2**self.bins.depth)
        is_split = (self.bins.by_cell(self.sizes > 0) > 1).repeat(2**self.bins.depth)
        return float(np.sqrt(self.sizes @ (within * is_split) ** 2))

    @property
    def doubtful(self) -> float:
        """How many comparisons the cells may misjudge: those between a cell's bins, and those of rivals."""
        between_bins = (self.bins.by_cell(self.sizes) ** 2).sum() - self.sizes @ self.sizes
        return (between_bins + self.sizes @ self._rivals) / 2


class BinnedAgreement:
    """As `order_sorted.Agreement`. A sample errs far more than its bins, so it gets no limits from them."""

    def __init__(self, order: BinnedOrder, total: Histograms) -> None:
        self.order, (self.joint, self.squares) = order, total.sums
        self.x, self.y = map(_Axis, (order.x_bins, order.y_bins), total.tables)

    @lazy
    def rank_correlation(self) -> float | Bounded:
        x, y = self.x, self.y
        # A true gap between ranks is the pilot's gap, plus its error in X, less its error in Y.
        errors = np.einsum("ij,ij", self.joint, np.subtract.outer(x.cell_errors, y.cell_errors) ** 2)
        squares = self.squares[0] + 2 * (x.errors @ x.table[:, 1] - y.errors @ y.table[:, 1]) + errors
        scale = 2 * np.sqrt(x.variance * y.variance)
        rho = float(np.clip(ratio(x.variance + y.variance - squares, scale), -1, 1))
        if self.order.setup.sampled or not (x.doubtful or y.doubtful):
            return rho
        uneven = x.uneven + y.uneven
        slack = ratio(uneven * (2 * np.sqrt(errors) + uneven), scale)
        # A correlation is the cosine of an angle, and binning turns each rank vector by a bounded one.
        sides = np.array([-1, 1])
        angles = np.arccos(np.clip(rho + sides * slack, -1, 1)) - sides * (x.turn + y.turn)
        return Bounded(rho, *np.cos(np.clip(angles, 0, np.pi)))

    @lazy
    def _settled(self) -> Concordance:
        return _between_cells(self.joint)

    @lazy
    def concordance(self) -> Concordance:
        return Concordance(*(self._settled + self.order.hidden_rates * self.order.hidden(self.joint)))

    @lazy
    def concordance_limits(self) -> tuple[Concordance, Concordance] | None:
        """The least and the greatest that each count can be."""
        if self.order.setup.sampled or not (self.x.doubtful or self.y.doubtful):
            return None
        doubt = np.array([self.x.doubtful + self.y.doubtful, self.x.doubtful, self.y.doubtful])
        return Concordance(*(self._settled - doubt)), Concordance(*(self._settled + doubt))


class BinnedFit(PairSums):
    """The isotonic regression of e on d, from the moments of each bin of d."""

    def __init__(self, setup: Setup, y: Space) -> None:
        super().__init__(setup, y)
        self.bins = setup.once(Bins)

    def zero(self) -> Histograms:
        return Histograms([np.zeros((4, self.bins.count))], [self.bins.empty_table()])

    def add_pairs(self, total: Histograms, dd: Array, ee: Array, weight: float) -> None:
        found, e = self.bins.find(dd), np.sqrt(ee)
        tally(dd, found, weight, e, total.tables[0])
        found = found.astype(np.intp)
        d = np.sqrt(dd) - np.sqrt(self.bins.edges)[found >> self.bins.depth]
        for sums, term in zip(total.sums[0], (d, d * d, d * e, ee), strict=True):
            np.add.at(sums, found, weight * term)

    def summarise(self, total: Histograms) -> float | Bounded:
        (table,), (moments,) = total.tables, total.sums
        certain, first, last = self.bins.doubts(table)
        used = table[:, 0] > 0
        sizes = table[used, 0]
        e, (d, dd, de, ee) = table[used, 1] / sizes, moments[:, used] / sizes
        fitted, scale = isotonic(e, sizes), np.sqrt(sizes @ ee)
        misfits = sizes * (np.maximum(ee - e * e, 0) + (e - fitted) ** 2)
        # The estimate lets the fit rise along a line within each bin, as far as its neighbours leave room.
        variance = np.where(certain | (dd <= d * d), np.inf, dd - d * d)
        best = np.maximum(de - d * e, 0) / variance
        room = np.append(fitted[1:], np.inf) - np.append(-np.inf, fitted[:-1])
        slope = np.minimum(best, room / np.maximum(np.ptp(np.sqrt(table[used, 2:]), axis=1), 1e-150))
        gain = slope * (2 * best - slope) * np.where(best > 0, variance, 0)
        value = np.sqrt(np.maximum(misfits - sizes * gain, 0).sum())
        if self.setup.sampled:
            return value / scale
        # The true fit rises by no more than the largest e in all, so it strays little from its bin means.
        stepped, largest = np.sqrt(misfits.sum()), 2 * self.y.distances(self.setup.order[:1]).max()
        low = stepped - largest / 2 * np.sqrt((sizes * ~certain).max())
        # Steps are themselves a fit, once a class that spans bins is given one value.
        high = stepped + np.sqrt(sizes @ (fitted[last] - fitted[first]) ** 2)
        return Bounded(max(value, low) / scale, low / scale, high / scale)
