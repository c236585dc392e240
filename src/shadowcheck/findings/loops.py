"""The large loops of a neighbour graph, by persistent homology.

Lengths are measured along each space's neighbour graph, in neighbourhood radii, so that bending and
uneven stretch do not matter. A loop's size is the scale at which the Rips complex fills it: a third of
its circumference.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import squareform

from shadowcheck.findings.graphs import NeighborGraph, components, firsts
from shadowcheck.measures.deferred import lazy
from shadowcheck.validation import Array

LANDMARKS = 300
COVER = 0.7  # the path length within which every node has a landmark, unless they run out
MOST_LOOPS = 4
CURVE_NEIGHBORS = 24


class Loops:
    """The loops of one neighbour graph that are larger than `smallest`.

    One counts as missing from the other space if it is filled there at `filled` times its own size.
    """

    def __init__(self, graph: NeighborGraph, *, dimension: int, smallest: float, filled: float) -> None:
        self.graph, self.smallest, self.filled = graph, smallest, filled
        # A random gap breaks a curve long before it punctures a sheet.
        wide = replace(graph, k=min(CURVE_NEIGHBORS, graph.n // 8)) if dimension == 1 else graph
        # One-sided edges jump between the layers of a sheet, but without them a solid is a sponge.
        kept = wide.mutual | (dimension > 2)
        near, usual = wide.neighbors, graph.usual(wide.radius)
        jitter = np.random.default_rng(0).uniform(1e-7, 1e-6, near.shape)  # no two paths tie, even on a grid
        weights = 2 * wide.lengths / (usual[:, None] + usual[near]) + jitter[np.argsort(graph.order)]
        edges = sparse.csr_array((weights[kept], (np.nonzero(kept)[0], near[kept])), (graph.n, graph.n))
        self.edges = edges.maximum(edges.T)

    @lazy
    def landmarks(self) -> tuple[Array, Array]:
        """Rows spread evenly by farthest-point sampling, and the path lengths between them."""
        chosen: list[int] = []
        paths, gaps = [], np.full(self.graph.n, np.inf)
        gaps[np.diff(self.edges.indptr) < 2] = 0
        while len(chosen) < LANDMARKS and gaps.max() > COVER:
            chosen.append(int(self.graph.order[gaps[self.graph.order].argmax()]))
            paths.append(dijkstra(self.edges, indices=chosen[-1]))
            gaps = np.minimum(gaps, paths[-1])
        between = np.reshape(paths, (-1, self.graph.n))[:, chosen]
        return np.array(chosen, int), np.minimum(between, between.T)

    @lazy
    def large(self) -> list[tuple[float, Array]]:
        """Each large loop's size, and its steps as pairs of rows."""
        bars = _bars(self.landmarks[1], np.finfo(float).max)
        sizes = np.sort([death for birth, death in bars if death > max(self.smallest, 1.5 * birth)])[::-1]
        loops = [(size, np.array(list(self._walk(size)))) for size in sizes[:MOST_LOOPS]]
        return [(size, steps) for size, steps in loops if len(steps)]

    def _walk(self, size: float) -> Iterator[tuple[int, int]]:
        """The edge that fills a loop joins two landmarks whose common neighbours lie on both its sides."""
        rows, paths = self.landmarks
        chord = np.argwhere(paths == size)[0]
        common = np.flatnonzero((paths[chord] < size).all(axis=0))
        common = common[np.argsort(paths[chord][:, common].sum(axis=0))]
        sides = components(sparse.csr_array(paths[np.ix_(common, common)] < size))
        waypoints = rows[common[firsts(sides)]]
        previous = dijkstra(self.edges, indices=rows[chord], return_predecessors=True)[1]
        for towards, row in product(previous, waypoints):
            while towards[row] >= 0:
                yield row, towards[row]
                row = towards[row]

    def fills(self, steps: Array, scale: float) -> bool:
        """Whether a loop of the other space can be pulled shut here, at this scale."""
        on_loop, local = np.unique(steps, return_inverse=True)
        rows = np.r_[on_loop, np.setdiff1d(self.landmarks[0], on_loop)]
        paths = dijkstra(self.edges, indices=rows, limit=scale)[:, rows]
        paths[local[:, 0], local[:, 1]] = paths[local[:, 1], local[:, 0]] = 0
        return not any(birth == 0 and death > scale for birth, death in _bars(paths, scale))


def _bars(paths: Array, limit: float) -> Array:
    """The scales at which each loop of the Rips complex appears and is filled, looking up to `limit`."""
    from ripser import ripser  # it loads scikit-learn, which only sheets then pay for

    if len(paths) < 4:
        return np.empty((0, 2))
    # Ripser works in float32, where lengths would tie. Their ranks give the same complex, and are exact.
    lengths, ranks = np.unique(paths[np.triu_indices(len(paths), 1)], return_inverse=True)
    last = np.searchsorted(lengths, limit, "right") - 1
    bars = ripser(squareform(ranks), maxdim=1, thresh=float(last), distance_matrix=True)["dgms"][1]
    return np.append(lengths, np.inf)[np.minimum(bars, len(lengths)).astype(int)]
