"""Linking, graph Laplacians and the score that the linked-rings study relies on."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from shadowcheck import strategies as shapes
from shadowcheck.geometry.rings import graph_laplacian, linking_number, ring_points

PARTITIONS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=25).map(
    np.transpose
)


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


@given(PARTITIONS, st.permutations([-1, 5, 7, 40]))
def test_ari_ignores_label_names(partitions, names):
    truth, found = partitions
    assert adjusted_rand_score(truth, np.take(names, found)) == adjusted_rand_score(truth, found)
    assert adjusted_rand_score(truth, np.take(names, truth)) == 1


@given(PARTITIONS)
def test_ari_is_the_agreement_on_pairs_beyond_chance(partitions):
    truth, found = (np.array([a == b for a, b in combinations(labels, 2)]) for labels in partitions)
    chance, most = truth.mean() * found.mean(), (truth.mean() + found.mean()) / 2
    assert adjusted_rand_score(*partitions) * (most - chance) == pytest.approx(
        (truth & found).mean() - chance
    )
