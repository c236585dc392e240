"""How well each row is placed: whether its neighbours in one space are near it in the other."""

import numpy as np

from shadowcheck.findings.graphs import CLOSE, Graph
from shadowcheck.measures.deferred import lazy
from shadowcheck.validation import Array

FAR = 0.1  # of the rows lie between a misplaced row and its neighbours, in both spaces
GATHERED = 4  # its true neighbours are this many times as far from it, in the map, as from each other
SCRAMBLED = 0.35  # where as many lie between for a typical row, no row has a place; a shuffle gives 0.4


class Placement:
    """Compares the two graphs of the same rows.

    `intrusion` is the share of all rows that, in X, are nearer to a row than its neighbours in the map are,
    beyond its own neighbours. `extrusion` is the converse. Both are 0 for a copy.
    """

    def __init__(self, data: Graph, drawn: Graph) -> None:
        self.data, self.drawn = data, drawn

    @lazy
    def intrusion(self) -> Array:
        return _passed_over(self.data, self.drawn)

    @lazy
    def extrusion(self) -> Array:
        return _passed_over(self.drawn, self.data)

    @lazy
    def severity(self) -> Array:
        """From 1 up for a misplaced row."""
        both = np.minimum(self.intrusion, self.extrusion)
        if np.median(both) > SCRAMBLED:
            return both / FAR
        # Where a map is merely crowded, all rows have strangers beside them, and none has a better place.
        crowding = np.quantile(self.intrusion[self.drawn.neighbours], 0.25, axis=1)
        severity = np.minimum(self.intrusion - crowding, self.extrusion) / FAR
        rows = np.flatnonzero(severity > 0.5)
        if not len(rows):
            return severity
        near, space = self.data.neighbours[rows, :CLOSE], self.drawn.space
        first, second = np.triu_indices(near.shape[1], 1)
        among = np.quantile(space.paired(near[:, first], near[:, second]), 0.25, axis=1)
        away = np.quantile(space.paired(rows[:, None], near), 0.25, axis=1)
        gathered = away / (GATHERED * among + self.drawn.width[rows])
        severity[rows] = np.minimum(severity[rows], gathered**2)
        return severity

    @lazy
    def suspect(self) -> Array:
        """Rows that may well be misplaced. Their long edges are no sign of a tear or a fold."""
        return self.severity > 0.5


def _passed_over(here: Graph, there: Graph) -> Array:
    """The share of rows that lie, here, between each row's own neighbours and those that it has there."""
    own = np.median(here.lengths[:, :CLOSE], axis=1) + here.width
    theirs = np.median(here.lengths_of(there.neighbours[:, :CLOSE]), axis=1) - here.width
    return ((here.to_probes > own[:, None]) & (here.to_probes < theirs[:, None])).mean(axis=1)
