"""Each rule's limit, wording and refusals, on audits written out by hand."""

import json
from dataclasses import astuple
from math import hypot, inf, nan, sqrt
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm, t

from shadowcheck import InputError
from shadowcheck.gate import runs as reading
from shadowcheck.gate.changes import Change
from shadowcheck.gate.judging import Gate
from shadowcheck.gate.runs import Reading, group_recall
from tests.audit.sketches import Scores, found, in_groups, looked, now, rulings, stored, stored_recalls

UNDECIDED = ", which leaves it undecided; use a larger sample, or all rows"
ESTIMATE = Scores({"stress": 0.5}, sample=100, intervals={"stress": (0.402, 0.598)})  # 0.5 ± 1.96 * 0.05


def refusal(audit, *runs, **rules):
    with pytest.raises(InputError) as error:
        rulings(audit, *runs, **rules)
    return str(error.value)


@pytest.mark.parametrize(
    ("audit", "rule", "expected"),
    [
        (now(), "stress <= .50", ("stress<=0.5", True, "it is 0.5", "stress", 0.5, 0.5)),
        (now(), "stress>0.5", ("stress>0.5", False, "it is 0.5", "stress", 0.5, 0.5)),
        (now(), "torn<=0", ("torn<=0", True, "its extent is 0", "torn", 0, 0)),
        (now(found("torn", 0.25)), "torn<0.2", ("torn<0.2", False, "its extent is 0.25", "torn", 0.25, 0.2)),
        (
            now(scores=ESTIMATE),
            "stress<0.55",
            (
                "stress<0.55",
                False,
                f"it is estimated between 0.402 and 0.598{UNDECIDED}",
                "stress",
                0.5,
                0.55,
            ),
        ),
    ],
)
def test_a_requirement_gives_its_value_and_bound(audit, rule, expected):
    (ruling,) = rulings(audit, require=rule).values()
    assert astuple(ruling)[:-1] == ("map", *expected, None)


@pytest.mark.parametrize(("above", "passed"), [(0.9e-12, True), (1.1e-12, False)])
def test_a_score_within_rounding_of_its_bound_equals_it(above, passed):
    audit = now(scores={"stress": 0.5 + above})
    assert rulings(audit, require="stress<=0.5")["stress"].passed is passed
    assert rulings(audit, stored(), tolerances={"": 0})["stress"].passed is passed


def test_a_forbidden_finding_fails_at_any_extent():
    torn, shift = rulings(now(found("torn", 1e-6)), forbid=["torn", "shifted_rows"]).values()
    assert astuple(torn)[:-1] == ("map", "no torn", False, "the reason", "torn", 1e-6, 0, None)
    assert (shift.passed, shift.detail) == (True, "no block of rows is off by one")


@pytest.mark.parametrize(
    ("audit", "rules", "message"),
    [
        (
            now(),
            {"require": "stress"},
            "A requirement is a measure or a finding, one of >= <= > < and a number, but this is 'stress'. "
            "Write it like 'trustworthiness>=0.9', with quotes in a shell.",
        ),
        (
            now(),
            {"require": "torn<=1"},
            "A finding's extent is a share, and takes an upper bound from 0 to below 1, but this is "
            "'torn<=1'. For 2% of the rows, write 'torn<=0.02'.",
        ),
        (
            now(scores={"stress": nan}),
            {"require": "stress<1"},
            "stress is undefined for 'map', so its rule cannot be judged. "
            "Check the embedding, or gate on another measure.",
        ),
        (
            now(scores=Scores({"stress": nan}, rows=())),
            {"require": "stress<1"},
            "stress is undefined for 'map' (the map is one point), so",
        ),
        (
            now(statuses={"torn": "not_run"}),
            {"forbid": "torn"},
            "torn is forbidden, but its check could not run on 'map': the reason. Drop that rule.",
        ),
        (
            now(statuses={"torn": "not_applicable"}),
            {"require": "torn<0.1"},
            "torn is bounded, but its check does not apply to 'map': the reason. Drop that rule.",
        ),
        (now(), {"forbid": "tore"}, "Unknown finding 'tore'. Did you mean 'torn'?"),
        (now(), {"require": "tore<0.1"}, "Unknown measure or finding 'tore'. Did you mean 'torn'?"),
        (
            now(),
            {"tolerances": {"": 0.1}},
            "A tolerance applies to a baseline, but there is none. Add --baseline FILE, or baseline=.",
        ),
    ],
)
def test_a_fixed_rule_that_cannot_be_judged_is_refused(audit, rules, message):
    assert refusal(audit, **rules).startswith(message)


TWO_SCORES = stored(scores={"stress": 0.5, "pearson": 0.9})
TWO_MAPS = stored() | {"embeddings": [stored(name=name)["embeddings"][0] for name in ("a", "map", "b")]}


@pytest.mark.parametrize(
    ("run", "rules", "message"),
    [
        (stored(), {"tolerances": {"stress": -1}}, "A tolerance must be a number from 0 up, but is -1."),
        (stored(), {"tolerances": {"": inf}}, "A tolerance must be a number from 0 up, but is inf."),
        (
            TWO_SCORES,
            {"chosen": ["lcmc", "kendall"]},
            "The baseline has none of lcmc, kendall. It has: stress, pearson.",
        ),
        (
            TWO_SCORES,
            {"tolerances": {"lcmc": 1}},
            "There is a tolerance for lcmc, but the gate compares: stress, pearson.",
        ),
        (
            stored(),
            {"tolerances": {"torn": 1}},
            "torn has a tolerance, but the baseline lacks it. Drop that rule.",
        ),
        (
            stored(looked("merged")),
            {"tolerances": {"merged": 1}},
            "merged has a tolerance, but its check could not run on 'map': the reason. Drop that rule.",
        ),
        (
            stored() | {"k": 3, "metric": "yule"},
            {},
            "The baseline an audit has k = 3 and metric yule, but this run has k = 20 and metric cosine. "
            "Pass -k 3 --metric yule, or store a new one.",
        ),
        (
            TWO_MAPS,
            {},
            "The baseline an audit has 'a', 'b', which this run lacks. Pass every embedding, or store a new "
            "baseline. Several runs of one embedding go in a file each.",
        ),
        (
            TWO_MAPS | {"embeddings": TWO_MAPS["embeddings"][::2]},
            {},
            "Unknown embedding for this baseline: 'map'. Choose from: a, b.",
        ),
        (Path(), {}, "Cannot use . as a baseline: it is a folder with no .json file."),
    ],
)
def test_a_baseline_that_does_not_fit_is_refused(run, rules, message):
    assert refusal(now(statuses={"merged": "not_run"}), run, **rules) == message


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (stored() | {"schema": 2}, "its schema is 2, and this release reads 1"),
        (stored(n=0), "it has 0 rows"),
        (stored(scores={"stress": None}), "an embedding has no scores to compare with"),
        (stored(scores={"stress": inf}), "it holds inf"),
        (stored(name="long" * 100), "it has over 500 bytes"),
    ],
)
def test_a_file_that_is_no_run_is_refused(run, reason, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BASELINE_BYTES", 500)
    Path("b.json").write_text(json.dumps(run))
    assert refusal(now(), Path("b.json")) == (
        f"Cannot use b.json as a baseline (ValueError: {reason}). "
        "Store one with: shadowcheck audit DATA EMBEDDING --json > FILE"
    )


def test_a_folder_is_its_json_files_and_each_counts_once():
    for name, stress in {"a.json": 0.1, "b.json": 0.2, "c.txt": 9}.items():
        Path(name).write_text(json.dumps(stored(scores={"stress": stress})))
    assert rulings(now(), Path("a.json").absolute(), Path(), stored())["stress"].before == pytest.approx(
        0.8 / 3
    )


def test_the_gate_adds_the_measures_that_it_needs():
    assert Gate(["lcmc>0", "torn<0.1"], (), [TWO_SCORES]).measures(["pearson"]) == [
        "pearson",
        "lcmc",
        "stress",
    ]
    assert Gate(baseline=[TWO_SCORES], chosen=["kendall", "stress"]).measures(["lcmc"]) == [
        "kendall",
        "stress",
    ]


@pytest.mark.parametrize("runs", [4, 8])
def test_the_allowance_fails_normal_runs_as_often_as_its_level_says(runs):
    draws = np.random.default_rng(0).normal(size=(4_000, runs + 1)).tolist()
    changes = [Change("stress", [*map(Reading, old)], Reading(new), 1, 0, level=0.05) for new, *old in draws]
    assert abs(sum(not change.passed for change in changes) - 200) < 3.3 * sqrt(4_000 * 0.05 * 0.95)


@pytest.mark.parametrize(("runs", "freedom"), [(2, 3), (4, 3), (5, 4)])
def test_the_allowance_is_students_prediction_bound_at_a_shared_level(runs, freedom):
    values = np.arange(runs) / 10
    accepted = [stored(looked("torn"), scores={"stress": value, "pearson": value}) for value in values]
    result = rulings(now(scores={"stress": 0.5, "pearson": 0.5}), *accepted)
    bound = t.isf(0.01 / 3, freedom) * values.std(ddof=1) * sqrt(1 + 1 / runs)
    assert (result["stress"].limit, result["pearson"].limit) == pytest.approx(
        values.mean() + np.array([bound, -bound])
    )


def test_sampling_errors_of_both_sides_add_in_quadrature():
    runs = [stored(looked("merged", 0.2, sample=400), intervals={"stress": [0.304, 0.696]}, sample=25)] * 4
    result = rulings(now(found("merged", 0.1, sample=100), scores=ESTIMATE), *runs)
    assert result["stress"].limit == pytest.approx(0.5 + norm.isf(0.005) * hypot(0.05, 0.1 / 2))
    assert result["merged"].limit == pytest.approx(0.2 + norm.isf(0.005) * hypot(0.03, 0.02 / 2))


@pytest.mark.parametrize(("sample", "interval"), [(None, [0.3, 0.7]), (25, [0.3, None]), (25, [0.3, inf])])
def test_bounds_that_are_no_sampling_interval_widen_nothing(sample, interval):
    assert (
        rulings(now(), *[stored(intervals={"stress": interval}, sample=sample)] * 4)["stress"].limit == 0.51
    )


@pytest.mark.parametrize(
    ("tolerances", "limits"),
    [({}, (0.51, 0.89)), ({"": 0.2}, (0.7, 0.7)), ({"": 0.2, "stress": 0}, (0.5, 0.7))],
)
@pytest.mark.parametrize("runs", [1, 2])
def test_a_tolerance_is_the_least_allowance(tolerances, limits, runs):
    result = rulings(now(scores={"stress": 0, "pearson": 1}), *[TWO_SCORES] * runs, tolerances=tolerances)
    assert (result["stress"].limit, result["pearson"].limit) == pytest.approx(limits)


@pytest.mark.parametrize(("n", "limit"), [(750, 0.4 * 0.75 - 0.01), (1000, 0.39), (2000, 0.39)])
@pytest.mark.parametrize("runs", [1, 2])
def test_recall_alone_may_fall_by_the_share_of_new_rows(n, limit, runs):
    scores = {"neighbor_recall": 0.4, "lcmc": -0.1, "continuity": 0.4}
    run = stored(scores=scores, n=n, group_recall=stored_recalls({"a": 0.4}))
    limits = [
        ruling.limit
        for ruling in rulings(now(scores=scores, **in_groups({"a": 0.4})), *[run] * runs).values()
    ]
    assert limits == pytest.approx([limit, -0.11, 0.39, limit][: 2 + runs])


NEW_IN_DATA = found("dominated", 0.001, about="data")


@pytest.mark.parametrize(
    ("finding", "searches", "tolerances", "limit"),
    [
        (found("merged", 0.5), [looked("merged")], {}, 0.01),
        (found("merged", 0.5), [looked("merged", 0.2, suspect=0.2)], {}, 0.21),
        (found("merged", 0.5), [looked("merged"), looked("merged", suspect=0.3)], {}, 0.31),
        (found("merged", 0.5), [looked("merged", suspect=0.99)], {}, None),
        (found("merged", 0.5), [looked("merged", version=99)], {}, None),
        (found("merged", 0.5), [looked("merged", status="not_run")], {}, None),
        (found("merged", 0.5), [looked("of_a_later_release")], {}, None),
        (found("torn", 0.5), [looked("torn")], {}, 0.1),
        (found("torn", 0.5), [looked("torn")], {"": 0.2}, 0.2),
        (found("torn", 0.5), [looked("torn")], {"torn": 0.02}, 0.02),
        (found("torn", 0.5), [looked("torn")] * 2, {}, 0.01),  # equal runs show that there is no seed
        (NEW_IN_DATA, [looked("dominated")], {}, 0),
        (NEW_IN_DATA, [looked("dominated")], {"dominated": 0.02}, 0.02),
        (NEW_IN_DATA, [looked("dominated", 0.2)], {}, 0.21),
        (NEW_IN_DATA, [looked("dominated", suspect=0.2)], {}, 0.21),
    ],
)
def test_how_far_a_finding_may_grow(finding, searches, tolerances, limit):
    ruling = rulings(now(finding), *map(stored, searches), tolerances=tolerances).get(finding.code)
    assert (ruling and ruling.limit) == pytest.approx(limit)


def test_a_layout_finding_has_room_if_the_runs_differ():
    runs = [stored(looked("torn"), scores={"stress": stress}) for stress in (0.5, 0.5, 0.501)]
    assert rulings(now(), *runs)["torn"].limit == 0.1


def test_a_finding_is_compared_only_where_both_sides_mean_the_same():
    run = stored(looked("misleading_size"), looked("merged"), looked("folded"))
    assert list(rulings(now(statuses={"folded": "not_applicable"}), run)) == [
        "stress",
        "merged",
        "misleading_size",
    ]
    assert list(rulings(now(), run | {"labels": {"a": 1}})) == ["stress", "folded", "merged"]
    assert "misleading_size" in rulings(now(**in_groups({"a": 1})), run | {"labels": {"a": 1}})
    unversioned = [({"code": code, "status": "clear"}, {"extent": 0}) for code in ("collapsed", "torn")]
    assert list(rulings(now(), stored(*unversioned))) == ["stress", "collapsed"]


def test_a_shift_that_no_run_had_fails_at_any_extent():
    assert [rulings(now(), stored(shifted_rows=was))["shifted_rows"].limit for was in (0, 0.5)] == [0, 0.51]


def test_one_rule_speaks_for_the_group_furthest_past_its_allowance():
    recalls = stored_recalls({"a": 0.5, "b": 0.5}) | stored_recalls({"c": 0.5}, error=0.1)
    scores = {"neighbor_recall": 0.5, "stress": 0.5}
    audit = now(scores=scores, **in_groups({"a": 0.5, "b": 0.25, "c": 0.125, "new": 0}))
    runs = [stored(scores=scores, group_recall=recalls)] * 2
    ruling = rulings(audit, *runs, tolerances={"neighbor_recall": 0.125})["group_recall"]
    assert ruling.rule == "neighbor_recall in 'b', the worst group, at least 0.375, going by 2 runs"
    assert (ruling.passed, ruling.detail) == (False, "it was 0.5 and is 0.25")
    assert "group_recall" not in rulings(audit, runs[0]) | rulings(audit, *runs, chosen=["stress"])


def test_group_recall_is_the_mean_over_100_queried_rows_or_more():
    labels = np.repeat(["half", "few", "whole"], [400, 200, 100])
    reliability = np.r_[np.tile([0, 1, nan, nan], 100), np.full(101, nan), np.ones(199)]
    recalls = group_recall(now(labels=labels, reliability=reliability))
    assert recalls == {
        "half": {"recall": 0.5, "error": pytest.approx(sqrt(0.25 / 199 * 0.5)), "rows": 400},
        "whole": {"recall": 1, "error": 0, "rows": 100},
    }


@pytest.mark.parametrize(
    ("audit", "runs", "subject", "expected"),
    [
        (
            now(scores={"stress": 0.1234567}),
            [stored()],
            "stress",
            (
                "stress at most 0.51, going by one run",
                True,
                "it was 0.5 and is 0.1235",
                0.1234567,
                0.51,
                0.5,
            ),
        ),
        (
            now(scores={"stress": 0.5100001}),
            [stored()],
            "stress",
            (
                "stress at most 0.51, going by one run",
                False,
                "it was 0.5 and is 0.5100001",
                0.5100001,
                0.51,
                0.5,
            ),
        ),
        (
            now(scores={"stress": 0.5099999}),
            [stored()],
            "stress",
            ("stress at most 0.51, going by one run", True, "it was 0.5 and is 0.51", 0.5099999, 0.51, 0.5),
        ),
        (
            now(found("merged", 0.5, sample=10**6)),
            [stored(looked("merged", extent)) for extent in (0.0999, 0.1001)],
            "merged",
            (
                "extent of merged at most 11.00%, going by 2 runs",
                False,
                "it was 10.00% (9.99% to 10.01%) and is about 50.00%",
                *(0.5, 0.11, 0.1),
            ),
        ),
    ],
)
def test_a_comparison_gives_its_limit_and_the_values_before_and_now(audit, runs, subject, expected):
    ruling = rulings(audit, *runs)[subject]
    assert (
        ruling.rule,
        ruling.passed,
        ruling.detail,
        ruling.now,
        ruling.limit,
        ruling.before,
    ) == pytest.approx(expected)
    assert ruling.embedding == "map"


@pytest.mark.parametrize(("before", "doubted"), [(0.5, False), (0.41, True), (0.39, False)])
def test_a_failure_within_two_sampling_errors_says_so(before, doubted):
    detail = rulings(now(scores=ESTIMATE), stored(scores={"stress": before}))["stress"].detail
    doubt = ", which sampling alone may explain; use a larger sample, or all rows"
    assert detail == f"it was {before} and is about 0.5{doubt * doubted}"
