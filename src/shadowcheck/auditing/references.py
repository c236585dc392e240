"""What helps to read a score: chance, PCA, the Shepard diagram and the neighbourhood curve."""

from dataclasses import replace
from typing import Any

import numpy as np

from shadowcheck.auditing.results import Curve, Shepard
from shadowcheck.findings.columns import Columns
from shadowcheck.findings.graphs import choose_rows
from shadowcheck.measures import Scores, Space, as_space
from shadowcheck.measures.dataset import Dataset
from shadowcheck.measures.measuring import Options, choose_k, score
from shadowcheck.validation import Array

EXACT_ROWS = 1_000
QUERIES = 200
REFERENCE_DISTANCES = 100_000_000
SHUFFLED_ROWS = 400  # a smaller map is shuffled several times, up to this many rows in all
CURVE_ROWS = 20_000
CURVE_POINTS = 100
SHEPARD_BINS = 60

Values = dict[str, float]


def score_maps(data: Dataset, options: Options) -> dict[Any, Scores]:
    """The scores of each map that is more than one point."""
    proper = {key: y for key, y in data.ys.items() if not (y.is_point or data.x.is_point)}
    return score(replace(data, ys=proper), options) if proper else {}


def references(
    data: Dataset, options: Options, columns: Columns | None, seed: int
) -> tuple[dict[str, Values], dict[int, Values]]:
    """The scores of each map with its rows shuffled, and those of a PCA for each number of columns."""
    n, rng = data.x.n, np.random.default_rng(seed)
    orders = [rng.permutation(n) for _ in range(min(-(-SHUFFLED_ROWS // n), 20))]
    maps: dict[Any, Space] = {
        (name, turn): y.subset(order) for name, y in data.ys.items() for turn, order in enumerate(orders)
    }
    sizes = {y.data.shape[1] for y in data.ys.values()}
    if columns is not None:
        maps |= {size: as_space(columns.principal_scores(size), name="PCA") for size in sizes}
    sample = None if n <= EXACT_ROWS else int(np.clip(REFERENCE_DISTANCES // n, 20, QUERIES))
    scores = score_maps(replace(data, ys=maps), replace(options, sample=sample, rng=seed))

    def mean(keys: list[Any]) -> Values:
        runs = [scores[key] for key in keys if key in scores]
        return {name: float(np.mean([run[name] for run in runs] or np.nan)) for name in options.names}

    chance = {name: mean([(name, turn) for turn in range(len(orders))]) for name in data.ys}
    return chance, {size: {} if columns is None else mean([size]) for size in sizes}


def curves(data: Dataset, options: Options, scores: dict[str, Scores], seed: int) -> dict[str, Curve]:
    """R_NX at sizes spread evenly on a log scale.

    In a subsample, K neighbours cover what K n / m do among all rows. That leaves out the smallest
    sizes, so the curve then starts from the recall that was measured at k.
    """
    n, k = data.x.n, options.k
    rows = choose_rows(n, CURVE_ROWS, np.random.default_rng(seed))
    ys = {name: y.subset(rows) for name, y in data.ys.items()}
    part = replace(data, x=data.x.subset(rows), ys=ys, labels=data.labels[:0])
    sample = None if n <= EXACT_ROWS else QUERIES
    found = score_maps(
        part, Options(["rnx_auc"], choose_k(None, len(rows), []), sample, seed, options.n_jobs)
    )
    steps = np.unique(np.geomspace(1, len(rows) - 2, CURVE_POINTS).round().astype(int))
    sizes = steps * (n - 1) // (len(rows) - 1)
    by_name = dict.fromkeys(ys, Curve(np.arange(0), np.empty(0)))
    for name, result in found.items():
        kept = result.curves["r_nx"][steps - 1]
        at_k = ((n - 1) * scores[name]["neighbor_recall"] - k) / (n - 1 - k)
        by_name[name] = Curve(np.r_[k, sizes], np.r_[at_k, kept]) if k < sizes[0] else Curve(sizes, kept)
    return by_name


def shepard(x: Space, y: Space, seed: int) -> Shepard:
    """The joint histogram of the distances among at most 1,000 rows."""
    rows = choose_rows(y.n, EXACT_ROWS, np.random.default_rng(seed))
    (before, x_edges), (after, y_edges) = (_binned(space, rows) for space in (x, y))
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
