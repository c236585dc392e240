"""Maps that say no more than an accident would, and data in which neighbours are accidents."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from shadowcheck.findings.axes import why_not_linear
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import links
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array, as_dense

CODE = "no_better_than_chance"
FEWEST_ROWS = 10
SHUFFLES = 50
PROJECTIONS = 200
SIGMAS = 3.5
NEAR_PERFECT = 0.01  # in 1 - correlation; where one direction dominates X, every projection gets there
ALIKE = 0.85  # the nearest row's distance over a typical row's


def no_better_than_chance(view: Map) -> Finding | Check:
    data = view.data
    if data.x.n < FEWEST_ROWS:
        return Check(CODE, "not_applicable", f"under {FEWEST_ROWS} rows, a shuffle may do well by luck")
    if np.ptp(squareform(data.probed, checks=False)) <= data.x.width(data.probed.max()):
        return Check(CODE, "not_applicable", "the distances in X are all equal, so every row order is alike")
    rng = np.random.default_rng(data.seed)
    if view.y.is_point or not (_keeps_neighbours(view) or _keeps_distances(view, rng)):
        message = "The map keeps neighbours and distances no better than it would with its rows shuffled."
        advice = "Check that X and Y list the same rows in the same order, and that the reducer converged."
    elif why_not_linear(view) is None and not _beats_projections(view, rng):
        message = "The map is a linear projection that keeps distances no better than random ones do."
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
    before, after = (np.searchsorted(np.sort(d, axis=None), d) * 1.0 for d in (view.data.probed, view.probed))
    orders = (rng.permutation(len(after)) for _ in range(SHUFFLES))
    shuffled = [np.vdot(before, after[order][:, order]) for order in orders]
    return bool(np.vdot(before, after) > np.mean(shuffled) + SIGMAS * np.std(shuffled))


def _beats_projections(view: Map, rng: np.random.Generator) -> bool:
    """Whether the map is among the best 2% of orthogonal projections, or has half the usual one's error."""
    assert view.data.columns is not None
    points = as_dense(view.data.columns.table[view.data.probes]).astype(float)
    points -= points[0]
    points /= np.abs(points).max()
    before = _standardised(squareform(view.data.probed, checks=False))
    planes = np.linalg.qr(rng.normal(size=(PROJECTIONS, points.shape[1], view.dimension)))[0]
    errors = np.array([1 - before @ _standardised(pdist(points @ plane)) for plane in planes])
    error = 1 - before @ _standardised(squareform(view.probed, checks=False))
    return bool(error < max(np.quantile(errors, 0.02), np.median(errors) / 2, NEAR_PERFECT))


def _standardised(values: Array) -> Array:
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) or 1)


def concentrated(view: Map) -> Finding | Check:
    sites = view.data.fine
    ratios = sites.lengths[:, 0] / np.maximum(sites.typical, sites.lengths[:, 0])
    marked = ratios > ALIKE
    if marked.mean() < 0.5:
        return sites.clear("concentrated", "most rows of X have a neighbour much nearer than the rest")
    return sites.finding(
        "concentrated",
        marked,
        f"For {{rows}} the nearest row in X is almost as far as a typical one "
        f"({np.median(ratios[marked]):.0%}), so neighbours mean little.",
        "Low neighbour scores may reflect noise in X more than faults of the map. "
        "Select features, or audit against the leading principal components.",
    )
