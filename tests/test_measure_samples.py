"""Estimates from a sample of query rows, and the coverage of their intervals."""

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from shadowcheck import measure
from shadowcheck.measures import MEASURES, as_space
from shadowcheck.measures.sampling import (
    _capped,
    canonical_order,
    leave_one_out,
    sampling_interval,
    weighted_sample,
)
from tests.oracles import brute_force


def clusters(n, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(5, size=n)
    X = 2 * rng.normal(size=(5, 6))[labels] + rng.normal(size=(n, 6))
    return X, X[:, :2], labels


def with_misplaced_rows(n):
    """A nearly perfect map with 3% of its rows thrown anywhere, so that row scores are very skewed."""
    rng = np.random.default_rng(1)
    X = rng.random((n, 3)) * [1, 1, 0.05]
    Y = np.where(rng.random((n, 1)) < 0.03, rng.random((n, 2)), X[:, :2])
    return X, Y, (X[:, 0] > 0.5).astype(int)


def long_tailed(n):
    X = np.random.default_rng(2).standard_t(5, size=(n, 5))
    return X, np.tanh(X[:, :2] / 2), (X[:, 0] + X[:, 2] > 0).astype(int)


def lognormal(n):
    X = np.random.default_rng(3).lognormal(0, 1.5, (n, 10))
    return X, PCA(2).fit_transform(X), (X[:, 0] > 1) + 2 * (X[:, 1] > 1)


def pareto(n):
    X = np.random.default_rng(4).pareto(1.5, (n, 6))
    return X, np.log1p(X[:, :2]), (X[:, 0] > 1) + 2 * (X[:, 2] > 1)


def strays_in_x(n):
    X, Y, labels = clusters(n, seed=5)
    return X + 80 * (np.arange(n)[:, None] == [3, 3, 90, 200, 201, 202]), Y, labels


def strays_in_y(n):
    """A perfect map, but for one row far out and two that have changed places."""
    X = np.random.default_rng(6).normal(size=(n, 2))
    Y = np.vstack([[40, 0], X[2], X[1], X[3:]])
    return X, Y, (X[:, 0] > 0) + 2 * (X[:, 1] > 1)


def simulate(X, Y, labels, names, sample, trials):
    """For each estimate: how often its interval held the exact value, and its median width."""
    exact = measure(X, Y, names, labels=labels, exact=True)
    runs = [measure(X, Y, names, labels=labels, sample=sample, rng=seed, n_jobs=1) for seed in range(trials)]
    ends = {
        name: np.array([run.interval[name] for run in runs]).T for name in names if name in runs[0].estimated
    }
    hits = {
        name: int(((low <= exact[name]) & (exact[name] <= high)).sum()) for name, (low, high) in ends.items()
    }
    return hits, {name: float(np.median(high - low).round(3)) for name, (low, high) in ends.items()}


def fewest_hits(trials):
    """An interval that covers 95% of the time falls below this once in a thousand simulations."""
    return stats.binom.ppf(0.001, trials, 0.95)


def test_intervals_cover_95_percent_and_not_everything():
    names = ["stress", "pearson", "trustworthiness", "continuity", "neighbor_recall", "silhouette"]
    hits, _ = simulate(*clusters(700), names, sample=64, trials=100)
    assert min(hits.values()) >= fewest_hits(100), hits
    assert sum(hits.values()) < 0.99 * 100 * len(names), hits


@pytest.mark.slow
@pytest.mark.parametrize(
    "data", [clusters, with_misplaced_rows, long_tailed, lognormal, pareto, strays_in_x, strays_in_y]
)
def test_every_measures_interval_covers_95_percent(data):
    hits, widths = simulate(*data(2000), list(MEASURES), sample=200, trials=200)
    print(data.__name__, {name: (hits[name], widths[name]) for name in hits})
    assert min(hits.values()) >= fewest_hits(200), hits


def test_intervals_of_sums_over_pairs_cover_on_heavy_tails():
    hits, widths = simulate(*lognormal(4000), ["stress", "pearson"], sample=400, trials=40)
    assert min(hits.values()) >= fewest_hits(40), hits
    assert max(widths.values()) < 0.1


@pytest.mark.parametrize("stray", [(150, 0), (2, 2)], ids=["far out", "among the others"])
def test_one_stray_point_has_its_whole_weight_in_an_estimate(stray):
    X = np.random.default_rng(0).normal(size=(20_001, 2))
    Y = np.vstack([stray, X[1:]])
    # Only the stray's distances differ, and sums of squared distances have a closed form.
    d, e = np.linalg.norm(X[1:] - X[0], axis=1), np.linalg.norm(Y[1:] - Y[0], axis=1)
    dd, ee = (len(points) ** 2 * points.var(axis=0).sum() for points in (X, Y))
    exact = np.sqrt(1 - (dd - d @ d + d @ e) ** 2 / (dd * ee))
    low, high = measure(X, Y, "stress", sample=1000).interval["stress"]
    assert low <= exact <= high < low + exact / 4


def test_a_sample_is_measured_against_all_rows_and_marked():
    X, Y, labels = clusters(60)
    scores = measure(X, Y, MEASURES, k=5, labels=labels, sample=40, n_jobs=1)
    rows = scores.rows
    assert (scores.sample, len(set(rows)), rows.tolist()) == (40, 40, sorted(rows))
    assert set(MEASURES) - scores.estimated == {
        *(
            "distance_consistency",
            "class_recall",
            "centroid_spearman",
            "label_trustworthiness",
            "label_continuity",
        )
    }
    assert "stress~" in repr(scores)
    exact, pointwise = brute_force(X, Y, 5, labels)
    for name, values in pointwise.items():
        np.testing.assert_allclose(scores.pointwise[name], values[rows], atol=1e-12)
    for name in scores.estimated:
        low, high = scores.interval[name]
        assert low <= scores[name] <= high
        assert abs(scores[name] - exact[name]) < 2 * (high - low), name


def test_the_seed_chooses_the_sample():
    X, Y, _ = clusters(60)
    first, again, other = (measure(X, Y, "stress", sample=20, rng=seed, n_jobs=1) for seed in (1, 1, 2))
    assert first == again != other


def test_rows_that_all_agree_still_leave_room_for_unseen_ones():
    X, _, _ = clusters(100)
    assert measure(X, X, "continuity", sample=30, n_jobs=1).interval["continuity"] == (0.9, 1)
    assert measure(X, X, "stress", sample=30, n_jobs=1).interval["stress"] == pytest.approx((0, 0.1))


def test_the_jackknife_of_a_symmetric_mean_is_students_interval_with_one_unseen_row():
    values = [0.1, 0.2, 0.4, 0.6, 0.7]
    replicates = np.array(leave_one_out(values)) / 4
    assert replicates == pytest.approx([1.9 / 4, 1.8 / 4, 1.6 / 4, 1.4 / 4, 1.3 / 4])
    half, finite = stats.t.ppf(0.975, 4) * stats.sem(values), np.sqrt(1 - 5 / 20)
    for higher_is_better, reach in [
        (True, [-np.hypot(half, 0.4 / 5), half]),
        (False, [-half, np.hypot(half, 0.6 / 5)]),
    ]:
        ends = sampling_interval(0.4, replicates, 5, 20, (0, 1), higher_is_better)
        assert ends == pytest.approx(0.4 + finite * np.array(reach))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_interval_reaches_further_towards_a_long_tail(sign):
    values = np.array([0.0] * 9 + [0.1]) * sign
    t, skew = stats.t.ppf(0.975, 9), abs(stats.moment(values, 3)) / values.std(ddof=1) ** 3
    stretched = (t + skew * (2 * t**2 + 1) / (6 * np.sqrt(10))) * stats.sem(values)
    ends = sampling_interval(0.5, np.array(leave_one_out(list(values))) / 9, 10, 10**12, (0, 1), sign > 0)
    assert ends[sign > 0] == pytest.approx(0.5 + sign * stretched)


def test_chances_follow_the_sizes_up_to_certainty():
    np.testing.assert_allclose(_capped(np.array([1.0, 1, 2, 6, 30]), 3), [0.25, 0.25, 0.5, 1, 1])
    np.testing.assert_allclose(_capped(np.array([1.0, 1, 2]), 2), [0.5, 0.5, 1])


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
def test_half_of_a_rows_chance_is_even_and_half_is_its_share_of_the_squares(metric):
    X, Y, _ = clusters(200)
    Y[7] = 100
    probes, order = np.arange(20, 50), np.arange(200)[::-1]
    d, e = cdist(X[probes[:15]], X, metric), cdist(Y[probes[:15]], Y)
    typical = np.median(d, axis=0), np.median(e, axis=0)
    misfit = np.median(np.abs(d / np.median(typical[0]) - e / np.median(typical[1])), axis=0)
    sizes = 1 / 200 + np.mean([part**2 / (part @ part) for part in (*typical, misfit)], axis=0)
    chances = np.where(np.arange(200) == 7, 1, 29 * sizes / (sizes.sum() - sizes[7]))

    x, y, rng = as_space(X, metric), as_space(Y), np.random.default_rng(0)
    draws = [weighted_sample(x, y, order, probes, rng) for _ in range(400)]
    certain, drawn, weights = draws[0]
    assert (certain.tolist(), len(set(drawn) - {7})) == ([7], 29)
    np.testing.assert_allclose(weights, 30 / 200 / chances)
    counts = np.delete(np.bincount(np.concatenate([draw[1] for draw in draws])), 7)
    assert stats.chisquare(counts, 400 * np.delete(chances, 7)).pvalue > 0.001


@pytest.mark.parametrize(("size", "taken"), [(3, [0]), (2, [])])
def test_a_weighted_sample_leaves_two_rows_to_chance_or_else_is_even(size, taken):
    rng = np.random.default_rng(0)
    x, y = (as_space(np.append(far, rng.normal(size=499))) for far in (1e6, 1e5))
    certain, drawn, weights = weighted_sample(x, y, np.arange(500), np.arange(size) + 9, rng)
    assert (certain.tolist(), len(drawn)) == (taken, size - len(taken))
    assert (weights == 1).all() == (not taken)


@pytest.mark.parametrize("name", ["stress", "spearman", "kendall", "nonmetric_stress", "density_correlation"])
def test_a_sample_of_nearly_all_rows_gives_nearly_the_exact_value(name):
    X, Y, _ = lognormal(150)
    exact, estimate = measure(X, Y, name), measure(X, Y, name, sample=140, n_jobs=1)
    low, high = estimate.interval[name]
    assert low < exact[name] < high < low + 0.1


def test_equal_rows_are_put_in_order_by_their_maps_and_labels():
    X, Y, labels = np.repeat([0.0, 1, 5], 4), np.tile([0.0, 0, 1, 1], 3), np.tile([0, 1], 6)
    table = np.column_stack([X, Y, labels])
    lists = []
    for seed in range(4):
        x, y, own = np.random.default_rng(seed).permutation(table).T
        lists.append(np.column_stack([x, y, own])[canonical_order(as_space(x), [as_space(y)], own)])
    assert lists[0][:, 0].tolist() == [1] * 4 + [0] * 4 + [5] * 4  # the mean is 2
    np.testing.assert_array_equal(lists[1:], lists[:-1])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rows_are_listed_from_the_mean_outwards(form):
    X = np.maximum(clusters(60)[0], 0)
    expected = np.argsort(np.linalg.norm(X - X.mean(axis=0), axis=1))
    np.testing.assert_array_equal(canonical_order(as_space(form(X)), [], None), expected)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_an_estimate_from_sparse_rows_or_distances_ignores_their_order(metric):
    X, Y, _ = clusters(200)

    def estimate(rows):
        data = cdist(X[rows], X[rows]) if metric == "precomputed" else sparse.csr_array(X[rows])
        return dict(measure(data, Y[rows], ["stress", "continuity"], metric=metric, sample=40))

    assert estimate(np.random.default_rng(0).permutation(200)) == pytest.approx(estimate(np.arange(200)))
