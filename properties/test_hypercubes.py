"""What is true of every hypercube, and of its shadows as it turns."""

from itertools import product
from math import comb, cos, sin, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from shadowcheck import geometry, linear
from shadowcheck import strategies as sc

TESSERACT = geometry.hypercube(4)
EDGES = geometry.hypercube_faces(4, 1)


def shadow_lengths(rotation, scale=1.0, offset=0.0):
    """The parallel shadow's edge lengths at scale 1, with a row for each of the axes x, y, z, w."""
    shadow = geometry.parallel_projection(scale * (TESSERACT @ rotation.T + offset))
    return geometry.edge_lengths(shadow, EDGES).reshape(4, 8) / scale


def assert_lengths(lengths, by_axis):
    assert_allclose(lengths, np.repeat(by_axis, 8).reshape(4, 8), atol=1e-8)


@given(sc.dimensions(max_dim=10))
def test_the_vertices_are_all_2_to_the_d_choices_of_sign(d):
    assert geometry.hypercube(d).tolist() == [list(signs) for signs in product([-1, 1], repeat=d)]


@given(sc.dimensions(max_dim=7))
def test_there_are_c_d_k_times_2_to_the_d_minus_k_faces_of_dimension_k(d):
    for k in range(d + 1):
        faces = geometry.hypercube_faces(d, k)
        assert len(faces) == len(set(map(frozenset, faces))) == comb(d, k) * 2 ** (d - k)
        assert {len(set(face)) for face in faces} == {2**k}
        assert (np.count_nonzero(np.ptp(geometry.hypercube(d)[faces], axis=1), axis=1) == k).all()


@given(sc.dimensions(max_dim=8))
def test_the_face_counts_obey_eulers_relation(d):
    assert sum((-1) ** k * len(geometry.hypercube_faces(d, k)) for k in range(d)) == 1 - (-1) ** d


@given(st.data(), sc.dimensions(), sc.scales(min_scale=1e-200, max_scale=1e200))
def test_distances_fall_in_classes_2_root_k_with_2_to_the_d_minus_1_times_c_d_k_pairs(data, d, scale):
    points = scale * data.draw(sc.rigid_motions(d))(geometry.hypercube(d))
    classes = geometry.distance_classes(points)
    assert_allclose(list(classes), 2 * np.sqrt(np.arange(1, d + 1)) * scale, rtol=1e-9)
    assert list(classes.values()) == [2 ** (d - 1) * comb(d, k) for k in range(1, d + 1)]


@given(st.data(), sc.dimensions(min_dim=2), sc.scales(min_scale=1e-200, max_scale=1e200))
def test_in_any_pose_edges_are_equal_and_meet_at_right_angles(data, d, scale):
    points, edges = (
        scale * data.draw(sc.rigid_motions(d))(geometry.hypercube(d)),
        geometry.hypercube_faces(d, 1),
    )
    assert_allclose(geometry.edge_lengths(points, edges), 2 * scale, rtol=1e-9)
    assert_allclose(geometry.edge_angles(points, edges), np.full(2**d * comb(d, 2), 90), rtol=1e-9)


@given(sc.dimensions(min_dim=2, max_dim=8), sc.scales(min_scale=1e-200, max_scale=1e200))
def test_the_distance_cv_is_that_of_the_root_of_a_binomial(d, scale):
    roots = np.repeat(np.sqrt(np.arange(1, d + 1)), [comb(d, k) for k in range(1, d + 1)])
    assert geometry.distance_cv(scale * geometry.hypercube(d)) == pytest.approx(roots.std() / roots.mean())


@given(st.data(), sc.dimensions(min_dim=2), sc.angles(), sc.angles())
def test_plane_rotations_are_rigid_and_their_angles_add(data, d, a, b):
    plane = data.draw(sc.planes(d))
    first, second, both = (geometry.plane_rotation(plane, angle, dimension=d) for angle in (a, b, a + b))
    assert_allclose(first @ first.T, np.eye(d), atol=1e-12)
    assert_allclose(first @ second, both, atol=1e-12)
    assert_allclose(first[plane, plane[0]], [cos(a), sin(a)], atol=1e-12)


@given(sc.rotations(4), st.sampled_from(["xy", "yz", "zx"]), sc.angles(), sc.scales(), sc.offsets(4))
def test_a_rotation_outside_w_changes_no_projected_edge_from_any_pose(pose, plane, angle, scale, offset):
    turned = geometry.plane_rotation(plane, angle) @ pose
    assert_allclose(shadow_lengths(turned, scale, offset), shadow_lengths(pose), atol=1e-8)


@given(st.sampled_from("xyz"), sc.angles(), sc.scales(), sc.offsets(4))
def test_a_rotation_with_w_gives_edges_of_2_cos_and_2_sin(axis, angle, scale, offset):
    expected = [2 * abs(cos(angle)) if other == axis else 2 for other in "xyz"] + [2 * abs(sin(angle))]
    assert_lengths(shadow_lengths(geometry.plane_rotation(f"w{axis}", angle), scale, offset), expected)


@given(sc.angles(), sc.angles())
def test_a_double_rotation_stretches_edges_by_its_w_angle_alone(a, b):
    rotation = geometry.double_rotation(a, b)
    assert_lengths(shadow_lengths(rotation), [2 * abs(cos(a)), 2, 2, 2 * abs(sin(a))])
    assert_allclose(rotation, geometry.plane_rotation("yz", b) @ geometry.plane_rotation("wx", a), atol=1e-12)


@given(sc.rotations(4))
def test_in_any_pose_the_squared_projected_lengths_sum_to_96(pose):
    assert (shadow_lengths(pose) ** 2).sum() == pytest.approx(96)


@given(sc.rotations(4) | st.builds(geometry.double_rotation, sc.angles(), sc.angles()))
def test_in_any_pose_the_total_projected_length_is_between_48_and_32_root_3(pose):
    assert 48 - 1e-9 <= shadow_lengths(pose).sum() <= 32 * sqrt(3) + 1e-9


@given(sc.rotations(4), sc.scales(min_scale=1e-200, max_scale=1e200))
def test_projected_edge_lengths_give_the_hidden_axis_up_to_signs(pose, scale):
    assert_allclose(geometry.hidden_axis(scale * shadow_lengths(pose)[:, 0]), np.abs(pose[3]), atol=1e-7)


@given(st.data(), sc.dimensions(min_dim=2), sc.scales())
def test_all_pca_eigenvalues_are_2_to_the_d_over_2_to_the_d_minus_1_in_any_pose(data, d, scale):
    result = linear.pca(scale * data.draw(sc.rigid_motions(d))(geometry.hypercube(d)))
    assert_allclose(result.variances, np.full(d, scale**2 * 2**d / (2**d - 1)), rtol=1e-9)
    assert not np.any(result.determined)


@given(st.data(), sc.dimensions(), sc.scales())
def test_a_hypercube_has_no_direction_of_zero_variance(data, d, scale):
    span = linear.span(scale * data.draw(sc.rigid_motions(d))(geometry.hypercube(d)))
    assert (span.rank, span.deficient) == (d, False)


@given(st.data(), sc.dimensions(min_dim=2), sc.scales())
def test_a_constant_column_is_detected(data, d, value):
    points, column = geometry.hypercube(d), data.draw(st.integers(0, d - 1))
    points[:, column] = value
    assert list(linear.span(points).constant_columns) == [column]


@given(st.data(), sc.dimensions(min_dim=2), sc.scales())
def test_a_flattened_direction_is_detected(data, d, scale):
    motion = data.draw(sc.rigid_motions(d))
    span = linear.span(scale * motion(geometry.hypercube(d) * (np.arange(d) > 0)))
    assert (span.rank, span.deficient) == (d - 1, True)
    assert abs(np.ravel(span.null_directions) @ motion.rotation[:, 0]) == pytest.approx(1)


@given(st.data(), sc.clouds(min_dim=2), st.integers(0, 1000))
def test_an_orthogonal_projection_never_lengthens_a_distance(data, points, seed):
    kept = data.draw(sc.dimensions(max_dim=points.shape[1]))
    for shadow in (geometry.parallel_projection(points), geometry.random_projection(points, kept, rng=seed)):
        assert (pdist(shadow) <= pdist(points) + 1e-12).all()
    assert_allclose(pdist(geometry.random_projection(points, points.shape[1], rng=seed)), pdist(points))


@given(sc.clouds(min_dim=2), sc.scales(min_scale=2, max_scale=1e12))
def test_perspective_tends_to_parallel_as_the_camera_recedes(points, ratio):
    camera, parallel = ratio * np.abs(points[:, -1]).max(), geometry.parallel_projection(points)
    gap = np.abs(geometry.perspective_projection(points, camera) - parallel)
    assert (gap <= np.abs(parallel) * (1 / (ratio - 1) + 1e-15)).all()


@given(sc.clouds(min_dim=2), sc.scales(min_scale=1.01, max_scale=100))
def test_a_point_its_perspective_image_and_the_camera_are_in_line(points, ratio):
    camera = np.eye(points.shape[1])[-1] * ratio * np.abs(points[:, -1]).max()
    image = np.pad(geometry.perspective_projection(points, camera[-1]), [(0, 0), (0, 1)])
    rays = [
        (ends - camera) / np.linalg.norm(ends - camera, axis=1, keepdims=True) for ends in (points, image)
    ]
    assert_allclose(*rays, atol=1e-12)


@given(st.data(), sc.dimensions(min_dim=2), sc.scales(min_scale=1e-200, max_scale=1e200))
def test_the_parallel_shadow_joins_exactly_the_ends_of_the_edges_along_w(data, d, scale):
    shadow = scale * data.draw(sc.rigid_motions(d - 1))(geometry.parallel_projection(geometry.hypercube(d)))
    assert geometry.coincident_pairs(shadow).tolist() == np.arange(2**d).reshape(-1, 2).tolist()
