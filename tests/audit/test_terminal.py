"""What the terminal says, and the tables that it shares with the page."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from shadowcheck import compare
from shadowcheck.measures import MEASURES
from shadowcheck.report import audit_tables, audit_words
from shadowcheck.report.audit_data import audit_document
from shadowcheck.report.audit_page import audit_html
from shadowcheck.report.audit_terminal import print_audit
from tests.audit.cell_types import cell_types


def printed(audits, capsys):
    print_audit(audit_document(audits))
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_the_answers_come_first_each_with_its_reason(capsys):
    audits = cell_types().audits
    lines = printed(audits, capsys)
    assert lines[1] == "neighbours gaps overlaps distances sizes outliers"
    assert lines[3] == " ".join(["bad", *(answer.answer for answer in audits["bad"].answers)])
    reasons = [f"{each.topic} {each.answer} {each.reason}" for each in audits["bad"].answers]
    assert [line for line in lines[: lines.index("good: no findings")] if line][-6:] == reasons


def test_plain_text_has_the_answers_and_findings():
    text = str(cell_types().audits)
    assert text.startswith("What a reader may trust")
    assert "merged (56.7%)" in text


def test_a_finding_about_the_data_is_shown_once_and_last(sheet, capsys):
    X = np.c_[sheet[0], np.ones(120)]
    audits = compare(X, {"good": sheet[1], "heaped": np.load("heaped.npy")})
    (message,) = {
        each.message for result in audits.values() for each in result.findings if each.about == "data"
    }
    for text in ("\n".join(printed(audits, capsys)), audit_html(audits).partition("<h2>Findings")[2]):
        assert text.count(message) == 1
        assert text.index("collapsed", text.index("heaped")) < text.index(message)


def test_a_label_cannot_send_escapes_to_the_terminal(capsys):
    cells = cell_types()
    labels = np.where(cells.labels == "T", "\x1b[2J[red]", cells.labels)
    text = "\n".join(printed(compare(cells.X, cells.maps, labels=labels, names="stress"), capsys))
    assert "\x1b" not in text
    assert r"\x1b[2J[red]" in text


def test_spreads_are_multiples_of_the_median_group_and_named_groups_come_first():
    cells = cell_types()
    entry = audit_document(cells.audits)["embeddings"][1]
    rows = audit_tables.group_rows(entry | {"findings": [{"groups": [["NK"], ["=B"]]}]})
    assert [row.name for row in rows[:3]] == ["NK", "=B", "T"]
    for side, points in enumerate([cells.X, cells.maps["bad"]]):
        spreads = [np.median(pdist(points[cells.labels == row.name])) for row in rows]
        assert [row.spread[side] for row in rows] == pytest.approx(spreads / np.median(spreads))


@pytest.mark.parametrize(
    ("measure", "intervals", "best"),
    [
        ("trustworthiness", [(0.8, 0.8), (0.9, 0.9)], [False, True]),
        ("stress", [(0.8, 0.8), (0.9, 0.9)], [True, False]),
        ("stress", [(0.1, 0.3), (0.25, 0.35), (0.4, 0.5)], [True, True, False]),
        ("stress", [(0.10001, 0.10001), (0.1, 0.1)], [False, False]),
        ("stress", [(None, None), (0.5, 0.5)], [False, True]),
        ("stress", [(0.5, 0.5)], [False]),
    ],
)
def test_the_best_score_is_marked_only_where_it_can_be_told(measure, intervals, best):
    document = audit_document(cell_types().audits)
    entries = [
        document["embeddings"][0] | {"scores": {measure: ends[0]}, "intervals": {measure: ends}}
        for ends in intervals
    ]
    better = {measure: document["better"][measure]}
    (row,) = audit_tables.score_rows(document | {"embeddings": entries, "better": better})
    assert [marked for _, marked in row.scores] == best


def test_label_scores_stand_beside_their_value_in_the_data(capsys):
    lines = printed(cell_types().audits, capsys)
    assert "measure better good bad X itself X's top 2 PCs shuffled" in lines
    good, bad, in_data = next(line for line in lines if line.startswith("knn_accuracy")).split()[2:5]
    assert (good, in_data) == ("1.000*", "1.000")
    assert float(bad) < 0.8


def test_every_measure_without_labels_has_a_family():
    listed = " ".join(audit_tables.FAMILIES.values()).split()
    assert sorted(listed) == sorted(name for name, measure in MEASURES.items() if not measure.needs_labels)


def test_a_check_that_was_clear_in_a_sample_says_so():
    checks = [
        {"code": "torn", "status": "clear", "reason": "", "sample": 20_000},
        {"code": "collapsed", "status": "clear", "reason": "", "sample": None},
    ]
    lines = [("clear", "torn (in a sample of 20,000 rows)"), ("clear", "collapsed")]
    assert audit_words.other_checks({"checks": checks}) == lines
