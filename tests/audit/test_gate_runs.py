"""Baselines of several runs: what passes, what fails, and which cause is named first."""

import json
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt

from shadowcheck import InputError, audit, compare
from shadowcheck.findings import DETECTORS
from shadowcheck.gate import Baseline, Gate, Tolerances, group_recall
from shadowcheck.gate.baseline import Change
from shadowcheck.gate.runs import Reading
from shadowcheck.gate.shifts import shifted_block
from shadowcheck.report.audit_data import audit_document
from shadowcheck.report.gate_markdown import gate_markdown
from shadowcheck.report.gate_words import failure_lines
from shadowcheck.testing import assert_faithful, save_baseline

GROUP = np.repeat(np.arange(6), 100)
LABELS = np.array(list("abcdef"))[GROUP]
_rng = np.random.default_rng(0)
WITHIN = _rng.normal(size=(600, 2))
X = np.hstack([WITHIN, 12 * _rng.normal(size=(6, 8))[GROUP] + 0.05 * _rng.normal(size=(600, 8))])
MISALIGNED = _rng.choice(600, 18, replace=False)


def drawn(seed, within=WITHIN):
    """Like UMAP, this keeps each group's inside, and lets the seed lay the groups out."""
    rng = np.random.default_rng(seed)
    angles = 2 * np.pi * rng.permutation(6) / 6
    centres = 20 * np.column_stack([np.cos(angles), np.sin(angles)])
    return centres[GROUP] + within + 0.05 * rng.normal(size=within.shape)


def rolled(Y, rows, step=-1):
    Y = Y.copy()
    Y[rows] = Y[np.roll(rows, step)]
    return Y


@pytest.fixture(scope="module")
def audits():
    overlaid = drawn(5)
    overlaid[GROUP == 1] += overlaid[GROUP == 4].mean(axis=0) - overlaid[GROUP == 1].mean(axis=0)
    blurred = WITHIN + 0.25 * np.random.default_rng(1).normal(size=WITHIN.shape)  # much more is a fold
    maps = {f"seed{seed}": drawn(seed) for seed in range(8)}
    maps["misaligned"] = rolled(drawn(5), MISALIGNED)
    maps["shifted"] = rolled(drawn(5), np.arange(220, 280))
    maps["overlaid"] = overlaid
    maps["blurred"] = drawn(5, blurred)
    maps["one_blurred"] = drawn(5, np.where((GROUP == 2)[:, None], blurred, WITHIN))
    return compare(X, maps, labels=LABELS)


@pytest.fixture
def accepted(audits):
    return [audit_document({"map": audits[f"seed{seed}"]}) for seed in range(5)]


def judge(result, documents, *tolerances, only=()):
    return Gate((), (), Baseline(documents, Tolerances.parse(tolerances), only)).judge({result.name: result})


def broken(verdicts):
    return {verdict.subject for verdict in verdicts if not verdict.passed}


def causes(verdicts):
    (lead,) = [verdict for verdict in verdicts if verdict.causes]
    assert not lead.passed
    return lead.causes


def check_of(document, code):
    return next(check for check in document["embeddings"][0]["checks"] if check["code"] == code)


def with_finding(result, code, extent, about="map"):
    finding = replace(result.findings[0], code=code, extent=extent, about=about)
    checks = [replace(check, status="found") if check.code == code else check for check in result.checks]
    return replace(result, findings=(finding, *result.findings), checks=checks)


def test_seeds_that_fail_against_one_run_pass_against_five(audits, accepted):
    fresh = [audits[f"seed{seed}"] for seed in (5, 6, 7)]
    assert [broken(judge(result, accepted)) for result in fresh] == [set()] * 3
    singly = [judge(result, [document]) for result in fresh for document in accepted]
    assert any(map(broken, singly))
    for verdicts in filter(broken, singly):
        assert "few_runs" in [cause.code for cause in causes(verdicts)[:2]]


@pytest.mark.parametrize("runs", [1, 2, 5])
@pytest.mark.parametrize(
    ("name", "code"),
    [("misaligned", "misplaced"), ("shifted", "shifted_rows"), ("overlaid", "merged_groups")],
)
def test_a_regression_fails_with_its_cause_first_and_no_doubt(audits, accepted, runs, name, code):
    codes = [cause.code for cause in causes(judge(audits[name], accepted[:runs]))]
    assert codes[0] == code
    assert "few_runs" not in codes


def test_a_cause_names_the_rows_and_groups_that_were_spoilt(audits, accepted):
    first = {name: causes(judge(audits[name], accepted))[0] for name in list(audits)[8:]}
    assert len(first["misaligned"].rows) >= 9
    assert set(first["misaligned"].rows) <= set(MISALIGNED)
    assert abs(first["shifted"].rows[0] - 220) <= 3
    assert abs(first["shifted"].row_count - 60) <= 6
    assert first["overlaid"].groups == (("b", "e"),)
    assert (first["one_blurred"].code, first["one_blurred"].groups) == ("lost_in_groups", (("c",),))
    assert first["blurred"].code == "lost_neighbours"
    assert "metric euclidean" in first["blurred"].advice


def test_one_group_can_fail_the_gate_alone(audits, accepted):
    assert broken(judge(audits["one_blurred"], accepted, 0.1)) == {"group_recall"}


@pytest.mark.parametrize("step", [-1, 1])
def test_a_whole_map_off_by_one_is_seen_and_a_sorted_path_is_not(step):
    along = np.sort(np.random.default_rng(0).uniform(size=200))[:, None]
    assert shifted_block(audit(along, along + 0.01 * WITHIN[:200, :1])) is None
    shift = shifted_block(audit(WITHIN[:200], np.roll(WITHIN[:200], step, axis=0)))
    assert (len(shift.rows), shift.step) == (200, step)


def test_a_batch_of_identical_vectors_is_named_by_id(accepted):
    data, Y = X.copy(), drawn(5)
    data[:30], Y[:30] = data[0], Y[0]
    cause = causes(judge(audit(data, Y, labels=LABELS, ids=[f"doc{i}" for i in range(600)]), accepted))[0]
    assert (cause.code, cause.row_count) == ("repeated_rows", 30)
    assert set(cause.ids) <= {f"doc{i}" for i in range(30)}


@pytest.mark.parametrize("runs", [4, 8])
def test_the_allowance_fails_normal_runs_as_often_as_its_level_says(runs):
    draws = np.random.default_rng(0).normal(size=(4_000, runs + 1)).tolist()
    changes = [Change("stress", list(map(Reading, before)), Reading(now), 1, 0) for now, *before in draws]
    failures = sum(change.loss > change.allowance(0.05) for change in changes)
    assert abs(failures - 200) < 3.3 * (4_000 * 0.05 * 0.95) ** 0.5


def test_the_allowance_is_the_prediction_bound_of_the_tables():
    five = Change("stress", list(map(Reading, range(5))), Reading(0), 1, 0)  # their variance is 2.5
    assert five.allowance(0.005) == pytest.approx(4.604 * (2.5 * (1 + 1 / 5)) ** 0.5, rel=1e-4)


def test_the_allowance_grows_with_the_number_of_comparisons_and_keeps_its_floor(audits, accepted):
    def allowance(*tolerances, name="pearson", **options):
        verdicts = judge(audits["seed5"], accepted, *tolerances, **options)
        return next(verdict.before - verdict.limit for verdict in verdicts if verdict.subject == name)

    assert 0.01 < allowance(only=["pearson"]) < allowance() < 9
    assert allowance(9) == allowance("pearson=9") == pytest.approx(9)
    assert allowance(9, "pearson=0") == allowance("stress=9") == allowance()


def test_only_a_sample_widens_the_allowance_of_an_estimate(audits):
    def fails(sample):
        document = audit_document({"map": audits["seed0"]}) | {"sample": sample}
        entry = document["embeddings"][0]
        value = entry["scores"]["spearman"] = entry["scores"]["spearman"] + 0.02
        entry["intervals"]["spearman"], entry["estimated"] = [value - 0.03, value + 0.03], ["spearman"]
        return bool(broken(judge(audits["seed0"], [document] * 4)))

    assert (fails(None), fails(100)) == (True, False)


def test_a_finding_is_new_only_if_the_runs_could_have_known_it(audits, accepted):
    assert "misplaced" in broken(judge(audits["misaligned"], accepted))
    for change in ({"version": DETECTORS["misplaced"].version + 1}, {"status": "not_run"}, {"code": "other"}):
        documents = deepcopy(accepted)
        for document in documents:
            check_of(document, "misplaced").update(change)
        verdicts = judge(audits["misaligned"], documents)
        assert "misplaced" not in [verdict.subject for verdict in verdicts]
        assert "cannot say whether this is new" in causes(verdicts)[0].message
        with pytest.raises(InputError, match="the baseline does not have it"):
            judge(audits["misaligned"], documents, "misplaced=0")


def test_a_check_without_a_version_has_the_first(audits, accepted):
    for document in accepted:
        for check in document["embeddings"][0]["checks"]:
            del check["version"], check["suspect"]
    subjects = [verdict.subject for verdict in judge(audits["seed5"], accepted)]
    assert ("collapsed" in subjects, "torn" in subjects) == (True, False)


def test_a_borderline_finding_is_not_new(audits, accepted):
    check_of(accepted[0], "misplaced")["suspect"] = 0.03
    assert "misplaced" not in broken(judge(audits["misaligned"], accepted))


def test_a_rule_that_could_not_fail_is_not_counted_as_held(audits, accepted):
    assert "misplaced" in [verdict.subject for verdict in judge(audits["misaligned"], accepted)]
    check_of(accepted[0], "misplaced")["suspect"] = 1
    assert "misplaced" not in [verdict.subject for verdict in judge(audits["misaligned"], accepted)]


def test_a_finding_about_the_layout_has_room_only_if_seeds_differ(audits, accepted):
    torn = with_finding(audits["seed0"], "torn", 0.05)
    assert broken(judge(torn, accepted)) == set()
    assert broken(judge(torn, accepted, "torn=0.01")) == broken(judge(torn, accepted[:1] * 2)) == {"torn"}


def test_a_new_finding_about_the_data_fails_at_any_extent(audits, accepted):
    dead_column = with_finding(audits["seed0"], "zero_variance", 0.002, "data")
    assert broken(judge(dead_column, accepted)) == {"zero_variance"}
    assert broken(judge(dead_column, accepted, 0.01)) == set()


def test_one_run_judges_a_finding_only_if_it_has_a_tolerance(audits, accepted):
    assert broken(judge(audits["misaligned"], accepted[:1], 9)) == set()
    assert broken(judge(audits["misaligned"], accepted[:1], 9, "misplaced=0.005")) == {"misplaced"}


def test_more_rows_are_named_as_the_cause_or_allowed_for():
    cloud = np.random.default_rng(0).normal(size=(390, 3))
    before, now = (audit(rows, rows[:, :2], names="neighbor_recall") for rows in (cloud[:300], cloud))
    document = audit_document({"map": before})
    (cause,) = causes(judge(now, [document]))
    assert (cause.code, "30%" in cause.message) == ("more_rows", True)
    assert broken(judge(now, [document] * 4)) == set()
    document["embeddings"][0]["scores"]["stress"], document["embeddings"][0]["intervals"]["stress"] = (
        0,
        [0, 0],
    )
    both = causes(judge(audit(cloud, cloud[:, :2], names=["neighbor_recall", "stress"]), [document]))
    assert [cause.code for cause in both[:2]] == ["more_rows", "other_scores"]
    document = audit_document({"map": before})
    worse = audit(cloud, cloud[:, :1], names="neighbor_recall")
    assert "neighbor_recall" in broken(judge(worse, [document] * 4))
    assert causes(judge(worse, [document]))[0].code != "more_rows"


def test_group_recall_is_the_mean_over_the_queried_rows(audits):
    result = audits["blurred"]
    expected = {name: result.reliability[name == LABELS].mean() for name in "abcdef"}
    assert {name: group["recall"] for name, group in group_recall(result).items()} == pytest.approx(expected)
    halved = replace(
        result, labels=np.repeat(["all"], 600), reliability=np.where(GROUP < 3, result.reliability, np.nan)
    )
    error = result.reliability[:300].std(ddof=1) / 300**0.5 * 0.5**0.5
    assert group_recall(halved)["all"]["error"] == pytest.approx(error)


def test_a_failure_comes_first_in_every_form(run, audits):
    for seed in range(5):
        save_baseline(audits[f"seed{seed}"], f"accepted/{seed}.json")
    spoilt = audits["misaligned"].embedding
    for name, values in {"x": X, "map": spoilt, "labels": LABELS}.items():
        np.save(f"{name}.npy", values)
    result = run(
        "x.npy", "map.npy", "--labels", "labels.npy", "--baseline", "accepted", "--markdown", "gate.md"
    )
    outcome, rule, cause, rows = result.out.splitlines()[:4]
    assert (result.status, result.out.splitlines()[-1]) == (1, outcome)
    assert outcome.startswith("The gate failed")
    assert rule.startswith("FAIL map: extent of misplaced at most 1.00%, going by 5 runs: it was 0.00% ")
    assert cause.startswith("  Cause (misplaced)")
    assert {int(row) for row in rows.split("0): ")[1].split(" and")[0].split(", ")} <= set(MISALIGNED)
    assert (
        Path("gate.md").read_text().startswith(f"### {outcome[:-1]}\n\n**Failed:** map: extent of misplaced")
    )
    with pytest.raises(AssertionError, match=r"rules failed.*\n  FAIL.*misplaced.*\n    Cause \(misplaced\)"):
        assert_faithful(X, spoilt, labels=LABELS, baseline=Path("accepted"))
    mixed = ["accepted/0.json", *(audits[f"seed{seed}"] for seed in range(1, 5))]
    assert_faithful(X, drawn(6), labels=LABELS, baseline=mixed, tolerance={"continuity": 0.02})


def test_users_text_stays_text(audits):
    name = "x|<img src=y>\n# *a* [b](c) `d` @team #12 :smile: www.e.org \x1b[2J"
    result = replace(audits["misaligned"], name=name, ids=np.array([name] * 600))
    verdicts = Gate(["misplaced<=0.001", "stress<0", "stress<=1"], ()).judge({name: result})
    document = json.loads(json.dumps(audit_document({name: result}, verdicts)))
    page = MarkdownIt().enable("table").render(gate_markdown(document))
    assert [
        mark
        for mark in ("<img", "<em", "<a ", "<h1", "@team", "#12", ":smile", "www.", "\x1b")
        if mark in page
    ] == []
    shown = r"x|&lt;img src=y&gt;\n# *a* [b](c) `d` @team #12 :smile: www.e.org \x1b[2J"
    assert page.replace("<!-- -->", "").count(f"<td>{shown}</td>") == 2
    assert all(line.isprintable() for _, line in failure_lines(document["gate"]))
