"""One sweep over blocks of distances that feeds every measure of every embedding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shadowcheck.measures.blocks import Block
from shadowcheck.measures.definition import MEASURES, Bounded, Measure, Setup, Statistic, View
from shadowcheck.measures.intervals import GROUPS, leave_one_out, sampling_interval
from shadowcheck.measures.parallel import run, split_blocks, split_tasks
from shadowcheck.measures.scores import Scores
from shadowcheck.measures.spaces import Space
from shadowcheck.validation import Array

Totals = dict[Statistic, list[Any]]  # one total for each group of query rows


def evaluate(setup: Setup, embeddings: Sequence[Space], names: Sequence[str], rng: Any) -> list[Scores]:
    """Score each embedding. Measures with one statistic share it, and all statistics share the blocks."""
    kinds = dict.fromkeys(MEASURES[name].statistic for name in names)
    plans = [{kind: kind(setup, y) for kind in kinds} for y in embeddings]
    swept = [statistic for plan in plans for statistic in plan.values() if statistic.reads != "nothing"]
    totals = _sweep(_Job(setup, swept)) if swept else {}
    return [_score(setup, plan, totals, names, rng) for plan in plans]


@dataclass(eq=False)
class _Job:
    setup: Setup
    statistics: list[Statistic]

    def __sizeof__(self) -> int:
        # joblib has Dask send an argument once, rather than with each task, only if it says it is large.
        return 1024 + 8 * self.setup.x.data.size


def _sweep(job: _Job) -> Totals:
    setup = job.setup
    groups = np.array_split(setup.rows, min(GROUPS, len(setup.rows)) if setup.sampled else 1)
    tasks = [(number, task) for number, rows in enumerate(groups) for task in split_tasks(rows, setup.x.n)]
    totals = {statistic: [statistic.zero() for _ in groups] for statistic in job.statistics}
    results = run(_gather, [rows for _, rows in tasks], job, n_jobs=setup.n_jobs)
    for (number, _), parts in zip(tasks, results, strict=True):
        for statistic, part in zip(job.statistics, parts, strict=True):
            totals[statistic][number] += part
    return totals


def _gather(task: Array, job: _Job) -> list[Any]:
    setup = job.setup
    totals = [statistic.zero() for statistic in job.statistics]
    whole_rows = setup.sampled or any(statistic.reads == "rows" for statistic in job.statistics)
    for rows in split_blocks(task, setup.x.n):
        shape = (rows, setup.k, 0 if whole_rows else rows[0], not setup.sampled)
        x, view = Block(setup.x, *shape), None
        for statistic, total in zip(job.statistics, totals, strict=True):
            if view is None or view.y.space is not statistic.y:
                view = View(x, Block(statistic.y, *shape), setup)
            statistic.add(total, view)
    return totals


def _score(
    setup: Setup, plan: dict[Any, Statistic], totals: Totals, names: Sequence[str], rng: Any
) -> Scores:
    found, estimated, pointwise, curves = {}, set(), {}, {}
    in_order = np.argsort(setup.rows)  # a sample is in random order, so that its groups are alike
    for kind, statistic in plan.items():
        groups = totals.get(statistic, [None])
        summary = statistic.summarise(sum(groups[1:], groups[0]))
        replicates = [statistic.summarise(total) for total in leave_one_out(groups)] if groups[1:] else []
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
        rng=rng,
    )


def _estimate(measure: Measure, summary: Any, replicates: list[Any], setup: Setup) -> Bounded:
    def apply(summary: Any) -> Bounded:
        result = measure.formula(summary)
        return result if isinstance(result, Bounded) else Bounded(result, result, result)

    value, low, high = apply(summary)
    if replicates:
        values = np.array([apply(replicate).value for replicate in replicates])
        ends = sampling_interval(value, values, len(setup.rows), setup.x.n, measure)
        low, high = min(low, ends[0]), max(high, ends[1])
    return Bounded(*np.clip([value, low, high], *measure.limits).tolist())
