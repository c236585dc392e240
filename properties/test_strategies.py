"""Each strategy draws what its name promises, within its bounds."""

from math import pi

import numpy as np
import pytest
from hypothesis import find, given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from scipy.spatial.distance import pdist

from shadowcheck import strategies as shapes

SIZES = {"min_rows": 9, "max_rows": 12, "min_dim": 3, "max_dim": 4}


def spreads(X):
    return np.linalg.svd(X - X.mean(axis=0), compute_uv=False) / np.sqrt(len(X) - 1)


@pytest.mark.parametrize(
    "name",
    [
        "clouds",
        "ill_conditioned_clouds",
        "offset_clouds",
        "tied_clouds",
        "clouds_with_duplicates",
        "labelled_clusters",
        "paired_views",
        "sheets",
    ],
)
@given(data=st.data())
def test_clouds_are_finite_float64_and_within_their_size_bounds(name, data):
    drawn = data.draw(getattr(shapes, name)(**SIZES))
    X = drawn[0] if isinstance(drawn, tuple) else drawn
    assert 9 <= X.shape[0] <= 12
    assert 3 <= X.shape[1] <= 4
    assert X.dtype == np.float64
    assert np.isfinite(X).all()


@given(
    shapes.dimensions(min_dim=2, max_dim=5),
    shapes.angles(min_angle=0.1, max_angle=0.2),
    shapes.planes(4),
    shapes.scales(min_scale=3e-200, max_scale=7e200),
    shapes.offsets(3, min_offset=10, max_offset=20),
)
def test_numbers_are_within_their_bounds(dim, angle, plane, scale, offset):
    assert 2 <= dim <= 5
    assert 0.1 <= angle <= 0.2
    assert 0 <= plane[0] < plane[1] < 4
    assert 3e-200 <= scale <= 7e200
    assert 10 - 1e-12 <= np.linalg.norm(offset) <= 20 + 1e-12


def test_a_failure_shrinks_to_the_fewest_rows_and_the_plainest_numbers():
    assert find(shapes.clouds(), lambda X: len(X) >= 7).shape == (7, 1)
    assert find(shapes.scales(), lambda _: True) == 1
    assert find(shapes.angles(), lambda angle: angle > 1) == pi / 2


@given(shapes.clouds())
def test_generic_clouds_have_no_ties_and_full_rank(X):
    assert len(np.unique(pdist(X))) == len(pdist(X))
    assert np.linalg.matrix_rank(X) == min(X.shape)


@given(st.data(), st.lists(st.sampled_from([0, 0.01, 1, 9]), min_size=1, max_size=5))
def test_a_chosen_spectrum_is_that_of_the_covariance(data, spectrum):
    X = data.draw(shapes.clouds_with_spectrum(spectrum))
    np.testing.assert_allclose(spreads(X) ** 2, sorted(spectrum, reverse=True), atol=1e-12)
    np.testing.assert_allclose(X.mean(axis=0), 0, atol=1e-13)


@given(shapes.ill_conditioned_clouds(min_condition=1e4, max_condition=1e8))
def test_ill_conditioned_clouds_have_the_condition_asked_for(X):
    assert 0.999e4 <= spreads(X)[0] / spreads(X)[-1] <= 1.001e8


@given(shapes.offset_clouds(min_offset=1e6))
def test_offset_clouds_are_small_and_far_away(X):
    assert np.linalg.norm(X.mean(axis=0)) > 0.999e6
    assert 0 < spreads(X)[0] < 10


@given(shapes.tied_clouds())
def test_tied_clouds_have_ties_but_no_duplicates(X):
    assert len(np.unique(pdist(X))) < len(pdist(X))
    assert pdist(X).min() >= 1


@given(shapes.clouds_with_duplicates())
def test_between_one_row_and_half_of_the_rows_are_duplicates(X):
    assert len(X) / 2 <= len(np.unique(X, axis=0)) < len(X)


@given(shapes.labelled_clusters(min_separation=1e3, max_separation=1e3))
def test_labelled_clusters_are_balanced_and_as_far_apart_as_asked(drawn):
    X, labels = drawn
    sizes = np.bincount(labels)
    centres = np.array([X[labels == label].mean(axis=0) for label in range(len(sizes))])
    assert 2 <= sizes.min() <= sizes.max() <= sizes.min() + 1
    assert pdist(centres).min() == pytest.approx(1e3, abs=10)
    assert abs(X - centres[labels]).max() < 10


@given(shapes.paired_views(min_correlation=0.2, max_correlation=0.8))
def test_paired_views_have_the_canonical_correlations_asked_for(views):
    cosines = np.cos(subspace_angles(*(view - view.mean(axis=0) for view in views)))[::-1]
    np.testing.assert_allclose(cosines, np.linspace(0.8, 0.2, len(cosines)), atol=1e-9)


@given(shapes.sheets())
def test_a_flat_sheet_has_the_distances_of_its_coordinates(sheet):
    np.testing.assert_allclose(pdist(sheet[0]), pdist(sheet[1]), atol=1e-12)


@given(shapes.sheets(min_bend=pi, max_bend=pi))
def test_a_bent_sheet_has_the_chords_of_a_cylinder(sheet):
    X, coordinates = sheet
    radius = 2 / pi
    chords = 2 * radius * np.sin(pdist(coordinates[:, :1]) / (2 * radius))
    np.testing.assert_allclose(pdist(X), np.hypot(chords, pdist(coordinates[:, 1:])), atol=1e-12)


@given(shapes.hypercubes(min_dim=2, max_dim=5))
def test_hypercubes_hold_every_choice_of_signs(X):
    assert (abs(X) == 1).all()
    assert 4 <= len(np.unique(X, axis=0)) == 2 ** X.shape[1] <= 32


@given(st.data(), shapes.clouds())
def test_rigid_motions_keep_distances_and_handedness(data, X):
    motion = data.draw(shapes.rigid_motions(X.shape[1]))
    np.testing.assert_allclose(pdist(motion(X)), pdist(X), atol=1e-11)
    assert np.linalg.det(motion.rotation) == pytest.approx(1)
    assert not np.allclose(motion(X), X)
