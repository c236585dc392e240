"""What is true of the swiss roll, its hole and paths along it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from shadowcheck import geometry
from shadowcheck import strategies as sc

seeds = st.integers(0, 2**32 - 1)


@given(seeds)
def test_unrolling_preserves_length(seed):
    roll = geometry.swiss_roll(2, noise=0, seed=seed)
    # The straight line on the sheet, wound up and measured in small steps.
    angle = np.linspace(*roll.angle, 4000)
    along = geometry.arc_length(angle) - geometry.arc_length(angle[0])
    width = roll.sheet[0, 1] + along / along[-1] * (roll.sheet[1, 1] - roll.sheet[0, 1])
    path = np.column_stack([angle * np.cos(angle), width, angle * np.sin(angle)])
    assert_allclose(path[[0, -1]], roll.points, atol=1e-9)
    length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    assert length == pytest.approx(np.linalg.norm(roll.sheet[0] - roll.sheet[1]), rel=1e-6)


@given(seeds, st.floats(0, 10))
def test_no_point_lies_in_the_hole(seed, radius):
    pool = geometry.swiss_roll(600, noise=0, seed=seed)
    roll = pool.punched(radius, 300, rng=seed)
    x, width, z = roll.points.T
    along = geometry.arc_length(np.hypot(x, z)) - geometry.arc_length(pool.angle.min())
    assert np.hypot(along - pool.centre[0], width - pool.centre[1]).min() >= radius - 1e-9
    assert len(np.unique(roll.points, axis=0)) == 300
    assert_allclose(roll.sheet, np.column_stack([along, width]), atol=1e-9)


@given(sc.clouds(), st.integers(1, 3))
def test_a_graph_path_is_never_shorter_than_the_chord(points, k):
    rows, chords = np.arange(len(points)), cdist(points, points)
    lengths, _ = geometry.graph_paths(points, rows, k=k)
    assert (lengths >= chords - 1e-7).all()
    assert_allclose(lengths, lengths.T)
    assert_allclose(np.sort(lengths)[:, 1], np.sort(chords)[:, 1], atol=1e-7)


@given(sc.angles(), sc.angles(), st.floats(1.01, 10), st.floats(1.01, 10), sc.scales())
def test_the_detour_round_a_disc_is_two_tangents_and_an_arc(a, b, first, second, radius):
    ends = np.array([first * np.exp(1j * a), second * np.exp(1j * b)])
    # By brute force: the shortest path through the corners of a polygon drawn just outside the disc.
    stops = np.append(ends, np.exp(2j * np.pi * np.arange(200) / 200) / np.cos(np.pi / 200) * (1 + 1e-9))
    steps = stops - stops[:, None]
    nearest = np.clip(-(stops[:, None] * steps.conj()).real / (np.abs(steps) ** 2 + 1e-300), 0, 1)
    allowed = np.abs(stops[:, None] + nearest * steps) >= 1
    expected = dijkstra(np.where(allowed, np.abs(steps) + 2e-8, 0), indices=0)[1]
    computed = geometry.path_round_disc(*(radius * np.column_stack([ends.real, ends.imag])), radius)
    assert computed / radius == pytest.approx(expected, rel=1e-3, abs=1e-7)
