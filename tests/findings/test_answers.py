"""The table of what a reader may trust: each topic comes out yes, no and cannot tell."""

import numpy as np
import pytest

from shadowcheck.findings import CODES
from shadowcheck.findings.answers import answer
from shadowcheck.findings.catalogue import examine
from shadowcheck.measures import sizes
from tests.findings import oracles
from tests.findings.cases import blobs, cut, drawn_at, evidence_of, fold, sheet

TOPICS = ["neighbours", "gaps", "overlaps", "distances", "sizes", "outliers"]
PLACES = np.array([[0, 0], [14, 0], [0, 30], [60, 40]])
X, OFFSETS, LABELS = blobs(np.random.default_rng(0), PLACES, columns=4)
FAITHFUL = drawn_at(PLACES, OFFSETS)
SHEET, FLAT = sheet(np.random.default_rng(0), n=500)


def answered(data, drawn, **options):
    evidence = evidence_of(data, drawn, **options)
    return answer(evidence, *examine(evidence, CODES))


def answers(data, drawn, labels=None):
    given = answered(data, drawn, labels=labels)
    assert [each.topic for each in given] == TOPICS
    return {each.topic: each.answer for each in given}


def test_a_copy_or_a_faithful_map_may_be_trusted_in_everything():
    for drawn in (3 * X, FAITHFUL):
        assert set(answers(X, drawn, LABELS).values()) == {"yes"}


def test_a_shuffled_map_or_a_point_may_be_trusted_in_nothing():
    for drawn in (np.random.default_rng(0).permutation(FAITHFUL), np.zeros((len(X), 2))):
        assert set(answers(X, drawn, LABELS).values()) == {"no"}


def test_what_was_not_checked_is_never_a_yes():
    assert set(answers(X[::16], X[::16]).values()) == {"cannot tell"}
    one_island = answers(SHEET, FLAT)
    assert [topic for topic in TOPICS if one_island[topic] == "cannot tell"] == ["gaps", "distances", "sizes"]


@pytest.mark.parametrize(
    ("topic", "expected", "drawn"),
    [
        ("overlaps", "no", drawn_at(PLACES[[0, 1, 2, 2]], OFFSETS)),
        ("distances", "no", drawn_at(PLACES[[0, 3, 2, 1]], OFFSETS)),
        ("distances", "cannot tell", drawn_at(PLACES * [[1], [1], [1], [2]], OFFSETS)),
        ("sizes", "no", drawn_at(PLACES, OFFSETS, [1, 1, 1, 5])),
        ("sizes", "cannot tell", drawn_at(PLACES, OFFSETS, [1, 1, 1, 2])),
        ("outliers", "no", FAITHFUL - np.outer(np.arange(len(X)) == FAITHFUL[:80, 0].argmin(), [10, 0])),
    ],
)
def test_a_fault_of_groups_or_rows_changes_its_answer(topic, expected, drawn):
    assert answers(X, drawn, LABELS)[topic] == expected


def test_groups_that_half_overlap_in_x_and_wholly_in_the_map_are_in_doubt():
    data, offsets, labels = blobs(np.random.default_rng(0), [[0, 0], [1.8, 0]], each=200, columns=4)
    assert answers(data, offsets, labels)["overlaps"] == "cannot tell"


def test_a_tear_spoils_gaps_and_a_fold_spoils_neighbours_and_overlaps():
    torn, folded = answers(SHEET, cut(FLAT, 20)), answers(SHEET, fold(FLAT))
    assert [torn[topic] for topic in TOPICS[:3]] == ["yes", "no", "yes"]
    assert [folded[topic] for topic in TOPICS[:3]] == ["no", "cannot tell", "no"]


def test_agreement_that_cannot_fail_is_no_yes():
    assert answers(np.eye(100), FLAT[:100])["neighbours"] == "cannot tell"
    assert answers(X, drawn_at(PLACES, OFFSETS, 0), LABELS)["sizes"] == "cannot tell"


def test_a_crowded_map_has_no_trusty_neighbours_though_nothing_is_found():
    cloud = np.random.default_rng(0).normal(size=(400, 20))
    assert answers(cloud, np.tanh(cloud[:, :2]))["neighbours"] == "no"


@pytest.mark.parametrize(("count", "expected"), [(2, "cannot tell"), (3, "no")])
def test_misplaced_rows_spoil_the_outliers_from_one_in_a_hundred(count, expected):
    drawn = FAITHFUL.copy()
    drawn[:count] = PLACES[1 : count + 1]
    assert answers(X[:300], drawn[:300], LABELS[:300])["outliers"] == expected


@pytest.mark.parametrize(("queried", "tolerance"), [(1000, 0.005), (200, 0.08)])
def test_the_share_of_trusty_neighbours_is_that_of_all_rows_at_any_rng(monkeypatch, queried, tolerance):
    monkeypatch.setattr(sizes, "REFERENCE_ROWS", queried)
    cloud = np.random.default_rng(0).normal(size=(500, 6)) * [3, 2, 1.2, 1.2, 1.2, 1.2]
    (reason,) = {answered(cloud, cloud[:, :2], rng=rng)[0].reason for rng in range(2)}
    share = np.mean(oracles.passed_over(cloud, cloud[:, :2], np.arange(500)) <= 0.1)
    assert int(reason.split()[1].rstrip("%")) / 100 == pytest.approx(share, abs=tolerance)


def test_a_gap_is_not_called_real_while_neighbour_links_cross_it():
    """A lattice's corner has 10 neighbours within 3, so a wider gap parts islands. It pulls no link far."""
    lattice = np.mgrid[:20, :10].reshape(2, -1).T.astype(float)
    far_half = np.outer(lattice[:, 0] >= 10, [1, 0])
    gaps = answered(lattice + far_half, lattice + 2.1 * far_half)[1]
    assert gaps.reason.startswith("X thins out at one gap, but goes on")
