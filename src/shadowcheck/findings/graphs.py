"""Neighbour graphs, which the detectors share."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from shadowcheck.findings.results import Check, Finding
from shadowcheck.measures import Space, nearest
from shadowcheck.measures.deferred import lazy
from shadowcheck.validation import Array

NEIGHBOURS = 15
HIGHEST_SHEET = 3  # 15 neighbours cannot tell four dimensions from many
EXPLAINED = 0.9


def gather(space: Space, first: Array, second: Array) -> Array:
    """`result[i, a, b]` is the distance between rows `first[i, a]` and `second[i, b]`."""
    result = np.empty((len(first), first.shape[1], second.shape[1]))
    # Each call has a fixed cost, so several i share one block and its diagonal is kept.
    step = max(1, int(64 / np.sqrt(first.shape[1] * second.shape[1])))
    for start in range(0, len(first), step):
        rows, columns = first[start : start + step], second[start : start + step]
        block = space.distances(rows.ravel(), columns.ravel()).reshape(rows.shape + columns.shape)
        result[start : start + step] = np.einsum("iaib->iab", block)
    return result


def paired(space: Space, first: Array, second: Array) -> Array:
    """The distance between rows `first[i]` and `second[i]`."""
    return gather(space, first[:, None], second[:, None]).ravel()


def links(neighbours: Array, keep: Array | bool = True) -> sparse.csr_array:
    """The directed graph from each row to those of its `neighbours` that `keep` marks."""
    rows, slots = np.nonzero(np.broadcast_to(keep, neighbours.shape))
    edges = np.ones(len(rows), dtype=bool), (rows, neighbours[rows, slots])
    return sparse.csr_array(edges, shape=(len(neighbours), len(neighbours)))


def pieces(graph: sparse.csr_array) -> Array:
    """For each row, the number of its connected component."""
    return connected_components(graph, directed=False)[1]


def choose_rows(n: int, most: int, rng: np.random.Generator) -> Array:
    """Every row, or a sorted random subsample where there are more than `most`."""
    return np.arange(n) if n <= most else np.sort(rng.choice(n, most, replace=False))


class Graph:
    """Each row's nearest neighbours in one space, and the distances to them."""

    def __init__(self, space: Space, n_jobs: int | None) -> None:
        self.space, self.n, self.n_jobs = space, space.n, n_jobs
        self.neighbours, self.lengths = nearest(space, min(NEIGHBOURS, space.n - 1), n_jobs=n_jobs)
        self.radius = self.lengths[:, -1] + space.width()

    def usual(self, values: Array) -> Array:
        """The median of `values` around each row, so that a stray row cannot set its own standard."""
        return np.median(values[self.neighbours], axis=1)

    @lazy
    def pieces(self) -> Array:
        return pieces(links(self.neighbours))

    @lazy
    def typical(self) -> Array:
        """Each row's median distance to the others, from about a hundred of them."""
        return np.median(self.space.distances(np.arange(self.n), self._spaced(100)), axis=1)

    def _spaced(self, most: int) -> Array:
        return np.arange(0, self.n, -(-self.n // most))

    @lazy
    def dimension(self) -> int:
        """How many directions hold most of the variance in a typical neighbourhood."""
        variances, _ = self.tangents(self._spaced(200))
        held = np.median(variances.cumsum(axis=1) / variances.sum(axis=1, keepdims=True), axis=0)
        return int(np.argmax(held >= EXPLAINED)) + 1

    @lazy
    def frames(self) -> tuple[Array, Array, Array]:
        """`tangents` of every row in the sheet's own directions, and the variance in the next one."""
        (variances, directions), count = self.tangents(np.arange(self.n)), self.dimension
        return variances[:, :count], directions[:, :, :count].copy(), variances[:, count]

    def tangents(self, rows: Array) -> tuple[Array, Array]:
        """Classical MDS of each row's neighbours, which needs no coordinates: variances and unit scores."""
        near = self.neighbours[rows]
        squares = (gather(self.space, near, near) / self.radius[rows, None, None]) ** 2
        centring = np.eye(near.shape[1]) - 1 / near.shape[1]
        values, vectors = np.linalg.eigh(centring @ squares @ centring / 2)
        return (-values).clip(min=np.finfo(float).tiny), vectors


class Sites(Graph):
    """The graph of some of X's rows, with duplicates merged, since they would crowd out all neighbours.

    Site i is row `rows[i]` of X, and row `examined[j]` lies at site `site_of[j]`.
    """

    def __init__(self, x: Space, examined: Array, n_jobs: int | None) -> None:
        self.examined, self.rows, self.site_of = examined, examined, np.arange(len(examined))
        self.sample = len(examined) if len(examined) < x.n else None
        while True:
            super().__init__(x.subset(self.rows), n_jobs)
            merged = pieces(links(self.neighbours, self.lengths <= x.width()))
            firsts = np.unique(merged, return_index=True)[1]
            self.distinct = len(firsts)
            if self.distinct in (1, self.n):
                break
            self.rows, self.site_of = self.rows[firsts], merged[self.site_of]

    def clear(self, code: str, reason: str) -> Check:
        return Check(
            code, "clear", f"{reason}, in a sample of {self.sample:,} rows" if self.sample else reason
        )

    def finding(self, code: str, marked: Array, message: str, advice: str) -> Finding:
        """A finding on the rows at the `marked` sites. `{rows}` in the message becomes their count."""
        rows = self.examined[marked[self.site_of]]
        count = f"{len(rows):,} of {len(self.examined):,} {'sampled ' if self.sample else ''}rows"
        extent = len(rows) / len(self.examined)
        return Finding(code, message.format(rows=count), advice, extent, rows, self.sample)
