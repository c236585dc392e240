"""Real audits against baselines: what passes, what fails, and which cause is named first."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt

from shadowcheck import audit, compare
from shadowcheck.gate.judging import Gate
from shadowcheck.report.audit_data import audit_document
from shadowcheck.report.audit_page import audit_markdown
from shadowcheck.report.audit_words import failure_lines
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


def judge(result, documents, tolerances=None):
    return Gate(baseline=documents, tolerances=tolerances).judge({result.name: result})


def broken(rulings):
    return {ruling.subject for ruling in rulings if not ruling.passed}


def causes(rulings):
    (lead,) = [ruling for ruling in rulings if ruling.causes]
    assert not lead.passed
    return lead.causes


def test_seeds_that_fail_against_one_run_pass_against_five(audits, accepted):
    fresh = [audits[f"seed{seed}"] for seed in (5, 6, 7)]
    assert [broken(judge(result, accepted)) for result in fresh] == [set()] * 3
    singly = [judge(result, [document]) for result in fresh for document in accepted]
    assert any(map(broken, singly))
    for rulings in filter(broken, singly):
        assert "few_runs" in [cause.code for cause in causes(rulings)[:2]]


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
    assert broken(judge(audits["one_blurred"], accepted, {"": 0.1})) == {"group_recall"}


def test_a_batch_of_identical_vectors_is_named_by_id(accepted):
    data, Y = X.copy(), drawn(5)
    data[:30], Y[:30] = data[0], Y[0]
    cause = causes(judge(audit(data, Y, labels=LABELS, ids=[f"doc{i}" for i in range(600)]), accepted))[0]
    assert (cause.code, cause.row_count) == ("repeated_rows", 30)
    assert set(cause.ids) <= {f"doc{i}" for i in range(30)}


@pytest.mark.parametrize(("name", "code"), [("misaligned", "misplaced"), ("shifted", "shifted_rows")])
def test_one_run_judges_findings_too(audits, accepted, name, code):
    scores_are_free = dict.fromkeys(audits[name].scores, 9)
    assert code in broken(judge(audits[name], accepted[:1], scores_are_free))
    assert broken(judge(audits["seed5"], accepted[:1], scores_are_free)) == set()


def test_an_accepted_shift_is_stored_and_is_not_new(audits):
    assert broken(judge(audits["shifted"], [audit_document({"map": audits["shifted"]})])) == set()


def test_more_rows_alone_do_not_fail_the_gate():
    cloud = np.random.default_rng(0).normal(size=(390, 3))
    before = audit(cloud[:300], cloud[:300, :2], names="neighbor_recall")
    now, worse = compare(
        cloud, {"now": cloud[:, :2], "worse": cloud[:, :1]}, names="neighbor_recall"
    ).values()
    assert now.scores["neighbor_recall"] < before.scores["neighbor_recall"] - 0.01
    for documents in ([audit_document({"map": before})] * runs for runs in (1, 4)):
        assert broken(judge(now, documents)) == set()
        assert "neighbor_recall" in broken(judge(worse, documents))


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
    summary = Path("gate.md").read_text()
    assert summary.startswith(f"### {outcome[:-1]}\n\n- {rule}\n  - Cause (misplaced)")
    told = "\n".join([outcome, rule.replace("map", "embedding"), cause, rows])
    with pytest.raises(AssertionError, match=re.escape(told)):
        assert_faithful(X, spoilt, labels=LABELS, baseline=Path("accepted"))
    mixed = ["accepted/0.json", *(audits[f"seed{seed}"] for seed in range(1, 5))]
    assert_faithful(X, drawn(6), labels=LABELS, baseline=mixed, tolerance={"continuity": 0.02})


def test_users_text_stays_text(audits):
    name = "x|<img src=y>\n# *a* [b](c) `d` @team #12 :smile: www.e.org \x1b[2J"
    result = replace(audits["misaligned"], name=name, ids=np.array([name] * 600))
    rulings = Gate(["misplaced<=0.001", "stress<0", "stress<=1"], ()).judge({name: result})
    document = json.loads(json.dumps(audit_document({name: result}, rulings)))
    page = MarkdownIt().enable("table").render(audit_markdown(document))
    assert [
        mark
        for mark in ("<img", "<em", "<a ", "<h1", "@team", "#12", ":smile", "www.", "\x1b")
        if mark in page
    ] == []
    shown = r"x|&lt;img src=y&gt;\n# *a* [b](c) `d` @team #12 :smile: www.e.org \x1b[2J"
    assert page.replace("<!-- -->", "").count(f" {shown}: ") == 4  # three rules, and the list of findings
    assert all(line.isprintable() for _, line in failure_lines(document))
