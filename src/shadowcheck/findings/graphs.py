"""Neighbour graphs, which the detectors share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from shadowcheck.findings.results import Check, Finding
from shadowcheck.measures import Space, nearest
from shadowcheck.measures.deferred import lazy
from shadowcheck.validation import Array

NEIGHBORS = 15
CLOSE = 10  # those of them that count as right beside a row
PROBES = 256  # rows that stand for all, where a distance is to be compared with a typical one
HIGHEST_SHEET = 3  # 15 neighbours cannot tell four dimensions from many
EXPLAINED = 0.9  # of a neighbourhood's variance lies in its local dimensions
TINY = float(np.finfo(np.float32).tiny)  # keeps a length of zero out of a divisor


def adjacency(neighbors: Array, keep: Array | bool = True) -> sparse.csr_array:
    """The directed edges from each node to those of its `neighbors` that `keep` marks."""
    nodes, slots = np.nonzero(np.broadcast_to(keep, neighbors.shape))
    edges = np.ones(len(nodes), dtype=bool), (nodes, neighbors[nodes, slots])
    return sparse.csr_array(edges, shape=(len(neighbors), len(neighbors)))


def components(edges: sparse.csr_array) -> Array:
    """For each node, the number of its connected component."""
    return connected_components(edges, directed=False)[1]


def firsts(values: Array) -> Array:
    """Where each distinct value first occurs, from the least value up."""
    return np.unique(values, return_index=True)[1]


def worst_first(severity: Array) -> Array:
    """The positions of the values above zero, from the greatest down."""
    marked = np.flatnonzero(severity > 0)
    return marked[np.argsort(-1.0 * severity[marked], kind="stable")]


def worst_pairs(severity: Array) -> Array:
    """The same for a table: a line and a column for each value."""
    return np.column_stack(np.unravel_index(worst_first(severity.ravel()), severity.shape))


@dataclass(frozen=True, eq=False)
class NeighborGraph:
    """The `k` nearest neighbours among some rows, in X or in a map.

    Node i is row `rows[i]` of the input, and row i of `space`. `node_of` has the node that stands for each
    row of the input, or -1. `order` lists the nodes at random, in a way that no shuffle of the input changes.
    """

    space: Space
    rows: Array
    node_of: Array
    order: Array
    n_jobs: int | None
    k: int = NEIGHBORS

    @classmethod
    def among(cls, x: Space, shuffled: Array, n_jobs: int | None) -> "NeighborGraph":
        rows, node_of = np.sort(shuffled), np.full(x.n, -1)
        node_of[rows] = np.arange(len(rows))
        return cls(x.subset(rows), rows, node_of, node_of[shuffled], n_jobs)

    def without_duplicates(self) -> "NeighborGraph":
        """With one node for each set of rows that coincide, since they would crowd out all neighbours."""
        if self.n == 1:
            return self
        same = self.lengths <= self.space.tie_tolerance(rows=self.nodes[:, None])
        if not same.any():
            return self
        position = components(adjacency(self.neighbors, same))
        kept = np.sort(self.order[firsts(position[self.order])])
        stays, merged = np.isin(self.nodes, kept), np.argsort(position[kept])[position]

        # The search is repeated only where a neighbour has gone.
        space, k = self.space.subset(kept), min(self.k, len(kept) - 1)
        near, lengths = self.neighbors[kept, :k], self.lengths[kept, :k]
        stale, near = np.flatnonzero(~stays[near].all(axis=1)), merged[near]
        if len(stale):
            near[stale], lengths[stale] = nearest(space, k, stale, n_jobs=self.n_jobs)
        space.found_neighbors[:] = near, lengths

        node_of, order = np.append(merged, -1)[self.node_of], merged[self.order[stays[self.order]]]
        return NeighborGraph(space, self.rows[kept], node_of, order, self.n_jobs).without_duplicates()

    @property
    def n(self) -> int:
        return self.space.n

    @property
    def nodes(self) -> Array:
        return np.arange(self.n)

    @lazy
    def _nearest(self) -> tuple[Array, Array]:
        return nearest(self.space, min(self.k, self.n - 1), n_jobs=self.n_jobs)

    @property
    def neighbors(self) -> Array:
        return self._nearest[0]

    @property
    def lengths(self) -> Array:
        return self._nearest[1]

    @lazy
    def tie_tolerance(self) -> Array:
        return self.space.tie_tolerance(self.lengths[:, -1], self.nodes) + TINY

    @lazy
    def radius(self) -> Array:
        return self.lengths[:, -1] + self.tie_tolerance

    @lazy
    def mutual(self) -> Array:
        """Which of a node's neighbours have it among theirs."""
        return self.lengths <= self.radius[self.neighbors]

    @lazy
    def to_probes(self) -> Array:
        """Each node's distances to a sample of the nodes."""
        return self.space.distances(self.order[:PROBES]).T

    @lazy
    def among_probes(self) -> Array:
        return self.space.distances(self.order[:PROBES], self.order[:PROBES])

    @lazy
    def breadth(self) -> float:
        """The distance across the bulk of the rows."""
        return float(np.quantile(self.among_probes, 0.95))

    def usual(self, values: Array) -> Array:
        """The median of `values` around each node, so that a stray cannot set its own standard."""
        return np.median(values[self.neighbors], axis=1)

    def lengths_of(self, neighbors: Array) -> Array:
        """The lengths here of another graph's edges."""
        return self.space.paired(self.nodes[:, None], neighbors)

    def touching(self, marked: Array) -> Array:
        """Marks the edges that have a marked node at either end."""
        return marked[:, None] | marked[self.neighbors]

    def ends(self, edges: Array) -> Array:
        """How many of the marked edges end at each node."""
        return edges.sum(axis=1) + np.bincount(self.neighbors[edges], minlength=self.n)

    @lazy
    def dimension(self) -> int:
        """How many directions hold most of the variance in a typical neighbourhood."""
        variances, _ = self._local_mds(self.order[:PROBES])
        held = np.median(variances.cumsum(axis=1) / variances.sum(axis=1, keepdims=True), axis=0)
        return int(np.argmax(held >= EXPLAINED)) + 1

    @lazy
    def tangents(self) -> tuple[Array, Array, Array]:
        """Each neighbourhood's variances and unit scores in the local dimensions, and the next variance."""
        (variances, scores), count = self._local_mds(self.nodes), self.dimension
        return variances[:, :count], scores[:, :, :count].copy(), variances[:, count]

    def _local_mds(self, nodes: Array) -> tuple[Array, Array]:
        """Classical MDS of each node's neighbours, which needs no coordinates."""
        near, k = self.neighbors[nodes], self.neighbors.shape[1]
        first, second = np.triu_indices(k, 1)
        squares = np.zeros((len(nodes), k, k))
        between = self.space.paired(near[:, first], near[:, second]) / self.radius[nodes, None]
        squares[:, first, second] = squares[:, second, first] = between**2
        centring = np.eye(k) - 1 / k
        values, vectors = np.linalg.eigh(centring @ squares @ centring / 2)
        return (-values).clip(min=np.finfo(float).tiny), vectors

    @property
    def sample(self) -> int | None:
        """How many rows the nodes stand for, unless that is all."""
        count = int(np.count_nonzero(self.node_of >= 0))
        return count if count < len(self.node_of) else None

    def clear(self, code: str, reason: str) -> Check:
        where = f", in a sample of {self.sample:,} rows" if self.sample else ""
        return Check(code, "clear", reason + where, sample=self.sample)

    def finding(self, code: str, severity: Array, message: str, advice: str, **fields: Any) -> Finding:
        """A finding on the rows at nodes of some `severity`. `{rows}` in the message becomes their count."""
        rows = worst_first(np.append(severity, 0)[self.node_of])
        examined = self.sample or len(self.node_of)
        count = f"{len(rows):,} of {examined:,} {'sampled ' if self.sample else ''}rows"
        message = message.replace("{rows}", count, 1)
        return Finding(code, message, advice, len(rows) / examined, rows, self.sample, **fields)
