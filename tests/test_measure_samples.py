"""Estimates from a sample of query rows, and the coverage of their intervals."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from shadowcheck import measure
from shadowcheck.measures import MEASURES
from shadowcheck.measures.intervals import leave_one_out, sampling_interval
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


def coverage(X, Y, labels, names, sample, trials):
    exact = measure(X, Y, names, labels=labels)
    runs = [measure(X, Y, names, labels=labels, sample=sample, rng=seed, n_jobs=1) for seed in range(trials)]
    return {
        name: sum(r.interval[name][0] <= exact[name] <= r.interval[name][1] for r in runs) for name in names
    }


def fewest_hits(trials):
    """An interval that covers 95% of the time falls below this once in a thousand simulations."""
    return stats.binom.ppf(0.001, trials, 0.95)


@pytest.mark.compiled
def test_intervals_cover_95_percent_and_not_everything():
    names = ["stress", "pearson", "trustworthiness", "continuity", "neighbor_recall", "silhouette"]
    hits = coverage(*clusters(700), names, sample=64, trials=150)
    assert min(hits.values()) >= fewest_hits(150), hits
    assert sum(hits.values()) < 0.99 * 150 * len(names), hits


@pytest.mark.slow
@pytest.mark.parametrize("data", [clusters, with_misplaced_rows, long_tailed])
def test_every_measures_interval_covers_95_percent(data):
    hits = coverage(*data(2000), list(MEASURES), sample=200, trials=200)
    print(hits)
    assert min(hits.values()) >= fewest_hits(200), hits


def test_a_sample_is_measured_against_all_rows_and_marked():
    X, Y, labels = clusters(60)
    scores = measure(X, Y, MEASURES, k=5, labels=labels, sample=40, n_jobs=1)
    rows = scores.rows
    assert (scores.sample, len(set(rows)), rows.tolist()) == (40, 40, sorted(rows))
    assert scores.estimated == set(MEASURES) - {"distance_consistency"}
    assert "stress~" in repr(scores)
    exact, pointwise = brute_force(X, Y, 5, labels)
    for name, values in pointwise.items():
        np.testing.assert_allclose(scores.pointwise[name], values[rows], atol=1e-12)
    others = np.arange(60) != rows[:, None]
    d, e = cdist(X[rows], X)[others], cdist(Y[rows], Y)[others]
    assert scores["pearson"] == pytest.approx(np.corrcoef(d, e)[0, 1], abs=1e-12)
    assert scores["spearman"] == pytest.approx(stats.spearmanr(d, e).statistic, abs=1e-3)
    p, q = (np.exp(-10 * (cdist(Z[rows], Z) / cdist(Z, Z).max()) ** 2).sum(axis=1) for Z in (X, Y))
    assert scores["density_kl"] == pytest.approx(stats.entropy(p, q), abs=1e-12)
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
    for name, reach in [
        ("continuity", [-np.hypot(half, 0.4 / 5), half]),
        ("stress", [-half, np.hypot(half, 0.6 / 5)]),
    ]:
        ends = sampling_interval(0.4, replicates, 5, 20, MEASURES[name])
        assert ends == pytest.approx(0.4 + finite * np.array(reach))


@pytest.mark.parametrize(("sign", "name"), [(1, "pearson"), (-1, "stress")])
def test_the_interval_reaches_further_towards_a_long_tail(sign, name):
    values = np.array([0.0] * 9 + [0.1]) * sign
    t, skew = stats.t.ppf(0.975, 9), abs(stats.moment(values, 3)) / values.std(ddof=1) ** 3
    stretched = (t + skew * (2 * t**2 + 1) / (6 * np.sqrt(10))) * stats.sem(values)
    ends = sampling_interval(0.5, np.array(leave_one_out(list(values))) / 9, 10, 10**12, MEASURES[name])
    assert ends[sign > 0] == pytest.approx(0.5 + sign * stretched)
