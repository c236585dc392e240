"""The group tables against brute force, and each statement about groups beside a control."""

import re

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from shadowcheck import audit
from shadowcheck.findings import detect
from tests.findings import oracles
from tests.findings.cases import blobs, drawn_at, evidence_of, found, statuses

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CONTRASTS = ["merged", "misleading_size", "misleading_distance"]
PLACES = np.array([[0, 0], [14, 0], [0, 30], [60, 40]])
X, OFFSETS, LABELS = blobs(np.random.default_rng(0), PLACES)
FAITHFUL = drawn_at(PLACES, OFFSETS)


def ratios(message):
    return [float(number) for number in re.findall(r"([\d.]+) times", message)]


def test_the_tables_equal_brute_force():
    data, offsets, labels = blobs(np.random.default_rng(1), [[0, 0], [2, 0], [0, 9]], [1, 1.3, 0.5], each=180)
    data, drawn = data * 1e3, drawn_at([[0, 0], [9, 0], [0, 1.5]], offsets) / 70
    result = audit(data, drawn, labels=labels, names="stress")
    assert result.groups.rows.to_dict() == {"a": 180, "b": 180, "c": 180}
    for space, points in [("data", data), ("map", drawn)]:
        gaps, apart = oracles.centre_distances(points, labels), oracles.separations(points, labels)
        own = (labels[oracles.neighbours(points, 10)] == labels[:, None]).mean(axis=1)
        assert result.groups[f"spread_{space}"].to_dict() == pytest.approx(oracles.spreads(points, labels))
        assert list(result.groups[f"purity_{space}"]) == pytest.approx(own.reshape(3, -1).mean(axis=1))
        for pair, row in result.pairs.iterrows():
            assert row[f"distance_{space}"] == pytest.approx(gaps[pair])
            assert row[f"separation_{space}"] == pytest.approx(apart[pair], abs=0.06)
    assert (list(result.groups.nearest_data), list(result.groups.nearest_map)) == (list("baa"), list("caa"))


def test_separation_is_a_half_for_mixed_groups_however_unequal():
    points = np.random.default_rng(0).normal(size=(1000, 5))
    statistics = evidence_of(points, points[:, :2], labels=np.arange(1000) < 60).statistics
    assert [each.separation[0, 1] for each in statistics] == pytest.approx([0.5, 0.5], abs=0.08)


def test_a_faithful_map_passes():
    assert set(statuses(X, FAITHFUL, [*CONTRASTS, "torn", "folded"], labels=LABELS).values()) == {"clear"}


def test_merged_names_the_pair_and_its_rows():
    drawn = drawn_at(PLACES[[0, 1, 2, 1]], OFFSETS)
    finding = found(X, drawn, labels=LABELS)["merged"]
    assert (finding.groups, set(LABELS[finding.rows]), finding.extent) == ((("b", "d"),), {"b", "d"}, 0.5)
    assert re.search(r"'b' and 'd' .* [45]\d% of the time in the map, and 100% in X", finding.message)


def test_labels_that_overlap_in_x_too_are_not_merged():
    assert statuses(X, FAITHFUL, "merged", labels=np.arange(len(X)) % 2) == {"merged": "clear"}


@pytest.mark.parametrize(
    ("spread", "width", "status"),
    [
        (0.7, 2, "found"),
        (1, 4.5, "found"),
        (0.2, 1, "found"),
        (1, 2, "clear"),
        (2, 2, "clear"),
        (0.8, 1.1, "clear"),
    ],
)
def test_size_misleads_when_reversed_or_many_times_off(spread, width, status):
    data, offsets, labels = blobs(np.random.default_rng(0), PLACES[2:], [spread, 1], each=150)
    drawn = drawn_at(PLACES[2:], offsets, [width, 1])
    findings, (check,) = detect(data, drawn, "misleading_size", labels=labels)
    assert check.status == status
    for finding in findings:
        sizes = [oracles.spreads(points, labels) for points in (drawn, data)]
        assert finding.groups == (("a", "b"),)
        assert ratios(finding.message) == pytest.approx([size["a"] / size["b"] for size in sizes], rel=0.05)


def test_a_near_miss_is_suspect_and_a_faithful_map_is_not():
    checks = [
        detect(X, drawn_at(PLACES, OFFSETS, [w, 1, 1, 1]), "misleading_size", labels=LABELS)[1][0]
        for w in (2.3, 1)
    ]
    assert [(check.status, check.suspect) for check in checks] == [("clear", 1), ("clear", 0)]


def test_distance_names_the_worst_three_groups():
    drawn = drawn_at(PLACES[[0, 3, 2, 1]], OFFSETS)
    finding = found(X, drawn, labels=LABELS)["misleading_distance"]
    assert finding.groups[0] == ("a", "d", "b")
    gaps = [oracles.centre_distances(points, LABELS) for points in (drawn, X)]
    assert ratios(finding.message) == pytest.approx([gap["a", "b"] / gap["a", "d"] for gap in gaps], rel=0.05)


def test_one_placeholder_value_neither_hides_nor_makes_a_misleading_size():
    data, offsets, labels = blobs(np.random.default_rng(0), PLACES[2:], [5, 1])
    data[0, 3] = 1e30
    assert not found(data, drawn_at(PLACES[2:], offsets, [5, 1]), "misleading_size", labels=labels)
    assert found(data, drawn_at(PLACES[2:], offsets), "misleading_size", labels=labels)


def test_labels_that_mean_nothing_make_no_statement():
    rng = np.random.default_rng(0)
    points = rng.standard_t(2, (1500, 6))
    outcome = statuses(points, points[:, :2], CONTRASTS, labels=rng.integers(60, size=1500))
    assert set(outcome.values()) == {"clear"}


def test_without_labels_the_groups_are_the_islands_from_the_largest_down():
    keep = np.r_[:50, 80:140, 160:230, 240:320]
    result = audit(X[keep], drawn_at(PLACES, OFFSETS, [1, 1, 1, 5])[keep], names="stress")
    assert result.labels is None
    commonest = [
        max(names := list(result.membership[LABELS[keep] == label]), key=names.count) for label in "abcd"
    ]
    assert commonest == ["island 4", "island 3", "island 2", "island 1"]
    assert next(f for f in result.findings if f.code == "misleading_size").groups[0][0] == "island 1"


def test_small_groups_keep_their_names_and_are_not_judged():
    labels = np.where(np.arange(len(X)) < 19, "rare", LABELS)
    result = audit(X, FAITHFUL, labels=labels, names="stress")
    assert list(result.groups.index) == list("abcd")
    assert list(result.labels) == list(result.membership) == list(labels)
    assert set(statuses(X, FAITHFUL, CONTRASTS, labels=np.arange(len(X)) // 4).values()) == {"not_applicable"}


@pytest.mark.parametrize(
    ("data", "metric"),
    [
        (X, "cityblock"),
        (X, "sqeuclidean"),
        (sparse.csr_array(X), "euclidean"),
        (squareform(pdist(X)), "precomputed"),
    ],
)
def test_any_metric_will_do(data, metric):
    drawn = drawn_at(PLACES[[0, 3, 2, 2]], OFFSETS, [1, 5, 1, 1])
    assert found(data, drawn, CONTRASTS, labels=LABELS, metric=metric).keys() == set(CONTRASTS)


def test_under_cosine_the_length_of_a_row_is_no_variety():
    rng = np.random.default_rng(0)
    data, _, labels = blobs(rng, 20 * np.eye(2))
    directions = data / np.linalg.norm(data, axis=1, keepdims=True)
    data[labels == "a"] *= rng.uniform(1, 20, (80, 1))
    assert not found(data, directions, "misleading_size", labels=labels, metric="cosine")
    assert found(data, directions, "misleading_size", labels=labels)


def test_one_cloud_cut_in_two_is_torn_in_any_dimension():
    points = np.random.default_rng(0).normal(size=(800, 12)) * np.r_[4, 3, np.ones(10)]
    side = points[:, 0] > 0
    drawn = points[:, :2] + np.outer(side, [15, 0])
    finding = found(points, drawn, "torn", labels=np.where(side, "right", "left"))["torn"]
    assert (finding.islands, set(finding.groups[0])) == (2, {"left", "right"})
    assert np.median(np.abs(points[finding.rows, 0])) < 1.5


def test_a_cut_through_even_density_is_crossed_as_often_as_any_other():
    solid = np.random.default_rng(0).random((3000, 4)) * [3, 2, 0.5, 0.5]
    drawn = solid[:, :2] + np.outer(solid[:, 0] > 1.5, [2, 0])
    assert ratios(found(solid, drawn, "torn")["torn"].message) == pytest.approx([1], abs=0.25)


def test_a_gap_where_the_data_thins_out_is_no_tear():
    data, offsets, _ = blobs(np.random.default_rng(0), [[0], [5.5]], each=400, columns=30)
    drawn = offsets + np.outer(data[:, 0] > 2.75, [40, 0])
    near = oracles.neighbours(data, 15)
    assert ((data[near, 0] > 2.75) != (data[:, [0]] > 2.75)).sum() > 50
    assert statuses(data, drawn, "torn") == {"torn": "clear"}


def test_a_large_solid_pressed_flat_has_no_unconnected_parts():
    solid = np.random.default_rng(0).random((8000, 3))
    assert statuses(solid, solid[:, :2], "folded") == {"folded": "clear"}


def test_parts_joined_by_a_few_stray_edges_still_fold():
    data, offsets, labels = blobs(np.random.default_rng(0), [[0], [8]], each=300, columns=30)
    data[0, 0] = 4
    assert len(set(labels[oracles.neighbours(data, 15)[0]])) == 2
    assert found(data, offsets, "folded", labels=labels)["folded"].groups in [(("a", "b"),), (("b", "a"),)]
    assert statuses(data, data[:, :2], "folded") == {"folded": "clear"}
