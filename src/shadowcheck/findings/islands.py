"""The islands of a map, the unconnected parts of X, and whether a gap between islands is in the data."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from shadowcheck.findings.graphs import NEIGHBOURS, Graph, links, numbered_by_size, pieces, worst_first
from shadowcheck.findings.groups import FEWEST_ROWS
from shadowcheck.validation import Array

VISIBLE = 0.02  # of the map's breadth: a narrower gap is only the grain of the picture
LINKED = 0.05  # of a patch's edges may lead to another
REAL_GAP, CUT = 0.15, 0.3  # a seam's ratio up to which a gap is in the data, and from which it is not
FEWEST_EDGES = 3
MOST_ENDS = 200  # crossing edges that give the direction of a seam


def find_islands(graph: Graph, points: Array, rows: Array) -> Array:
    """For each of the `points`, its island, from 0 for the largest, or -1. The graph holds the `rows`."""
    drawn = points[rows]
    joined = links(graph.neighbours, graph.mutual)
    if graph.breadth > 0:
        joined = joined + _within_sight(graph, drawn, VISIBLE * graph.breadth)
    island = numbered_by_size(pieces(joined), graph.order, FEWEST_ROWS)
    # A row on a thin fringe is nobody's neighbour, but is still seen as part of the island.
    fringe = (island < 0) & (graph.lengths[:, 0] <= graph.radius[graph.neighbours[:, 0]])
    island[fringe] = island[graph.neighbours[fringe, 0]]
    result, unseen = np.empty(len(points), np.intp), np.setdiff1d(np.arange(len(points)), rows)
    result[rows] = island
    result[unseen] = island[KDTree(drawn).query(points[unseen], eps=1)[1]]
    return result


def _within_sight(graph: Graph, points: Array, gap: float) -> sparse.csr_array:
    """Links rows of dense regions that are under `gap` apart, by way of one row in each cell of a grid."""
    dense = graph.order[graph.radius[graph.order] <= 2 * gap]
    if not len(dense):
        return sparse.csr_array((graph.n, graph.n), dtype=bool)
    _, firsts, cell = np.unique(np.floor(points[dense] / (gap / 3)), True, True, axis=0)
    leaders = dense[firsts]
    tree = KDTree(points[leaders])
    lengths, near = tree.query(tree.data, 2 * NEIGHBOURS, distance_upper_bound=gap)
    starts, slots = np.nonzero(np.isfinite(lengths))
    edges = np.r_[dense, leaders[starts]], np.r_[leaders[cell.ravel()], leaders[near[starts, slots]]]
    return sparse.csr_array((np.ones(len(edges[0]), bool), edges), shape=(graph.n, graph.n))


def find_parts(graph: Graph) -> Array:
    """For each row, its part of the graph, or -1. Unlike components, parts survive a few stray edges."""
    part = _patches(graph)
    while True:
        seams = Seams(graph, part)
        dense = worst_first(seams.ratio * (seams.ratio >= CUT))
        if not len(dense):
            return part
        # The smaller of a pair joins only across its densest seam, or it could bridge two large parts.
        larger, smaller = seams.pairs[dense].T
        joined = np.where(part < 0, seams.count + graph.rows, _join(smaller, larger, seams.count)[part])
        part = numbered_by_size(joined, graph.order, FEWEST_ROWS)


def _patches(graph: Graph) -> Array:
    """In each round, a patch joins the larger one that most of its edges lead to, until few lead to any."""
    count = graph.neighbours.shape[1]
    starts, stops = graph.rows.repeat(count), graph.neighbours.ravel()
    weights = np.tile(np.linspace(1.5, 0.5, count), graph.n)  # so that a lone row joins its nearest
    patch = np.argsort(graph.order)
    while True:
        sizes = np.bincount(patch)
        leaving = (patch[starts] != patch[stops]) & (sizes[patch[starts]] <= sizes[patch[stops]])
        edges = weights[leaving], (patch[starts[leaving]], patch[stops[leaving]])
        flow = sparse.csr_array(edges, shape=(len(sizes),) * 2).tocoo()
        strong = worst_first(flow.data * (flow.data > LINKED * count * sizes[flow.row]))
        if not len(strong):
            return numbered_by_size(patch, graph.order, FEWEST_ROWS)
        patch = _join(flow.row[strong], flow.col[strong], len(sizes))[patch]


def _join(sources: Array, targets: Array, count: int) -> Array:
    """New numbers for `count` sets, once each of the `sources` has joined the first of its `targets`."""
    firsts, target = np.unique(sources, return_index=True)[1], np.arange(count)
    target[sources[firsts]] = targets[firsts]
    return pieces(links(target[:, None]))


class Seams:
    """X's mutual neighbour edges that cross from one island to another, if `eligible`.

    `across` marks them among X's graph. For each of the `pairs` of islands, the `ratio` compares their
    number with that across a parallel cut through the middle of either island. Near 1, the map has
    cut where the data is as dense as anywhere. Near 0, the gap is in the data.
    """

    def __init__(self, data: Graph, island: Array, eligible: Array | bool = True) -> None:
        self.data, self.island, self.count = data, island, int(island.max()) + 1
        here, there = np.broadcast_arrays(self.island[:, None], self.island[data.neighbours])
        self.across = (here != there) & (here >= 0) & (there >= 0) & eligible & data.mutual
        self.pair_of = np.minimum(here, there) * self.count + np.maximum(here, there)
        starts, stops = np.nonzero(self.across)[0], data.neighbours[self.across]
        keys, by_pair = self.pair_of[self.across], np.argsort(self.pair_of[self.across], kind="stable")
        found, firsts, counts = np.unique(keys[by_pair], return_index=True, return_counts=True)
        enough = counts >= FEWEST_EDGES
        self.keys, self.pairs = found[enough], np.c_[np.divmod(found[enough], max(self.count, 1))]
        self._rank = np.argsort(data.order)
        edges = (
            by_pair[first : first + count]
            for first, count in zip(firsts[enough], counts[enough], strict=True)
        )
        self.ratio = np.array([self._ratio(starts[at], stops[at]) for at in edges])

    def edges(self, chosen: Array) -> Array:
        """Marks the edges across the `chosen` pairs."""
        return self.across & np.isin(self.pair_of, self.keys[chosen])

    def _ratio(self, starts: Array, stops: Array) -> float:
        low, high = np.sort(self.island[[starts[0], stops[0]]])
        forward = self.island[starts] == low
        some = np.lexsort([self._rank[stops], self._rank[starts]])[:MOST_ENDS]
        ends = np.where(forward, starts, stops)[some], np.where(forward, stops, starts)[some]
        return float(len(starts) / max(min(self._cut(low, *ends), self._cut(high, *ends)), 1))

    def _cut(self, island: int, tails: Array, heads: Array) -> int:
        """The edges across the middle of an island, where the cut is square to the mean of these edges."""
        rows = np.flatnonzero(self.island == island)
        from_tails, from_heads = (self.data.space.distances(rows, ends) ** 2 for ends in (tails, heads))
        along = (from_tails - from_heads).mean(axis=1)
        side = np.zeros(self.data.n)
        side[rows] = np.where(along > np.median(along), 1, -1)
        return int(((side[rows, None] * side[self.data.neighbours[rows]] < 0) & self.data.mutual[rows]).sum())
