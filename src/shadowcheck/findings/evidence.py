"""What the detectors look at: the work on X, done once, and the work on each map of it.

Everything is lazy, so that a single detector pays only for what it needs.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from shadowcheck.findings.columns import MOST_AXES, Columns
from shadowcheck.findings.graphs import HIGHEST_SHEET, NeighborGraph
from shadowcheck.findings.groups import Groups, GroupStatistics
from shadowcheck.findings.islands import Seams, find_islands, find_parts
from shadowcheck.findings.loops import Loops
from shadowcheck.findings.margins import NOTICEABLE
from shadowcheck.findings.placement import Placement
from shadowcheck.measures import Space, sizes
from shadowcheck.measures.dataset import Dataset
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.sampling import canonical_order
from shadowcheck.validation import Array, as_dense, check_size

RESOLUTION = 1e-9  # of the typical distance: about what iterative eigensolvers leave
LINEAR = 1e-4  # of the map's variance may be left by a linear fit, which allows for rounded files
TOO_WIDE = f"decomposing over {MOST_AXES:,} columns would take too long"


class DataEvidence:
    """X, with everything that does not depend on the map.

    `canonical` and `shuffled` list the rows in ways that their order in the input does not change, and every
    subsample is a start of `shuffled`. `examined` is the graph of a large one, or with `exact` of all rows.
    """

    def __init__(self, dataset: Dataset, *, rng: Any, n_jobs: int | None, exact: bool = False) -> None:
        self.dataset, self.x = dataset, dataset.x
        self.seed = int(np.random.default_rng(rng).integers(2**32))
        self.canonical = canonical_order(self.x, dataset.ys.values(), dataset.labels)
        self.shuffled = np.random.default_rng(self.seed).permutation(self.canonical)
        self.examined = NeighborGraph.among(
            self.x, self.shuffled[: None if exact else sizes.AUDIT_ALL_ROWS], n_jobs
        )

    @lazy
    def distinct(self) -> NeighborGraph:
        return self.examined.without_duplicates()

    @lazy
    def coarse(self) -> NeighborGraph:
        if self.examined.n <= sizes.COARSE_ROWS:
            return self.distinct
        rows = self.shuffled[: sizes.COARSE_ROWS]
        return NeighborGraph.among(self.x, rows, self.examined.n_jobs).without_duplicates()

    @lazy
    def columns(self) -> Columns | None:
        if self.x.metric == "precomputed":
            return None
        return Columns(self.x.data, self.shuffled, self.dataset.columns)

    @lazy
    def classes(self) -> GroupStatistics | None:
        """The labelled groups, as they are in X."""
        if self.dataset.labels is None:
            return None
        groups = Groups(self.dataset.labels, self.dataset.classes, self.shuffled, labelled=True)
        return GroupStatistics(groups, self.x, self.examined)

    @lazy
    def parts(self) -> Array:
        """For each distinct row, the number of its part of X, or -1."""
        return find_parts(self.distinct)

    @lazy
    def loops(self) -> Loops:
        return Loops(self.coarse, dimension=self.coarse.dimension, smallest=3.3, filled=0.65)


class MapEvidence:
    """One embedding of `data`. `points` are a copy, since the caller may change Y later."""

    def __init__(self, data: DataEvidence, y: Space) -> None:
        check_size(y.data.shape, y.name)
        self.data, self.y, self.points = data, y, np.array(as_dense(y.data), dtype=np.float64)
        self.dimension = self.points.shape[1]
        self._graphs: dict[NeighborGraph, NeighborGraph] = {}

    def drawn(self, graph: NeighborGraph) -> NeighborGraph:
        """The map's own graph of the same nodes."""
        if graph not in self._graphs:
            self._graphs[graph] = replace(graph, space=self.y.subset(graph.rows))
        return self._graphs[graph]

    @lazy
    def examined(self) -> NeighborGraph:
        return self.drawn(self.data.examined)

    @lazy
    def sheet(self) -> NeighborGraph | None:
        """X's finest graph that the map could lay flat. The coarse one sees past noise."""
        most = min(self.dimension, HIGHEST_SHEET)
        if self.data.distinct.dimension <= most:
            return self.data.distinct
        return self.data.coarse if self.data.coarse.dimension <= most else None

    @lazy
    def coordinates(self) -> Array:
        """Positions in the units of `y.distances`, where squares cannot overflow."""
        scaled = self.points / self.y.unit
        return scaled - scaled[self.data.shuffled[0]]

    @lazy
    def resolutions(self) -> Array:
        """For each row, how near to it others count as being at its position."""
        typical = np.median(self.examined.among_probes)
        return np.maximum(self.y.tie_tolerance(rows=np.arange(self.y.n)), RESOLUTION * typical)

    @lazy
    def why_not_linear(self) -> str:
        """Empty if the map is a linear function of X's columns, in rows enough for that to tell."""
        columns = self.data.columns
        if columns is None:
            return "X is given as distances, which have no axes"
        if not columns.solvable:
            return TOO_WIDE
        if 2 * columns.axes > (rows := len(columns.rows)):
            return f"with rank {columns.axes} and only {rows} rows, almost any map is close to linear"
        if columns.unexplained(self.coordinates, columns.axes) > LINEAR:
            return "the map is not a linear projection of X"
        return ""

    @property
    def is_linear(self) -> bool:
        return not self.why_not_linear

    @lazy
    def placement(self) -> Placement:
        return Placement(self.data.examined, self.examined)

    def of_strays(self, graph: NeighborGraph) -> Array:
        """Marks the nodes that may well be misplaced. Their long edges are no sign of a tear or a fold."""
        return self.placement.suspect[self.examined.node_of[graph.rows]]

    def pulled_apart(self, source: NeighborGraph, target: NeighborGraph) -> Array:
        """Marks the edges of one space that are too long for neighbours in the other."""
        long = target.lengths_of(source.neighbors) > NOTICEABLE * target.radius[:, None]
        return long & ~source.touching(self.of_strays(source))

    @lazy
    def islands(self) -> Array:
        """For every row, the number of its island, or -1."""
        return find_islands(self.drawn(self.data.distinct), self.coordinates)

    @lazy
    def seams(self) -> Seams:
        graph = self.data.distinct
        return Seams(graph, self.islands[graph.rows], self.pulled_apart(graph, self.drawn(graph)))

    @lazy
    def groups(self) -> Groups:
        """The labels, or else the islands."""
        if self.data.classes is not None:
            return self.data.classes.groups
        names = [f"island {number + 1}" for number in range(self.islands.max() + 1)]
        return Groups(self.islands, names, self.data.shuffled, labelled=False)

    @lazy
    def statistics(self) -> tuple[GroupStatistics, GroupStatistics]:
        """The groups as they are in X, and as they are drawn."""
        in_data = self.data.classes or GroupStatistics(self.groups, self.data.x, self.data.examined)
        return in_data, GroupStatistics(self.groups, self.y, self.examined)

    @lazy
    def loops(self) -> Loops:
        # Stricter than for X, since good reducers enlarge the gaps that any random sample has.
        graph = self.data.coarse
        smallest = max(4.5, 0.14 * graph.n**0.5)
        return Loops(self.drawn(graph), dimension=graph.dimension, smallest=smallest, filled=0.5)
