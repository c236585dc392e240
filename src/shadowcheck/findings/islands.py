"""The islands of a map, the unconnected parts of X, and whether a gap between islands is in the data."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from shadowcheck.findings.graphs import (
    CLOSE,
    PROBES,
    NeighborGraph,
    adjacency,
    components,
    firsts,
    worst_first,
)
from shadowcheck.findings.margins import FEWEST_ROWS
from shadowcheck.validation import Array

VISIBLE = 0.02  # of the map's breadth: a narrower gap is only the grain of the map
# On a curve, one row in 2**k has a chance gap beside it that its k neighbours do not span.
ALONG_CURVE = FEWEST_ROWS - 1  # as many as the smallest island has
LINKED = 0.05  # of a patch's edges may lead to another
REAL_GAP, CUT = 0.15, 0.3  # a seam's ratio up to which a gap is in the data, and from which it is not
FEWEST_EDGES = 3  # make a seam


def find_islands(graph: NeighborGraph, points: Array) -> Array:
    """For each of a map's `points`, its island, from 0 for the largest, or -1."""
    if graph.n < FEWEST_ROWS:
        return np.full(len(points), -1)
    along_curve = replace(graph, k=ALONG_CURVE)
    close = along_curve if along_curve.dimension == 1 else replace(graph, k=CLOSE)
    edges = adjacency(close.neighbors, close.mutual) + _within_sight(graph, points[graph.rows])
    island = _numbered_by_size(components(edges), graph.order)
    # A row on a thin fringe is nobody's neighbour, but is still seen as part of the island.
    nearest = graph.neighbors[:, 0]
    fringe = (island < 0) & (graph.lengths[:, 0] <= graph.radius[nearest])
    island[fringe] = island[nearest[fringe]]
    of_rows, others = np.empty(len(points), np.intp), np.setdiff1d(np.arange(len(points)), graph.rows)
    of_rows[graph.rows] = island
    of_rows[others] = island[KDTree(points[graph.rows]).query(points[others], eps=1)[1]]
    return of_rows


def _within_sight(graph: NeighborGraph, points: Array) -> sparse.csr_array:
    """Joins nodes of dense regions that no visible gap parts, by way of one node in each cell of a grid."""
    gap = VISIBLE * graph.breadth
    dense = graph.order[graph.radius[graph.order] <= 2 * gap]
    if not len(dense):
        return sparse.csr_array((graph.n, graph.n), dtype=bool)
    cells = np.floor(points[dense] / (gap / 3))
    _, first, cell = np.unique(cells, return_index=True, return_inverse=True, axis=0)
    leaders = dense[first]
    tree = KDTree(points[leaders])
    lengths, near = tree.query(tree.data, 2 * graph.k, distance_upper_bound=gap)
    seeing, slots = np.nonzero(np.isfinite(lengths))
    starts, stops = np.r_[dense, leaders[seeing]], leaders[np.r_[cell.ravel(), near[seeing, slots]]]
    return sparse.csr_array((np.ones(len(starts), bool), (starts, stops)), shape=(graph.n, graph.n))


def _numbered_by_size(sets: Array, order: Array) -> Array:
    """Renumber from the largest set down, with -1 for those too small to judge. `order` settles ties."""
    _, first, inverse, sizes = np.unique(
        sets[order], return_index=True, return_inverse=True, return_counts=True
    )
    numbers = np.where(sizes >= FEWEST_ROWS, np.argsort(np.lexsort([first, -sizes])), -1)
    return numbers[inverse][np.argsort(order)]


def find_parts(graph: NeighborGraph) -> Array:
    """For each node, its part of the graph, or -1. Unlike components, parts survive a few stray edges."""
    part = _patches(graph)
    while True:
        seams = Seams(graph, part)
        dense = worst_first(seams.ratio * (seams.ratio >= CUT))
        if not len(dense):
            return part
        # The smaller of a pair joins only across its densest seam, or it could bridge two large parts.
        larger, smaller = seams.pairs[dense].T
        joined = np.where(part < 0, seams.count + graph.nodes, _join(smaller, larger, seams.count)[part])
        part = _numbered_by_size(joined, graph.order)


def _patches(graph: NeighborGraph) -> Array:
    """In each round, a patch joins the larger one that most of its edges lead to, until few lead to any."""
    k = graph.neighbors.shape[1]
    weights = np.tile(np.linspace(1.5, 0.5, k), graph.n)  # so that a lone node joins its nearest
    patch = np.argsort(graph.order)
    while True:
        sizes, starts, stops = np.bincount(patch), patch.repeat(k), patch[graph.neighbors.ravel()]
        leaving = (starts != stops) & (sizes[starts] <= sizes[stops])
        edges = weights[leaving], (starts[leaving], stops[leaving])
        flow = sparse.csr_array(edges, shape=(len(sizes), len(sizes))).tocoo()
        strong = worst_first(flow.data * (flow.data > LINKED * k * sizes[flow.row]))
        if not len(strong):
            return _numbered_by_size(patch, graph.order)
        patch = _join(flow.row[strong], flow.col[strong], len(sizes))[patch]


def _join(sources: Array, targets: Array, count: int) -> Array:
    """New numbers for `count` sets, once each of the `sources` has joined the first of its `targets`."""
    first, target = firsts(sources), np.arange(count)
    target[sources[first]] = targets[first]
    return components(adjacency(target[:, None]))


class Seams:
    """X's mutual neighbour edges that cross from one island to another, if `eligible`.

    `of_edges` has each edge's position in the `pairs` of islands, or -1. For each pair, the `ratio` compares
    the number of its edges with that across a parallel cut through the middle of either island. Near 1, the
    map has cut where the data is as dense as anywhere. Near 0, the gap is in the data.
    """

    def __init__(self, graph: NeighborGraph, island: Array, eligible: Array | bool = True) -> None:
        self.graph, self.island, self.count = graph, island, int(island.max()) + 1
        here, there = island[:, None], island[graph.neighbors]
        low, high = np.minimum(here, there), np.maximum(here, there)
        across = (low != high) & (low >= 0) & eligible & graph.mutual
        pairs, pair, sizes = np.unique(
            np.c_[low[across], high[across]], return_inverse=True, return_counts=True, axis=0
        )
        enough, pair = sizes >= FEWEST_EDGES, pair.ravel()
        self.pairs, self.of_edges = pairs[enough], np.full(across.shape, -1)
        self.of_edges[across] = np.where(enough, np.cumsum(enough) - 1, -1)[pair]

        # Each seam's edges in random order, so that the first few can give its direction.
        starts, stops, turn = np.nonzero(across)[0], graph.neighbors[across], np.argsort(graph.order)
        order = np.lexsort([turn[stops], turn[starts], pair])
        by_pair = np.split(np.c_[starts, stops][order], np.cumsum(sizes))
        self.ratio = np.array([self._ratio(by_pair[seam]) for seam in np.flatnonzero(enough)])

    def edges(self, chosen: Array) -> Array:
        """Marks the edges across the `chosen` pairs."""
        return np.append(chosen, False)[self.of_edges]

    def _ratio(self, edges: Array) -> float:
        some = edges[:PROBES]
        tails, heads = np.take_along_axis(some, np.argsort(self.island[some]), axis=1).T
        fewest = min(self._cut(island, tails, heads) for island in self.island[edges[0]])
        return len(edges) / max(fewest, 1)

    def _cut(self, island: int, tails: Array, heads: Array) -> int:
        """The edges across the middle of an island, where the cut is square to the mean of these edges."""
        graph, nodes = self.graph, np.flatnonzero(self.island == island)
        from_tails, from_heads = graph.space.distances(nodes, tails), graph.space.distances(nodes, heads)
        along = (from_tails**2 - from_heads**2).mean(axis=1)
        side = np.zeros(graph.n)
        side[nodes] = np.where(along > np.median(along), 1, -1)
        crossing = side[nodes, None] * side[graph.neighbors[nodes]] < 0
        return int((crossing & graph.mutual[nodes]).sum())
