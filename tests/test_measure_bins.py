"""The histograms behind the rank correlations, each part against a count made pair by pair."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist

from shadowcheck import measure
from shadowcheck.measures import as_space, bins, order
from shadowcheck.measures.definition import Setup
from shadowcheck.measures.order_binned import BinnedOrder
from shadowcheck.measures.order_sorted import Concordance
from tests.oracles import pair_values
from tests.routes import as_if_large

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 3))
Y = X[:, :2] + RNG.normal(size=(40, 2)) / 4
CLOUDS = {
    "smooth": X,
    "lattice": np.round(X),
    "some repeated rows": np.vstack([X[:33], X[:1].repeat(7, axis=0)]),
    "two far clusters": X + 1e4 * (X[:, :1] > 0),
}


def binned(points, resolution=(64, 3, 4096)):
    space = as_space(points)
    with as_if_large(binned=resolution):
        return bins.Bins(space, Setup(space, {"Y": space}, 1))


def brute_bins(histogram, squared):
    cell = np.searchsorted(histogram.edges, squared, "right") - 1
    lengths = np.diff(histogram.edges, append=np.inf)[cell]
    part = np.where(histogram.is_class[cell], 0, (squared - histogram.edges[cell]) / lengths)
    return cell * 2**histogram.depth + np.floor(part * 2**histogram.depth)


@pytest.mark.parametrize("kind", CLOUDS)
def test_a_value_falls_in_the_even_part_of_its_cell(kind):
    histogram = binned(CLOUDS[kind])
    edges = histogram.edges
    squared = np.concatenate(
        [edges, RNG.uniform(edges[:-1], edges[1:], (9, len(edges) - 1)).ravel(), [1e300]]
    )
    np.testing.assert_array_equal(histogram.find(squared), brute_bins(histogram, squared))
    below = histogram.find(np.nextafter(edges[1:], 0)) >> histogram.depth
    np.testing.assert_array_equal(below, np.arange(len(edges) - 1))


@pytest.mark.parametrize("kind", ["smooth", "some repeated rows"])
def test_hints_leave_a_typical_value_no_search(kind):
    histogram = binned(CLOUDS[kind])
    cells, counts = np.unique(histogram.hints, return_counts=True)
    assert len(cells) > 0.9 * histogram.cells
    assert bins.HINTS_PER_CELL / 4 <= np.median(counts) <= 2 * bins.HINTS_PER_CELL
    assert len(histogram.hints) <= bins.MOST_HINTS + 3


def test_cells_hold_equal_shares_and_reach_the_longest_distance():
    points = RNG.normal(size=(300, 3))
    histogram = binned(points, (8, 2, 8000))
    counts = np.bincount(histogram.find(pdist(points, "sqeuclidean")) >> 2, minlength=histogram.cells)
    # A quantile of 8,000 pairs has a standard error of at most 0.006.
    assert counts.cumsum()[:7] / counts.sum() == pytest.approx(np.arange(1, 8) / 8, abs=0.02)
    assert histogram.cells == 8 + bins.TAIL_CELLS - 1
    central = points[np.argmin(np.linalg.norm(points - points.mean(axis=0), axis=1))]
    assert histogram.edges[-1] == pytest.approx(4 * ((points - central) ** 2).sum(axis=1).max())
    assert np.ptp(np.diff(np.log(histogram.edges[7:]))) < 1e-9


def test_each_large_class_has_a_cell_one_tolerance_wider_than_itself():
    points = np.repeat([0.0, 0.1, 0.3], 10)
    histogram, distances = binned(points), np.array([0, 0.1, 0.2, 0.3])
    cells = histogram.find(distances**2) >> histogram.depth
    assert np.flatnonzero(histogram.is_class).tolist() == cells.tolist() == [0, 2, 4, 6]
    tolerances = histogram.space.tie_tolerance(distances)
    assert np.sqrt(histogram.edges[cells + 1]) - distances == pytest.approx(tolerances, rel=0.1, abs=0)
    assert (distances - np.sqrt(histogram.edges[cells]))[1:] == pytest.approx(tolerances[1:], rel=0.1, abs=0)


@pytest.fixture
def counted():
    """Coarse histograms of every pair of 14 rows, and each pair's bin and rank from 0 to 1 in both spaces."""
    x, y = as_space(X[:14]), as_space(Y[:14])
    with as_if_large(binned=(4, 2, 60)):
        statistic = BinnedOrder(Setup(x, {"Y": y}, 1), y)
    squared = pdist(X[:14], "sqeuclidean"), pdist(Y[:14], "sqeuclidean")
    total = statistic.zero()
    statistic.add_pairs(total, *squared, 1.0)
    found = statistic.x_bins.find(squared[0]), statistic.y_bins.find(squared[1])
    return statistic.summarise(total), found, [(stats.rankdata(each) - 0.5) / 91 for each in found]


def test_the_bound_on_spearman_is_made_of_the_turns_and_the_uneven_errors(counted):
    agreement, found, ranks = counted
    turns, unevens, cell_errors = [], [], []
    for axis, own, rank in zip((agreement.x, agreement.y), found, ranks, strict=True):
        rivals = (own[:, None] == own).sum(axis=1) - 1
        turns.append(np.arcsin(np.linalg.norm(rivals / 2 / 91) / np.linalg.norm(rank - 0.5)))
        errors, same_cell = rank - axis.bins.pilot_ranks[own], own[:, None] >> 2 == own >> 2
        cell_errors.append(same_cell @ errors / same_cell.sum(axis=1))
        unevens.append(np.linalg.norm(errors - cell_errors[-1]))
        assert (axis.turn, axis.uneven) == pytest.approx((turns[-1], unevens[-1]))
    rho, low, high = agreement.rank_correlation
    scale = 2 * np.linalg.norm(ranks[0] - 0.5) * np.linalg.norm(ranks[1] - 0.5)
    slack = sum(unevens) * (2 * np.linalg.norm(cell_errors[0] - cell_errors[1]) + sum(unevens)) / scale
    assert abs(rho - np.corrcoef(*ranks)[0, 1]) <= slack
    assert low == pytest.approx(np.cos(np.arccos(rho - slack) + sum(turns)))
    assert high == pytest.approx(np.cos(max(np.arccos(rho + slack) - sum(turns), 0)))


def test_the_bound_on_kendall_doubts_just_the_comparisons_within_cells(counted):
    agreement, found, _ = counted
    x, y = (np.array([np.sign(a - b) for a, b in combinations(own.astype(int) >> 2, 2)]) for own in found)
    settled = np.array([x @ y, x @ x, y @ y])
    doubt = np.array([(x == 0).sum() + (y == 0).sum(), (x == 0).sum(), (y == 0).sum()])
    np.testing.assert_allclose(agreement.concordance_limits, [settled - doubt, settled + doubt])
    np.testing.assert_allclose(agreement.order.hidden(agreement.joint), doubt * [0.5, 1, 1])


def test_the_limits_of_a_formula_are_at_the_corners_of_its_counts():
    def bounded(counts, *limits):
        agreement = SimpleNamespace(concordance=counts, concordance_limits=[Concordance(*c) for c in limits])
        return tuple(order.kendall(agreement))

    assert bounded((6, 9, 16), (4, 4, 9), (8, 16, 25)) == pytest.approx((0.5, 4 / 20, 8 / 6))
    assert bounded((1, 9, 16), (4, 1, 1), (8, 16, 25)) == pytest.approx((4 / 20, 4 / 20, 8))
    assert bounded((6, 9, 16), (4, 0, 9), (8, 16, 25)) == (0.5, -1, 1)
    assert bounded((6, 9, 16), (4, 9, 0), (8, 16, 25)) == (0.5, -1, 1)


@pytest.mark.parametrize("noise", [0.01, 0.3, 30])
def test_a_pilot_of_every_pair_corrects_even_coarse_cells(noise):
    """Each pair is drawn some 80 times, so what the pilot says of a cell errs by about a tenth."""
    near = X + noise * np.random.default_rng(1).normal(size=X.shape)
    expected = pair_values(pdist(X), pdist(near))["kendall"]
    with as_if_large(40, 40, binned=(4, 2, 1 << 16)):
        scores = measure(X, near, "kendall")
    assert abs(scores["kendall"] - expected) < 0.02 < np.ptp(scores.interval["kendall"])


def test_the_binned_fit_follows_a_line_within_its_bins_and_is_bounded_by_its_steps():
    space = as_space(X)
    with as_if_large(40, 40, binned=(4, 2, 400)):
        own = bins.Bins(space, Setup(space, {"Y": space}, 1)).find(pdist(X, "sqeuclidean"))
        copy, noisy = (measure(X, each, "nonmetric_stress") for each in (3 * X, Y))
    assert copy["nonmetric_stress"] < 1e-7
    e, sizes = pdist(Y), np.bincount(own)
    means = (np.bincount(own, e) / np.maximum(sizes, 1))[own]
    by_bin = np.argsort(own, kind="stable")
    stepped = np.linalg.norm(e[by_bin] - isotonic_regression(means[by_bin]).x) / np.linalg.norm(e)
    assert noisy.interval["nonmetric_stress"][1] == pytest.approx(stepped)
    assert noisy["nonmetric_stress"] < stepped
