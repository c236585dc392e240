"""One pass over blocks of distances that feeds every statistic of several maps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from shadowcheck.measures.blocks import Block
from shadowcheck.measures.definition import PairSums, Setup, Statistic, View
from shadowcheck.measures.parallel import block_rows, run, split_tasks
from shadowcheck.measures.spaces import Space
from shadowcheck.validation import Array, check_integer

Totals = dict[Statistic, list[Any]]  # one total for each group of query rows

ESTIMATE_INSTEAD = "For an estimate in seconds, pass sample=1000 (--sample 1000), and leave out exact."
PAIR_COST = 4  # of tallying a pair, in distances ranked
TREE_COST, TREE_ROWS = 2000, 64  # of a row whose neighbours alone are wanted, and the fewest to a block


class Nearest(Statistic):
    """Each row's nearest rows and their distances, in X or in the map."""

    def __init__(self, setup: Setup, y: Space, of_data: bool) -> None:
        super().__init__(setup, y)
        self.of_data = of_data
        self.reads = "rows" if of_data else "map neighbors"

    def add(self, total: list[Any], view: View) -> None:
        block = view.x if self.of_data else view.y
        total.append([part[:, : block.listed].copy() for part in block.shortlist])

    def summarise(self, total: list[Any]) -> list[Array]:
        return [np.concatenate(parts) for parts in zip(*total, strict=True)]


def nearest(
    space: Space, k: int, rows: Array | None = None, *, n_jobs: int | None = None
) -> tuple[Array, Array]:
    """The k nearest other rows of each of `rows` (default: all), and their distances, nearest first.

    Those of all rows are found once: the space remembers them, as it does when an audit has measured it.

    Parameters
    ----------
    space : Space
        The points, from `as_space`. Distances are in its internal units.
    k : int
        How many neighbours.
    rows : array, optional
        The rows whose neighbours are wanted.
    n_jobs : int, optional
        As for `measure`.

    Examples
    --------
    >>> from shadowcheck.measures import as_space
    >>> nearest(as_space([0, 1, 3]), 1)[0].tolist()
    [[1], [0], [1]]
    """
    check_integer(k, "k", 1, space.n - 1)
    wanted = np.arange(space.n) if rows is None else np.asarray(rows)
    if space.found_neighbors and space.found_neighbors[0].shape[1] >= k:
        return space.found_neighbors[0][wanted, :k], space.found_neighbors[1][wanted, :k]
    search = Nearest(Setup(space, {}, k, n_jobs=n_jobs), space, of_data=False)
    columns, distances = search.summarise(sweep([search], [wanted])[search][0])
    if rows is None:
        space.found_neighbors[:] = columns.copy(), distances.copy()
    return columns, distances


@dataclass(eq=False)
class _Job:
    statistics: list[Statistic]
    weights: Array | None

    def __sizeof__(self) -> int:
        # joblib has Dask send an argument once, rather than with each task, only if it says it is large.
        return 1024 + 8 * self.statistics[0].setup.x.data.size


def sweep(statistics: list[Statistic], groups: list[Array], weights: Array | None = None) -> Totals:
    """Gather each group of query rows. `weights` has one for each row of X."""
    setup, reads = statistics[0].setup, {statistic.reads for statistic in statistics}
    n, step = setup.x.n, block_rows(setup.x)
    if reads == {"map neighbors"}:
        step = max(step, TREE_ROWS)
    tasks = []
    for number, rows in enumerate(groups):
        pairs = (n if setup.sampled else n - rows) * ("pairs" in reads)
        costs = n * ("rows" in reads) + PAIR_COST * pairs + min(TREE_COST, n)
        tasks += [(number, task) for task in split_tasks(rows, step, costs) if len(rows)]
    totals: Totals = {statistic: [None] * len(groups) for statistic in statistics}
    advice = "A smaller sample takes less." if setup.sampled else ESTIMATE_INSTEAD
    results = run(
        _gather, [task for _, task in tasks], _Job(statistics, weights), n_jobs=setup.n_jobs, advice=advice
    )
    for (number, _), parts in zip(tasks, results, strict=True):
        for sums, part in zip(totals.values(), parts, strict=True):
            if sums[number] is None:
                sums[number] = part
            else:
                sums[number] += part
    return totals


def _gather(task: list[Array], job: _Job) -> list[Any]:
    setup = job.statistics[0].setup
    totals = {statistic: statistic.zero() for statistic in job.statistics}
    by_row = [statistic for statistic in totals if not isinstance(statistic, PairSums)]
    by_pair = [statistic for statistic in totals if isinstance(statistic, PairSums)]
    paired_maps = list(dict.fromkeys(statistic.y for statistic in by_pair))
    for rows in task:
        x = Block(setup.x, rows, setup.k, setup.remembered)
        weights = np.ones(len(rows)) if job.weights is None else job.weights[rows]
        for y, statistics in groupby(by_row, attrgetter("y")):
            view = View(x, Block(y, rows, setup.k, setup.remembered), setup, weights)
            for statistic in statistics:
                statistic.add(totals[statistic], view)
        for weight, (in_data, *in_maps) in _pairs(x, paired_maps, weights, setup):
            for sums in by_pair:
                sums.add_pairs(totals[sums], in_data, in_maps[paired_maps.index(sums.y)], weight)
    return list(totals.values())


def _pairs(x: Block, maps: list[Space], weights: Array, setup: Setup) -> Iterator[tuple[float, Any]]:
    """A weight, and the squared distances of the same pairs in X and in each map."""
    if not maps:
        return
    blocks = [x, *(Block(y, x.rows) for y in maps)]
    if setup.sampled:
        for row, weight in enumerate(weights):
            yield weight, [block.all_pairs(row) for block in blocks]
    else:
        for squared in zip(*(block.later_pairs() for block in blocks), strict=True):
            yield 1.0, squared
