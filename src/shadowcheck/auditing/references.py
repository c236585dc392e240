"""What helps to read a score: chance, PCA, X's own value, the Shepard diagram and the neighbourhood curve."""

from dataclasses import replace
from typing import Any

import numpy as np

from shadowcheck.auditing.results import Curve, Shepard
from shadowcheck.findings.evidence import DataEvidence
from shadowcheck.measures import Scores, Space, as_space, sizes
from shadowcheck.measures.definition import Setup
from shadowcheck.measures.engine import score
from shadowcheck.measures.measuring import choose_k
from shadowcheck.validation import Array

QUERY_DISTANCES = 1_000_000_000
QUERIES = (200, 2_000)
SHUFFLED_ROWS = 400  # a smaller map is shuffled several times, up to this many rows in all
CURVE_POINTS = 100
SHEPARD_BINS = 60
OF_ONE_SPACE = ("neighborhood_hit", "knn_accuracy", "distance_consistency", "silhouette")

Values = dict[str, float]


def query_rows(n: int) -> int:
    """How many of n rows an estimate queries."""
    return int(np.clip(QUERY_DISTANCES // n, *QUERIES))


def chance(data: DataEvidence, setup: Setup) -> dict[str, Values]:
    """The scores of each map with its rows shuffled."""
    n, ys, rng = data.x.n, data.dataset.ys, np.random.default_rng([data.seed, 1])
    turns = range(min(-(-SHUFFLED_ROWS // n), 20))
    orders = [rng.permutation(data.shuffled)[np.argsort(data.shuffled)] for _ in turns]
    maps = {(name, turn): y.subset(orders[turn]) for name, y in ys.items() for turn in turns}
    scores = _estimates(data, maps, setup, None if n <= sizes.REFERENCE_ROWS else query_rows(n) // 10)

    def mean(name: str, measure: str) -> float:
        return float(np.mean([scores[name, turn][measure] for turn in turns]))

    return {name: {measure: mean(name, measure) for measure in setup.names} for name in ys}


def pca(data: DataEvidence, setup: Setup) -> dict[int, Values]:
    """The scores of a PCA, for each number of columns that a map has.

    A reader sets them against a map's own, so they are as precise as an estimate of those.
    """
    if data.columns is None:
        return {}
    dimensions = {y.data.shape[1] for y in data.dataset.ys.values()}
    maps = {count: as_space(data.columns.principal_scores(count), name="PCA") for count in dimensions}
    scores = _estimates(data, maps, setup, query_rows(data.x.n))
    return {count: dict(scores[count]) for count in dimensions}


def _estimates(
    data: DataEvidence, maps: dict[Any, Space], setup: Setup, sample: int | None
) -> dict[Any, Scores]:
    return score(replace(setup, maps=maps, sample=sample, rng=data.seed, exact=False, groups=2))


def in_data(setup: Setup) -> Values:
    """The label scores that look at one space alone, for X under its own metric."""
    names = [name for name in setup.names if name in OF_ONE_SPACE]
    if not names:
        return {}
    return dict(score(replace(setup, maps={"X": setup.x}, names=names))["X"])


def curves(data: DataEvidence, setup: Setup, recalls: dict[str, Scores]) -> dict[str, Curve]:
    """R_NX at sizes spread evenly on a log scale. A map that is one point has an empty curve.

    In a subsample, K neighbours cover what K n / m do among all rows. That leaves out the smallest
    sizes, so the curve then starts from the recall that was measured at k.
    """
    n, k = data.x.n, setup.k
    rows = np.sort(data.shuffled[: sizes.AUDIT_ALL_ROWS])
    ys = {name: y.subset(rows) for name, y in setup.maps.items()}
    sample = None if n <= sizes.REFERENCE_ROWS else QUERIES[0]
    part = Setup(data.x.subset(rows), ys, choose_k(None, len(rows), []), ["rnx_auc"], n_jobs=setup.n_jobs)
    steps = np.unique(np.geomspace(1, len(rows) - 2, CURVE_POINTS).round().astype(int))
    counts = steps * (n - 1) // (len(rows) - 1)

    def curve(scores: Scores, recall: float) -> Curve:
        if not scores.curves:
            return Curve(np.arange(0), np.empty(0))
        kept, at_k = scores.curves["r_nx"][steps - 1], ((n - 1) * recall - k) / (n - 1 - k)
        return Curve(np.r_[k, counts], np.r_[at_k, kept]) if k < counts[0] else Curve(counts, kept)

    by_name = _estimates(data, ys, part, sample)
    return {name: curve(by_name[name], recalls[name]["neighbor_recall"]) for name in ys}


def shepard(data: DataEvidence, y: Space) -> Shepard:
    """The joint histogram of the distances among at most 1,000 rows."""
    rows = data.shuffled[: sizes.REFERENCE_ROWS]
    (before, x_edges), (after, y_edges) = (_binned(space, rows) for space in (data.x, y))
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
