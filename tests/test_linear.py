"""Worked examples and known traps. The general laws are in properties/test_linear.py."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, spatial
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, load_linnerud
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from shadowcheck import InputError
from shadowcheck.linear import cca, classical_mds, lda, mahalanobis, pca, procrustes, span

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

IRIS, SPECIES = load_iris(return_X_y=True)
WHOLE = np.round(10 * IRIS)  # whole numbers, so that adding an offset rounds nothing
CROSS = np.array([[2.0, 0], [-2, 0], [0, 1], [0, -1]])
SQUARE = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
TRIANGLE = np.array([[0.0, 0], [1, 0], [0, 2]])
TURN = np.array([[0.6, 0.8], [-0.8, 0.6]])

UNIT_FREE = {
    "pca": lambda X: pca(X).scores / pca(X).spreads,
    "pca shares": lambda X: pca(X).shares,
    "pca transform": lambda X: pca(X).transform(X) / pca(X).spreads,
    "correlation pca": lambda X: pca(X, correlation=True).scores,
    "lda": lambda X: lda(X, SPECIES).transform(X),
    "cca": lambda X: cca(X[:, :2], X[:, 2:]).y.transform(X[:, 2:]),
    "mahalanobis": lambda X: mahalanobis(X).distances,
    "procrustes": lambda X: procrustes(X[:, :2], X[:, 2:]).disparity,
}


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def test_the_package_needs_no_scikit_learn():
    code = "import sys, shadowcheck.linear; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("name", UNIT_FREE)
@pytest.mark.parametrize(
    "change",
    [
        lambda X: X + 1e8,
        lambda X: X + np.array([1e12, 0, -1e6, 1e11]),
        lambda X: X * 1e200,
        lambda X: X * 1e-200,
        lambda X: X.astype(np.float32),
        lambda X: X.astype(np.uint8),
        sparse.csr_array,
    ],
    ids=["offset", "mixed offsets", "huge", "tiny", "float32", "uint8", "sparse"],
)
def test_ten_digits_survive(name, change):
    assert_allclose(UNIT_FREE[name](change(WHOLE)), UNIT_FREE[name](WHOLE), atol=1e-10, rtol=0)


def test_memory_is_linear_in_the_longer_side():
    tall, wide = normal(100_000, 2), normal(4, 100_000)  # a square of that side takes 80 GB
    assert lda(tall, tall[:, 0] > 0).scores.shape == (100_000, 1)
    assert (pca(wide).axes.shape, span(wide).rank) == ((100_000, 4), 3)


class TestPCA:
    def test_a_cross(self):
        model = pca(CROSS + np.array([5, 7]))
        assert_allclose(model.variances, [8 / 3, 2 / 3])
        assert_allclose(model.shares, [0.8, 0.2])
        assert_allclose(np.abs(model.axes), np.eye(2), atol=1e-15)
        assert_allclose(model.centre.mean, [5, 7])
        assert_array_equal(model.determined, [True, True])

    def test_iris(self):
        assert_allclose(pca(IRIS, 1).variances, [4.2282, 0.2427, 0.0782, 0.0238], atol=5e-5)

    def test_float32_with_an_offset_keeps_its_variances(self):
        X = (normal(5000, 3) * [3, 2, 1] + 1e4).astype(np.float32)
        assert_allclose(pca(X).variances, [9, 4, 1], rtol=4 * np.sqrt(2 / 5000))
        assert pca(X).determined.all()
        assert span(X).rank == 3

    def test_correlation_ignores_units_and_constant_columns(self):
        X = np.c_[IRIS * [1e200, 1, 1e-200, 7], 0.1 + 1e-17 * normal(150)]
        model = pca(X, 4, correlation=True)
        assert_allclose(model.variances, [*np.linalg.eigvalsh(np.corrcoef(IRIS.T))[::-1], 0], atol=1e-13)
        assert_allclose(model.reconstruct(model.transform(X)), X, rtol=1e-12)
        assert model.determined.all()

    def test_the_most_extreme_score_is_positive(self):
        for X in IRIS, -IRIS:
            scores = pca(X).scores
            assert_array_equal(scores.max(axis=0), np.abs(scores).max(axis=0))

    def test_two_runs_that_differ_in_sign_are_the_same_embedding(self):
        scores = pca(IRIS, 2).scores
        assert procrustes(scores * [1, -1], scores).disparity < 1e-14

    @pytest.mark.parametrize(("count", "subspace"), [(1, True), (2, False), (3, True), (4, True)])
    def test_a_tie_frees_its_axes_and_any_cut_inside_it(self, count, subspace):
        model = pca(np.r_[np.eye(4), -np.eye(4)] * [3, 2, 2, 1], count)
        assert model.determined.tolist() == [True, False, False, True][:count]
        assert model.subspace_determined is subspace

    @pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
    def test_a_tie_is_as_wide_as_the_inputs_rounding(self, scale):
        nearly = SQUARE * [1, 1 + 1e-7] @ TURN
        assert pca(nearly * scale).determined.all()
        assert pca(np.c_[nearly, [1e15] * 4] * scale).determined.all()
        assert not pca((nearly + 1e9) * scale).determined.any()
        assert not pca(nearly.astype(np.float32)).determined.any()

    def test_axes_beyond_the_rows_are_not_determined(self):
        assert pca(normal(3, 5)).determined.tolist() == [True, True, False]
        assert pca(normal(3, 3)).determined.tolist() == [True, True, True]

    @pytest.mark.parametrize("correlation", [False, True])
    def test_equal_rows_have_no_variance(self, correlation):
        model = pca(np.full((3, 2), 0.1), correlation=correlation)
        assert not np.any([model.variances, model.shares, model.determined, *model.scores])

    def test_a_later_change_to_the_input_does_not_reach_the_model(self):
        X = CROSS.copy()
        model = pca(X)
        X += 1
        assert_allclose(model.transform(CROSS), model.scores)


class TestLDA:
    def test_two_pairs_on_a_line(self):
        model = lda([[0], [2], [10], [12]], ["low", "low", "high", "high"])
        assert_allclose(model.fisher_ratios, [100 / 4])
        assert_allclose(np.abs(model.axes), [[2**-0.5]])
        assert model.predict([[5.9], [6.1]]).tolist() == ["low", "high"]
        assert_allclose(model.priors, [0.5, 0.5])

    def test_iris(self):
        model = lda(IRIS, SPECIES)
        assert_allclose(model.shares, [0.9912, 0.0088], atol=5e-5)
        assert model.determined.tolist() == [True, True]
        assert_array_equal(model.scores.max(axis=0), np.abs(model.scores).max(axis=0))
        assert_allclose(lda(-IRIS, SPECIES, 1).scores, model.scores[:, :1])

    def test_unequal_classes_are_predicted_as_scikit_learn_does(self):
        X, labels, queries = IRIS[:110], SPECIES[:110], IRIS[50:] + 0.3 * normal(100, 4)
        pooled = sum(np.cov(X[labels == c].T) * (np.sum(labels == c) - 1) for c in range(3)) / 107
        peer = LinearDiscriminantAnalysis().fit(X, labels)
        assert_array_equal(lda(X, labels).predict(queries), peer.predict(queries))
        assert_allclose(lda(X, labels).axes.T @ pooled @ lda(X, labels).axes, np.eye(2), atol=1e-12)

    def test_a_redundant_column_changes_nothing(self):
        padded = np.c_[IRIS, IRIS.sum(axis=1), np.ones(150)]
        assert_allclose(lda(padded, SPECIES).scores, lda(IRIS, SPECIES).scores, atol=1e-11)

    def test_distant_classes_keep_their_ratios(self):
        X = np.vstack([SQUARE + centre for centre in CROSS * 1e8])
        model = lda(X, np.repeat(range(4), 4))
        assert_allclose(model.fisher_ratios, [2e16, 0.5e16], rtol=1e-6)
        assert model.determined.all()

    @pytest.mark.parametrize("distance", [0, 3, 1e6])
    def test_symmetric_classes_do_not_determine_the_axes(self, distance):
        X = np.vstack([SQUARE + centre for centre in SQUARE * distance]) @ TURN
        assert not lda(X, np.repeat(range(4), 4)).determined.any()

    def test_classes_with_one_mean_have_no_axis(self):
        model = lda(np.r_[SQUARE, CROSS], [0] * 4 + [1] * 4)
        assert model.fisher_ratios[0] < 1e-28
        assert not model.subspace_determined


class TestCCA:
    def test_linnerud(self):
        model = cca(*load_linnerud(return_X_y=True), 2)
        assert_allclose(model.correlations, [0.7956, 0.2006, 0.0726], atol=5e-5)
        assert model.determined.tolist() == model.y.determined.tolist() == [True, True]
        assert_array_equal(model.x.scores.max(axis=0), np.abs(model.x.scores).max(axis=0))

    def test_more_columns_than_rows_correlate_perfectly_along_undetermined_axes(self):
        model = cca(normal(8, 12), normal(8, 12, seed=1))
        assert_allclose(model.correlations, np.ones(7))
        assert model.correlations.max() <= 1
        assert not model.determined.any()

    def test_a_tie_is_as_wide_as_either_views_rounding(self):
        X, other = np.split(span(normal(30, 4)).whitened, 2, axis=1)
        Y = (X + other * [1, 1 + 1e-8]) / np.sqrt(2)
        assert cca(X, Y).determined.all()
        for first, second in [(1e8, 0), (0, 1e8), (1e8, 1e8)]:
            assert not cca(X + first, Y + second).determined.any()

    def test_an_uncorrelated_pair_is_not_determined(self):
        assert not cca(SQUARE, SQUARE.prod(axis=1)).determined.any()

    def test_one_axis_predicts_its_own_part(self):
        model = cca(SQUARE, np.c_[SQUARE[:, 0] + SQUARE.prod(axis=1), [5] * 4], 1)
        assert_allclose(model.correlations, [2**-0.5])
        assert_allclose(model.predict([[3, 9]]), [[3, 5]])


class TestProcrustes:
    @pytest.mark.parametrize("scale", [3, 1e200, 1e-200])
    def test_a_similarity_is_recovered(self, scale):
        target = scale * (TRIANGLE @ TURN + 5)
        fit = procrustes(TRIANGLE, target)
        assert_allclose(fit.aligned, target)
        assert_allclose(fit.rotation, TURN)
        assert_allclose(fit.scale, scale)
        assert fit.determined is True

    def test_without_scale_the_size_stays(self):
        fit = procrustes(CROSS, 3 * CROSS @ TURN, scale=False)
        assert fit.scale == 1
        assert_allclose(fit.residuals, [4, 4, 2, 2])
        assert_allclose(fit.disparity, 2 / 3)

    def test_without_reflection_a_mirror_image_does_not_fit(self):
        fit = procrustes(CROSS, CROSS * [1, -1], reflection=False)
        assert_allclose(fit.aligned, 0.6 * CROSS, atol=1e-15)
        assert fit.determined
        assert procrustes(CROSS, CROSS * [1, -1]).disparity < 1e-15
        assert procrustes([0, 1], [1, 0], reflection=False).scale == 0

    def test_disparity_is_the_root_of_scipys(self):
        fit = procrustes(IRIS[:, :2], IRIS[:, 2:])
        assert_allclose(fit.disparity**2, spatial.procrustes(IRIS[:, 2:], IRIS[:, :2])[2])

    def test_the_narrower_side_gains_zeros(self):
        raised = np.c_[[4.0] * 3, TRIANGLE]
        assert_allclose(procrustes(TRIANGLE + 1, raised).aligned, raised, atol=1e-14)
        assert_allclose(procrustes(raised, TRIANGLE).aligned, np.c_[TRIANGLE, [0] * 3], atol=1e-14)

    def test_an_ambiguous_rotation_is_reported(self):
        line = np.outer([0, 1, 3], TURN[0])
        for source, target in [(line + 1e6, TRIANGLE), (1e-9 * TRIANGLE, 1e-9 * (line + 1e6))]:
            assert not procrustes(source, target).determined
            assert procrustes(source, target, reflection=False).determined
        assert not procrustes(SQUARE, SQUARE * [1, -1], reflection=False).determined

    def test_a_constant_column_adds_no_rounding(self):
        far = np.c_[TRIANGLE, [1e20] * 3]
        assert procrustes(far, far, reflection=False).determined

    def test_single_points(self):
        point = np.ones((3, 2))
        assert procrustes(point, TRIANGLE).disparity == pytest.approx(1)
        assert procrustes(point, TRIANGLE).scale == 1
        assert procrustes(TRIANGLE, point).disparity == 0
        assert procrustes(TRIANGLE, point, scale=False).disparity == np.inf
        assert_array_equal(procrustes([[1, 2]], [[3, 4]]).aligned, [[3, 4]])


class TestClassicalMDS:
    @pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
    def test_iris_gives_its_first_two_principal_axes(self, scale):
        result = classical_mds(cdist(IRIS, IRIS) * scale)
        assert_allclose(result.scores / scale, pca(IRIS, 2).scores, atol=1e-11)
        assert_allclose(result.spreads / scale, [*pca(IRIS).spreads, *[0] * 146])
        assert result.negative_share == 0

    def test_paths_round_a_square_are_not_euclidean(self):
        result = classical_mds(cdist(SQUARE, SQUARE, "cityblock") / 2, 3)  # eigenvalues 2, 2, 0, -1
        assert result.negative_share == pytest.approx(1 / 5)
        assert_allclose((result.scores**2).sum(axis=0), [2, 2, 0])
        assert result.distinct.tolist() == [False, True, False]  # no axis is drawn for 0, nor for -1

    def test_float32_rounding_is_neither_an_axis_nor_an_asymmetry(self):
        distances = (cdist(IRIS, IRIS) * (1 + 1e-7 * normal(150, 150))).astype(np.float32)
        result = classical_mds(distances, 5)
        assert result.determined.tolist() == [True] * 4 + [False]
        assert result.negative_share == 0

    def test_a_slight_asymmetry_is_averaged(self):
        result = classical_mds(np.float32([[0, 4], [4 + 2**-10, 0]]), 1)
        assert_allclose(np.ptp(result.scores), 4 + 2**-11, rtol=1e-12)

    def test_two_points_and_coincident_points(self):
        assert_allclose(np.abs(classical_mds([[0, 4], [4, 0]], 1).scores), [[2], [2]])
        result = classical_mds(np.zeros((3, 3)))
        assert not np.any([*result.scores.ravel(), *result.determined, result.negative_share])


class TestSpanAndMahalanobis:
    @pytest.mark.parametrize(("dtype", "digits"), [(np.float64, 11), (np.float32, 4)])
    def test_rows_that_sum_to_ten_behave_as_with_a_column_dropped(self, dtype, digits):
        X = (10 * IRIS / IRIS.sum(axis=1, keepdims=True)).astype(dtype)
        flat, dropped = span(X), span(X[:, 1:])
        assert (flat.rank, flat.deficient, dropped.deficient) == (3, True, False)
        assert_allclose(np.abs(flat.null_directions), np.full((4, 1), 0.5), atol=10.0**-digits)
        assert procrustes(flat.whitened, dropped.whitened, scale=False).disparity < 10.0**-digits
        assert_allclose(mahalanobis(X).distances, mahalanobis(X[:, 1:]).distances, rtol=10.0**-digits)

    def test_very_different_units_are_not_a_lower_rank(self):
        result = mahalanobis(IRIS * [1e200, 1, 1e-200, 1e-9])
        assert result.rank == 4
        assert_allclose(result.distances, mahalanobis(IRIS).distances)

    def test_the_rank_follows_the_dtype(self):
        thin = normal(50, 2) * [1, 1e-9] @ TURN
        assert (span(thin).rank, span(thin.astype(np.float32)).rank) == (2, 1)
        assert span(normal(50, 2) * [1, 1e-13] @ TURN).rank == 2
        assert span((normal(50, 2) * [1, 1e-5] @ TURN).astype(np.float32)).rank == 2

    def test_wide_data_is_not_deficient(self):
        flat = span(normal(4, 9))
        assert (flat.rank, flat.deficient, flat.null_directions.shape) == (3, False, (9, 6))
        assert span(normal(4, 9)[[0, 1, 2, 2]]).deficient

    def test_constant_columns_are_named(self):
        X = np.c_[[0.3, 0.1 + 0.2, 0.3], [1, 2, 4], [0, 0, 0], [1e-200, 0, 0]]
        assert span(X).constant_columns.tolist() == [0, 2]
        assert not span(X).axes[[0, 2]].any()

    def test_null_directions_are_in_the_datas_own_units(self):
        X = np.c_[IRIS[:, 0], 1e-200 * IRIS[:, 1], 0.75 * IRIS[:, 0], [1e200] * 150]
        assert_allclose(np.abs(span(X).null_directions.T), [[0, 0, 0, 1], [0.6, 0, 0.8, 0]])

    def test_noise_bounds_what_rounding_does_without_being_idle(self):
        exact = IRIS + 1000
        rounded = span(exact.astype(np.float32))
        error = np.abs((exact.astype(np.float32) - exact) @ rounded.axes).max()
        assert error < rounded.noise < 100 * error

    @pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
    def test_a_query_off_the_span_is_infinitely_far(self, scale):
        line = np.array([[-1, -3, 0], [0, 0, 0], [1, 3, 0]]) * scale
        queries = np.array([[2, 6, 0], [1e9, 3e9, 0], [0, 1e-11, 0], [0, 0, 1e-11]]) * scale
        result = mahalanobis(line, queries)
        assert_allclose(result.distances, [2, 1e9, np.inf, np.inf])
        assert result.outside.tolist() == [False, False, True, True]

    def test_a_column_of_zeros_is_judged_in_the_finest_unit(self):
        assert mahalanobis(np.c_[CROSS * [1, 1e-100], [0] * 4], [[0, 0, 1e-100]]).outside.all()

    def test_a_query_is_allowed_its_own_rounding(self):
        line = np.outer([-1, 0, 1], TURN[0])
        assert not mahalanobis(line, (0.7 * line).astype(np.float32)).outside.any()

    def test_far_along_a_thin_direction_is_still_inside(self):
        plane = np.linalg.qr(normal(3, 3))[0][:2]
        X = normal(20, 2) * [1, 1e-8] @ plane
        assert mahalanobis(X, plane).outside.tolist() == [False, False]

    @pytest.mark.parametrize("value", [0, 0.1])
    def test_equal_rows_span_a_point(self, value):
        result = mahalanobis(np.full((3, 2), value), [[value, value], [value, 1]])
        assert (result.rank, result.distances.tolist()) == (0, [0, np.inf])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pca([[1, 2]]), "^X must be a table .* at least 2 row"),
        (lambda: span([1, np.nan]), "^X must be finite"),
        (lambda: span([1, np.nan], name="Y"), "^Y must be finite"),
        (lambda: pca(CROSS, 3), r"^n_components .* from 1 to 2 \(the smaller of X's rows and columns\)"),
        (lambda: pca(CROSS, 0), "but is 0"),
        (lambda: pca(CROSS * 1e-200).variances, r"floats cannot hold\. Use \.spreads"),
        (lambda: pca(CROSS).transform([[np.inf, 2]]), "^X must be finite"),
        (lambda: pca(CROSS).reconstruct([[np.inf, 2]]), "^scores must be finite"),
        (lambda: lda(CROSS, [0, 1]), "^labels must have one entry for each of 4 rows"),
        (lambda: lda(IRIS, SPECIES, 3), r"from 1 to 2 \(at most X's rank, and fewer than the classes\)"),
        (lambda: lda(np.c_[IRIS, SPECIES], SPECIES), r"^X has a direction .* infinite\. Drop any column"),
        (lambda: lda(np.float32(np.c_[IRIS[:, 0], SPECIES] @ TURN), SPECIES), "no spread within the classes"),
        (lambda: lda([0, 0, 1, 1], [0, 0, 1, 1]), "no spread within the classes"),
        (lambda: cca(np.ones(4), CROSS), "^X must vary"),
        (lambda: cca(CROSS, np.ones(4)), "^Y must vary"),
        (lambda: cca(CROSS, [np.nan] * 4), "^Y must be finite"),
        (lambda: cca(CROSS, TRIANGLE), "^X has 4 rows but Y has 3"),
        (lambda: cca(CROSS, CROSS[:, 0], 2), r"from 1 to 1 \(the smaller of the two ranks\)"),
        (lambda: procrustes(CROSS, TRIANGLE), "^source has 4 rows but target has 3"),
        (lambda: procrustes([np.nan], [1]), "^source must be finite"),
        (lambda: procrustes([1], [np.nan]), "^target must be finite"),
        (lambda: classical_mds([[0]]), "^distances must be a table .* at least 2 row"),
        (lambda: classical_mds([[0, 1], [-1, 0]]), "must be non-negative, but has -1 at row 1, column 0"),
        (lambda: classical_mds([[0, 1], [1, 0.01]]), "be zero on the diagonal, but has 0.01 at row 1"),
        (lambda: classical_mds([[0, 1], [1, 0]]), r"from 1 to 1 \(one fewer than the points\), but is 2"),
        (lambda: mahalanobis(CROSS, [[1, np.nan]]), "^queries must be finite"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pca([0, -1e300]), "X must stay within ±1e+290, but reaches 1e+300. Rescale it."),
        (
            lambda: pca([-2e150, 0, 2e150]).variances,
            "A standard deviation of 2e+150 has a square that floats cannot hold. "
            "Use .spreads or .shares, or rescale X.",
        ),
        (
            lambda: pca(CROSS).transform([1, 2]),
            "The new rows have 1 column(s), but the fitted rows had 2. "
            "Pass the same columns, and a single point as a table of one row.",
        ),
        (
            lambda: pca(CROSS, 1).reconstruct(CROSS),
            "scores must have one column for each of 1 axes, but has 2. "
            "Pass a single point as a table of one row.",
        ),
        (
            lambda: lda(CROSS, [1] * 4),
            "labels must name at least 2 classes, but names 1. Use pca for unlabelled rows.",
        ),
        (
            lambda: lda(normal(6, 9), [0, 1] * 3),
            "X has a direction with no spread within the classes, so its Fisher ratio is infinite. Drop any "
            "column that encodes the class, or reduce X with pca to at most 4 columns (its rank is 5).",
        ),
        (
            lambda: lda(np.ones(4), [0, 0, 1, 1]),
            "X must vary, but all its rows are equal up to rounding. Pass other columns.",
        ),
        (
            lambda: classical_mds(CROSS),
            "distances must be a square matrix, but its shape is (4, 2). "
            "Use pca for coordinates, or scipy's squareform for a condensed vector.",
        ),
        (
            lambda: classical_mds([[0, 1e-9], [2e-9, 0]]),
            "distances must be symmetric, but has 1e-09 at row 0, column 1. "
            "Pass distances, not similarities or coordinates.",
        ),
        (
            lambda: mahalanobis(CROSS * 1e-200, [[1e200, 0]]),
            "queries lie over 1e308 standard deviations from X. Pass both in the same units.",
        ),
    ],
)
def test_a_refusal_says_what_is_wrong_and_what_to_do(call, message):
    with pytest.raises(InputError) as refusal:
        call()
    assert str(refusal.value) == message
