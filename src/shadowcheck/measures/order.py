"""Measures of the order of all the distances."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from shadowcheck.measures import sizes
from shadowcheck.measures.definition import Bounded, Setup, Statistic, View, define, ratio
from shadowcheck.measures.order_binned import BinnedFit, BinnedOrder
from shadowcheck.measures.order_sorted import Agreement, Ranking, SortedFit, SortedOrder
from shadowcheck.measures.spaces import Space
from shadowcheck.validation import Array


def sorts_pairs(setup: Setup) -> bool:
    """Whether every pair is held and sorted, rather than counted in histograms."""
    most = sizes.SORT_ON_REQUEST_ROWS if setup.exact else sizes.SORT_UP_TO_ROWS
    return not setup.sampled and setup.x.n <= most


def _by_size(sorting: type[Statistic], binning: type[Statistic]) -> Callable[[Setup, Space], Statistic]:
    return lambda setup, y: (sorting if sorts_pairs(setup) else binning)(setup, y)


_order = _by_size(SortedOrder, BinnedOrder)


@define(_order, limits=(-1, 1))
def spearman(agreement: Any) -> float | Bounded:
    """The rank correlation of the distances."""
    return agreement.rank_correlation


@define(_order, limits=(-1, 1))
def kendall(agreement: Any) -> Bounded:
    """Kendall's tau-b of the distances."""
    return _from_counts(agreement, lambda surplus, x, y: ratio(surplus, np.sqrt(float(x) * y)))


@define(_order, higher_is_better=False)
def inversion_rate(agreement: Any) -> Bounded:
    """How often the map reverses which of two pairs is the nearer."""
    return _from_counts(agreement, lambda surplus, x, y: (1 - ratio(surplus, x)) / 2)


@define(_by_size(SortedFit, BinnedFit), higher_is_better=False)
def nonmetric_stress(misfit: float | Bounded) -> float | Bounded:
    """The relative error of the map's distances against the best rising function of the data's."""
    return misfit


@define()
def triplet_accuracy(view: View) -> Array:
    """How often the map agrees on which of two points is the nearer to a third."""
    accuracies = np.ones(len(view.x.rows))  # where X orders nothing, the map contradicts nothing
    for line, row in enumerate(view.x.rows):
        rankings = (
            Ranking(np.sqrt(block.all_pairs(line)), partial(block.space.tie_tolerance, rows=row))
            for block in (view.x, view.y)
        )
        surplus, untied, _ = Agreement(*rankings).concordance
        if untied:
            accuracies[line] = (1 + surplus / untied) / 2
    return accuracies


def _from_counts(agreement: Any, formula: Callable[[float, float, float], float]) -> Bounded:
    """A formula that is monotone in each count of a Concordance, with its limits at the counts' own."""
    value, limits = formula(*agreement.concordance), agreement.concordance_limits
    if limits is None:
        return Bounded(value, value, value)
    if min(limits[0].untied_x, limits[0].untied_y) <= 0:
        return Bounded(value, -1, 1)
    corners = [formula(*counts) for counts in product(*zip(*limits, strict=True))]
    return Bounded(float(np.clip(value, min(corners), max(corners))), min(corners), max(corners))
