"""Each detector on a planted fault, beside a control that differs only in that fault."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris

from shadowcheck.findings import columns, detect
from shadowcheck.geometry import hypercube, swiss_roll
from shadowcheck.linear import pca
from tests.findings.cases import (
    circle,
    clusters,
    cut,
    evidence_of,
    fold,
    found,
    resize_hole,
    sheet,
    similar,
    statuses,
)

CHANCE = "no_better_than_chance"
SHEET_CHECKS = ["squashed", "hole_lost", "hole_invented"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("hole", [0, 7])
def test_a_true_unrolling_passes_every_sheet_check(rng, hole):
    outcome = statuses(*sheet(rng, hole=hole, uneven=3))
    for code in ("arbitrary_axes", "merged", "misleading_size", "misleading_distance"):
        assert outcome.pop(code) == "not_applicable"
    assert set(outcome.values()) == {"clear"}


def test_edges_that_jump_between_layers_do_not_tear_a_true_unrolling():
    roll = swiss_roll(300)
    near = np.argsort(np.linalg.norm(roll.points[:, None] - roll.points, axis=2))[:, :11]
    assert (np.abs(roll.angle[near] - roll.angle[:, None]) > 5).any()
    assert not found(roll.points, roll.sheet)


def test_torn_names_the_seam_and_counts_the_islands(rng):
    X, flat = sheet(rng)
    finding = found(X, cut(cut(flat, 15, at=10), 15, at=-10), "torn")["torn"]
    assert finding.islands == 3
    assert (np.abs(np.abs(flat[finding.rows, 0]) - 10) < 4).all()
    assert finding.extent == len(finding.rows) / len(X)


def test_clusters_that_were_apart_may_be_drawn_further_apart(rng):
    X, labels = clusters(rng)
    assert statuses(X, X[:, :2] + 500 * labels[:, None], "torn")["torn"] == "clear"


def test_clusters_in_a_plane_whose_fringes_touch_may_be_drawn_apart(rng):
    X = rng.normal(size=(1500, 2)) + np.outer(np.arange(1500) % 2, [6.5, 0])
    assert statuses(X, X + np.outer(X[:, 0] > 3.25, [40, 0]), "torn") == {"torn": "clear"}


def strip_with_a_gap(spacings):
    """A sheet whose rows lie 1 apart along x, but for one gap, which is far narrower than a neighbourhood."""
    along = np.r_[np.arange(100.0), 99 + spacings + np.arange(100)]
    return np.c_[along, np.random.default_rng(0).uniform(0, 1000, len(along))]


def test_a_chance_gap_in_a_thin_map_parts_no_islands():
    X = strip_with_a_gap(12)
    curve = np.c_[X[:, 0], (X[:, 0] / 30) ** 2]
    assert not evidence_of(X, curve).islands.any()
    assert statuses(X, curve, "torn") == {"torn": "clear"}
    curve[100:, 0] += 60
    assert found(X, curve, "torn")["torn"].islands == 2


def test_a_linear_map_is_never_torn():
    X = strip_with_a_gap(25)
    assert evidence_of(X, X[:, :1]).islands.max() == 1
    assert statuses(X, X[:, :1], "torn") == {"torn": "clear"}


def test_a_sheet_parted_at_a_narrow_neck_is_torn(rng):
    flat = rng.uniform(-1, 1, (3000, 2)) * [30, 20]
    flat = flat[(np.abs(flat[:, 0]) > 4) | (np.abs(flat[:, 1]) < 1.5)]
    finding = found(flat, cut(flat, 30), "torn")["torn"]
    assert finding.islands == 2
    assert "crossed by 0.0" in finding.message


@pytest.mark.parametrize(("channel", "islands"), [(2.1, 1), (2.3, 2)])
def test_a_channel_parts_islands_once_it_is_wider_than_the_tenth_neighbour(channel, islands):
    """On a unit grid, rolled up so that the channel has no ends, the ninth to twelfth are 2.2 away."""
    turn = np.array(list(product(range(8), range(30)))) * [1, 2 * np.pi / 30]
    tube = np.c_[turn[:, 0], 30 / (2 * np.pi) * np.c_[np.cos(turn[:, 1]), np.sin(turn[:, 1])]]
    tube[:, 0] += (tube[:, 0] > 3.5) * (channel - 1)
    assert evidence_of(tube, tube).islands.max() + 1 == islands


def test_the_order_of_the_rows_changes_no_finding_on_a_sheet(rng):
    X, flat = sheet(rng, hole=7)
    drawn = cut(resize_hole(flat, 7, 0), 15, at=20) / [1, 2.5]

    def outcome(order):
        return {code: (f.message, set(order[f.rows])) for code, f in found(X[order], drawn[order]).items()}

    shuffled = outcome(rng.permutation(len(X)))
    assert shuffled == outcome(np.arange(len(X)))
    assert shuffled.keys() >= {"torn", "squashed", "hole_lost"}


def test_squashed_names_the_part_and_the_ratio(rng):
    X, flat = sheet(rng)
    finding = found(X, np.minimum(flat, flat / [4, 1]), "squashed")["squashed"]
    assert (flat[finding.rows, 0] > -3).all()
    assert finding.extent == pytest.approx(0.5, abs=0.1)
    assert "4.0 times" in finding.message


def test_stretch_that_is_alike_in_every_direction_is_not_squashing(rng):
    X, flat = sheet(rng)
    conformal = np.exp((flat @ [1, 1j]) / 25)
    assert not found(X, np.c_[conformal.real, conformal.imag])


def test_folded_names_both_layers(rng):
    X, flat = sheet(rng)
    along = flat[found(X, fold(flat, at=15), "folded")["folded"].rows, 0]
    assert -4 < along.min() < 4
    assert along.max() > 26


def test_separate_clusters_drawn_on_each_other_are_folded_in_any_dimension(rng):
    X, labels = clusters(rng)
    rows = found(X, X[:, :2] - np.outer(labels == 2, [60, 0]), "folded")["folded"].rows
    assert set(labels[rows]) == {0, 2}


@pytest.mark.parametrize(("code", "before", "after"), [("hole_lost", 7, 0), ("hole_invented", 0, 9)])
def test_a_changed_hole_is_named_by_the_rows_round_it(rng, code, before, after):
    X, flat = sheet(rng, hole=before)
    findings = found(X, resize_hole(flat, before, after), ["hole_lost", "hole_invented"])
    assert findings.keys() == {code}
    rim = resize_hole(flat, before, max(before, after))[findings[code].rows] @ [1, 1j]
    neighbourhood_radius = np.sqrt(15 / np.pi * 60 * 25 / len(X))
    assert np.median(np.abs(rim)) < max(before, after) + neighbourhood_radius
    assert len(set(np.floor(np.angle(rim) / (np.pi / 2)))) == 4


def test_a_loop_is_lost_when_it_breaks_at_its_longest_steps():
    angle = np.r_[np.linspace(0, np.pi, 150), np.linspace(0, np.pi, 150) + np.pi] * 0.96
    angle[150:] += 0.04 * np.pi  # two arcs, whose gaps only long edges cross
    ring = np.vstack([radius * np.c_[np.cos(angle), np.sin(angle)][::3] for radius in (1, 1.06, 1.12, 1.18)])
    upper = np.tile(angle[::3] < np.pi, 4)
    assert "hole_lost" not in found(ring, ring, "hole_lost")
    assert "hole_lost" in found(ring, ring + 3 * upper[:, None], "hole_lost")


def test_a_circle_cut_open_loses_its_loop_and_a_line_closed_invents_one(rng):
    X, angle = circle(rng)
    assert found(X, angle).keys() == {"torn", "hole_lost"}
    assert "hole_invented" in found(angle, X[:, :2], "hole_invented")
    assert not found(X, X[:, :2])


def test_sheet_checks_do_not_apply_to_a_cloud_of_many_dimensions(rng):
    X = rng.normal(size=(300, 20))
    checks = {check.code: check for check in detect(X, X[:, :2], SHEET_CHECKS)[1]}
    for code in SHEET_CHECKS:
        assert checks[code].status == "not_applicable"
        assert "not sheet-like" in checks[code].reason


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_copy_of_a_lattice_with_many_duplicates_has_only_repeated_rows(rng, dtype):
    X = np.repeat(np.array(list(product(range(20), range(10))), float), [40] + [2] * 199, axis=0)
    assert found(X, similar(rng, X).astype(dtype)).keys() == {"repeated_rows"}


def test_the_duplicate_in_iris_is_no_collapse():
    X = load_iris().data
    assert not found(X, pca(X, 2).scores)


@pytest.mark.parametrize("jitter", [0, 1e-12])
def test_clusters_squashed_to_points_are_collapsed(rng, jitter):
    X, labels = clusters(rng, 200)
    Y = np.c_[labels, labels % 2] + rng.normal(0, jitter, (200, 2))
    assert found(X, Y, "collapsed")["collapsed"].extent == 1


def test_positions_that_meet_by_rounding_are_no_collapse(rng):
    X = rng.random((3000, 3))
    Y = (X[:, :1] + 10).astype(np.float32)
    assert len(np.unique(Y)) < len(Y)
    assert statuses(X, Y, "collapsed")["collapsed"] == "clear"


def test_the_pca_of_the_tesseract_fails_in_three_ways():
    X = hypercube(4)
    hexagon = X[:, 1:] @ np.array([[1, -1, 0], [1, 1, -2]] / np.sqrt([[2], [6]])).T
    findings = found(X, hexagon)
    assert findings.keys() == {"collapsed", "arbitrary_axes", "no_better_than_chance"}
    assert "eigenvalues 1 to 4" in findings["arbitrary_axes"].message


@pytest.mark.parametrize(
    ("kept", "status"), [([0, 1], "found"), ([0], "clear"), ([0, 1, 2], "clear"), ([0, 3], "clear")]
)
def test_axes_are_arbitrary_only_where_the_cut_splits_a_tie(rng, kept, status):
    X = rng.normal(size=(500, 5)) * [4, 2, 2, 1, 0.5]
    assert statuses(X, pca(X).scores[:, kept], "arbitrary_axes")["arbitrary_axes"] == status


def test_a_wide_gap_is_plain_even_in_a_few_rows(rng):
    X = rng.normal(size=(8, 3)) * [10, 5, 0.1]
    assert statuses(X, pca(X, 2).scores)["arbitrary_axes"] == "clear"


def test_with_more_columns_than_rows_no_map_counts_as_linear_or_deficient(rng):
    outcome = statuses(rng.normal(size=(20, 60)), rng.normal(size=(20, 2)))
    assert (outcome["arbitrary_axes"], outcome["zero_variance"]) == ("not_applicable", "clear")


def test_chance_is_told_from_a_weak_but_real_map(rng):
    X = load_digits().data[:600]
    Y = pca(X, 2).scores
    assert not found(X, Y, CHANCE)
    assert "shuffled" in found(X, rng.permutation(Y), CHANCE)[CHANCE].message
    assert "random ones" in found(X, X @ rng.normal(size=(64, 2)), CHANCE)[CHANCE].message


def test_a_perfect_projection_is_not_faulted_because_random_ones_are_perfect_too(rng):
    X = rng.normal(size=(100, 3)) * [1e9, 1, 1]
    assert statuses(X, X[:, :1])["no_better_than_chance"] == "clear"


def test_zero_variance_names_constant_and_dependent_columns(rng):
    X = pd.DataFrame(rng.normal(size=(50, 3)), columns=["a", "b", "free"])
    X = X.assign(total=X.a + X.b, batch=3.0)
    finding = found(X, X[["a", "free"]])["zero_variance"]
    assert "('batch')" in finding.message
    assert "('a', 'b', 'total')" in finding.message
    assert finding.extent == 2 / 5


def test_an_axis_of_rounding_noise_has_zero_variance(rng):
    X = rng.normal(size=(50, 2))
    assert found(X, X * [1, 1e-16])["zero_variance"].message.startswith("Y has 1 constant")


def test_rank_is_that_of_all_rows_when_only_a_sample_is_decomposed(rng, monkeypatch):
    monkeypatch.setattr(columns.sizes, "AUDIT_ALL_ROWS", 20)
    X = rng.normal(size=(2000, 3)) @ [[1, 0, 1], [0, 1, 1], [0, 0, 0]]
    assert columns.Columns(X, np.arange(2000)).span.rank == 2
    X[1234, 2] += 1
    assert columns.Columns(X, np.arange(2000)).span.rank == 3


@pytest.mark.parametrize(("count", "status"), [(20, "clear"), (500, "found")])
def test_noise_in_many_columns_is_concentrated(rng, count, status):
    X = rng.normal(size=(200, count))
    assert statuses(X, X[:, :2], "concentrated")["concentrated"] == status
