"""From a setup to the scores of each map."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shadowcheck.measures.definition import MEASURES, Bounded, Measure, Setup, Statistic
from shadowcheck.measures.parallel import ONE_BLAS_THREAD
from shadowcheck.measures.sampling import leave_one_out, sampling_interval, weighted_sample
from shadowcheck.measures.scores import Scores
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.sweep import Nearest, Totals, sweep
from shadowcheck.validation import Array

MAPS_AT_ONCE = 8  # they share the work on X, and each holds its own histograms


def score(setup: Setup) -> dict[Any, Scores]:
    """Score each map. Measures with one statistic share it, and all statistics share the blocks.

    Where X or a map is one single point, no row is queried and the scores are NaN.
    """
    maps = [y for y in setup.maps.values() if not (y.is_point or setup.x.is_point)]
    scores: dict[Space, Scores] = {}
    with ONE_BLAS_THREAD:
        for start in range(0, len(maps), MAPS_AT_ONCE):
            batch = maps[start : start + MAPS_AT_ONCE]
            scores.update(zip(batch, _score_together(setup, batch), strict=True))
    return {key: scores[y] if y in scores else _undefined(setup) for key, y in setup.maps.items()}


def _undefined(setup: Setup) -> Scores:
    return replace(_score(setup, {}, {}), rows=np.arange(0), sample=None)


def _score_together(setup: Setup, maps: Sequence[Space]) -> Iterator[Scores]:
    kinds = dict.fromkeys(MEASURES[name].statistic for name in setup.names)
    plans = [{kind: kind(setup, y) for kind in kinds} for y in maps]
    swept = [statistic for plan in plans for statistic in plan.values() if statistic.reads != "nothing"]
    if not setup.sampled:
        totals = _sweep_all_rows(setup, maps, swept)
    else:
        even = [statistic for statistic in swept if not statistic.weighted]
        totals = sweep(even, _in_groups(setup.rows, setup)) if even else {}
    for y, plan in zip(maps, plans, strict=True):
        weighted = [statistic for statistic in plan.values() if statistic.weighted and setup.sampled]
        yield _score(setup, plan, totals | _sweep_weighted(setup, y, weighted))


def _sweep_all_rows(setup: Setup, maps: Sequence[Space], statistics: list[Statistic]) -> Totals:
    searches = []
    if setup.remembered:
        searches = [Nearest(setup, y, of_data=False) for y in maps]
        searches += [] if setup.x.found_neighbors else [Nearest(setup, maps[0], of_data=True)]
    ordered = sorted(statistics + searches, key=lambda each: maps.index(each.y))  # a map's share its blocks
    totals = sweep(ordered, [setup.rows]) if ordered else {}
    for search in searches:
        (setup.x if search.of_data else search.y).found_neighbors[:] = search.summarise(totals[search][0])
    return totals


def _sweep_weighted(setup: Setup, y: Space, statistics: list[Statistic]) -> Totals:
    """As `sweep`, with one more total at the end of each list: that of the rows that are always taken."""
    if not statistics:
        return {}
    rng = np.random.default_rng([setup.seed, 1])
    certain, drawn, weights = weighted_sample(setup.x, y, setup.order, setup.rows, rng)
    return sweep(statistics, [*_in_groups(drawn, setup), certain], weights)


def _in_groups(rows: Array, setup: Setup) -> list[Array]:
    return np.array_split(rows, min(setup.groups, len(rows)))


def _score(setup: Setup, plan: dict[Any, Statistic], totals: Totals) -> Scores:
    names = setup.names
    found = dict.fromkeys(names, Bounded(np.nan, np.nan, np.nan))
    estimated, pointwise, curves = set(), {}, {}
    in_order = np.argsort(setup.rows)  # a sample is in random order, so that its groups are alike
    for kind, statistic in plan.items():
        summary, replicates = _summaries(statistic, totals.get(statistic, [None]))
        curves.update(statistic.curves(summary))
        for name in (name for name in names if MEASURES[name].statistic is kind):
            found[name] = _estimate(MEASURES[name], summary, replicates, setup)
            if replicates or found[name].low < found[name].high:
                estimated.add(name)
            if (values := statistic.pointwise(summary)) is not None:
                pointwise[name] = values[in_order]
        del summary  # it may hold every pair
    return Scores(
        by_name={name: found[name].value for name in names},
        interval={name: (found[name].low, found[name].high) for name in names},
        estimated=frozenset(estimated),
        pointwise=pointwise,
        curves=curves,
        rows=setup.rows[in_order],
        n=setup.x.n,
        k=setup.k,
        metric=setup.x.metric,
        sample=len(setup.rows) if setup.sampled else None,
        rng=setup.rng,
        use_rep=setup.use_rep,
    )


def _summaries(statistic: Statistic, groups: list[Any]) -> tuple[Any, list[Any]]:
    """The summary of all groups, and for a sample those that leave out one group each."""
    if len(groups) == 1:
        return statistic.summarise(groups[0]), []
    certain = groups[-1] if statistic.weighted else None
    groups = groups[:-1] if statistic.weighted else groups

    def summarise(total: Any) -> Any:
        return statistic.summarise(total if certain is None else total + certain)

    return summarise(sum(groups[1:], groups[0])), [summarise(total) for total in leave_one_out(groups)]


def _estimate(measure: Measure, summary: Any, replicates: list[Any], setup: Setup) -> Bounded:
    def apply(summary: Any) -> Bounded:
        result = measure.formula(summary)
        return result if isinstance(result, Bounded) else Bounded(result, result, result)

    value, low, high = apply(summary)
    if replicates:
        values = np.array([apply(replicate).value for replicate in replicates])
        sample, n = len(setup.rows), setup.x.n
        ends = sampling_interval(value, values, sample, n, measure.limits, measure.higher_is_better)
        low, high = min(low, ends[0]), max(high, ends[1])
    return Bounded(*np.clip([value, low, high], *measure.limits).tolist())
