"""The islands of a map, the unconnected parts of X, and whether a gap between islands is in the data."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from shadowcheck.findings.graphs import NEIGHBOURS, Graph, links, numbered_by_size, pieces
from shadowcheck.findings.groups import FEWEST_ROWS
from shadowcheck.validation import Array

VISIBLE = 0.02  # of the map's breadth: a narrower gap is only the grain of the picture
LINKED = 0.02  # of a part's edges may lead to another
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
    """For each row, its part of the graph, or -1. Hardly any edges lead from one part to another.

    In each round, a part joins the one that most of its edges lead to. Unlike connected components,
    this is not undone by a few stray edges.
    """
    count = graph.neighbours.shape[1]
    starts, stops = graph.rows.repeat(count), graph.neighbours.ravel()
    weights = np.tile(np.linspace(1.5, 0.5, count), graph.n)  # so that a lone row joins its nearest
    part = np.argsort(graph.order)
    while True:
        sizes, leaving = np.bincount(part), part[starts] != part[stops]
        edges = weights[leaving], (part[starts[leaving]], part[stops[leaving]])
        flow = sparse.csr_array(edges, shape=(len(sizes),) * 2)
        joins = flow.max(axis=1).toarray().ravel() > LINKED * count * sizes
        if not joins.any():
            return numbered_by_size(part, graph.order, FEWEST_ROWS)
        part = pieces(links(flow.argmax(axis=1).reshape(-1, 1), joins[:, None]))[part]


class Seams:
    """X's neighbour edges that cross from one island of a map to another.

    `across` marks them among X's graph. For each of the `pairs` of islands, the `ratio` compares their
    number with that across a parallel cut through the middle of either island. Near 1, the map has
    cut where the data is as dense as anywhere. Near 0, the gap is in the data.
    """

    def __init__(self, data: Graph, drawn: Graph, island: Array, in_place: Array) -> None:
        self.data, self.island, self.count = data, np.where(in_place, island, -1), int(island.max()) + 1
        here, there = np.broadcast_arrays(self.island[:, None], self.island[data.neighbours])
        pulled = drawn.lengths_of(data.neighbours) > 1.5 * drawn.radius[:, None]
        self.across = (here != there) & (here >= 0) & (there >= 0) & pulled & data.mutual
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
