"""How well each row is placed: whether its neighbours in one space are near it in the other."""

import numpy as np

from shadowcheck.findings.graphs import CLOSE, PROBES, NeighborGraph
from shadowcheck.validation import Array

FAR = 0.1  # of the rows lie between a row and strangers
GATHERED = 4  # its true neighbours are this many times as far from it, in the map, as from each other
SCRAMBLED = 0.35  # where as many lie between for a typical row, no row has a place; a shuffle gives 0.4


class Placement:
    """Compares the two graphs of the same rows.

    `intrusion` is the share of the probes that, in X, are nearer to a row than its neighbours in the map are,
    beyond its own neighbours. `severity` is over 1 for a misplaced row. A `suspect` one gets half way there.
    """

    def __init__(self, data: NeighborGraph, drawn: NeighborGraph) -> None:
        self.data, self.drawn = data, drawn
        self._passed = _passed_over(data, drawn)
        self.intrusion = _share_between(data.to_probes, self._passed)
        self.severity = self._severity(extrusion=_share_between(drawn.to_probes, _passed_over(drawn, data)))
        self.suspect = self.severity > 0.5

    def exact_intrusion(self, nodes: Array) -> Array:
        """For a few nodes, the share of all rows. The probes' errors are alike for a whole cluster."""
        blocks = np.array_split(nodes, len(nodes) // PROBES + 1)
        shares = [_share_between(self.data.space.distances(block), self._passed[block]) for block in blocks]
        return np.concatenate(shares)

    def _severity(self, extrusion: Array) -> Array:
        both = np.minimum(self.intrusion, extrusion)
        if np.median(both) > SCRAMBLED:
            return both / FAR
        # Where a map is merely crowded, all rows have strangers beside them, and none has a better place.
        crowding = np.quantile(self.intrusion[self.drawn.neighbors], 0.25, axis=1)
        severity = np.minimum(self.intrusion - crowding, extrusion) / FAR
        nodes = np.flatnonzero(severity > 0.5)
        if len(nodes):
            severity[nodes] = np.minimum(severity[nodes], self._gathered(nodes) ** 2)
        return severity

    def _gathered(self, nodes: Array) -> Array:
        """Over 1 for the nodes whose true neighbours are drawn together, and far away."""
        near, space = self.data.neighbors[nodes, :CLOSE], self.drawn.space
        first, second = np.triu_indices(near.shape[1], 1)
        among = np.quantile(space.paired(near[:, first], near[:, second]), 0.25, axis=1)
        away = np.quantile(space.paired(nodes[:, None], near), 0.25, axis=1)
        return away / (GATHERED * among + self.drawn.tie_tolerance[nodes])


def _passed_over(here: NeighborGraph, there: NeighborGraph) -> Array:
    """For each node, the distances here to its own neighbours, and to those that it has there."""
    own = np.median(here.lengths[:, :CLOSE], axis=1) + here.tie_tolerance
    theirs = np.median(here.lengths_of(there.neighbors[:, :CLOSE]), axis=1) - here.tie_tolerance
    return np.c_[own, theirs]


def _share_between(distances: Array, limits: Array) -> Array:
    return ((distances > limits[:, :1]) & (distances < limits[:, 1:])).mean(axis=1)
