"""Examples and bad input for the geometry. Its general laws are in properties/."""

import numpy as np
import pytest

from shadowcheck import geometry as g
from shadowcheck.errors import InputError

TESSERACT = g.hypercube(4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: g.hypercube(40), "from 1 to 20.*memory.*40"),
        (lambda: g.hypercube(0), "dimension"),
        (lambda: g.hypercube(2.5), "whole number"),
        (lambda: g.hypercube_faces(4, 5), "k must be .* 0 to 4"),
        (lambda: g.hypercube_faces(20, 10), "too many for memory"),
        (lambda: g.perspective_projection(TESSERACT, 1), "camera must lie beyond the object"),
        (lambda: g.perspective_projection(TESSERACT, 0.5), "from w = -1 to 1"),
        (lambda: g.perspective_projection(TESSERACT, -1), "camera"),
        (lambda: g.perspective_projection(TESSERACT, 0), "camera"),
        (lambda: g.perspective_projection(TESSERACT, np.nan), "camera"),
        (lambda: g.parallel_projection([[0, np.nan]]), "NaN at row 0, column 1"),
        (lambda: g.parallel_projection([[1], [2]]), "at least 2 columns"),
        (lambda: g.random_projection(TESSERACT, 5), "from 1 to 4"),
        (lambda: g.plane_rotation("wq", 1), "Unknown plane 'wq'"),
        (lambda: g.plane_rotation("wx", 1, dimension=3), "from 0 to 2"),
        (lambda: g.plane_rotation((1, 1), 1), "two different axes"),
        (lambda: g.plane_rotation("xy", np.inf), "finite"),
        (lambda: g.edge_lengths(TESSERACT, [[0, 16]]), "row numbers from 0 to 15"),
        (lambda: g.edge_lengths(TESSERACT, [[0, 1, 2]]), "pairs"),
        (lambda: g.distance_cv(np.ones((3, 2))), "all are equal"),
        (lambda: g.distance_classes(g.hypercube(14)), "8192"),
        (lambda: g.hidden_axis([2, 0, 0, 0]), "parallel shadow"),
        (lambda: g.hidden_axis([0, 0, 0, 0]), "parallel shadow"),
        (lambda: g.swiss_roll(100).punched(8, 100), "left outside the hole"),
        (lambda: g.swiss_roll(100).punched(np.nan, 10), "radius"),
        (lambda: g.graph_paths(TESSERACT, [0], k=16), "from 1 to 15"),
        (lambda: g.path_round_disc([0, 0.5], [3, 0], 1), "outside a disc"),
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
