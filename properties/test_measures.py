"""The four promises of the measures, and the bounds of their approximations."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from shadowcheck import InputError, measure
from shadowcheck import strategies as sc
from shadowcheck.measures import MEASURES, order_binned
from tests.oracles import brute_force, pair_values
from tests.routes import as_if_large

ORDER = ["spearman", "kendall", "inversion_rate", "nonmetric_stress"]
MAP_ONLY = ["neighborhood_hit", "silhouette", "distance_consistency"]
PERFECT = [name for name in MEASURES if name not in [*MAP_ONLY, "raw_stress", "lcmc"]]


def any_clouds(**sizes):
    return sc.clouds(**sizes) | sc.tied_clouds(**sizes) | sc.clouds_with_duplicates(**sizes)


@st.composite
def cases(draw, kind=any_clouds):
    """X, an unrelated or a projected Y, k and labels."""
    X = draw(kind())
    n = len(X)
    Y = draw(kind(min_rows=n, max_rows=n, max_dim=3) | st.just(X[:, :2]))
    return X, Y, draw(st.integers(1, (n - 1) // 2)), np.arange(n) % draw(st.integers(2, 4))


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
    scores = measure(X, Y, PERFECT, k=k, labels=np.arange(len(X)) % 2)
    if np.ptp(pdist(X)) > 0:
        # A tie in both spaces is shared in full, so even the curves are 1 throughout.
        best = {name: float(MEASURES[name].higher_is_better) for name in PERFECT}
        assert dict(scores) == pytest.approx(best, abs=1e-9)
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
    scores = measure(X, Y, [*names, "rnx_auc", "inversion_rate"], k=k, labels=labels)
    for name in scores:
        assert scores[name] == pytest.approx(np.mean([values[name] for values, _ in orders]), abs=1e-9), name


@given(sc.clouds(), sc.offsets(2), st.sampled_from(sorted(MEASURES)))
def test_an_embedding_that_is_one_point_has_no_scores(X, place, name):
    with pytest.raises(InputError, match="Y is one single point"):
        measure(X, np.tile(place, (len(X), 1)), name, labels=np.arange(len(X)) % 2)


@given(cases(), st.sampled_from([2, 5, 40, 1024]), st.sampled_from([5, 400]), st.data())
def test_the_interval_of_a_binned_measure_holds_its_exact_value(case, bins, pilot, data):
    X, Y = case[:2]
    expected = pair_values(pdist(X), pdist(Y))
    assume(np.isfinite(expected["spearman"]))
    moved = [data.draw(sc.rigid_motions(points.shape[1]))(points) for points in (X, Y)]
    with as_if_large(binned=True), pytest.MonkeyPatch.context() as patch:
        patch.setattr(order_binned, "BINS", bins)
        patch.setattr(order_binned, "PILOT_ROWS", pilot)
        scores = measure(*moved, ORDER, n_jobs=1)
    for name in ORDER:
        low, high = scores.interval[name]
        slack = 1e-7  # the binned misfit is a difference of squares, so it keeps half the digits
        assert low - slack <= expected[name] <= high + slack, name
        assert not scores[name] < low - slack
        assert not scores[name] > high + slack
