"""Which cause leads a failure and what it says, on audits written out by hand."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from shadowcheck.gate.judging import Gate
from shadowcheck.gate.rules import Cause
from shadowcheck.gate.runs import for_baselines
from shadowcheck.gate.shifts import evidence, shifted_rows
from tests.audit.sketches import found, in_groups, looked, now, rulings, stored, stored_recalls

BEFORE = {"stress": 0.5, "continuity": 0.9, "lcmc": 0.5}
LOOKED_FOR = [looked(code) for code in ("collapsed", "misplaced", "folded", "hidden_outliers")]
RUNS = [stored(*LOOKED_FOR, scores=BEFORE)] * 4


def lead(audit, *runs, **rules):
    (ruling,) = (ruling for ruling in Gate(baseline=runs, **rules).judge({"map": audit}) if ruling.causes)
    return ruling


def codes(ruling):
    return " ".join(cause.code for cause in ruling.causes)


@pytest.mark.parametrize(
    ("scores", "extents", "subject", "expected"),
    [
        ({"stress": 0.6}, {}, "stress", "other_scores"),
        ({"stress": 0.6, "lcmc": 0.3}, {}, "lcmc", "lost_neighbours"),
        ({"stress": 0.8, "lcmc": 0.3}, {}, "stress", "lost_neighbours"),
        ({}, {"hidden_outliers": 0.02}, "hidden_outliers", "hidden_outliers"),
        ({"lcmc": 0.3}, {"hidden_outliers": 0.02}, "lcmc", "lost_neighbours hidden_outliers"),
        ({"lcmc": 0.3}, {"folded": 0.02}, "folded", "folded"),
        ({"lcmc": 0.3}, {"folded": 0.009}, "lcmc", "lost_neighbours folded"),
        ({}, {"folded": 0.3, "misplaced": 0.2, "collapsed": 0.02}, "collapsed", "collapsed misplaced folded"),
        # Misplaced rows must account for half of what the rank scores lost, or of the default tolerance.
        ({"continuity": 0.8}, {"misplaced": 0.051}, "misplaced", "misplaced"),
        ({"continuity": 0.8}, {"misplaced": 0.049}, "continuity", "lost_neighbours misplaced"),
        ({"stress": 0.6}, {"misplaced": 0.005}, "stress", "misplaced"),
        ({"stress": 0.6}, {"misplaced": 0.004}, "stress", "other_scores misplaced"),
        # Of the findings that no run looked for, only the unusual are named.
        ({"stress": 0.6}, {"torn": 0.5, "repeated_rows": 0.1}, "stress", "repeated_rows"),
    ],
)
def test_the_order_of_causes(scores, extents, subject, expected):
    ruling = lead(now(*map(found, extents, extents.values()), scores=BEFORE | scores), *RUNS)
    assert (ruling.subject, codes(ruling)) == (subject, expected)


def test_a_fixed_rule_leads_and_no_seed_excuses_it():
    audit = now(found("collapsed", 0.5), found("torn", 0.1), scores=BEFORE)
    assert codes(lead(audit, *RUNS, forbid="torn")) == "torn collapsed"
    assert lead(now(scores=BEFORE | {"lcmc": 0}), *RUNS, require="stress<0.1").rule == "stress<0.1"
    assert codes(lead(now(scores=BEFORE), RUNS[0], require="lcmc>0.9")) == "lost_neighbours"
    assert codes(lead(now(found("misplaced", 0.005)), require="stress<0.1")) == "misplaced"


def test_a_small_misplacement_that_broke_its_own_rule_comes_before_a_fold():
    audit = now(found("folded", 0.5), found("misplaced", 0.001), scores=BEFORE)
    assert codes(lead(audit, *RUNS, tolerances={"misplaced": 0})) == "misplaced folded"


@pytest.mark.parametrize(("continuity", "code"), [(-0.001, "lost_neighbours"), (0, "other_scores")])
def test_a_fallen_rank_score_is_a_cause_even_if_its_rule_held(continuity, code):
    audit = now(scores={"stress": 0.6, "continuity": continuity})
    runs = [stored(scores={"stress": 0.5, "continuity": 0.01})] * 4
    assert codes(lead(audit, *runs, tolerances={"continuity": 1})) == code


@pytest.mark.parametrize(
    ("extent", "suspect", "named"),
    [(0.1119, 0, False), (0.1121, 0, True), (0.2019, 0.2, False), (0.2021, 0.2, True)],
)
def test_a_finding_is_worse_once_it_has_grown_by_a_tenth_and_two_rows(extent, suspect, named):
    runs = [stored(looked("collapsed", 0.1, suspect=suspect))] * 4
    ruling = lead(
        now(found("collapsed", extent), scores={"stress": 0.6}), *runs, tolerances={"collapsed": 1 / 2}
    )
    assert codes(ruling) == ("collapsed" if named else "other_scores")


@pytest.mark.parametrize(("runs", "held"), [(1, "one run"), (3, "3 runs")])
def test_the_words_for_a_change_of_the_whole_map(runs, held):
    assert lead(now(scores=BEFORE | {"lcmc": 0}), *RUNS[:runs]).causes == (
        Cause(
            "lost_neighbours",
            "Neighbours are lost across the map, and no few rows or groups account for it.",
            "Check that the reducer got the metric cosine and this X, scaled as it is here. "
            "Then check its number of neighbours and of iterations.",
        ),
        Cause(
            "few_runs",
            f"This may be only another seed: a baseline of {held} cannot show how far seeds move the scores.",
            "If the reducer is random, store four or five runs with different seeds, and pass them all.",
        ),
    )
    assert lead(now(scores={"stress": 1, "pearson": 0}), require=["stress<1", "pearson>0"]).causes == (
        Cause(
            "other_scores",
            "Neither lost neighbours nor a finding accounts for stress, pearson.",
            "Scores of distances and of classes follow the layout as a whole: check the reducer's "
            "initialisation and the scaling of X.",
        ),
    )


@pytest.mark.parametrize(
    ("runs", "history"),
    [
        ([], ""),
        ([stored()], " The baseline cannot say whether this is new."),
        ([stored(looked("merged"))], " This is new."),
        ([stored(looked("merged", 0.125))], " Its extent was 12.50% and is 50.00%."),
    ],
)
def test_a_finding_is_told_with_its_history(runs, history):
    causes = lead(now(found("merged", 0.5)), *runs, forbid="merged").causes
    assert causes == (Cause("merged", f"merged!{history}", "Mend it."),)


@pytest.mark.parametrize("ids", [None, np.arange(30) + 100])
def test_rows_and_groups_that_no_run_had_come_first(ids):
    known = looked("merged", 0.1, rows=[0, 1], ids=ids is not None and ["100", "101"], groups=[["b", "a"]])
    finding = found("merged", 0.5, rows=range(30), groups=(("a", "b"), ("c", "d")))
    (cause,) = lead(now(finding, ids=ids), stored(known)).causes
    assert (cause.groups, cause.row_count, cause.rows) == ((("c", "d"), ("a", "b")), 30, tuple(range(2, 22)))
    assert cause.ids == (None if ids is None else tuple(map(str, range(102, 122))))


def separated(*separations, labels=("a", "b", "c")):
    """The cause of a failure in which pairs that were wholly apart now have these separations."""
    pairs = list(combinations("abc", 2))[: len(separations)]
    first, second = zip(*pairs, strict=True)
    columns = {"first": first, "second": second, "separation_map": separations}
    audit = now(scores={"stress": 0.6}, pair_columns=columns, **in_groups({"a": 0.5, "b": 0, "c": 0.25}))
    were = [{"first": first, "second": second, "separation_map": 1} for first, second in pairs]
    were.append({"first": "c", "second": "d", "separation_map": None})
    return lead(audit, *[stored(labels=labels, pairs=were)] * 4).causes[0]


def test_one_pair_that_lost_its_separation_is_named_with_its_least_reliable_rows():
    assert separated(1, 0.6, 1) == Cause(
        "merged_groups",
        "'a' and 'c' are now drawn on each other: neighbours in the map told them apart 100% of the time, "
        "and now 60%.",
        "Check that the reducer still gets the columns in which they differ.",
        (("a", "c"),),
        200,
        tuple(range(200, 220)),
    )
    named = [separated(*each).code for each in [(0.87,), (0.89,), (0.6, 0.961, 0.961), (0.6, 0.959, 0.959)]]
    assert named == ["merged_groups", "other_scores"] * 2
    assert separated(0.5, labels=None).code == "other_scores"  # islands are not the same from run to run


def recalled(*recalls, runs=1):
    """The cause of a failure in which groups that had a recall of 0.5 now have these."""
    audit = now(
        scores={"neighbor_recall": 0}, **in_groups(dict(zip("abcde", recalls, strict=True)) | {"z": 0})
    )
    were = stored_recalls(dict.fromkeys("abcde", 0.5) | {"z": 0})
    return lead(audit, *[stored(scores={"neighbor_recall": 1}, group_recall=were)] * runs).causes[0]


def test_groups_that_lost_far_more_recall_than_others_are_named_worst_first():
    assert recalled(0.5, 0.25, 0.5, 0.125, 0.5) == Cause(
        "lost_in_groups",
        "Neighbours are lost in some groups far more than in others. "
        "The neighbor_recall of 'd' was 0.500 and is 0.125.",
        "Check the order of those groups' rows, and what the reducer was given for them.",
        (("d",), ("b",)),
        200,
        tuple(range(300, 320)),
    )
    cases = [(0.39, 0.5), (0.41, 0.5), (0.34, 0.45), (0.36, 0.45), (0.34, 0.55), (0.36, 0.55)]
    named = [recalled(one, *[others] * 4).code for one, others in cases]
    assert named == ["lost_in_groups", "lost_neighbours"] * 3
    assert recalled(0.48, 0.495, 0.5, 0.5, 0.5, runs=2).groups == (("a",),)  # the one whose rule broke


def mapped(X, Y, examined=slice(None)):
    """An audit that knows the ten true neighbours of the examined rows, among those rows."""
    rows, neighbors = np.arange(len(X))[examined], np.full((len(X), 10), -1)
    neighbors[rows] = rows[np.argsort(cdist(X[rows], X[rows]), axis=1)[:, 1:11]]
    return now(embedding=Y, neighbors=neighbors)


CLOUD = np.random.default_rng(0).uniform(size=(400, 2))


def test_the_evidence_of_a_row_is_the_log_of_its_bet():
    # Row 1's neighbours are drawn at 0, and rows 0, 1 and 2 at distances of 4, 2 and 1 from there.
    audit = now(embedding=np.array([[4.0], [-2], [1], [0], [0]]), neighbors=np.array([[3, 4]] * 5))
    for step, weight in [(-1, 1), (1, 256)]:
        payoff = 3 * weight / (1 + 16 + 256)
        assert evidence(audit, np.array([1]), False)[step] == pytest.approx(np.log(0.2 + 0.8 * payoff))
    on_them = replace(audit, embedding=np.array([[4.0], [-2], [0], [0], [0]]))
    assert evidence(on_them, np.array([1]), False)[1] == pytest.approx(np.log(0.2 + 0.8 * 3))
    for neighbours, flanked in [([0, 2, 3], True), ([2, 3, 4], False)]:
        beside = replace(audit, neighbors=np.array([neighbours] * 5))
        assert (evidence(beside, np.array([1]), False)[1] == 0) == flanked


@pytest.mark.parametrize(("step", "word"), [(1, "after"), (-1, "before")])
@pytest.mark.parametrize("scale", [1, 1e200, 1e-200])
def test_a_block_off_by_one_is_found_with_its_ends(step, word, scale):
    Y, block = CLOUD * scale, np.arange(100, 130)
    Y[block + step] = Y[block]
    finding = shifted_rows(mapped(CLOUD, Y))
    first, last = finding.rows[[0, -1]]
    assert (first, last) == pytest.approx((100, 129), abs=1)  # the row that lost its place may be taken in
    assert (finding.code, finding.extent) == ("shifted_rows", (last - first + 1) / 400)
    assert (finding.message, finding.advice) == (
        f"From about row {first} to row {last}, each row belongs where the row {word} it is drawn: the map "
        "is off by one there.",
        "Look for a row that was dropped or repeated where that block starts, as at a batch's edge.",
    )


@pytest.mark.parametrize(("rows", "seen"), [(14, False), (17, True)])
def test_a_block_needs_more_evidence_than_chance_gives(rows, seen):
    """A row gives log(2.6) at most, and 4 * 400 / 0.001 is 2.6 to the power 14.95."""
    Y = CLOUD.copy()
    Y[101 : 101 + rows] = CLOUD[100 : 100 + rows]
    assert bool(shifted_rows(mapped(CLOUD, Y))) is seen


@pytest.mark.parametrize("examined", [slice(None), slice(None, None, 3)])
def test_a_whole_map_off_by_one_fails_and_is_stored(examined):
    audit = mapped(CLOUD, np.roll(CLOUD, 1, axis=0), examined)
    ruling = rulings(audit, forbid="shifted_rows")["shifted_rows"]
    assert (ruling.passed, ruling.now, for_baselines(audit)["shifted_rows"]) == (False, 1, 1)
    assert ruling.detail == ruling.causes[0].message


ALONG = np.linspace(0, 1, 400)[:, None]
GRID = np.argwhere(np.ones((20, 20))).astype(float)
BY_COLUMN = CLOUD[np.argsort(CLOUD[:, 0])]


@pytest.mark.parametrize(
    ("X", "Y"),
    [
        (ALONG, ALONG + 0.02 * CLOUD),
        (np.exp(40 * ALONG), np.exp(40 * ALONG)),
        (GRID, GRID),
        (GRID, GRID[:, :1]),
        (BY_COLUMN, BY_COLUMN[:, :1]),
        (CLOUD, np.random.default_rng(1).permutation(CLOUD)),
        (CLOUD, np.zeros((400, 2))),
    ],
    ids=["path", "widening path", "grid", "grid's shadow", "sorted shadow", "shuffled", "point"],
)
def test_sorted_rows_and_bad_maps_are_no_shift(X, Y):
    assert for_baselines(mapped(X, Y)) == {"group_recall": {}, "shifted_rows": 0}
