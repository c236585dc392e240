"""Examples and bad input for the geometry. Its general laws are in properties/."""

import numpy as np
import pytest
from sklearn.datasets import make_swiss_roll

from shadowcheck import geometry as g
from shadowcheck.errors import InputError

TESSERACT = g.hypercube(4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: g.hypercube(40),
            r"^dimension .* from 1 to 20 \(2\^d vertices must fit in memory\), but is 40",
        ),
        (lambda: g.hypercube(0), "^dimension"),
        (lambda: g.hypercube(2.5), "whole number"),
        (lambda: g.hypercube_faces(4, 5), r"^k must be .* 0 to 4 \(a face has no more dimensions"),
        (lambda: g.hypercube_faces(20, 10), "^The 10-faces .* vertices, too many for memory. Choose a lower"),
        (lambda: g.perspective_projection(TESSERACT, 1), "^camera must lie beyond the object"),
        (lambda: g.perspective_projection(TESSERACT, 0.5), "from w = -1 to 1"),
        (lambda: g.perspective_projection(TESSERACT, -1), "^camera"),
        (lambda: g.perspective_projection(TESSERACT, 0), "^camera"),
        (lambda: g.perspective_projection(TESSERACT, np.nan), "^camera"),
        (lambda: g.parallel_projection([[0, np.nan]]), "^points .* NaN at row 0, column 1"),
        (lambda: g.parallel_projection([[1], [2]]), "^points must have at least 2 columns"),
        (
            lambda: g.random_projection(TESSERACT, 5),
            r"^dimension .* from 1 to 4 \(the points' own dimension\)",
        ),
        (lambda: g.random_projection([np.nan]), "^points must be finite"),
        (lambda: g.random_rotation(0), "^dimension .* from 1 to 10000"),
        (lambda: g.plane_rotation("wq", 1), "^Unknown plane 'wq'"),
        (lambda: g.plane_rotation("xy", 1, dimension=1), "^dimension .* from 2 to 10000"),
        (lambda: g.plane_rotation("wx", 1, dimension=3), "^An axis of plane .* from 0 to 2"),
        (lambda: g.plane_rotation((1, 1), 1), "^plane must be two different axes"),
        (lambda: g.plane_rotation("xy", np.inf), "^angle must be a finite"),
        (lambda: g.double_rotation(1, 1, plane=(0, 4)), "from 0 to 3"),
        (lambda: g.edge_lengths(TESSERACT, [[0, 16]]), "^edges .* row numbers from 0 to 15"),
        (lambda: g.edge_lengths(TESSERACT, [[0, 1, 2]]), "^edges must be pairs"),
        (lambda: g.edge_lengths(TESSERACT, [[0, np.nan]]), "^edges must be finite"),
        (lambda: g.distance_cv([np.nan]), "^points must be finite"),
        (lambda: g.distance_cv(np.ones((3, 2))), "^points .* all are equal"),
        (
            lambda: g.distance_classes(np.zeros(8193)),
            r"^The number of points .* 1 to 8192 \(every pair is held",
        ),
        (lambda: g.hidden_axis([2, 0, 0, 0]), "^lengths .* parallel shadow"),
        (lambda: g.hidden_axis([1 + 1e-6, 1, 1, 0]), "parallel shadow"),
        (lambda: g.hidden_axis([2, 2, -2, 0]), "parallel shadow"),
        (lambda: g.hidden_axis([0, 0, 0, 0]), "parallel shadow"),
        (lambda: g.hidden_axis([1]), "^lengths .* at least 2 row"),
        (lambda: g.swiss_roll(0), "^rows .* from 1 to 20000000"),
        (
            lambda: g.swiss_roll(100).punched(8, 100),
            r"^rows .* from 1 to \d+ \(the points left outside the hole\)",
        ),
        (lambda: g.swiss_roll(100).punched(np.nan, 10), "^radius"),
        (lambda: g.graph_paths(TESSERACT, [0], k=16), "^k .* from 1 to 15"),
        (lambda: g.graph_paths([[0, 0]], [0]), "^points .* at least 2 row"),
        (lambda: g.path_round_disc([0, 0.5], [3, 0], 1), "^start and end .* outside a disc"),
        (lambda: g.path_round_disc([0, 5], [3, 0], 0), "positive radius"),
        (lambda: g.path_round_disc([0, np.nan], [3, 0], 1), "^start and end must be finite"),
    ],
)
def test_bad_input_is_refused_with_its_reason(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_one_point_and_equal_points_have_answers():
    assert g.distance_classes([[1, 2]]) == {}
    assert g.distance_classes(np.zeros((3, 2))) == {0: 3}
    assert len(g.coincident_pairs(np.zeros((3, 2)))) == 3
    assert g.edge_angles(np.ones((3, 1)), [[0, 1], [0, 2]]).size == 0


def test_a_length_in_one_dimension_is_never_negative():
    assert g.edge_lengths([[0], [3]], [[0, 1], [1, 0]]).tolist() == [3, 3]


def test_a_camera_at_infinity_gives_the_parallel_shadow():
    assert np.array_equal(g.perspective_projection(TESSERACT, np.inf), g.parallel_projection(TESSERACT))


def test_a_shadow_does_not_share_memory_with_its_points():
    assert not np.shares_memory(g.parallel_projection(TESSERACT), TESSERACT)


def test_reversing_a_plane_reverses_the_turn():
    assert np.allclose(g.plane_rotation("xw", 0.3), g.plane_rotation("wx", -0.3))


def test_random_draws_follow_the_seed():
    for draw in (
        lambda rng: g.random_rotation(3, rng=rng),
        lambda rng: g.random_projection(TESSERACT, rng=rng),
    ):
        assert np.array_equal(draw(1), draw(1))
        assert not np.allclose(draw(1), draw(2))


def test_a_path_round_a_disc_is_two_tangents_and_an_arc():
    # From twice the radius, a tangent is sqrt(3) radii long and touches 60 degrees round.
    assert g.path_round_disc([-6, 0], [6, 0], 3) == pytest.approx(3 * (2 * np.sqrt(3) + np.pi / 3))
    assert g.path_round_disc([0, 0.5], [-0.5, 0], 0.5) == pytest.approx(np.pi / 4)
    assert g.path_round_disc([1, 0], [0.6, 0.8], 1) == pytest.approx(np.arccos(0.6))
    assert g.path_round_disc([5, 0], [8, 4], 3) == pytest.approx(5)


def test_the_angles_of_a_triangle_are_its_inner_ones():
    angles = g.edge_angles([[0, 0], [np.sqrt(3), 0], [0, 1]], [[0, 1], [1, 2], [2, 0]])
    assert sorted(angles) == pytest.approx([30, 60, 90])


def test_an_arc_length_is_found_in_double_precision():
    assert g.arc_length(np.uint8(1)) == pytest.approx((np.sqrt(2) + np.log(1 + np.sqrt(2))) / 2, rel=1e-15)


def test_the_centre_lies_at_55_percent_of_the_length_and_half_the_width():
    roll = g.swiss_roll(2)
    assert roll.centre == pytest.approx([0.55 * roll.sheet[:, 0].max(), roll.sheet[:, 1].mean()])


def test_a_point_on_the_rim_is_outside_the_hole():
    sheet = np.array([[0.0, 1], [3, 4]])
    roll = g.Roll(np.eye(2, 3), np.array([7.0, 8.0]), sheet, centre=np.zeros(2))
    assert roll.punched(5, 1).angle.tolist() == [8]


def test_the_defaults_are_the_articles():
    assert np.array_equal(g.hypercube(), TESSERACT)
    assert g.perspective_projection([[2, 0, 0, 1]])[0] == pytest.approx([3, 0, 0])
    plane = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 2))).Q
    assert np.allclose(g.random_projection(np.eye(4)), plane)
    assert np.allclose(g.double_rotation(0.3, 0.7), g.plane_rotation("wx", 0.3) @ g.plane_rotation("yz", 0.7))
    assert np.array_equal(g.random_rotation(3), g.random_rotation(3, rng=0))
    assert g.random_rotation(1).tolist() == [[1]]
    roll, (points, angle) = g.swiss_roll(), make_swiss_roll(6000, noise=0.05, random_state=0)
    assert np.array_equal(np.column_stack([roll.points, roll.angle]), np.column_stack([points, angle]))
    assert np.array_equal(roll.punched(0, 9).angle, angle[np.random.default_rng(0).choice(6000, 9, False)])


def test_the_hypercube_of_one_dimension_is_a_segment():
    assert g.hypercube(1).tolist() == [[-1], [1]]
