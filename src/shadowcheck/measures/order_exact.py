"""How the order of the pairs agrees between X and Y, exactly, where all pairs fit in memory."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.definition import Setup, Statistic, ratio
from shadowcheck.measures.inversions import count_inversions
from shadowcheck.measures.pair_sort import CHUNK, SortedPairs, condensed, even_cuts
from shadowcheck.measures.parallel import run
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import Ranks, tie_classes
from shadowcheck.validation import Array

FIT_SLICES = 24


class Concordance(NamedTuple):
    """Counts of comparisons between two pairs. Doubtful ones may be counted wrongly in the others."""

    surplus: float  # concordant less discordant
    untied_x: float
    untied_y: float
    doubtful: float = 0


class ExactOrder(Statistic):
    """Its own summary, whose parts are worked out when a formula asks."""

    reads = "nothing"

    def summarise(self, total: Any) -> "_Comparison":
        x_ranks, x_ties = self.setup.once(_rank_pairs)
        return _Comparison(x_ranks, x_ties, SortedPairs(self.y, self.setup.n_jobs))


class _Comparison:
    def __init__(self, x_ranks: Array, x_ties: int, y: SortedPairs) -> None:
        self.x_ranks, self.x_ties, self.y = x_ranks, x_ties, y

    @lazy
    def rank_correlation(self) -> float:
        def products(pairs: Array, ranks: Ranks) -> Array:
            middle = float(self.y.count)
            x, y = self.x_ranks.take(pairs) - middle, _doubled_midranks(ranks) - middle
            return np.array([np.einsum("i,i", *factors) for factors in [(x, y), (x, x), (y, y)]])

        xy, xx, yy = np.sum(list(self.y.visit(products)), axis=0)
        return ratio(xy, np.sqrt(xx * yy))

    @lazy
    def concordance(self) -> Concordance:
        """Knight's method: list X's ranks in Y's order, ties ascending, and count the inversions."""
        listed = np.empty(self.y.count, np.uint32)

        def enlist(pairs: Array, ranks: Ranks) -> tuple[int, int]:
            x, y_ties, both = self.x_ranks.take(pairs), _tied_comparisons(ranks), 0
            if y_ties:
                x = np.sort(ranks.nearer << 32 | x)
                starts, stops = tie_classes(x, 0)
                both = int(((stops - starts) * (stops - starts - 1)).sum()) // 2
            if len(x):
                listed[ranks.nearer[0] :][: len(x)] = x  # keeps the low 32 bits
            return y_ties, both

        y_ties, both = map(sum, zip(*self.y.visit(enlist), strict=True))
        comparisons = self.y.count * (self.y.count - 1) // 2
        untied = comparisons - self.x_ties - y_ties + both
        surplus = untied - 2 * count_inversions(listed, self.y.n_jobs)
        return Concordance(surplus, comparisons - self.x_ties, comparisons - y_ties)


class ExactFit(Statistic):
    """The misfit of the isotonic regression of e on d, with one fitted value for each class of d."""

    reads = "nothing"

    def summarise(self, total: Any) -> float:
        ranks, e = self.setup.once(_rank_pairs)[0], condensed(self.y, self.setup.n_jobs)

        def fit_slice(ends: tuple[int, int]) -> tuple[Array, Array, float]:
            # A slice's pools survive whole in the fit of everything, so only their means go on.
            inside = np.flatnonzero((ranks >= 2 * ends[0]) & (ranks < 2 * ends[1]))
            classes, values = ranks[inside].astype(np.intp) // 2 - ends[0], e[inside]
            sizes = np.bincount(classes)
            used = np.flatnonzero(sizes)
            fit = isotonic(np.bincount(classes, values)[used] / sizes[used], sizes[used])
            fitted = np.empty(len(sizes))
            fitted[used] = fit.x
            return fit.x[fit.blocks[:-1]], fit.weights, float(((values - fitted[classes]) ** 2).sum())

        cuts = even_cuts(len(e), max(len(e) // FIT_SLICES, CHUNK))
        slices = run(fit_slice, list(pairwise(cuts)), n_jobs=self.setup.n_jobs, local=True)
        means, sizes, misfit = (np.hstack(column) for column in zip(*slices, strict=True))
        misfit = misfit.sum() + (sizes * (means - isotonic(means, sizes).x) ** 2).sum()
        return float(np.sqrt(misfit / np.einsum("i,i", e, e)))


def isotonic(means: Array, sizes: Array) -> Any:
    """SciPy's isotonic regression, which is slow to import."""
    from scipy.optimize import OptimizeResult, isotonic_regression

    if len(means) == 0:
        return OptimizeResult(x=means, weights=means, blocks=np.zeros(1, np.intp))
    return isotonic_regression(means, weights=sizes)


def _rank_pairs(space: Space, setup: Setup) -> tuple[Array, int]:
    """Each pair's doubled midrank, and how many comparisons are ties."""
    ordered = SortedPairs(space, setup.n_jobs)
    midranks = np.empty(ordered.count, np.uint32)

    def store(pairs: Array, ranks: Ranks) -> int:
        midranks[pairs] = _doubled_midranks(ranks).astype(np.uint32)
        return _tied_comparisons(ranks)

    return midranks, sum(ordered.visit(store))


def _doubled_midranks(ranks: Ranks) -> Array:
    return 2 * ranks.nearer + ranks.tied


def _tied_comparisons(ranks: Ranks) -> int:
    return (int(ranks.tied.sum()) - len(ranks.tied)) // 2
