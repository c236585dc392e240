"""What helps to read a score: chance, PCA, the Shepard diagram and the neighbourhood curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shadowcheck.auditing.results import Curve, Shepard
from shadowcheck.findings.evidence import Data
from shadowcheck.findings.graphs import choose_rows
from shadowcheck.measures import Scores, Space, as_space, measure_many
from shadowcheck.validation import Array

EXACT_ROWS = 1_000
QUERIES = 200
REFERENCE_DISTANCES = 100_000_000
SHUFFLED_ROWS = 400  # a smaller map is shuffled several times, up to this many rows in all
CURVE_ROWS = 20_000
CURVE_POINTS = 100
SHEPARD_BINS = 60

Values = dict[str, float]


@dataclass(frozen=True)
class Context:
    """X, the measures asked for, and the options of `measure_many` that every reference shares."""

    data: Data
    names: list[str]
    options: dict[str, Any]

    def references(self, ys: dict[str, Space]) -> tuple[dict[str, Values], dict[int, Values]]:
        """The scores of each map with its rows shuffled, and those of a PCA for each number of columns."""
        x, columns, rng = self.data.x, self.data.columns, np.random.default_rng(self.data.seed)
        orders = [rng.permutation(x.n) for _ in range(min(-(-SHUFFLED_ROWS // x.n), 20))]
        maps: dict[Any, Space] = {
            (name, turn): y.subset(order) for name, y in ys.items() for turn, order in enumerate(orders)
        }
        sizes = {y.data.shape[1] for y in ys.values()}
        if columns is not None:
            maps |= {size: as_space(columns.principal_scores(size), name="PCA") for size in sizes}
        sample = None if x.n <= EXACT_ROWS else int(np.clip(REFERENCE_DISTANCES // x.n, 20, QUERIES))
        scores = self.score(maps, self.names, sample, self.data.seed)
        chance = {name: _mean([scores[name, turn] for turn in range(len(orders))]) for name in ys}
        return chance, {size: dict(scores.get(size, {})) for size in sizes}

    def score(
        self, ys: dict[Any, Space], names: list[str], sample: int | None, rng: Any
    ) -> dict[Any, Scores]:
        """`measure_many`, with undefined scores for a map that is one point."""
        x, proper = self.data.x, {key: y for key, y in ys.items() if not y.is_point}
        scores = measure_many(x, proper, names, sample=sample, rng=rng, **self.options)
        values, intervals = dict.fromkeys(names, np.nan), dict.fromkeys(names, (np.nan, np.nan))
        setting = x.n, self.options["k"], x.metric, None, rng
        undefined = Scores(values, intervals, frozenset(), {}, {}, np.arange(0), *setting)
        return {key: scores.get(key, undefined) for key in ys}

    def curves(self, ys: dict[str, Space], scores: dict[str, Scores]) -> dict[str, Curve]:
        """R_NX at sizes spread evenly on a log scale.

        In a subsample, K neighbours cover what K n / m do among all rows. That leaves out the smallest
        sizes, so the curve then starts from the recall that was measured at k.
        """
        n, k = self.data.x.n, self.options["k"]
        rows = choose_rows(n, CURVE_ROWS, np.random.default_rng(self.data.seed))
        x, parts = self.data.x.subset(rows), {name: y.subset(rows) for name, y in ys.items()}
        parts = {name: y for name, y in parts.items() if not (y.is_point or x.is_point)}
        options = {"sample": None if n <= EXACT_ROWS else QUERIES, "n_jobs": self.options["n_jobs"]}
        found = measure_many(x, parts, "rnx_auc", rng=self.data.seed, **options) if parts else {}
        steps = np.unique(np.geomspace(1, len(rows) - 2, CURVE_POINTS).round().astype(int))
        sizes = steps * (n - 1) // (len(rows) - 1)
        curves = dict.fromkeys(ys, Curve(np.arange(0), np.empty(0)))
        for name, result in found.items():
            kept = result.curves["r_nx"][steps - 1]
            at_k = ((n - 1) * scores[name]["neighbor_recall"] - k) / (n - 1 - k)
            curves[name] = Curve(np.r_[k, sizes], np.r_[at_k, kept]) if k < sizes[0] else Curve(sizes, kept)
        return curves

    def shepard(self, y: Space) -> Shepard:
        """The joint histogram of the distances among at most 1,000 rows."""
        rows = choose_rows(y.n, EXACT_ROWS, np.random.default_rng(self.data.seed))
        (before, x_edges), (after, y_edges) = (_binned(space, rows) for space in (self.data.x, y))
        counts = np.bincount(before * SHEPARD_BINS + after, minlength=SHEPARD_BINS**2)
        return Shepard(counts.reshape(SHEPARD_BINS, SHEPARD_BINS), x_edges, y_edges)


def _binned(space: Space, rows: Array) -> tuple[Array, Array]:
    """Each pair's bin, and the bins' edges in the user's units."""
    distances = space.distances(rows, rows)[np.triu_indices(len(rows), 1)] ** space.power
    longest = distances.max() or 1.0
    bins = np.minimum(distances / longest * SHEPARD_BINS, SHEPARD_BINS - 1).astype(int)
    with np.errstate(over="ignore"):
        top = min(longest * np.float64(space.unit) ** space.power, np.finfo(float).max)
    return bins, np.linspace(0, 1, SHEPARD_BINS + 1) * top


def _mean(runs: list[Scores]) -> Values:
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}
