"""A snapshot of all that the detectors and the answers say about some small maps, word for word.

It shows a change, not a truth: the other tests here hold the numbers to brute force. Many of its faults are
graded, from none to blatant, so that moving a threshold moves a count. After a change made on purpose, run
`python -m tests.findings.test_transcript` and read the difference. A case lists only what differs from the
one before it.
"""

import json
from collections import ChainMap
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from shadowcheck.findings import CODES
from shadowcheck.findings.answers import answer
from shadowcheck.findings.catalogue import examine
from shadowcheck.linear import pca
from shadowcheck.measures import sizes
from tests.findings.cases import blobs, circle, cut, drawn_at, evidence_of, fold, resize_hole, sheet, slit

TRANSCRIPT = Path(__file__).with_name("transcript.json")
PLACES = np.array([[0, 0], [14, 0], [0, 30], [60, 40]])
CASES = {}


def case(make):
    """Enter a function from a generator to X, Y and, if any, the options."""
    CASES[make.__name__] = make


def clumped(rng, points, count, pull):
    """Draw the rows towards the nearest of a few of them, as a neighbour embedding does."""
    centres = points[rng.choice(len(points), count, replace=False)]
    return points + pull * (centres[cdist(points, centres).argmin(axis=1)] - points)


def groups_of(rng, each, count=10):
    X, offsets, labels = blobs(rng, rng.normal(0, 3, (count, 6)), rng.lognormal(0, 0.4, count), each, 6)
    return X, offsets, {"labels": labels}


@case
def faithful_groups(rng):
    X, _, labels = blobs(rng, PLACES, each=40, columns=6)
    return X, X[:, :2], {"labels": labels}


@case
def groups_a_little_out_of_proportion(rng):
    X, offsets, labels = blobs(rng, PLACES, each=40, columns=6)
    return X, drawn_at(PLACES * [[1], [1], [1], [2]], offsets, [1, 1, 1, 2]), {"labels": labels}


@case
def one_row_misplaced(rng):
    X, offsets, labels = blobs(rng, PLACES, each=40, columns=6)
    Y = drawn_at(PLACES, offsets)
    Y[3] = PLACES[3]
    return X, Y, {"labels": labels}


@case
def rows_moved_by_degrees(rng):
    X, offsets, labels = blobs(rng, PLACES / 3, each=70, columns=6)
    Y = drawn_at(PLACES / 3, offsets)
    Y[::5] += (rng.permutation(Y)[::5] - Y[::5]) * rng.random((56, 1))
    return X, Y, {"labels": labels}


@case
def rows_that_differ_along_a_dropped_axis(rng):
    X, _, labels = blobs(rng, np.c_[PLACES, [0, 0, 200, 200]], each=50, columns=6)
    X[[0, 1], :2] = PLACES[3] + [[0, 0], [1, 0]]
    X[[0, 1], 2] = -200
    return X, X[:, :2], {"labels": labels}


@case
def outliers_by_degrees(rng):
    X, offsets, labels = blobs(rng, PLACES, each=60, columns=8)
    X[::8, 2:] *= np.linspace(1, 9, 30)[:, None]
    offsets[::8] *= rng.uniform(0.5, 3, (30, 1))
    return np.r_[X, X[-8:-7]], drawn_at(PLACES, offsets)[np.r_[:240, -8]], {"labels": labels[np.r_[:240, -8]]}


@case
def rows_set_apart_by_degrees(rng):
    X, offsets, labels = blobs(rng, PLACES[2:], each=150, columns=4)
    Y, turns = drawn_at(PLACES[2:], offsets), np.arange(8)
    rim = np.exp(2j * np.pi * turns / 8)
    rows = np.argmax(offsets[:150] @ [rim.real, rim.imag], axis=0)
    Y[rows] += np.c_[rim.real, rim.imag] * (2 + turns[:, None])
    return X, Y, {"labels": labels}


@case
def many_groups_projected(rng):
    X, _, options = groups_of(rng, each=30)
    return X, pca(X, 2).scores, options


@case
def many_small_groups_placed_at_random(rng):
    X, offsets, options = groups_of(rng, each=20)
    return X, drawn_at(rng.normal(0, 4, (10, 2)), offsets, rng.lognormal(0, 0.5, 10)), options


@case
def many_groups_placed_loosely(rng):
    X, labels = rng.normal(size=(500, 5)), np.arange(500) // 20
    X[:, :2] += rng.normal(0, 12, (25, 2))[labels]
    return X, X[:, :2] + rng.normal(0, 3, (25, 2))[labels], {"labels": labels}


@case
def groups_that_overlap_more_in_the_map(rng):
    X, offsets, labels = blobs(rng, [[0, 0], [1.8, 0]], each=100, columns=6)
    return X, offsets, {"labels": labels}


@case
def groups_with_one_centre(rng):
    X = rng.normal(size=(150, 6)) * [3, 2, 1, 1, 1, 1]
    return X, X[:, :2], {"labels": np.arange(150) % 3}


@case
def groups_that_are_points(rng):
    X, _, labels = blobs(rng, PLACES, spreads=0, each=25, columns=2)
    return X, X, {"labels": labels}


@case
def parts_overlaid_by_degrees(rng):
    X, offsets, labels = blobs(rng, 6 * np.eye(8), each=45, columns=10)
    places = [[0, 0], [0.5, 0], [20, 0], [21.5, 0], [40, 0], [42.2, 0], [60, 0], [63, 0]]
    return X, drawn_at(places, offsets), {"labels": labels}


@case
def parts_overlaid_without_labels(rng):
    X, offsets, _ = blobs(rng, 5 * np.eye(5), each=60, columns=10)
    return X, drawn_at([[0, 0], [0.5, 0], [20, 0], [22, 0], [40, 0]], offsets)


@case
def a_cloud_in_clumps(rng):
    X = rng.normal(size=(500, 6)) * [4, 3, 1, 1, 1, 1]
    return X, clumped(rng, X[:, :2], 9, 0.55)


@case
def a_labelled_cloud_cut_through_one_label(rng):
    X = rng.normal(size=(300, 6)) * [4, 3, 1, 1, 1, 1]
    return X, cut(X[:, :2], 20), {"labels": X[:, 1] > 3}


@case
def a_cloud_cut_across_mixed_labels(rng):
    X = rng.normal(size=(300, 6)) * [4, 3, 1, 1, 1, 1]
    return X, cut(X[:, :2], 20), {"labels": np.arange(300) % 3}


def two_clouds(rng, distance):
    X, offsets, _ = blobs(rng, [[0], [distance]], each=200, columns=8)
    return X, offsets + np.outer(X[:, 0] > distance / 2, [20, 0])


@case
def a_gap_where_the_data_thins(rng):
    return two_clouds(rng, 3.8)


@case
def a_gap_that_few_links_cross(rng):
    return two_clouds(rng, 5)


@case
def a_sample_of_shuffled_rows(rng):
    X = rng.normal(size=(400, 6))
    return X, rng.permutation(X[:, :2]), {"most": 250}


@case
def a_sample_of_a_round_cloud_by_pca(rng):
    X = rng.normal(size=(100, 6))
    return X, pca(X, 2).scores, {"most": 60}


@case
def a_sample_of_islands(rng):
    X, offsets, _ = blobs(rng, PLACES, each=100, columns=6)
    return X, drawn_at(PLACES, offsets), {"most": 250}


@case
def a_tie_at_the_last_axis(rng):
    X = rng.normal(size=(150, 6)) * [6, 3, 3, 1, 1, 0.3]
    return X, pca(X, 2).scores


@case
def axes_not_chosen_by_variance(rng):
    X = rng.normal(size=(150, 6)) * [6, 3, 3, 1, 1, 0.3]
    return X, pca(X).scores[:, [0, 3]]


@case
def a_random_projection(rng):
    X = rng.normal(size=(50, 12)) * 0.9 ** np.arange(12)
    return X, X @ rng.normal(size=(12, 2))


@case
def a_row_thrown_out(rng):
    X = pd.DataFrame(rng.normal(size=(100, 6)) * [6, 3, 1, 1, 1, 1], [f"cell {row}" for row in range(100)])
    return X, X.to_numpy()[:, :2] + np.outer(np.arange(100) == 7, [300, 0])


@case
def rows_far_out_by_degrees(rng):
    X = rng.normal(size=(800, 5))
    X[:8, 0] = np.geomspace(7, 60, 8)
    return X, X[:, :2], {"most": 100}


@case
def rows_that_a_projection_magnifies(rng):
    X = rng.normal(size=(60, 6)) * [10, 10, 10, 10, 10, 0.1]
    X[0, 5] = 3
    return X, X[:, [0, 5]] * [1, 10]


@case
def a_named_column_in_other_units(rng):
    X = pd.DataFrame(rng.normal(size=(60, 3)) * [1, 1, 1000], columns=["a", "b", "mass"])
    return X, X[["mass"]]


@case
def a_column_in_slightly_other_units(rng):
    X = rng.normal(size=(60, 5)) * [1, 1, 1, 1, 15]
    return X, X[:, 3:]


@case
def one_repeated_row(rng):
    X = (rng.normal(size=(100, 6)) * [4, 2, 1, 1, 1, 1])[np.r_[:100, [0] * 11]]
    return X, X[:, :2]


@case
def rows_repeated_by_degrees(rng):
    X = (rng.normal(size=(100, 6)) * [4, 2, 1, 1, 1, 1]).repeat(np.r_[2:22, [3] * 80], axis=0)
    return X, X[:, :2]


@case
def dead_columns_of_x(rng):
    X = rng.normal(size=(50, 3))
    return np.c_[X, np.ones((50, 10)), 1e6 * X[:, 0] + X[:, 1]], X[:, :2]


@case
def a_dead_axis(rng):
    X = rng.normal(size=(50, 4))
    return X, X[:, :2] * [1, 1e-12]


@case
def a_dead_axis_that_x_forces(rng):
    X = rng.normal(size=(50, 2)) @ [[1, 0, 1], [0, 1, 1]]
    return X, X


@case
def more_dead_axes_than_x_forces(rng):
    X = pd.DataFrame(rng.normal(size=(50, 2)), columns=["a", "b"]).assign(batch=3.5)
    return X, X.to_numpy()[:, [0, 0]]


@case
def noise_in_many_columns(rng):
    X = rng.normal(size=(60, 200))
    return X, X


@case
def too_many_columns(rng):
    columns = np.arange(90_000)
    X = sparse.csr_array((rng.uniform(1, 2, len(columns)), (columns % 50, columns)))
    return X, rng.normal(size=(50, 2))


@case
def given_distances(rng):
    X = rng.normal(size=(50, 4))
    return pdist(X), X[:, :2], {"metric": "precomputed"}


@case
def equal_distances(rng):
    return np.eye(12), rng.normal(size=(12, 2))


@case
def nine_rows(rng):
    X = rng.normal(size=(9, 3))
    return X, X[:, :2], {"labels": np.arange(9) % 2}


@case
def one_point(rng):
    return rng.normal(size=(50, 3)), np.ones((50, 2)), {"labels": np.arange(50) % 2}


@case
def positions_that_meet_by_rounding(rng):
    X = rng.random((3000, 3))
    return X, (X[:, :1] + 10).astype(np.float32), {"most": 100}


def on_sheet(rng, fault, n=400, **options):
    X, flat = sheet(rng, "wave", n, **options)
    return X, fault(flat)


@case
def a_true_sheet_with_a_hole(rng):
    return on_sheet(rng, np.copy, hole=8)


@case
def a_hole_closed(rng):
    return on_sheet(rng, lambda flat: resize_hole(flat, 9, 0), hole=9)


@case
def a_sheet_cut_through_its_hole(rng):
    return on_sheet(rng, lambda flat: cut(flat, 30), hole=8)


@case
def a_ring_slit_open(rng):
    return on_sheet(rng, lambda flat: slit(flat, 40), hole=8)


@case
def a_hole_opened(rng):
    return on_sheet(rng, lambda flat: resize_hole(flat, 0, 14))


@case
def a_wedge(rng):
    return on_sheet(rng, lambda flat: slit(flat, 30), uneven=3)


@case
def a_sheet_in_clumps(rng):
    return on_sheet(rng, lambda flat: clumped(rng, flat, 8, 0.65), noise=0.4, uneven=4)


@case
def a_sheet_squashed_by_degrees(rng):
    return on_sheet(rng, lambda flat: flat / np.c_[np.ones(400), 2 + flat[:, 0] / 25], noise=0.4)


@case
def a_sheet_pressed_to_a_line(rng):
    return on_sheet(rng, lambda flat: flat / [1, 500], n=149)


@case
def a_sheet_drawn_on_one_axis(rng):
    return on_sheet(rng, lambda flat: flat[:, :1], n=150)


@case
def a_sheet_folded_with_strays(rng):
    return on_sheet(rng, lambda flat: fold(flat, 12)[np.r_[8:0:-1, 8:400]])


@case
def a_roll_seen_from_the_side(rng):
    X, _ = sheet(rng, n=400, width=60)
    return X, X[:, 1:]


@case
def a_sheet_that_noise_hides_from_the_fine_graph(rng):
    X, flat = sheet(rng, "flat", 900, noise=0.9)
    return X, fold(flat) / [1, 3], {"coarse": 200}


@case
def a_solid_in_three_axes(rng):
    X = rng.uniform(-1, 1, (900, 3)) * [3, 3, 1]
    X = X[np.abs(np.hypot(X[:, 0], X[:, 1]) - 2.4) < 0.6]
    return X, cut(X[:, :2], 5) @ np.eye(2, 3) + X * [0, 0, 1]


@case
def plane_clusters_whose_fringes_touch(rng):
    X = rng.normal(size=(600, 2)) + np.outer(np.arange(600) % 2, [6, 0])
    return X, cut(X, 40, at=3)


@case
def a_narrow_neck_parted(rng):
    flat = rng.uniform(-1, 1, (900, 2)) * [30, 20]
    flat = flat[(np.abs(flat[:, 0]) > 4) | (np.abs(flat[:, 1]) < 2.5)]
    return flat, cut(flat, 30)


@case
def a_circle_cut_open(rng):
    return circle(rng, 200)


@case
def a_line_closed(rng):
    X, angle = circle(rng, 300)
    return angle, X[:, :2]


@case
def a_curve_in_clumps(rng):
    X, _ = circle(rng, 300)
    return X, clumped(rng, X[:, :2], 8, 0.6)


def said(name):
    """What is said of each topic and code. A check ends in its version, `suspect` and `sample`."""
    X, Y, options = (*CASES[name](np.random.default_rng(0)), {})[:3]
    most, coarse = options.pop("most", sizes.AUDIT_ALL_ROWS), options.pop("coarse", sizes.COARSE_ROWS)
    with patch.multiple(sizes, AUDIT_ALL_ROWS=most, COARSE_ROWS=min(most, coarse)):
        evidence = evidence_of(X, Y, **options)
        findings, checks = examine(evidence, CODES)
        answers = answer(evidence, findings, checks)
    lines = {"islands": str(np.bincount(evidence.islands + 1).tolist())}
    lines["order"] = " ".join(finding.code for finding in findings)
    lines |= {each.topic: f"{each.answer}: {each.reason}" for each in answers}
    for check in checks:
        lines[check.code] = (
            f"{check.status}: {check.reason} | v{check.version} {check.suspect:.3g} {check.sample}"
        )
    for finding in findings:
        assert checks[CODES.index(finding.code)].reason == finding.message
        lines[finding.code] += (
            f" | {finding.advice} | about {finding.about}, extent {finding.extent:.3f}, "
            f"sample {finding.sample}, islands {finding.islands}, rows {finding.rows[:3].tolist()} "
            f"summing to {finding.rows.sum()}, {len(finding.groups)} groups from {finding.groups[:3]}"
        )
    return lines


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", CASES)
def test_the_words_and_numbers_are_as_recorded(name):
    stored = json.loads(TRANSCRIPT.read_text())
    so_far = list(stored.values())[: list(stored).index(name) + 1]
    assert said(name) == dict(ChainMap(*reversed(so_far)))


if __name__ == "__main__":
    changes, previous = {}, {}
    for name in CASES:
        lines = said(name)
        changes[name] = {key: line for key, line in lines.items() if line != previous.get(key)}
        previous = lines
    TRANSCRIPT.write_text(json.dumps(changes, indent=1) + "\n")
