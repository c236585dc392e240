"""Maps that say no more than an accident would, and data in which neighbours are accidents."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import squareform

from shadowcheck.findings.axes import why_not_linear
from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import links
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array

CODE = "no_better_than_chance"
FEWEST_ROWS = 10
SHUFFLES = 50
SIGMAS = 3.5
WEAK = 0.5  # a rank correlation; in a few rows, a good map may still fail to beat the shuffles
PAIRS = 20_000
PROJECTIONS, AT_ONCE = 400, 40
BEATEN = 0.025  # the share of random projections that must do better
NEAR_PERFECT = 0.01  # in 1 - correlation; where one direction dominates X, every projection gets there
LEADING = 0.05  # of the map's variance may lie off X's leading axes, which are those of a sample
PROMINENT = 2  # times the variance of the average dropped axis
ALIKE = 0.85  # the nearest row's distance over a typical row's


@detector(version=2)
def no_better_than_chance(view: Map) -> Finding | Check:
    """The map keeps no more of X than shuffled rows or a random projection would."""
    data = view.data
    if data.x.n < FEWEST_ROWS:
        return Check(CODE, "not_applicable", f"under {FEWEST_ROWS} rows, a shuffle may do well by luck")
    if np.ptp(squareform(data.probed, checks=False)) <= data.x.width(data.probed.max()):
        return Check(CODE, "not_applicable", "the distances in X are all equal, so every row order is alike")
    rng = np.random.default_rng(data.seed)
    if view.y.is_point or not (_keeps_neighbours(view) or _keeps_distances(view, rng)):
        message = "The map keeps neighbours and distances no better than it would with its rows shuffled."
        advice = "Check that X and Y list the same rows in the same order, and that the reducer converged."
    elif why_not_linear(view) is None and (share := _beaten_by_projections(view, rng)) >= BEATEN:
        message = (
            "The map is a linear projection that keeps distances no better than random ones do: "
            f"{share:.0%} of {PROJECTIONS} did as well."
        )
        advice = "Do not read its axes as X's main directions. Try more dimensions or a nonlinear method."
    else:
        return Check(CODE, "clear", "the map keeps more of X than chance does")
    return Finding(CODE, message, advice, 1.0, np.arange(data.x.n))


def _keeps_neighbours(view: Map) -> bool:
    """Shared edges under shuffling are about Poisson, but come in twos where neighbours are mutual."""
    sites = view.data.fine
    shared = links(sites.neighbours).multiply(links(view.graph(sites).neighbours)).sum()
    expected = sites.neighbours.size * sites.neighbours.shape[1] / (sites.n - 1)
    return bool(shared > expected + SIGMAS * np.sqrt(2 * expected))


def _keeps_distances(view: Map, rng: np.random.Generator) -> bool:
    """Mantel's test, on ranks so that one outlier cannot decide it."""
    before, after = (_ranks(distances) for distances in (view.data.probed, view.probed))
    orders = (rng.permutation(len(after)) for _ in range(SHUFFLES))
    shuffled = [np.vdot(before, after[order][:, order]) for order in orders]
    if np.vdot(before, after) > np.mean(shuffled) + SIGMAS * np.std(shuffled):
        return True
    pairs = np.triu_indices(len(after), 1)
    return bool(_standardised(before[pairs]) @ _standardised(after[pairs]) > WEAK)


def _beaten_by_projections(view: Map, rng: np.random.Generator) -> float:
    """The share of random projections that correlate as well with X's distances, or 0 for a clear winner.

    Every row is in some pair, since a few may carry the distances. Ranks get a say for the same reason.
    """
    assert view.data.columns is not None
    if _keeps_main_axes(view):
        return 0.0
    rows = view.data.columns.rows
    steps = np.arange(1, min(len(rows) // 2, -(-PAIRS // len(rows))) + 1)
    first = np.tile(np.arange(len(rows)), len(steps))
    second = (first + steps.repeat(len(rows))) % len(rows)
    before, after = (space.paired(rows[first], rows[second]) for space in (view.data.x, view.y))
    values, ranks = _standardised(before), _standardised(_ranks(before))
    error, errors, rivals = 1 - values @ _standardised(after), [], []
    for points in _projections(view, rng):
        rivals.append(np.linalg.norm(points[first] - points[second], axis=1).astype(np.float32))
        errors.append(1 - values @ _standardised(rivals[-1]))
        if len(errors) == AT_ONCE:
            beyond_luck = np.mean(errors) - SIGMAS * np.std(errors)
            if error < max(beyond_luck, np.median(errors) / 2, NEAR_PERFECT):
                return 0.0
    share = float(np.mean(np.array(errors) <= error))
    if share < BEATEN:
        return share
    # Not scaled by their own spread, which would reward a map for its ties.
    agreement = np.array([ranks @ _ranks(lengths) for lengths in (after, *rivals)])
    return min(share, float(np.mean(agreement[1:] >= agreement[0])))


def _keeps_main_axes(view: Map) -> bool:
    """Whether the map is X's PCA, along axes that stand out. That is no accident, whatever its scores."""
    columns, count = view.data.columns, view.dimension
    assert columns is not None
    variances = (columns.pca.spreads[: columns.axes] / columns.pca.spreads[0]) ** 2
    leading = columns.unexplained(view.coordinates(columns.rows), count) < LEADING
    return bool(leading and variances[:count].mean() > PROMINENT * variances[count:].mean())


def _projections(view: Map, rng: np.random.Generator) -> Iterator[Array]:
    """The decomposed rows of X, in random orthogonal projections with as many axes as the map."""
    assert view.data.columns is not None
    scores = view.data.columns.pca.scores / view.data.columns.pca.spreads[0]
    count = view.data.columns.count
    for _ in range(PROJECTIONS // AT_ONCE):
        planes = np.linalg.qr(rng.normal(size=(AT_ONCE, count, view.dimension)))[0][:, : scores.shape[1]]
        yield from np.split(scores @ np.hstack(list(planes)), AT_ONCE, axis=1)


def _ranks(values: Array) -> Array:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[position].reshape(values.shape)


def _standardised(values: Array) -> Array:
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) or 1)


@detector(local=True)
def concentrated(view: Map) -> Finding | Check:
    """In X the nearest row is almost as far as any other."""
    sites = view.data.fine
    typical = sites.of_rows(np.median(sites.unmerged.to_probes, axis=1))
    ratios = sites.lengths[:, 0] / np.maximum(typical, sites.lengths[:, 0])
    marked = ratios > ALIKE
    if marked.mean() < 0.5:
        return sites.clear("concentrated", "most rows of X have a neighbour much nearer than the rest")
    finding = sites.finding(
        "concentrated",
        marked * ratios,
        f"For {{rows}} the nearest row in X is almost as far as a typical one "
        f"({np.median(ratios[marked]):.0%}), so neighbours mean little.",
        "Low neighbour scores may reflect noise in X more than faults of the map. "
        "Select features, or audit against the leading principal components.",
    )
    return replace(finding, about="data")
