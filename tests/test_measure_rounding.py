"""Sentinels, timestamps and printed digits: what the tie tolerance must, and must not, take for rounding."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA

from shadowcheck import InputError, audit, geometry, measure
from shadowcheck.measures import as_space
from shadowcheck.measures.rounding import precision_of, typical_gap
from tests.oracles import neighbor_values

NAMES = ["trustworthiness", "neighbor_recall", "spearman"]
DIGITS = load_digits().data[:600]
DOUBLE, SINGLE, HALF = 2.0**-52, 2.0**-23, 2.0**-10


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def textbook(X, Y, metric="euclidean"):
    d = X.astype(float) if metric == "precomputed" else pdist(X.astype(float), metric)
    e = pdist(Y.astype(float))
    rows = neighbor_values(squareform(d), squareform(e), 20)
    return {name: rows[name].mean() for name in NAMES[:2]} | {"spearman": stats.spearmanr(d, e).statistic}


@pytest.mark.parametrize("share", [1 / 600, 0.7])
@pytest.mark.parametrize(
    ("dtype", "sentinel"),
    [(np.float32, 99999999), (np.float16, -9999), (np.float32, -9999), (np.float32, -3.4e38), (float, 1e30)],
)
def test_a_sentinel_neither_flatters_noise_nor_spoils_a_real_map(dtype, sentinel, share):
    X, noise = (DIGITS / 3).astype(dtype), normal(600, 2)
    X[: round(600 * share), 0], noise[0] = sentinel, 1e6
    for Y in (noise, PCA(2, svd_solver="full").fit_transform(DIGITS)):
        expected = textbook(X, Y)
        if (
            share > 0.5 and abs(sentinel) > 1e7
        ):  # distances across the sentinel then agree to 13 digits, and tie
            expected = {"neighbor_recall": expected["neighbor_recall"]}
        # Thirds are rounded, so the oracle splits the ties that the whole numbers have.
        assert dict(measure(X, Y, expected)) == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(
    ("fault", "metric"),
    [
        *product(
            ["times", "sentinel"], ["euclidean", "cityblock", "seuclidean", "mahalanobis", "braycurtis"]
        ),
        ("sentinel", "precomputed"),  # a float32 matrix of distances between times is itself too coarse
    ],
)
def test_float32_with_a_huge_column_scores_as_its_numbers_do(fault, metric):
    X = normal(300, 4)
    if fault == "times":
        X[:, 0] = 1.7e9 + np.random.default_rng(1).uniform(0, 3600, 300)
    else:
        X[0, 0] = 99999999
    X = X.astype(np.float32)
    Y = X[:, 1:3]
    if metric == "precomputed":
        X = pdist(X).astype(np.float32)
    expected = textbook(X, Y, metric)
    assert dict(measure(X, Y, NAMES, metric=metric)) == pytest.approx(expected, abs=1e-3)


def test_a_range_that_no_float_can_square_is_refused():
    X = normal(50, 3)
    X[7, 1] = 1.7e308
    with pytest.raises(InputError, match=r"X reaches 1.7e\+308, .* missing value"):
        measure(X, X[:, ::2])


@pytest.mark.parametrize("form", [None, "%.6g", "%.7f", "%.9g", "%.12g", "%.18e"])
def test_a_rotated_cube_keeps_its_ties_through_text(form):
    cube = geometry.hypercube(8)
    turned = (cube @ geometry.random_rotation(8)).astype(float if form == "%.12g" else np.float32)
    read = pd.read_csv(io.StringIO(pd.DataFrame(turned).to_csv(index=False, float_format=form)))
    assert dict(measure(cube, read.to_numpy(), NAMES)) == pytest.approx(dict.fromkeys(NAMES, 1), abs=1e-12)


@pytest.mark.parametrize(
    ("values", "precision"),
    [
        (normal(9), DOUBLE),
        (normal(9).astype(np.float32), SINGLE),
        (normal(9).astype(np.float32).astype(float), SINGLE),
        (normal(9).astype(np.float16), HALF),
        (np.float32([3, 9_999_999, 0]), DOUBLE),
        (np.float32([0.5, 0.375, -9999]), DOUBLE),
        (np.array([5.1, 3.25, 1234.5]), DOUBLE),
        (np.array([0.123457, 2.5, 1234567890]), 1e-6),
        (np.array([0.12345678, 2.5]), SINGLE),
    ],
)
def test_precision_is_read_from_the_values(values, precision):
    assert precision_of(values[None]) == pytest.approx(precision, rel=1e-12, abs=0)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("metric", "sizes"), [("euclidean", [5, 5, 13]), ("cityblock", [7, 7, 17]), ("chebyshev", [4, 4, 12])]
)
def test_the_tolerance_follows_the_documented_formula(form, metric, sizes):
    space = as_space(form(np.float32([[0, 1], [3, 4], [5, 12]]) * np.float32(1.07)), metric)
    stored, sums = 4 * SINGLE * 1.07 * np.array(sizes), 32 * (4 + 2**0.5) * DOUBLE
    assert space.tie_tolerance(0, np.arange(3)) == pytest.approx(stored, rel=1e-6)
    assert space.tie_tolerance(2, 0) == pytest.approx(stored[0] + (4 * SINGLE + sums) * 2, rel=1e-6)
    shrunk = 2 * 13 * 1.07 / 1e9 if metric == "euclidean" else 1
    assert (
        space.tie_tolerance(1e9, 0)
        == space.tie_tolerance(1e9)
        == pytest.approx(sums * 1e9 + stored[2] * shrunk, rel=1e-6)
    )


@pytest.mark.parametrize(("dtype", "shift"), [(np.float16, 0), (np.float32, 1e3), (float, 1e10)])
def test_a_shifted_lattice_keeps_its_ties(dtype, shift):
    cube = geometry.hypercube(5)
    turned = (cube @ geometry.random_rotation(5) + shift).astype(dtype)
    assert dict(measure(cube, turned, NAMES, k=7)) == pytest.approx(dict.fromkeys(NAMES, 1), abs=1e-12)


@pytest.mark.parametrize(
    ("dtype", "noise", "shift", "metric"),
    [
        (float, 1e-16, 0, "euclidean"),
        (float, 1e-13, 1e3, "euclidean"),
        (np.float32, 1e-7, 0, "euclidean"),
        (float, 1e-16, 0, "precomputed"),
    ],
)
def test_rows_that_differ_by_rounding_alone_tie_even_if_all_rows_do(dtype, noise, shift, metric):
    tesseract = geometry.hypercube(4)
    hexagon = tesseract @ np.array([[0, 1, -1, 0] / np.sqrt(2), [0, 1, 1, -2] / np.sqrt(6)]).T
    expected = stats.spearmanr(pdist(hexagon).round(9), pdist(tesseract)).statistic
    for seed in range(5):
        X = (hexagon + shift + noise * normal(16, 2, seed=seed)).astype(dtype)
        X = pdist(X) if metric == "precomputed" else X
        assert measure(X, tesseract, "spearman", metric=metric)["spearman"] == pytest.approx(
            expected, abs=1e-12
        )


@pytest.mark.parametrize("junk", [99999999, 1e8 * normal(200, 6, seed=2)], ids=["one sentinel", "any number"])
def test_far_entries_in_every_column_are_not_taken_for_the_scale(junk):
    X = normal(200, 6)
    holes = np.random.default_rng(1).random(X.shape) < (0.15 if np.isscalar(junk) else 0.05)
    X, Y = np.where(holes, junk, X).astype(np.float32), X[:, :2]
    assert measure(X, Y, "neighbor_recall").pointwise["neighbor_recall"][~holes.any(axis=1)] == pytest.approx(
        neighbor_values(squareform(pdist(X)), squareform(pdist(Y)), 20)["neighbor_recall"][~holes.any(axis=1)]
    )
    assert as_space(X).tie_tolerance() * as_space(X).unit < 1e-4


def collapsed_rows(X, Y):
    return [row for finding in audit(X, Y).findings if finding.code == "collapsed" for row in finding.rows]


def test_a_far_row_neither_makes_nor_hides_a_collapse():
    X = np.vstack([normal(400, 2), [1e6, 0]])
    Y = X.astype(np.float32)
    assert collapsed_rows(X, Y) == []
    Y[5] = Y[9]
    assert sorted(collapsed_rows(X, Y)) == [5, 9]


def test_a_float16_map_is_collapsed_only_where_rounding_cannot_explain_it():
    X, labels = make_blobs(700, 10, random_state=0)
    Y = PCA(2).fit_transform(X).astype(np.float16)
    assert collapsed_rows(X, Y) == []
    Y[labels == 0] = Y[labels == 0][0]
    assert set(collapsed_rows(X, Y)) >= set(np.flatnonzero(labels == 0))


def test_a_first_row_of_zeros_does_not_make_x_one_point():
    X, Y = np.vstack([np.zeros(30), normal(29, 30) > 0]), normal(30, 2)
    assert dict(measure(X, Y, metric="yule")) == pytest.approx(dict(measure(X[::-1], Y[::-1], metric="yule")))


def test_rounding_noise_about_one_point_is_one_point():
    with pytest.raises(InputError, match="Y is one single point"):
        measure(normal(30, 2), 0.3 * (1 + DOUBLE * (normal(30, 2) > 0)))


@pytest.mark.parametrize(("dtype", "precision"), [(np.float32, SINGLE), (float, DOUBLE)])
def test_the_tolerance_of_precomputed_distances_follows_the_documented_formula(dtype, precision):
    distances = (pdist(normal(9, 3)) * 1000).astype(dtype)
    space, typical = as_space(distances, "precomputed"), np.median(squareform(distances))
    for d in (0, 5000):
        expected = 4 * precision * (d + typical) + 32 * 5 * DOUBLE * d
        for rows in (None, 3):
            assert space.tie_tolerance(d / space.unit, rows) * space.unit == pytest.approx(expected, 1e-6, 0)


def test_the_typical_gap_passes_over_repeated_rows_and_what_rounding_left():
    line = np.array([0, 1, 3, 7, 15.0])
    for points in (line, np.repeat(line, 2), np.r_[line, line + 1e-14]):
        assert typical_gap(abs(points[:, None] - points), DOUBLE) == pytest.approx(2)
    assert typical_gap(np.zeros((1, 1)), DOUBLE) == 0


@pytest.mark.parametrize(("gaps", "is_rounded"), [(1900, True), (2200, False)])
def test_float32_is_taken_as_exact_past_two_thousand_gaps_from_zero(gaps, is_rounded):
    space = as_space(np.float32(1.001 * (np.arange(21) + gaps)))
    assert (space.tie_tolerance() * space.unit > SINGLE * gaps) == is_rounded


@pytest.mark.parametrize(
    ("digits", "precision"), [(5, DOUBLE), (6, 1e-6), (9, SINGLE), (10, 1e-10), (14, 1e-14)]
)
def test_text_is_as_precise_as_its_digits(digits, precision):
    values = np.array([float(f"{value:.{digits}g}") for value in normal(40) * np.geomspace(1e-9, 1e3, 40)])
    assert precision_of(values[None]) == pytest.approx(precision, rel=1e-12, abs=0)


@pytest.mark.parametrize(("steps", "is_point"), [(4, True), (5, False)])
def test_rows_are_one_point_within_four_roundings(steps, is_point):
    assert as_space(1 + DOUBLE * steps * np.array([0, 1, 0])).is_point == is_point


def test_a_far_row_does_not_blur_the_density_of_the_others():
    X, Y = normal(100, 3).astype(np.float32) / 100, normal(100, 2, seed=1)
    X[0] = 7.1
    radii = [np.log(np.mean(np.sort(squareform(pdist(Z)))[:, 1:4] ** 2, axis=1)) for Z in (X, Y)]
    scores = measure(X, Y, "density_correlation", k=3)
    assert scores["density_correlation"] == pytest.approx(np.corrcoef(radii)[0, 1])
