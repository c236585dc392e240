"""`shadowcheck verify` and its reports, on small stand-in studies. The real ones are checked in reports/."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from shadowcheck import geometry
from shadowcheck.cli import main
from shadowcheck.report.verify_reports import coverage, markdown, portable, shown
from shadowcheck.studies.claims import across_seeds, corrects, holds, matches, within
from shadowcheck.studies.study import Article, Section, Study, Table
from shadowcheck.studies.tesseract import shadows

ARTICLE = Article(title="A title", summary="A summary.", unchecked={"It is pretty.": "A matter of taste."})
GOOD = Section("Good", "", [matches("pi", "Pi", "3.14", np.pi)])


@pytest.fixture
def verify(monkeypatch, capsys, tmp_path):
    """Run the command in an empty folder, with `sections` standing in for each named study."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **studies):
        for name, sections in studies.items():
            module = SimpleNamespace(ARTICLE=ARTICLE, sections=sections)
            monkeypatch.setitem(sys.modules, f"shadowcheck.studies.{name}", module)
        monkeypatch.setattr(sys, "argv", ["shadowcheck", "verify", *studies, *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_it_writes_three_reports_and_prints_json_alone(verify, tmp_path):
    status, out, err = verify("--json", tesseract=lambda options: [GOOD])
    folder = tmp_path / "shadowcheck-report"
    assert status == 0
    assert sorted(path.name for path in folder.iterdir()) == ["report.html", "report.json", "report.md"]
    assert out == (folder / "report.json").read_text()
    assert "tesseract: Good" in err
    (claim,) = json.loads(out)["claims"]
    expected = {
        "id": "tesseract/pi",
        "study": "tesseract",
        "published": 3.14,
        "computed": np.pi,
        "verdict": "reproduced",
    }
    assert claim.items() >= expected.items()


def test_a_failed_claim_exits_1_and_leads_every_report(verify, tmp_path):
    bad = Section("Bad", "", [matches("e", "Euler's number", "2.72", np.nan)])
    status, out, _ = verify("--out", "here", tesseract=lambda options: [GOOD, bad])
    assert status == 1
    assert "failed tesseract/e" in out
    assert json.loads((tmp_path / "here/report.json").read_text())["claims"][1]["computed"] == "nan"
    for name in ("report.md", "report.html"):
        text = (tmp_path / "here" / name).read_text(encoding="utf-8")
        assert text.index("Euler") < text.index("A summary.")


def test_a_crash_fails_its_study_and_the_others_finish(verify):
    def crashing(options):
        yield GOOD
        raise ZeroDivisionError("no luck")

    status, out, _ = verify("--json", tesseract=crashing, mahalanobis=lambda options: [GOOD])
    claims = json.loads(out)["claims"]
    assert status == 1
    assert [claim["verdict"] for claim in claims] == ["reproduced", "failed", "reproduced"]
    assert claims[1]["computed"] == "ZeroDivisionError: no luck"


def test_thorough_reaches_the_study(verify):
    def sections(options):
        return [Section("Options", "", [holds("thorough", "", options.thorough, "")])]

    assert [verify(*flag, tesseract=sections)[0] for flag in (["--thorough"], [])] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["swiss_roll"], "Did you mean 'swiss-roll'?"),
        (["--out", "taken"], "Cannot write"),
        (["linear-reduction", "--faces", "absent"], "absent"),
        (["--faces", "."], "--faces is for the linear-reduction study"),
    ],
)
def test_bad_input_is_refused_before_any_work(verify, tmp_path, arguments, message):
    (tmp_path / "taken").touch()
    started = []
    status, out, err = verify(*arguments, tesseract=started.append)
    assert (status, out, started, err.count("\n")) == (2, "", [], 1)
    assert message in err


def test_text_stays_text_in_every_report(verify, tmp_path):
    text = "<img src=x> [red]a|b"
    _, out, _ = verify(
        "--out", ".", tesseract=lambda options: [Section("", "", [holds("x", text, False, text)])]
    )
    assert out.count(text) == 2
    assert "<img src=x>" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert r"\<img src=x\> \[red\]a\|b" in (tmp_path / "report.md").read_text(encoding="utf-8")


def test_coverage_counts_our_additions_apart_unless_they_fail():
    claims = [corrects("a", "", "", True, ""), across_seeds("b", "", [True, False])]
    added = Section("", "", [holds("c", "", True, ""), holds("d", "", False, "")], beyond=True)
    table = coverage(
        [Study("study", ARTICLE, [GOOD, Section("", "", [Table("", ["", ""], [claims])]), added])]
    )
    assert dict(zip(table.columns, table.rows[0], strict=True)) == {
        "article": "study",
        "reproduced": 1,
        "consistent": 0,
        "fragile": 1,
        "corrected": 1,
        "failed": 1,
        "not checkable": 1,
        "added by us": 1,
    }


def test_snapshots_ignore_what_moves_between_machines_but_not_a_failure():
    def snapshot(ours):
        items = [
            within("a", "", "0.50", ours, [ours - 0.01, ours, ours + 0.01]),
            Table("", [""], [[ours]], varying=True),
        ]
        return markdown([portable(Study("study", ARTICLE, [Section("", "", items)]))])

    assert snapshot(0.50) == snapshot(0.52) != snapshot(0.9)


@pytest.mark.parametrize(
    ("printed", "computed", "text"),
    [
        ("0.217", 0.216553, "0.2166"),
        ("27.4%", 0.278846, "27.88%"),
        ("16", 16, "16"),
        ("1.27e-04", 0.000127284, "1.273e-04"),
        ("89", 89.37, "89.4"),
        ("", -3e-16, "0"),
        ("", 123456.7, "123457"),
    ],
)
def test_our_value_has_one_digit_more_than_the_article(printed, computed, text):
    assert shown(holds("", "", True, computed, printed=printed)) == text


def test_a_fault_in_the_geometry_fails_the_real_study(monkeypatch):
    true = geometry.perspective_projection
    monkeypatch.setattr(geometry, "perspective_projection", lambda points, camera: true(points, camera + 0.1))
    failed = {claim.id for claim in shadows.two_shadows().claims if claim.verdict == "failed"}
    assert {"perspective-ratio", "shadow-perspective-stress"} <= failed
    assert not any("parallel" in id for id in failed)
