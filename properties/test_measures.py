"""The six promises of the measures, and the bounds of their approximations."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from shadowcheck import InputError, measure
from shadowcheck import strategies as sc
from shadowcheck.measures import MEASURES
from tests.oracles import brute_force, neighbor_values, pair_values
from tests.routes import as_if_large

ORDER = ["spearman", "kendall", "inversion_rate", "nonmetric_stress"]
MAP_ONLY = ["neighborhood_hit", "silhouette", "distance_consistency", "knn_accuracy"]
PERFECT = [name for name in MEASURES if name not in [*MAP_ONLY, "raw_stress", "lcmc"]]


def any_clouds(**sizes):
    return sc.clouds(**sizes) | sc.tied_clouds(**sizes) | sc.clouds_with_duplicates(**sizes)


@st.composite
def cases(draw, kind=any_clouds):
    """X, an unrelated or a projected Y, k and labels."""
    X = draw(kind())
    n = len(X)
    Y = draw(kind(min_rows=n, max_rows=n, max_dim=3) | st.just(X[:, :2]))
    return X, Y, draw(st.integers(1, (n - 1) // 2)), np.arange(n) % draw(st.integers(2, n // 2))


def everything(X, Y, k, labels, **options):
    return measure(X, Y, MEASURES, k=k, labels=labels, **options)


def assert_matches_brute_force(case):
    scores = everything(*case, n_jobs=1)
    values, rows = brute_force(*case)
    assert dict(scores) == pytest.approx(values, abs=1e-11, nan_ok=True)
    assert scores.pointwise.keys() == rows.keys()
    for name, expected in rows.items():
        np.testing.assert_allclose(scores.pointwise[name], expected, atol=1e-11, err_msg=name)
    assert not scores.estimated


@given(cases(sc.clouds))
def test_without_ties_each_measure_has_its_textbook_value(case):
    assert_matches_brute_force(case)


@given(cases())
def test_with_ties_each_measure_equals_its_brute_force_definition(case):
    assert_matches_brute_force(case)


@given(cases(), st.integers(1, 9))
def test_the_compiled_route_equals_brute_force_at_any_block_size(case, block_rows):
    with as_if_large(block_rows, len(case[0])):
        assert_matches_brute_force(case)


@given(any_clouds() | sc.hypercubes(min_dim=2, max_dim=5), sc.scales(), st.data())
def test_a_rotated_shifted_rescaled_copy_scores_perfectly(X, scale, data):
    Y = scale * data.draw(sc.rigid_motions(X.shape[1]))(X)
    k = data.draw(st.integers(1, (len(X) - 1) // 2))
    scores = measure(X, Y, PERFECT, k=k, labels=np.arange(len(X)) % 3)
    if np.ptp(pdist(X)) > 0:
        # A tie in both spaces is shared in full, so even the curves are 1 throughout.
        best = {name: float(MEASURES[name].higher_is_better) for name in PERFECT}
        defined = {name: value for name, value in scores.items() if not np.isnan(value)}
        assert defined == pytest.approx({name: best[name] for name in defined}, abs=1e-9)
        assert set(scores) - set(defined) <= {"density_correlation", "centroid_spearman"}  # all equal
    assert measure(X, Y / scale, "raw_stress")["raw_stress"] < 1e-9


@given(cases(), st.data())
def test_row_order_and_rigid_motion_change_no_value(case, data):
    X, Y, k, labels = case
    order = data.draw(st.permutations(range(len(X))))
    moved = [data.draw(sc.rigid_motions(points.shape[1]))(points)[order] for points in (X, Y)]
    expected = pytest.approx(dict(everything(*case)), abs=1e-9, nan_ok=True)
    assert dict(everything(*moved, k, labels[order])) == expected


@given(cases(), st.integers(2, 4))
def test_the_thread_count_changes_no_digit(case, threads):
    with as_if_large(n=len(case[0])):
        names = ["stress", "spearman", "trustworthiness"]
        alone, together = (measure(*case[:2], names, n_jobs=jobs) for jobs in (1, threads))
    np.testing.assert_equal(dict(alone), dict(together))


@given(sc.clouds(min_rows=6, max_rows=12, min_dim=2), st.integers(2, 3), st.data())
def test_collapsed_points_score_as_a_random_order_among_them_would(X, count, data):
    n = len(X)
    Y, k = data.draw(sc.clouds(min_rows=n, max_rows=n)), data.draw(st.integers(1, (n - 1) // 2))
    Y[:count] = Y[0]
    names = ["trustworthiness", "continuity", "neighbor_recall", "mrre_false", "mrre_missing"]
    names += ["class_trustworthiness", "class_continuity", "neighborhood_hit"]
    labels, direction = np.arange(n) % 2, np.ones(Y.shape[1])
    orders = []
    for steps in permutations(range(count)):
        parted = Y.copy()
        parted[:count] += 1e-8 * np.outer(2.0 ** np.array(steps), direction)
        orders.append(brute_force(X, parted, k, labels))
    scores = measure(X, Y, [*names, "rnx_auc", "inversion_rate", "triplet_accuracy"], k=k, labels=labels)
    for name in scores:
        assert scores[name] == pytest.approx(np.mean([values[name] for values, _ in orders]), abs=1e-9), name


@given(sc.clouds(), sc.offsets(2), st.sampled_from(sorted(MEASURES)))
def test_an_embedding_that_is_one_point_has_no_scores(X, place, name):
    with pytest.raises(InputError, match="Y is one single point"):
        measure(X, np.tile(place, (len(X), 1)), name, labels=np.arange(len(X)) % 2)


@given(cases(), st.sampled_from([2, 5, 40]), st.integers(0, 4), st.sampled_from([5, 400]), st.data())
def test_the_interval_of_a_binned_measure_holds_its_exact_value(case, cells, depth, pilot, data):
    X, Y = case[:2]
    expected = pair_values(pdist(X), pdist(Y))
    assume(np.isfinite(expected["spearman"]))
    moved = [data.draw(sc.rigid_motions(points.shape[1]))(points) for points in (X, Y)]
    with as_if_large(binned=(cells, depth, pilot)):
        scores = measure(*moved, ORDER, n_jobs=1)
    for name in ORDER:
        low, high = scores.interval[name]
        slack = 1e-7  # the binned misfit is a difference of squares, so it keeps half the digits
        assert low - slack <= expected[name] <= high + slack, name
        assert not scores[name] < low - slack
        assert not scores[name] > high + slack


SENTINELS = [
    *[(np.float16, value) for value in (-9999, 60000)],
    *[(np.float32, value) for value in (-9999, 99999999, 9.97e36)],
    *[(np.float64, value) for value in (-9999, 1e30, 1e90)],
]


@given(sc.tied_clouds(min_rows=12, min_dim=2), st.sampled_from(SENTINELS), st.booleans(), st.data())
def test_a_far_row_changes_only_its_own_distances(X, sentinel, large, data):
    """Most rows keep their order among themselves, whether they are those with the sentinel or not."""
    (dtype, value), n = sentinel, len(X)
    X = np.column_stack([X - X[0], np.zeros(n)])
    X = (X / 2 ** np.ceil(np.log2(np.abs(X).max())) * 8).astype(dtype)
    far = np.isin(np.arange(n), data.draw(st.lists(st.integers(0, n - 1), min_size=1, max_size=n - 1)))
    X[far, -1] = value
    crowd = far if far.mean() > 0.5 else ~far
    Y = data.draw(sc.clouds(min_rows=n, max_rows=n, max_dim=2))
    Y[~crowd] += 10 * np.ptp(Y)  # so that no score of the crowd rests on a distance to the others
    expected = neighbor_values(*(squareform(pdist(points.astype(float))) for points in (X, Y)), 2)
    with as_if_large(n=n) if large else pytest.MonkeyPatch.context():
        scores = measure(X, Y, expected, k=2, n_jobs=1)
    for name, values in expected.items():
        np.testing.assert_allclose(scores.pointwise[name][crowd], values[crowd], atol=1e-11, err_msg=name)


@given(cases(lambda min_rows=8, **sizes: any_clouds(min_rows=min_rows, **sizes)), st.data())
def test_an_estimate_does_not_depend_on_the_order_of_the_rows(case, data):
    X, Y, k, labels = case
    order, sample = data.draw(st.permutations(range(len(X)))), data.draw(st.integers(2, len(X) - 1))
    first = everything(*case, sample=sample, n_jobs=1)
    second = everything(X[order], Y[order], k, labels[order], sample=sample, n_jobs=1)
    np.testing.assert_array_equal(*(np.sort(rows, axis=0) for rows in (X[first.rows], X[order][second.rows])))
    for name in MEASURES:
        expected = pytest.approx([first[name], *first.interval[name]], abs=1e-6, nan_ok=True)
        assert [second[name], *second.interval[name]] == expected, name
