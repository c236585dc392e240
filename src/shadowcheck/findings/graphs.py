"""Neighbour graphs, which the detectors share."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from shadowcheck.findings.results import Check, Finding
from shadowcheck.measures import Space, nearest
from shadowcheck.measures.deferred import lazy
from shadowcheck.validation import Array

NEIGHBOURS = 15
CLOSE = 10  # those of them that count as right beside a row
PROBES = 256  # rows that stand for all, where a distance is to be compared with a typical one
HIGHEST_SHEET = 3  # 15 neighbours cannot tell four dimensions from many
EXPLAINED = 0.9
TINY = float(np.finfo(np.float32).tiny)  # keeps a length of zero out of a divisor


def links(neighbours: Array, keep: Array | bool = True) -> sparse.csr_array:
    """The directed graph from each row to those of its `neighbours` that `keep` marks."""
    rows, slots = np.nonzero(np.broadcast_to(keep, neighbours.shape))
    edges = np.ones(len(rows), dtype=bool), (rows, neighbours[rows, slots])
    return sparse.csr_array(edges, shape=(len(neighbours), len(neighbours)))


def touches(neighbours: Array, marked: Array) -> Array:
    """Marks the edges that have a marked row at either end."""
    return marked[:, None] | marked[neighbours]


def pieces(graph: sparse.csr_array) -> Array:
    """For each row, the number of its connected component."""
    return connected_components(graph, directed=False)[1]


def numbered_by_size(parts: Array, order: Array, fewest: float) -> Array:
    """Renumber from the largest part down, with -1 for those under `fewest` rows. `order` settles ties."""
    _, firsts, part, sizes = np.unique(parts[order], True, True, True)
    numbers = np.argsort(np.lexsort([firsts, -sizes]))
    result = np.empty(len(parts), np.intp)
    result[order] = np.where(sizes >= fewest, numbers, -1)[part]
    return result


class Graph:
    """Each row's nearest neighbours in one space, and the distances to them.

    `order` lists the rows at random, in a way that a shuffle of the input does not change.
    """

    def __init__(self, space: Space, order: Array, n_jobs: int | None) -> None:
        self.space, self.n, self.order, self.n_jobs = space, space.n, order, n_jobs
        self.rows = np.arange(space.n)
        self.neighbours, self.lengths = nearest(space, min(NEIGHBOURS, space.n - 1), n_jobs=n_jobs)

    @lazy
    def width(self) -> Array:
        """The tie width around each row."""
        return self.space.width(self.lengths[:, -1], self.rows) + TINY

    @lazy
    def radius(self) -> Array:
        return self.lengths[:, -1] + self.width

    @lazy
    def mutual(self) -> Array:
        """Which of a row's neighbours have it among theirs."""
        return self.lengths <= self.radius[self.neighbours]

    @lazy
    def to_probes(self) -> Array:
        """Each row's distances to a sample of the rows."""
        return self.space.distances(self.order[:PROBES]).T

    @lazy
    def breadth(self) -> float:
        """The distance across the bulk of the rows."""
        return float(np.quantile(self.space.distances(self.order[:PROBES], self.order[:PROBES]), 0.95))

    def usual(self, values: Array) -> Array:
        """The median of `values` around each row, so that a stray row cannot set its own standard."""
        return np.median(values[self.neighbours], axis=1)

    def lengths_of(self, neighbours: Array) -> Array:
        """The lengths here of another graph's edges."""
        return self.space.paired(self.rows[:, None], neighbours)

    @lazy
    def dimension(self) -> int:
        """How many directions hold most of the variance in a typical neighbourhood."""
        variances, _ = self.tangents(self.order[:PROBES])
        held = np.median(variances.cumsum(axis=1) / variances.sum(axis=1, keepdims=True), axis=0)
        return int(np.argmax(held >= EXPLAINED)) + 1

    @lazy
    def frames(self) -> tuple[Array, Array, Array]:
        """`tangents` of every row in the sheet's own directions, and the variance in the next one."""
        (variances, directions), count = self.tangents(self.rows), self.dimension
        return variances[:, :count], directions[:, :, :count].copy(), variances[:, count]

    def tangents(self, rows: Array) -> tuple[Array, Array]:
        """Classical MDS of each row's neighbours, which needs no coordinates: variances and unit scores."""
        near, count = self.neighbours[rows], self.neighbours.shape[1]
        first, second = np.triu_indices(count, 1)
        squares = np.zeros((len(rows), count, count))
        between = self.space.paired(near[:, first], near[:, second]) / self.radius[rows, None]
        squares[:, first, second] = squares[:, second, first] = between**2
        centring = np.eye(count) - 1 / count
        values, vectors = np.linalg.eigh(centring @ squares @ centring / 2)
        return (-values).clip(min=np.finfo(float).tiny), vectors


class Sites(Graph):
    """The graph of some of X's rows, with duplicates merged, since they would crowd out all neighbours.

    `chosen` lists those rows in random order, and `examined` in X's. Site i is row `origins[i]` of X, and
    row `examined[j]` lies at site `site_of[j]`. `unmerged` is the graph of all the examined rows.
    """

    def __init__(self, x: Space, chosen: Array, n_jobs: int | None) -> None:
        self.examined = self.origins = np.sort(chosen)
        self.sample = len(chosen) if len(chosen) < x.n else None
        space, order = x.subset(self.examined), np.searchsorted(self.examined, chosen)
        self.unmerged = Graph(space, order, n_jobs)
        self.site_of = np.arange(len(chosen))
        super().__init__(space, order, n_jobs)
        while self._merge_duplicates():
            pass

    def _merge_duplicates(self) -> bool:
        """Keep one row of each set that coincides, and search again only where a neighbour has gone."""
        same = self.lengths <= self.space.width(rows=self.rows[:, None])
        merged = pieces(links(self.neighbours, same))
        kept = np.sort(self.order[np.unique(merged[self.order], return_index=True)[1]])
        self.distinct = len(kept)
        if self.distinct in (1, self.n):
            return False
        site = np.argsort(merged[kept])[merged]
        stays = np.isin(self.rows, kept)
        space, count = self.space.subset(kept), min(NEIGHBOURS, len(kept) - 1)
        near, lengths = self.neighbours[kept, :count], self.lengths[kept, :count]
        stale, near = np.flatnonzero(~stays[near].all(axis=1)), site[near]
        if len(stale):
            near[stale], lengths[stale] = nearest(space, count, stale, n_jobs=self.n_jobs)
        space.known[:] = near, lengths
        self.origins, self.site_of = self.origins[kept], site[self.site_of]
        super().__init__(space, site[self.order[stays[self.order]]], self.n_jobs)
        return True

    def of_rows(self, values: Array) -> Array:
        """Values of the examined rows, as values of the sites."""
        return values[np.searchsorted(self.examined, self.origins)]

    def count(self, rows: int) -> str:
        return f"{rows:,} of {len(self.examined):,} {'sampled ' if self.sample else ''}rows"

    def clear(self, code: str, reason: str) -> Check:
        where = f", in a sample of {self.sample:,} rows" if self.sample else ""
        return Check(code, "clear", reason + where, sample=self.sample)

    def finding(self, code: str, severity: Array, message: str, advice: str) -> Finding:
        """A finding on the rows at sites of some `severity`. `{rows}` in the message becomes their count."""
        return self.finding_on_rows(code, severity[self.site_of], message, advice)

    def finding_on_rows(self, code: str, severity: Array, message: str, advice: str) -> Finding:
        """The same, with a severity for each examined row."""
        rows = self.examined[worst_first(severity)]
        message = message.replace("{rows}", self.count(len(rows)), 1)
        return Finding(code, message, advice, len(rows) / len(self.examined), rows, self.sample)


def worst_first(severity: Array) -> Array:
    """The positions of the values above zero, from the greatest down."""
    return np.argsort(-1.0 * severity, kind="stable")[: np.count_nonzero(severity > 0)]
