import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shadowcheck import InputError
from shadowcheck.geometry.rings import graph_laplacian, linked_rings, linking_number, ring_points

ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)
SQUARE = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]])  # anticlockwise seen from +z
UPWARD = np.array([[0, 0.2, -1], [0, 0.2, 1], [5, 0.2, 0.3]])  # rises through the square


def test_the_default_rings_draw_both_sets_of_angles_and_then_the_noise():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(0, 2 * np.pi, 400), rng.uniform(0, 2 * np.pi, 400)
    expected = np.r_[np.c_[np.cos(a), np.sin(a), 0 * a], np.c_[1 + np.cos(b), 0 * b, np.sin(b)]]
    points, rings = linked_rings()
    assert_allclose(points, expected + 0.05 * rng.normal(size=(800, 3)), atol=1e-14)
    assert_array_equal(rings, [0] * 400 + [1] * 400)


def test_without_noise_each_point_is_one_radius_from_its_centre():
    points, _ = linked_rings(0, per_ring=1, rng=3)
    assert_allclose(np.linalg.norm(points - [[0, 0, 0], [1, 0, 0]], axis=1), 1)
    assert not np.allclose(points, linked_rings(0, per_ring=1, rng=4)[0])


@pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
def test_the_sign_follows_the_right_hand_rule(scale):
    assert linking_number(SQUARE * scale, UPWARD * scale) == 1
    assert linking_number(UPWARD * scale, SQUARE * scale) == 1
    assert linking_number(SQUARE * scale, UPWARD[::-1] * scale) == -1


@pytest.mark.parametrize("turns", [-3, 0, 2, 7])
def test_a_coil_links_once_for_each_turn(turns):
    radius = 1 + 0.3 * np.cos(turns * ANGLES)
    coil = np.c_[radius * np.cos(ANGLES), radius * np.sin(ANGLES), -0.3 * np.sin(turns * ANGLES)]
    assert linking_number(ring_points(ANGLES, ANGLES)[0], coil) == turns


def test_loops_in_one_plane_are_not_linked():
    assert linking_number(SQUARE, 3 * SQUARE) == 0


def test_a_near_miss_is_decided_by_its_side():
    assert linking_number(SQUARE, np.add(UPWARD, [1 - 1e-6, 0, 0])) == 1
    assert linking_number(SQUARE, np.add(UPWARD, [1 + 1e-6, 0, 0])) == 0


def test_the_laplacian_halves_one_way_edges_and_ignores_loops():
    laplacian = graph_laplacian([[7, 2, 0], [2, 0, 1], [0, 0, 0]])
    assert_array_equal(laplacian.toarray(), [[2, -2, 0], [-2, 2.5, -0.5], [0, -0.5, 0.5]])
    assert graph_laplacian(np.array([[0, 1], [1, 0]], dtype=bool))[0, 0] == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: linked_rings(-0.1), r"^noise must be .* at least 0, but is -0\.1\.$"),
        (lambda: linked_rings(np.inf), "but is inf"),
        (lambda: linked_rings(per_ring=0), "^per_ring must be a whole number of at least 1"),
        (lambda: linked_rings(per_ring=10**9), r"^The pair of rings has shape \(2000000000, 3\)"),
        (lambda: linking_number(SQUARE[:2], UPWARD), "^first must .* at least 3 row"),
        (lambda: linking_number(SQUARE, UPWARD[:2]), "^second must .* at least 3 row"),
        (lambda: linking_number(SQUARE[:, :2], UPWARD), r"^Loops must have 3 columns, but have 2 and 3\.$"),
        (lambda: linking_number(SQUARE, np.ones((3, 4))), "but have 3 and 4"),
        (
            lambda: linking_number(np.ones((3000, 3)), np.ones((2000, 3))),
            "^The product of the corner counts .* 9 to 4000000, but is 6000000",
        ),
        (lambda: linking_number(SQUARE, SQUARE), r"^The loops touch, .* Move them apart\.$"),
        (lambda: linking_number(SQUARE, np.add(UPWARD, [1, 0, 0])), "touch"),
        (lambda: graph_laplacian(np.ones((2, 3))), r"^adjacency must be square .* shape \(2, 3\)"),
        (lambda: graph_laplacian([[0, -1], [1, 0]]), r"least weight -1\.$"),
        (lambda: graph_laplacian([[np.nan]]), "^adjacency must be finite"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
