"""Parts of the engine whose faults would only cost time, or show only at sizes that the properties lack."""

import threading

import joblib
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_samples

from shadowcheck import measure
from shadowcheck.measures import MEASURES, as_space, deferred, nearest, order_binned, parallel
from shadowcheck.measures.blocks import Block
from shadowcheck.measures.curves import Curves
from shadowcheck.measures.definition import Measure, define
from shadowcheck.measures.kernels import count_windows
from shadowcheck.measures.order_binned import Bins
from tests.oracles import brute_force
from tests.routes import as_if_large

X = np.random.default_rng(0).normal(size=(30, 4))
LABELS = np.arange(30) % 2


def test_windows_are_counted_with_both_ends_inside():
    squared = np.array([[1.0, 2, 2, 3, 5], [4, 4, 4, 0, 9]])
    row, lows, highs = np.array([0, 0, 0, 1, 1]), np.array([2.0, 3, 0, 4, 9]), np.array([2.0, 5, 0.5, 8, 9])
    below, upto = np.zeros((2, 5), np.intp)
    count_windows(squared, row, lows, highs, below, upto)
    assert (below.tolist(), upto.tolist()) == ([1, 3, 0, 1, 4], [3, 5, 0, 4, 5])


def test_rows_without_ties_are_ranked_without_sorting(monkeypatch):
    monkeypatch.delattr(Block, "_rank_by_sorting")
    with as_if_large():
        assert measure(X, X[:, :2], "continuity")["continuity"] == pytest.approx(
            brute_force(X, X[:, :2], 14)[0]["continuity"]
        )


def test_a_chunk_of_several_tiles_is_packed_in_order(monkeypatch):
    monkeypatch.setattr(deferred, "COMPILE_FROM_ROWS", 0)
    points = np.random.default_rng(1).normal(size=(300, 3))
    space = as_space(points)
    np.testing.assert_allclose(space.distances([299])[0] * space.unit, squareform(pdist(points))[299])


@pytest.mark.parametrize(
    ("n", "block", "task"),
    [(1000, 640, 1000), (10_000, 64, 625), (100_000, 32, 300), (4_000_000, 4, 7), (10**8, 1, 1)],
)
def test_blocks_and_tasks_cover_the_rows_in_pieces_of_bounded_size(n, block, task):
    rows = np.arange(min(n, 10_000))
    for pieces, size in [(parallel.split_blocks(rows, n), block), (parallel.split_tasks(rows, n), task)]:
        np.testing.assert_array_equal(np.concatenate(pieces), rows)
        assert {len(piece) for piece in pieces[:-1] or pieces} == {size}


@pytest.mark.parametrize("sample", [None, 12])
def test_one_job_starts_no_thread(monkeypatch, sample):
    monkeypatch.delattr(threading.Thread, "start")
    with as_if_large(), joblib.parallel_config(n_jobs=2):
        assert len(measure(X, X[:, :2], MEASURES, labels=LABELS, sample=sample, n_jobs=1)) == len(MEASURES)
        assert nearest(as_space(X), 1, n_jobs=1)[0].shape == (30, 1)


def test_sorting_all_pairs_stays_in_this_process_under_any_back_end():
    names = ["spearman", "kendall", "nonmetric_stress"]
    expected = brute_force(X, X[:, :2], 14)[0]
    with as_if_large(), joblib.parallel_config(backend="multiprocessing", n_jobs=2):
        scores = measure(X, X[:, :2], names)
    assert dict(scores) == pytest.approx({name: expected[name] for name in names})


def test_a_class_that_may_span_bins_puts_them_in_doubt():
    bins = Bins(as_space(X), np.arange(30), 4)
    bins.width = 1
    extremes = np.array([[0, 1], [3, 8], [9, 9], [np.inf, -np.inf], [10, 10], [11, 20], [22, 22], [30, 31.5]])
    certain, first, last = bins.doubts(np.isfinite(extremes[:, 0]) * 5, extremes)
    assert certain.tolist() == [True, False, False, False, False, True, False]
    assert (first.tolist(), last.tolist()) == ([0, 1, 1, 1, 1, 5, 6], [0, 4, 4, 4, 4, 5, 6])


def test_a_sampled_peak_may_lie_anywhere_within_a_standard_error():
    lcmc, values = np.array([0.2, 0.36, 0.4, 0.38, 0.34]), np.array([1.0, 2, 3, 4, 5])
    half = np.full(5, 0.5)  # a mean of 100 shares near a half has a standard error of at most 0.05
    assert Curves(half, half, lcmc, 100).at_peak(values) == (3, 2, 4)
    assert Curves(half, half, lcmc, None).at_peak(values) == (3, 3, 3)


@pytest.mark.parametrize(
    ("metric", "size"),
    [
        ("cityblock", 14),
        ("chebyshev", 8),
        ("canberra", 2),
        ("hamming", 1),
        ("cosine", 0.5**0.5),
        ("correlation", 5),
    ],
)
def test_each_metrics_width_follows_the_size_of_what_was_rounded(metric, size):
    space = as_space([[6, 8], [1, 0], [0, 2]], metric)
    assert space.width * space.unit == pytest.approx(size * (16 + 2**0.5) * 2.0**-52, rel=1e-9, abs=0)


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
    labels = np.append(LABELS[1:], 2)
    np.testing.assert_allclose(
        measure(X, X, "silhouette", labels=labels).pointwise["silhouette"], silhouette_samples(X, labels)
    )


def test_binned_values_ignore_a_shift_of_the_map(monkeypatch):
    monkeypatch.setattr(order_binned, "PILOT_ROWS", 6)
    with as_if_large(binned=True):
        here, there = (measure(X, X[:, :2] + shift, "kendall", n_jobs=1) for shift in (0, 50))
    assert here.interval["kendall"] == pytest.approx(there.interval["kendall"])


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
