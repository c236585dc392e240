"""The rings, linking and graph Laplacians."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import kneighbors_graph

from shadowcheck import strategies as shapes
from shadowcheck.geometry.rings import graph_laplacian, linked_rings, linking_number, ring_points


@st.composite
def rings(draw):
    """Each ring as a polygon, from any starting angle."""
    first, second = (
        draw(shapes.angles()) + np.linspace(0, 2 * np.pi, draw(st.integers(6, 40)), endpoint=False)
        for _ in range(2)
    )
    return ring_points(first, -second)


@given(rings(), shapes.rigid_motions(3), shapes.scales(min_scale=1e-200, max_scale=1e200))
def test_the_linking_number_is_one_under_any_rigid_motion(loops, motion, scale):
    assert linking_number(*(scale * motion(loop) for loop in loops)) == 1


@given(rings(), shapes.rigid_motions(3))
def test_a_mirror_image_has_the_opposite_linking_number(loops, motion):
    assert linking_number(*(-motion(loop) for loop in loops)) == -1


@given(rings(), shapes.offsets(3, min_offset=3.1))
def test_rings_that_a_plane_separates_are_not_linked(loops, offset):
    assert linking_number(loops[0], loops[1] + offset) == 0


@given(shapes.labelled_clusters(), st.integers(1, 3))
def test_the_laplacian_is_positive_semidefinite_with_one_zero_eigenvalue_for_each_component(clusters, k):
    graph = kneighbors_graph(clusters[0], k)
    count, components = connected_components(graph, directed=False)
    laplacian = graph_laplacian(graph).toarray()
    values = np.linalg.eigvalsh(laplacian)
    assert np.abs(values[:count]).max() < 1e-12
    assert values[count] > 2 / len(values) ** 2  # a connected graph's bound, at the least weight of a half
    assert not (laplacian @ np.eye(count)[components]).any()


@given(shapes.labelled_clusters(), st.integers(1, 3), st.data())
def test_the_laplacians_quadratic_form_is_half_the_squared_differences_along_the_edges(clusters, k, data):
    graph = kneighbors_graph(clusters[0], k)
    values = clusters[0] @ data.draw(shapes.rotations(clusters[0].shape[1]))[0]
    first, second = graph.nonzero()
    expected = ((values[first] - values[second]) ** 2).sum() / 2
    assert values @ graph_laplacian(graph) @ values == pytest.approx(expected, abs=1e-12 * (values @ values))


@given(st.integers(1, 50), st.integers(0, 2**32 - 1))
def test_each_point_lies_on_the_ring_that_labels_it(per_ring, seed):
    points, labels = linked_rings(0, per_ring=per_ring, rng=seed)
    offsets = points - np.outer(labels, [1, 0, 0])
    assert np.linalg.norm(offsets, axis=1) == pytest.approx(1)
    assert not offsets[np.arange(len(points)), 2 - labels].any()
    assert np.bincount(labels).tolist() == [per_ring, per_ring]
