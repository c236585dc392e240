"""How the order of the pairs agrees between X and Y, exactly, by sorting all of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from shadowcheck.measures.blocks import Block
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.definition import Setup, Statistic, ratio
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import ranges, tie_classes
from shadowcheck.validation import Array

BLOCK_ROWS = 256  # the same in every space, since it sets the order of the pairs
SHORT_RUN = 64  # inversions in runs up to this long are counted directly


class Concordance(NamedTuple):
    """Counts of comparisons between two pairs."""

    surplus: float  # concordant less discordant
    untied_x: float
    untied_y: float


class Ranking:
    """Some distances in rising `order`, with the `starts` and `sizes` of their classes of two or more."""

    def __init__(self, distances: Array, tolerance: Callable[[Array], Array]) -> None:
        self.order = np.argsort(distances).astype(np.uint32)
        ordered = distances[self.order]
        self.starts, stops = tie_classes(ordered, tolerance(ordered))
        self.sizes = stops - self.starts

    @lazy
    def doubled_ranks(self) -> Array:
        """Twice each distance's mid-rank less one, in rising order."""
        ranks = np.arange(1, 2 * len(self.order), 2, dtype=np.uint32)
        ranks[ranges(self.starts, self.sizes)] = np.repeat(2 * self.starts + self.sizes, self.sizes)
        return ranks

    @lazy
    def ranks_by_pair(self) -> Array:
        ranks = np.empty_like(self.doubled_ranks)
        ranks[self.order] = self.doubled_ranks
        return ranks


class Agreement:
    """Two rankings of the same pairs. Its parts are worked out when a formula asks."""

    concordance_limits = None

    def __init__(self, x: Ranking, y: Ranking) -> None:
        self.x, self.y, self.listed = x, y, x.ranks_by_pair[y.order]

    @lazy
    def rank_correlation(self) -> float:
        x, y = (ranks - float(len(ranks)) for ranks in (self.listed, self.y.doubled_ranks))
        return ratio(np.einsum("i,i", x, y), np.sqrt(np.einsum("i,i", x, x) * np.einsum("i,i", y, y)))

    @lazy
    def concordance(self) -> Concordance:
        """Knight's method: list X's ranks in Y's order, ties ascending, and count the inversions."""
        listed, tied = self.listed.copy(), ranges(self.y.starts, self.y.sizes)
        both = np.sort(self.y.doubled_ranks[tied].astype(np.int64) << 32 | listed[tied])
        listed[tied] = both & 0xFFFFFFFF
        starts, stops = tie_classes(both, 0)
        total = comparisons(np.array(len(listed)))
        untied_x, untied_y = total - comparisons(self.x.sizes), total - comparisons(self.y.sizes)
        untied = untied_x + untied_y - total + comparisons(stops - starts)
        return Concordance(untied - 2 * count_inversions(listed), untied_x, untied_y)


def comparisons(sizes: Array) -> Any:
    """How many there are within sets of these sizes."""
    return (sizes * (sizes - 1)).sum().item() // 2


def count_inversions(values: Array) -> int:
    """How many i < j have values[i] > values[j], for whole numbers from 0 to below 2**31."""
    marked = values.astype(np.uint32) << 1  # room for a mark
    runs = np.pad(marked, (0, -len(marked) % SHORT_RUN), "maximum").reshape(-1, SHORT_RUN).T.copy()
    total = sum(int(np.count_nonzero(runs[:-step] > runs[step:])) for step in range(1, SHORT_RUN))
    half = SHORT_RUN
    while half < len(marked):
        whole, rest = np.split(marked, [len(marked) - len(marked) % (2 * half)])
        total += _merge(whole.reshape(-1, 2 * half), half) + _merge(rest[None], half)
        half *= 2
    return total


def _merge(runs: Array, half: int) -> int:
    """Inversions between the halves of each run: how far sorting moves the right halves to the left."""
    places = np.arange(runs.shape[1])
    runs[:, half:] |= 1
    runs.sort(axis=1)
    marks = runs & 1
    runs -= marks
    return int(len(runs) * places[half:].sum() - marks.sum(axis=0, dtype=np.uint32) @ places)


class SortedOrder(Statistic):
    reads = "nothing"

    def summarise(self, total: Any) -> Agreement:
        return Agreement(self.setup.once(_rank_pairs), _rank_pairs(self.y))


class SortedFit(Statistic):
    """The misfit of the isotonic regression of e on d, with one fitted value for each class of d."""

    reads = "nothing"

    def summarise(self, total: Any) -> float:
        ranking = self.setup.once(_rank_pairs)
        e = _all_pairs(self.y)[ranking.order]
        starts = np.flatnonzero(np.diff(ranking.doubled_ranks, prepend=0))
        sizes = np.diff(starts, append=len(e))
        fitted = isotonic(np.add.reduceat(e, starts) / sizes, sizes)
        return float(np.linalg.norm(e - fitted.repeat(sizes)) / np.linalg.norm(e))


def isotonic(means: Array, sizes: Array) -> Array:
    """SciPy's isotonic regression, which is slow to import."""
    from scipy.optimize import isotonic_regression

    return isotonic_regression(means, weights=sizes).x


def _all_pairs(space: Space) -> Array:
    blocks = np.split(np.arange(space.n), range(BLOCK_ROWS, space.n, BLOCK_ROWS))
    return np.concatenate([np.sqrt(pairs) for rows in blocks for pairs in Block(space, rows).later_pairs()])


def _rank_pairs(space: Space, setup: Setup | None = None) -> Ranking:
    return Ranking(_all_pairs(space), space.tie_tolerance)
