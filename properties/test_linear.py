"""What defines each closed-form reference, and its agreement with scikit-learn."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import eigvalsh, orthogonal_procrustes, subspace_angles
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from sklearn import cross_decomposition, decomposition, discriminant_analysis

from shadowcheck import strategies as shapes
from shadowcheck.geometry import plane_rotation
from shadowcheck.linear import cca, classical_mds, lda, mahalanobis, pca, procrustes, span

TALL = shapes.clouds(min_rows=12)  # at least twice as many rows as columns, so well conditioned
CLASSES = shapes.labelled_clusters(min_rows=20)
ANY_SCALE = shapes.scales(min_scale=1e-200, max_scale=1e200)


@st.composite
def invertible_maps(draw, dim):
    """Stretches of 0.1 to 10 between two rotations."""
    stretches = [draw(shapes.scales(min_scale=0.1, max_scale=10)) for _ in range(dim)]
    return draw(shapes.rotations(dim)) * stretches @ draw(shapes.rotations(dim))


def mapped(data, X):
    return X @ data.draw(invertible_maps(X.shape[1])) + data.draw(shapes.offsets(X.shape[1], max_offset=100))


def covariance(X):
    return np.atleast_2d(np.cov(X.T))


def scatters(X, labels):
    """Between-class and within-class sums of squares and products."""
    means = np.array([X[labels == label].mean(axis=0) for label in labels])
    return (means - X.mean(axis=0)).T @ (means - X.mean(axis=0)), (X - means).T @ (X - means)


@given(TALL, st.data())
def test_no_other_projection_keeps_more_variance_or_reconstructs_better_than_pca(X, data):
    count = data.draw(st.integers(1, X.shape[1]))
    model, centred = pca(X, count), X - X.mean(axis=0)
    nudge = data.draw(shapes.scales(max_scale=100)) * data.draw(shapes.rotations(X.shape[1]))[:, :count]
    rival = np.linalg.qr(model.axes + nudge)[0]
    error = ((X - model.reconstruct(model.scores)) ** 2).sum()
    assert (centred @ rival).var(axis=0).sum() <= model.scores.var(axis=0).sum() + 1e-12
    assert ((centred - centred @ rival @ rival.T) ** 2).sum() >= error - 1e-10
    assert_allclose(error, (len(X) - 1) * model.variances[count:].sum(), atol=1e-10)


@given(shapes.clouds(), st.booleans())
def test_pca_diagonalises_the_covariance_or_correlation_matrix(X, correlation):
    model = pca(X, correlation=correlation)
    matrix = covariance(X / X.std(axis=0, ddof=1) if correlation else X)
    assert_allclose(model.variances, eigvalsh(matrix)[::-1][: len(X)], atol=1e-12)
    assert_allclose(covariance(model.scores), np.diag(model.variances), atol=1e-12)
    assert_allclose(model.reconstruct(model.transform(X)), X, atol=1e-12)


@given(shapes.ill_conditioned_clouds(max_condition=1e10), ANY_SCALE, st.data())
def test_pca_loses_only_the_digits_that_an_offset_takes_from_the_input(X, scale, data):
    offset = data.draw(shapes.offsets(X.shape[1], max_offset=1e10))
    rounding = 10 * np.finfo(float).eps * (np.linalg.norm(offset) + 10)
    assert_allclose(pca((X + offset) * scale).spreads / scale, pca(X).spreads, atol=rounding, rtol=0)


@given(shapes.clouds_with_spectrum([16, 9, 4, 1], min_rows=6), st.integers(1, 4))
def test_pca_agrees_with_scikit_learn_up_to_sign(X, count):
    model, peer = pca(X, count), decomposition.PCA(count, svd_solver="full").fit(X)
    assert model.determined.all()
    assert_allclose(np.abs(peer.components_ @ model.axes), np.eye(count), atol=1e-12)
    assert_allclose(model.shares[:count], peer.explained_variance_ratio_)


@given(shapes.hypercubes(min_dim=2, max_dim=8), st.data())
def test_all_pca_eigenvalues_of_a_hypercube_are_equal_under_any_rotation(cube, data):
    corners, dim = cube.shape
    model = pca(data.draw(shapes.rigid_motions(dim))(cube), data.draw(st.integers(1, dim - 1)))
    assert_allclose(model.variances, np.full(dim, corners / (corners - 1)), rtol=1e-11)
    assert not model.determined.any()
    assert not model.subspace_determined


@given(shapes.hypercubes(max_dim=8), ANY_SCALE, st.data())
def test_a_hypercube_has_no_zero_variance_direction(cube, scale, data):
    flat = span(scale * data.draw(shapes.rigid_motions(cube.shape[1]))(cube))
    assert (flat.rank, flat.deficient) == (cube.shape[1], False)
    assert flat.null_directions.size == flat.constant_columns.size == 0


@given(TALL, st.floats(-1e200, 1e200), st.data())
def test_a_constant_column_is_detected(X, value, data):
    column = data.draw(st.integers(0, X.shape[1]))
    flat = span(np.insert(X, column, value, axis=1))
    assert (flat.rank, flat.deficient, flat.constant_columns.tolist()) == (X.shape[1], True, [column])
    assert_allclose(np.abs(flat.null_directions.T), np.eye(X.shape[1] + 1)[[column]], atol=1e-12)


@given(TALL, ANY_SCALE, st.sampled_from([np.float32, np.float64]), st.data())
def test_a_flattened_direction_is_detected(X, scale, dtype, data):
    motion = data.draw(shapes.rigid_motions(X.shape[1] + 1))
    moved = motion(np.c_[X, np.zeros(len(X))])
    flat = span(moved * scale if dtype is np.float64 else moved.astype(dtype))
    assert (flat.rank, flat.deficient) == (X.shape[1], True)
    assert_allclose(
        np.abs(motion.rotation[:, -1] @ flat.null_directions), [1], atol=1e3 * np.finfo(dtype).eps
    )


@given(shapes.clouds_with_spectrum([16, 9, 4, 1], min_rows=6), ANY_SCALE, st.integers(1, 4))
def test_classical_mds_equals_pca(X, scale, count):
    result, model = classical_mds(scale * cdist(X, X), count), pca(X, count)
    assert_allclose(result.scores / scale, model.scores, atol=1e-11)
    assert result.determined.all()
    assert result.negative_share == 0


@given(CLASSES, st.data())
def test_no_direction_has_a_higher_fisher_ratio_than_ldas(classes, data):
    model, (between, within) = lda(*classes), scatters(*classes)
    best = model.axes[:, 0]
    rival = best + data.draw(shapes.offsets(len(best), min_offset=1e-6))
    assert rival @ between @ rival <= model.fisher_ratios[0] * (rival @ within @ rival) * (1 + 1e-9)
    assert_allclose(best @ between @ best / (best @ within @ best), model.fisher_ratios[0])


@given(CLASSES)
def test_lda_has_fewer_axes_than_classes_and_they_diagonalise_both_scatters(classes):
    X, labels = classes
    model, count = lda(X, labels), len(set(labels))
    between, within = np.divide(scatters(model.scores, labels), len(X) - count)
    assert_allclose(within, np.eye(min(count - 1, X.shape[1])), atol=1e-8)
    assert_allclose(between, np.diag(model.fisher_ratios), atol=1e-10 * model.fisher_ratios[0])


@given(CLASSES)
def test_lda_agrees_with_scikit_learn_up_to_subspace(classes):
    model = lda(*classes)
    peer = discriminant_analysis.LinearDiscriminantAnalysis(solver="eigen").fit(*classes)
    assert_allclose(model.shares, peer.explained_variance_ratio_, atol=1e-8)
    condition = model.fisher_ratios[0] / model.fisher_ratios[-1]
    assert procrustes(peer.transform(classes[0]), model.scores).disparity < 1e-9 * condition


@given(shapes.paired_views())
def test_canonical_correlations_are_the_cosines_of_the_principal_angles(views):
    model = cca(*views)
    angles = subspace_angles(*(view - view.mean(axis=0) for view in views))
    assert_allclose(model.correlations, np.cos(angles)[::-1])
    paired, alone = np.diag(model.correlations), np.eye(len(angles))
    expected = np.block([[alone, paired], [paired, alone]])
    assert_allclose(covariance(np.c_[model.x.scores, model.y.scores]), expected, atol=1e-12)


@given(shapes.paired_views(), st.data())
def test_canonical_correlations_survive_invertible_maps_of_either_view(views, data):
    before, after = cca(*views), cca(*(mapped(data, view) for view in views))
    assert_allclose(after.correlations, before.correlations, atol=1e-10)
    assert after.determined.all()
    assert_allclose(np.abs(after.y.scores), np.abs(before.y.scores), atol=1e-9)


@given(shapes.paired_views())
def test_cca_with_every_axis_predicts_as_least_squares_does(views):
    X, Y = views
    design = np.c_[X, np.ones(len(X))]
    assert_allclose(cca(X, Y).predict(X), design @ np.linalg.lstsq(design, Y)[0], atol=1e-10)


@given(shapes.paired_views(min_dim=2))
def test_cca_agrees_with_scikit_learn_up_to_sign(views):
    peer = cross_decomposition.CCA(1, tol=1e-20, max_iter=5000).fit(*views)
    model = cca(*views, 1)
    for theirs, ours in zip(peer.transform(*views), [model.x.scores, model.y.scores], strict=True):
        assert procrustes(theirs, ours).disparity < 1e-6


@given(shapes.clouds(), ANY_SCALE, st.booleans(), st.data())
def test_procrustes_undoes_any_similarity(X, scale, reflection, data):
    moved = scale * data.draw(shapes.rigid_motions(X.shape[1]))(X)
    fit = procrustes(moved, X, reflection=reflection)
    assert_allclose(fit.aligned, X, atol=1e-9)
    assert_allclose(fit.scale, 1 / scale, rtol=1e-9)


@given(shapes.paired_views(min_dim=3, max_dim=3), st.booleans(), st.data())
def test_no_rigid_motion_fits_better_than_procrustes(views, reflection, data):
    source, target = views
    fit = procrustes(source, target, scale=False, reflection=reflection)
    # A random motion is far off, and would lose to a poor fit too. A slight one beats any but the best.
    turn = plane_rotation(
        data.draw(shapes.planes(3)), data.draw(shapes.scales(min_scale=1e-4, max_scale=3)), dimension=3
    )
    shift = data.draw(shapes.offsets(3, min_offset=1e-9, max_offset=1e-6))
    for rotation in (turn, turn.T):
        rival = (fit.aligned - target.mean(axis=0)) @ rotation + target.mean(axis=0) + shift
        assert np.linalg.norm(fit.residuals) <= np.linalg.norm(rival - target) + 1e-12
    centred = [view - view.mean(axis=0) for view in views]
    best = (
        orthogonal_procrustes(*centred)[0] if reflection else Rotation.align_vectors(*centred)[0].as_matrix()
    )
    assert_allclose(np.linalg.norm(fit.residuals), np.linalg.norm(centred[0] @ best - centred[1]), atol=1e-9)
    assert_allclose(fit.residuals, np.linalg.norm(fit.aligned - target, axis=1), atol=1e-12)
    assert_allclose(cdist(fit.aligned, fit.aligned), cdist(source, source), atol=1e-12)
    assert reflection or np.linalg.det(fit.rotation) > 0


@given(TALL, st.data())
def test_mahalanobis_distance_survives_invertible_affine_maps(X, data):
    moved = mapped(data, X)
    assert_allclose(
        mahalanobis(moved[2:], moved[:2]).distances, mahalanobis(X[2:], X[:2]).distances, atol=1e-8
    )


@given(TALL)
def test_mahalanobis_distance_agrees_with_scipy(X):
    expected = cdist(X, [X.mean(axis=0)], "mahalanobis", VI=np.linalg.inv(covariance(X)))[:, 0]
    assert_allclose(mahalanobis(X).distances, expected, atol=1e-10)


@given(shapes.dimensions(), st.data())
def test_identity_covariance_gives_the_euclidean_distance(dim, data):
    X = data.draw(shapes.clouds_with_spectrum([1] * dim))
    queries = data.draw(shapes.clouds(min_dim=dim, max_dim=dim))
    assert_allclose(mahalanobis(X, queries).distances, np.linalg.norm(queries, axis=1), atol=1e-12)


@given(shapes.offset_clouds(min_rows=12) | shapes.ill_conditioned_clouds())
def test_the_in_sample_mean_square_is_the_dimension_times_n_minus_one_over_n(X):
    rows, dim = X.shape
    assert_allclose(np.mean(mahalanobis(X).distances ** 2), dim * (rows - 1) / rows, rtol=1e-8)


@given(TALL, shapes.scales(min_scale=1e-6), st.data())
def test_singular_covariance_gives_the_distance_within_the_span_and_reports_the_rest(X, height, data):
    motion = data.draw(shapes.rigid_motions(X.shape[1] + 2))
    padded = np.pad(X, [(0, 0), (0, 2)])
    queries = np.r_[padded[:2], np.eye(X.shape[1] + 2)[-1:] * height]
    result = mahalanobis(motion(padded[2:]), motion(queries))
    assert (result.rank, result.outside.tolist()) == (X.shape[1], [False, False, True])
    assert_allclose(result.distances, [*mahalanobis(X[2:], X[:2]).distances, np.inf], atol=1e-8)
