"""What the detectors look at: the work on X, done once, and the work on each map of it."""

import numpy as np

from shadowcheck.findings.columns import Columns
from shadowcheck.findings.graphs import HIGHEST_SHEET, Graph, Sites, choose_rows
from shadowcheck.findings.loops import Loops
from shadowcheck.measures import Space
from shadowcheck.measures.deferred import lazy
from shadowcheck.validation import Array

FINE_ROWS = 10_000
COARSE_ROWS = 2_000
PROBE_ROWS = 256
RESOLUTION = 1e-9  # of the typical distance: about what iterative eigensolvers leave


class Data:
    """X, with everything that does not depend on the map. `exact` puts every row in the fine graph."""

    def __init__(
        self, x: Space, *, names: list[str] | None, exact: bool, seed: int, n_jobs: int | None
    ) -> None:
        self.x, self.seed, self.n_jobs = x, seed, n_jobs
        rng = np.random.default_rng(seed)
        self.fine = Sites(x, choose_rows(x.n, x.n if exact else FINE_ROWS, rng), n_jobs)
        coarse = choose_rows(x.n, COARSE_ROWS, rng)
        self.coarse = self.fine if len(coarse) == x.n else Sites(x, coarse, n_jobs)
        self.probes = choose_rows(x.n, PROBE_ROWS, rng)
        self.probed = x.distances(self.probes, self.probes)
        self.columns = None if x.metric == "precomputed" else Columns(x.data, seed, names)

    @lazy
    def loops(self) -> Loops:
        return Loops(self.coarse, dimension=self.coarse.dimension, smallest=3.3, filled=0.65)

    def sheet(self, dimension: int) -> Sites | None:
        """The finest graph with at most this many local dimensions. The coarse one sees past noise."""
        most = min(dimension, HIGHEST_SHEET)
        return next((sites for sites in (self.fine, self.coarse) if sites.dimension <= most), None)


class Map:
    """One embedding of `data`."""

    def __init__(self, data: Data, y: Space, points: Array) -> None:
        self.data, self.y, self.points = data, y, points
        self.dimension = points.shape[1]
        self.probed = y.distances(data.probes, data.probes)
        self._graphs: dict[Sites, Graph] = {}

    def graph(self, sites: Sites) -> Graph:
        """The map's own neighbour graph on these sites."""
        if sites not in self._graphs:
            self._graphs[sites] = Graph(self.y.subset(sites.rows), self.data.n_jobs)
        return self._graphs[sites]

    @lazy
    def loops(self) -> Loops:
        # Stricter than for X, since good reducers enlarge the gaps that any random sample has.
        sites = self.data.coarse
        smallest = max(4.5, 0.14 * sites.n**0.5)
        return Loops(self.graph(sites), dimension=sites.dimension, smallest=smallest, filled=0.5)

    def coordinates(self, rows: Array | slice) -> Array:
        """Positions in the units of `y.distances`, where squares cannot overflow."""
        return self.points[rows] / self.y.unit - self.points[0] / self.y.unit

    @lazy
    def resolutions(self) -> Array:
        """For each row, positions closer than this are one position."""
        return np.maximum(self.y.width(rows=np.arange(self.y.n)), RESOLUTION * np.median(self.probed))
