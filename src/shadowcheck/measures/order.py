"""Measures of the order of all the distances."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shadowcheck.measures import pair_sort
from shadowcheck.measures.definition import Bounded, Setup, Statistic, define, ratio
from shadowcheck.measures.order_binned import BinnedFit, BinnedOrder
from shadowcheck.measures.order_exact import Concordance, ExactFit, ExactOrder
from shadowcheck.measures.spaces import Space

MAX_EXACT_PAIRS = pair_sort.MAX_PAIRS


def _by_size(exact: type[Statistic], binned: type[Statistic]) -> Callable[[Setup, Space], Statistic]:
    def choose(setup: Setup, y: Space) -> Statistic:
        fits = not setup.sampled and y.n * (y.n - 1) // 2 <= MAX_EXACT_PAIRS
        return (exact if fits else binned)(setup, y)

    return choose


_order = _by_size(ExactOrder, BinnedOrder)


@define(_order, limits=(-1, 1))
def spearman(comparison: Any) -> float | Bounded:
    """The rank correlation of the distances."""
    return comparison.rank_correlation


@define(_order, limits=(-1, 1))
def kendall(comparison: Any) -> Bounded:
    """Kendall's tau-b of the distances."""
    counts = comparison.concordance
    return _surplus_over(counts, counts.untied_x, counts.untied_y)


@define(_order, higher_is_better=False)
def inversion_rate(comparison: Any) -> Bounded:
    """How often the map reverses which of two pairs is the nearer."""
    counts = comparison.concordance
    agreement, low, high = _surplus_over(counts, counts.untied_x, counts.untied_x)
    return Bounded((1 - agreement) / 2, (1 - high) / 2, (1 - low) / 2)


@define(_by_size(ExactFit, BinnedFit), higher_is_better=False)
def nonmetric_stress(misfit: float | Bounded) -> float | Bounded:
    """The relative error of the map's distances against the best rising function of the data's."""
    return misfit


def _surplus_over(counts: Concordance, first: float, second: float) -> Bounded:
    """surplus / sqrt(first * second), and its limits when each doubtful comparison could go any way."""

    def quotient(top: float, bottom: float) -> float:
        return ratio(counts.surplus + top, np.sqrt(float(first + bottom) * (second + bottom)))

    doubt = counts.doubtful
    if doubt and min(first, second) <= doubt:
        return Bounded(quotient(0, 0), -1, 1)
    corners = [quotient(top, bottom) for top in (-doubt, doubt) for bottom in (-doubt, doubt)]
    return Bounded(quotient(0, 0), min(corners), max(corners))
