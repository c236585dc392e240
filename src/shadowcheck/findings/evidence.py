"""What the detectors look at: the work on X, done once, and the work on each map of it.

Everything is lazy, so that a single detector pays only for what it needs.
"""

from typing import Any

import numpy as np

from shadowcheck.findings.columns import Columns
from shadowcheck.findings.graphs import HIGHEST_SHEET, PROBES, Graph, Sites, touches
from shadowcheck.findings.groups import Groups, Profile
from shadowcheck.findings.islands import Seams, find_islands, find_parts
from shadowcheck.findings.loops import Loops
from shadowcheck.findings.placement import Placement
from shadowcheck.measures import Space, sizes
from shadowcheck.measures.dataset import Dataset
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.sampling import canonical_order
from shadowcheck.validation import Array, as_dense, check_size

RESOLUTION = 1e-9  # of the typical distance: about what iterative eigensolvers leave
LINEAR = 1e-4  # of the map's variance may be left by a linear fit, which allows for rounded files


class Data:
    """X, with everything that does not depend on the map. `exact` puts every row in the fine graph.

    Every subsample is a start of `shuffled`, which the order of the input's rows does not change.
    """

    def __init__(self, dataset: Dataset, *, rng: Any, n_jobs: int | None, exact: bool = False) -> None:
        self.dataset, self.x, self.n_jobs, self.exact = dataset, dataset.x, n_jobs, exact
        self.seed = int(np.random.default_rng(rng).integers(2**32))
        labels = dataset.labels if len(dataset.labels) else None
        order = canonical_order(self.x, list(dataset.ys.values()), labels)
        self.shuffled = np.random.default_rng(self.seed).permutation(order)
        self.probes = self.shuffled[:PROBES]

    @lazy
    def fine(self) -> Sites:
        return Sites(self.x, self.shuffled[: None if self.exact else sizes.AUDIT_ALL_ROWS], self.n_jobs)

    @lazy
    def coarse(self) -> Sites:
        if len(self.fine.examined) <= sizes.COARSE_ROWS:
            return self.fine
        return Sites(self.x, self.shuffled[: sizes.COARSE_ROWS], self.n_jobs)

    @lazy
    def probed(self) -> Array:
        return self.x.distances(self.probes, self.probes)

    @lazy
    def columns(self) -> Columns | None:
        if self.x.metric == "precomputed":
            return None
        return Columns(self.x.data, self.shuffled, self.dataset.columns)

    @lazy
    def classes(self) -> Groups | None:
        if not len(self.dataset.labels):
            return None
        names = [str(name) for name in self.dataset.classes]
        return Groups(self.dataset.labels, names, self.shuffled, labelled=True)

    @lazy
    def class_profile(self) -> Profile:
        assert self.classes is not None
        return self.profile(self.classes)

    def profile(self, groups: Groups) -> Profile:
        return Profile(self.x, groups, self.fine.unmerged, self.fine.examined)

    @lazy
    def parts(self) -> Array:
        """For each fine site, the number of its part of X, or -1."""
        return find_parts(self.fine)

    @lazy
    def loops(self) -> Loops:
        return Loops(self.coarse, dimension=self.coarse.dimension, smallest=3.3, filled=0.65)

    def sheet(self, dimension: int) -> Sites | None:
        """The finest graph with at most this many local dimensions. The coarse one sees past noise."""
        most = min(dimension, HIGHEST_SHEET)
        return next((sites for sites in (self.fine, self.coarse) if sites.dimension <= most), None)


class Map:
    """One embedding of `data`. `points` are a copy, since the caller may change Y later."""

    def __init__(self, data: Data, y: Space) -> None:
        check_size(y.data.shape, y.name)
        self.data, self.y, self.points = data, y, np.array(as_dense(y.data), dtype=np.float64)
        self.dimension = self.points.shape[1]
        self._graphs: dict[Sites, Graph] = {}

    def graph(self, sites: Sites) -> Graph:
        """The map's own neighbour graph on these sites."""
        if sites not in self._graphs:
            self._graphs[sites] = Graph(self.y.subset(sites.origins), sites.order, self.data.n_jobs)
        return self._graphs[sites]

    def coordinates(self, rows: Array | slice) -> Array:
        """Positions in the units of `y.distances`, where squares cannot overflow."""
        return self.points[rows] / self.y.unit - self.points[self.data.probes[0]] / self.y.unit

    @lazy
    def probed(self) -> Array:
        return self.y.distances(self.data.probes, self.data.probes)

    @lazy
    def resolutions(self) -> Array:
        """For each row, how near to it others count as being at its position."""
        return np.maximum(self.y.width(rows=np.arange(self.y.n)), RESOLUTION * np.median(self.probed))

    @lazy
    def is_linear(self) -> bool:
        """Whether the map is a linear function of X's columns, in rows enough for that to tell."""
        columns = self.data.columns
        if columns is None or not columns.solvable or self.y.is_point or 2 * columns.axes > len(columns.rows):
            return False
        return columns.unexplained(self.coordinates(columns.rows), columns.axes) <= LINEAR

    @lazy
    def unmerged(self) -> Graph:
        """The map's graph of all the examined rows."""
        sites = self.data.fine
        if sites.n == len(sites.examined):
            return self.graph(sites)
        return Graph(self.y.subset(sites.examined), sites.unmerged.order, self.data.n_jobs)

    @lazy
    def placement(self) -> Placement:
        return Placement(self.data.fine.unmerged, self.unmerged)

    @lazy
    def islands(self) -> Array:
        """For every row, the number of its island, or -1."""
        sites = self.data.fine
        return find_islands(self.graph(sites), self.coordinates(slice(None)), sites.origins)

    @lazy
    def seams(self) -> Seams:
        sites = self.data.fine
        drawn, astray = self.graph(sites), sites.of_rows(self.placement.suspect)
        pulled = drawn.lengths_of(sites.neighbours) > 1.5 * drawn.radius[:, None]
        return Seams(sites, self.islands[sites.origins], pulled & ~touches(sites.neighbours, astray))

    @lazy
    def groups(self) -> Groups:
        """The labels, or else the islands."""
        if self.data.classes is not None:
            return self.data.classes
        names = [f"island {number + 1}" for number in range(self.islands.max() + 1)]
        return Groups(self.islands, names, self.data.shuffled, labelled=False)

    @lazy
    def profiles(self) -> tuple[Profile, Profile]:
        """The groups as they are in X, and as they are drawn."""
        in_data = self.data.class_profile if self.groups.labelled else self.data.profile(self.groups)
        return in_data, Profile(self.y, self.groups, self.unmerged, self.data.fine.examined)

    @lazy
    def loops(self) -> Loops:
        # Stricter than for X, since good reducers enlarge the gaps that any random sample has.
        sites = self.data.coarse
        smallest = max(4.5, 0.14 * sites.n**0.5)
        return Loops(self.graph(sites), dimension=sites.dimension, smallest=smallest, filled=0.5)
