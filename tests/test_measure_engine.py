"""Parts of the engine whose faults would only cost time, or show only at sizes that the properties lack."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from operator import attrgetter
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from shadowcheck import measure
from shadowcheck.measures import MEASURES, as_space, nearest, parallel, sweep
from shadowcheck.measures.bins import Bins
from shadowcheck.measures.blocks import Block
from shadowcheck.measures.curves import Curves
from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.definition import Measure, Setup, define
from shadowcheck.measures.engine import score
from shadowcheck.measures.euclidean import Dense
from shadowcheck.measures.kernels import count_windows
from shadowcheck.measures.products import ProductScreen
from tests.oracles import brute_force
from tests.routes import as_if_large

X = np.random.default_rng(0).normal(size=(30, 4))
LABELS = np.arange(30) % 3


def test_windows_are_counted_and_the_crowded_ones_listed():
    squared = np.tile(np.float32(99), (2, 40))
    squared[:, [0, 5, 31, 32, 39]] = [[1, 2, 2, 3, 5], [4, 4, 4, 0, 9]]
    lows, highs = np.float32([[2, 3, 5, 4, 9], [2, 4, 5, 8, 9]])
    below, crowded, listed = np.zeros(5, np.intp), np.zeros(5, bool), np.zeros(80, np.intp)
    count = count_windows(squared, np.array([0, 3, 5]), lows, highs, below, crowded, listed)
    assert (below.tolist(), crowded.tolist()) == ([1, 3, 4, 1, 4], [True, False, False, True, False])
    assert sorted(listed[:count]) == [5, 31, 40, 45, 71]


def test_rows_without_ties_are_ranked_without_sorting(monkeypatch):
    monkeypatch.delattr(Block, "_rank_among")
    with as_if_large(narrow=4):
        assert measure(X, X[:, :2], "continuity")["continuity"] == pytest.approx(
            brute_force(X, X[:, :2], 14)[0]["continuity"]
        )


@pytest.mark.parametrize("columns", [7, 256, 700])
@pytest.mark.parametrize("far", [1, 1e3, 1e17, 1e30])
def test_the_screen_stays_within_its_limits(columns, far):
    # Equal entries make the roundings of a sum lean the same way.
    points = np.random.default_rng(columns).random((300, 1)) + np.arange(columns) % 2 / 3
    points[::7] *= far
    screen, exact = ProductScreen(points), cdist(points, points, "sqeuclidean")
    for rows in (np.arange(256), np.arange(256, 300), np.array([7, 3])):
        with np.errstate(all="raise", under="ignore"):
            rough = screen.squared(rows)
        assert (screen.lowest(exact[rows], rows[:, None]) <= rough).all()
        assert (rough <= screen.highest(exact[rows], rows[:, None])).all()


def test_a_wide_product_is_not_repeated_for_its_mirror_image(monkeypatch):
    tiles, multiply = [], ProductScreen._tile
    monkeypatch.setattr(ProductScreen, "_tile", lambda *arguments: tiles.append(1) or multiply(*arguments))
    screen = ProductScreen(np.random.default_rng(0).normal(size=(1024, 300)))
    for sweeps in (1, 2):
        for rows in np.split(np.arange(1024), 4):
            screen.squared(rows)
        assert len(tiles) == sweeps * 4 * 5 / 2


@pytest.mark.parametrize("name", ["neighborhood_hit", "knn_accuracy", "distance_consistency"])
def test_a_measure_of_the_map_alone_computes_no_whole_row(monkeypatch, name):
    monkeypatch.delattr(Block, "squared")
    points = np.random.default_rng(0).normal(size=(2000, 9))
    assert measure(points, points[:, :2], name, labels=points[:, 0] > 0)[name] > 0.9


def test_neighbours_are_found_once(monkeypatch):
    x, y = as_space(X), as_space(X[:, :2])
    score(Setup(x, {"Y": y}, 3, ["stress"], remembered=7))
    monkeypatch.delattr(Block, "shortlist")
    for space in (x, y):
        expected = np.argsort(cdist(space.data, space.data), axis=1)[:, 1:6]
        np.testing.assert_array_equal(nearest(space.subset(np.arange(30)), 5)[0], expected)


def test_tasks_cover_the_rows_in_whole_blocks_at_about_equal_cost():
    rows = np.arange(10_000)
    tasks = parallel.split_tasks(rows, 50, 10_000 - rows)
    np.testing.assert_array_equal(np.concatenate([block for task in tasks for block in task]), rows)
    costs = [sum((10_000 - block).sum() for block in task) for task in tasks]
    assert len(tasks) == parallel.TASKS
    assert np.ptp(costs) <= 2 * 50 * 10_000


@pytest.mark.parametrize("sample", [None, 12])
def test_one_job_starts_no_thread(monkeypatch, sample):
    monkeypatch.delattr(threading.Thread, "start")
    with as_if_large(), joblib.parallel_config(n_jobs=2):
        assert len(measure(X, X[:, :2], MEASURES, labels=LABELS, sample=sample, n_jobs=1)) == len(MEASURES)
        assert nearest(as_space(X), 1, n_jobs=1)[0].shape == (30, 1)


def test_a_class_that_may_span_bins_puts_them_in_doubt():
    space = as_space(X)
    bins = Bins(space, Setup(space, {"Y": space}, 1, sample=5))
    bins.space = SimpleNamespace(tie_tolerance=np.ones_like)
    extremes = np.array([[0, 1], [3, 8], [9, 9], [np.inf, 0], [10, 10], [11, 20], [22, 22], [30, 31.5]])
    certain, first, last = bins.doubts(
        np.column_stack([np.isfinite(extremes[:, 0]), np.zeros(8), extremes**2])
    )
    assert certain.tolist() == [True, False, False, False, False, True, False]
    assert (first.tolist(), last.tolist()) == ([0, 1, 1, 1, 1, 5, 6], [0, 4, 4, 4, 4, 5, 6])


def test_a_sampled_peak_may_lie_anywhere_within_a_standard_error():
    lcmc, values = np.array([0.2, 0.36, 0.4, 0.38, 0.34]), np.array([1.0, 2, 3, 4, 5])
    half = np.full(5, 0.5)  # a mean of 100 shares near a half has a standard error of at most 0.05
    assert Curves(half, half, lcmc, 100).at_peak(values) == (3, 2, 4)
    assert Curves(half, half, lcmc, None).at_peak(values) == (3, 3, 3)


@pytest.mark.parametrize("metric", ["cosine", "sqeuclidean"])
def test_equal_squared_distances_have_no_correlation(metric):
    simplex = np.linalg.qr(np.random.default_rng(2).normal(size=(6, 6))).Q
    assert np.isnan(measure(sparse.csr_array(simplex), X[:6], "pearson", metric=metric)["pearson"])


def test_one_function_defines_a_measure():
    def own_number(view):
        """The row's number.

        As a share of all.
        """
        return view.x.rows / view.n

    def doubled(fit):
        return 2 * fit.misfit

    try:
        assert define(higher_is_better=False)(own_number) is own_number
        define(MEASURES["stress"].statistic, limits=(0, 2))(doubled)
        scores = measure(X, X[:, :2], ["own_number", "doubled", "stress"])
        assert (scores["own_number"], scores["doubled"]) == pytest.approx((29 / 60, 2 * scores["stress"]))
        assert (MEASURES["own_number"].summary, MEASURES["own_number"].higher_is_better) == (
            "The row's number.",
            False,
        )
        assert MEASURES["doubled"] == Measure("", MEASURES["stress"].statistic, doubled, limits=(0, 2))
    finally:
        del MEASURES["own_number"], MEASURES["doubled"]


def test_a_class_of_one_has_a_silhouette_of_zero():
    labels = np.append(LABELS[1:], 3)
    np.testing.assert_allclose(
        measure(X, X, "silhouette", labels=labels).pointwise["silhouette"], silhouette_samples(X, labels)
    )


def test_binned_values_ignore_row_order_and_rigid_motion():
    moved = X[::-1] @ np.linalg.qr(X[:4]).Q + 50
    with as_if_large(binned=(8, 2, 40)):
        here, there = measure(X, X[:, :2], "kendall"), measure(moved, X[::-1, :2] - 7, "kendall")
    assert [here["kendall"], *here.interval["kendall"]] == pytest.approx(
        [there["kendall"], *there.interval["kendall"]]
    )


def test_every_core_works_by_default(monkeypatch):
    asked, pool = [], joblib.Parallel
    monkeypatch.setattr(
        joblib, "Parallel", lambda jobs, **options: asked.append(jobs) or pool(jobs, **options)
    )
    assert list(parallel.run(abs, [-1, -2], n_jobs=None)) == [1, 2]
    assert asked == [-1]


def test_an_interval_stays_within_what_the_measure_can_be():
    scores = measure(X, X, ["pearson", "q_local"], sample=3, n_jobs=1)
    assert scores.interval["pearson"] == pytest.approx((1 - 2 * 27 / 30, 1))  # the 27 unseen rows, at -1
    assert 0 <= scores.interval["q_local"][0] <= scores.interval["q_local"][1] <= 1


def test_a_lazy_attribute_is_built_once_for_each_instance_and_instances_do_not_wait():
    both_at_work, calls = threading.Barrier(2, timeout=60), []

    class Slow:
        @lazy
        def value(self):
            calls.append(self)
            both_at_work.wait()
            return object()

    pair = Slow(), Slow()
    with ThreadPoolExecutor(8) as pool:
        values = list(pool.map(attrgetter("value"), pair * 4))
    assert (len(calls), values) == (2, [each.value for each in pair] * 4)
    assert not Slow.value.locks


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "correlation", "cityblock", "jaccard", "yule", "hamming"])
@pytest.mark.parametrize("large", [False, True])
def test_paired_distances_are_scipys(metric, form, large):
    points = np.random.default_rng(0).poisson(1, (12, 30)) * 1.0
    first, second = np.divmod(np.arange(144)[::-1], 12)
    sets = points > 0 if metric in ("jaccard", "yule") else points
    with as_if_large() if large else nullcontext():
        space = as_space(form(points), metric)
        found = (space.paired(first, second) * space.unit) ** space.power
    np.testing.assert_allclose(found, cdist(sets, sets, metric)[first, second], atol=1e-14)


@pytest.mark.parametrize("odd", [0, 1, 7, 8, 199])
def test_one_row_that_differs_is_more_than_a_point(odd):
    assert not as_space(np.arange(200) == odd).is_point
    assert as_space(np.zeros(200)).is_point


def test_a_map_that_is_one_point_is_left_unscored_among_others():
    maps = {"point": as_space(np.zeros(30)), "copy": as_space(X)}
    point, copy = score(Setup(as_space(X), maps, 3, ["stress", "lcmc"], sample=5)).values()
    assert np.isnan([*point.values(), *point.interval["lcmc"], *point.of_every_row("lcmc")]).all()
    assert (len(point.rows), point.sample, point.estimated) == (0, None, set())
    expected = np.where(np.isin(np.arange(30), copy.rows), 1 - 3 / 29, np.nan)
    np.testing.assert_allclose(copy.of_every_row("lcmc"), expected)


@pytest.mark.parametrize(
    ("n", "columns", "rows"),
    [(1000, 2, 640), (10**5, 1, 16), (10**4, 10, 80), (10**4, 200, 256), (1000, 257, 256), (10**5, 300, 160)],
)
def test_a_block_fits_the_cache_unless_wide_points_repay_a_larger_one(n, columns, rows):
    space = SimpleNamespace(n=n, source=Dense(np.empty((0, columns))))
    assert parallel.block_rows(space) == rows


@pytest.mark.parametrize(
    ("name", "sample", "costs"),
    [
        ("continuity", None, 30 + 30),
        ("neighborhood_hit", None, 30),
        ("stress", None, 4 * np.arange(30, 0, -1) + 30),
        ("stress", 30 - 1, 4 * 30 + 30),
    ],
)
def test_a_rows_cost_is_what_its_measures_read(monkeypatch, name, sample, costs):
    asked, split = [], sweep.split_tasks
    monkeypatch.setattr(sweep, "split_tasks", lambda *cut: asked.append(cut[2]) or split(*cut))
    measure(X, X, name, labels=LABELS, sample=sample, n_jobs=1)
    assert np.all(asked[0] == costs)


@pytest.mark.parametrize(("columns", "terms"), [(7, 35 + 35), (256, 1280 + 35), (600, 640 + 50)])
def test_the_screens_limits_are_no_wider_than_its_sums_call_for(columns, terms):
    """A term's rounding for each of 5 d products, or 2.5 d in slabs of 256, and 5 for each other step."""
    points = np.random.default_rng(0).normal(size=(9, columns)) + 1e6
    screen, rows, error = ProductScreen(points), np.arange(9), terms * 2.0**-24
    norms = ((points - np.median(points, axis=0)) ** 2).sum(axis=1)
    np.testing.assert_allclose(screen.lowest(np.full(9, 2.0), rows), 2 - error * (2 + norms), rtol=1e-12)
    np.testing.assert_allclose(
        screen.highest(np.full(9, 2.0), rows), (2 + error * norms) / (1 - error), 1e-12
    )


def test_a_shortlist_holds_little_more_than_was_asked_for():
    points = np.random.default_rng(0).normal(size=(400, 8))
    expected = np.sort(cdist(points[:50], points), axis=1)[:, 1:6]
    for route in (nullcontext(), as_if_large()):
        with route:
            distances = Block(as_space(points), np.arange(50), 5).shortlist[1]
        np.testing.assert_allclose(distances[:, :5], expected)
        assert np.isfinite(distances).sum(axis=1).mean() < 6
