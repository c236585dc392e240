"""Maps that say no more than an accident would, and data in which neighbours are accidents."""

from typing import Any

import numpy as np
from scipy.spatial.distance import squareform

from shadowcheck.findings.catalogue import detector
from shadowcheck.findings.columns import Columns
from shadowcheck.findings.evidence import MapEvidence
from shadowcheck.findings.graphs import adjacency
from shadowcheck.findings.margins import SIGMAS
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array

CODE = "no_better_than_chance"
FEWEST_SHUFFLED = 10  # rows
DRAWS = 50  # shuffles or projections give the mean and the deviation of what chance does
WEAK = 0.5  # a rank correlation; in a few rows, a good map may still fail to beat the shuffles
PROJECTIONS, PAIRS = 400, 20_000
BEATEN = 0.025  # the share of random projections that must do as well
NEAR_PERFECT = 0.01  # in 1 - correlation; where one direction dominates X, every projection gets there
LEADING = 0.05  # of the map's variance may lie off X's leading axes, which are those of a sample
PROMINENT = 2  # times the variance of the average dropped axis
ALIKE = 0.85  # the nearest row's distance over a typical row's


@detector(version=2)
def no_better_than_chance(evidence: MapEvidence) -> Finding | Check:
    """The map keeps no more of X than shuffled rows or a random projection would."""
    x, distances = evidence.data.x, evidence.data.examined.among_probes
    if x.n < FEWEST_SHUFFLED:
        return Check(CODE, "not_applicable", f"under {FEWEST_SHUFFLED} rows, a shuffle may do well by luck")
    if np.ptp(squareform(distances, checks=False)) <= x.tie_tolerance(distances.max()):
        return Check(CODE, "not_applicable", "the distances in X are all equal, so every row order is alike")
    rng = np.random.default_rng(evidence.data.seed)
    if evidence.y.is_point or not (_keeps_neighbors(evidence) or _keeps_distances(evidence, rng)):
        message = "The map keeps neighbours and distances no better than it would with its rows shuffled."
        advice = "Check that X and Y list the same rows in the same order, and that the reducer converged."
    elif (share := _matched_by_projections(evidence, rng)) >= BEATEN:
        message = (
            "The map is a linear projection that keeps distances no better than random ones do: "
            f"{share:.0%} of {PROJECTIONS} did as well."
        )
        advice = "Do not read its axes as X's main directions. Try more dimensions or a nonlinear method."
    else:
        return Check(CODE, "clear", "the map keeps more of X than chance does")
    return Finding(CODE, message, advice, 1.0, np.arange(x.n))


def _beyond_chance(value: Any, draws: list[Any]) -> bool:
    return bool(value > np.mean(draws) + SIGMAS * np.std(draws))


def _keeps_neighbors(evidence: MapEvidence) -> bool:
    """Shared edges under shuffling are about Poisson, but come in twos where neighbours are mutual."""
    graph = evidence.data.distinct
    shared = adjacency(graph.neighbors).multiply(adjacency(evidence.drawn(graph).neighbors)).sum()
    expected = graph.neighbors.size * graph.neighbors.shape[1] / (graph.n - 1)
    return bool(shared > expected + SIGMAS * np.sqrt(2 * expected))


def _keeps_distances(evidence: MapEvidence, rng: np.random.Generator) -> bool:
    """Mantel's test, on ranks so that one outlier cannot decide it."""
    before, after = _ranks(evidence.data.examined.among_probes), _ranks(evidence.examined.among_probes)
    orders = (rng.permutation(len(after)) for _ in range(DRAWS))
    shuffled = [np.vdot(before, after[order][:, order]) for order in orders]
    pairs = np.triu_indices(len(after), 1)
    correlation = _standardised(before[pairs]) @ _standardised(after[pairs])
    return _beyond_chance(np.vdot(before, after), shuffled) or bool(correlation > WEAK)


def _matched_by_projections(evidence: MapEvidence, rng: np.random.Generator) -> float:
    """The share of random projections that correlate as well with X's distances as a linear reduction does.

    It is 0 for a clear winner, and for any other map. Every row is in some pair, since a few may carry the
    distances. Ranks get a say for the same reason.
    """
    columns, dimension = evidence.data.columns, evidence.dimension
    if columns is None or not evidence.is_linear or dimension >= columns.axes:
        return 0.0
    if _keeps_main_axes(columns, evidence.coordinates):
        return 0.0
    first, second = _pairs(len(columns.rows))
    pairs = columns.rows[first], columns.rows[second]
    before, after = evidence.data.x.paired(*pairs), evidence.y.paired(*pairs)
    standard, scores = _standardised(before), columns.pca.scores / columns.pca.spreads[0]
    own, correlations, rivals = standard @ _standardised(after), [], []
    for _ in range(PROJECTIONS):
        plane = np.linalg.qr(rng.normal(size=(columns.count, dimension)))[0]
        points = scores @ plane[: scores.shape[1]]
        rivals.append(np.linalg.norm(points[first] - points[second], axis=1).astype(np.float32))
        correlations.append(standard @ _standardised(rivals[-1]))
        if len(rivals) == DRAWS:
            negligible = max((1 - np.median(correlations)) / 2, NEAR_PERFECT)
            if 1 - own < negligible or _beyond_chance(own, correlations):
                return 0.0
    share = float(np.mean(np.array(correlations) >= own))
    if share < BEATEN:
        return share
    # Not scaled by their own variance, which would reward a map for its ties.
    ranks = _standardised(_ranks(before))
    by_rank = np.array([ranks @ _ranks(lengths) for lengths in rivals])
    return min(share, float(np.mean(by_rank >= ranks @ _ranks(after))))


def _keeps_main_axes(columns: Columns, points: Array) -> bool:
    """Whether the map is X's PCA, along axes that stand out. That is no accident, whatever its scores."""
    kept = points.shape[1]
    variances = (columns.pca.spreads[: columns.axes] / columns.pca.spreads[0]) ** 2
    prominent = variances[:kept].mean() > PROMINENT * variances[kept:].mean()
    return bool(prominent and columns.unexplained(points, kept) < LEADING)


def _pairs(count: int) -> tuple[Array, Array]:
    """Each of so many positions round a ring with the next few, for about PAIRS pairs."""
    steps = np.arange(1, min(count // 2, -(-PAIRS // count)) + 1)
    first = np.tile(np.arange(count), len(steps))
    return first, (first + steps.repeat(count)) % count


def _ranks(values: Array) -> Array:
    """As `scipy.stats.rankdata`, whose import would take longer than a small audit does."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[position].reshape(values.shape)


def _standardised(values: Array) -> Array:
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) or 1)


@detector(local=True)
def concentrated(evidence: MapEvidence) -> Finding | Check:
    """In X the nearest row is almost as far as any other."""
    graph, examined = evidence.data.distinct, evidence.data.examined
    typical = np.median(examined.to_probes, axis=1)[examined.node_of[graph.rows]]
    ratios = graph.lengths[:, 0] / np.maximum(typical, graph.lengths[:, 0])
    marked = ratios > ALIKE
    if marked.mean() < 0.5:
        return graph.clear("concentrated", "most rows of X have a neighbour much nearer than the rest")
    return graph.finding(
        "concentrated",
        marked * ratios,
        f"For {{rows}} the nearest row in X is almost as far as a typical one "
        f"({np.median(ratios[marked]):.0%}), so neighbours mean little.",
        "Low neighbour scores may reflect noise in X more than faults of the map. "
        "Select features, or audit against the leading principal components.",
        about="data",
    )
