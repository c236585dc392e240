"""`shadowcheck verify` on an author's study, with its reports and snapshots. Ours are checked in reports/."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from shadowcheck.claims import Article, Figure, Section, Study, Table, across_seeds, corrects, holds, matches
from shadowcheck.cli import main
from shadowcheck.report.verify_reports import coverage, markdown
from shadowcheck.studies.workers import in_workers

PAPER = "Table: Roots\n\n| Number | Root |\n|---|---|\n| two | 1.41 |\n| three | 1.73 |\n"
STUDY = """
from shadowcheck.claims import Article, Figure, Section, Table, at_most, compared, read_table, within
from values import DRAWS, ROOTS, SEEDED

ARTICLE = Article(title="Roots", summary="A summary.")

def sections(options):
    print("working")
    yield Section("Exact", "", [compared("root", "Roots", read_table("paper.md", "roots"), ROOTS)])
    seeded = within("seeded", "A seeded score", "0.50", SEEDED, DRAWS)
    small = at_most("small", "It is small.", 1e-16, 1)
    yield Section("Others", "", [seeded, small, Table("Plain", ["n", "x"], [["a", ROOTS[0]]])])
"""
FIRST_RELEASE = """
from shadowcheck.studies.claims import holds, matches
from shadowcheck.studies.study import Article, Section

ARTICLE = Article(title="The diagonal of a square", summary="It is longer than a side.")

def sections(options):
    claims = [matches("diagonal", "Its length", "1.414", 2**0.5), holds("longer", "It is longer.", True, 1.4)]
    yield Section("The unit square", "Its sides have length 1.", claims)
"""
VALUES = "ROOTS = [1.4142, 1.7321]\nSEEDED = 0.51\nDRAWS = [0.48, 0.49, 0.50, 0.51, 0.52]\n"
OWN, SNAPSHOTS = "paper/study.py", ("--snapshots", "paper/snapshots")
GOOD = Section("Good", "", [matches("pi", "Pi", "3.14", 3.1416)])
ARTICLE = Article(title="A title", summary="A summary.", unchecked={"It is pretty.": "A matter of taste."})


@pytest.fixture
def verify(monkeypatch, capsys, tmp_path):
    """Run the command above an author's folder. A keyword stands in for the sections of a study of ours."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("paper").mkdir()
    for name, text in {"paper.md": PAPER, "study.py": STUDY, "values.py": VALUES}.items():
        Path("paper", name).write_text(text)

    def run(*arguments, **studies):
        for name, sections in studies.items():
            module = SimpleNamespace(ARTICLE=ARTICLE, sections=sections)
            monkeypatch.setitem(sys.modules, f"shadowcheck.studies.{name}", module)
        monkeypatch.setattr(sys, "argv", ["shadowcheck", "verify", *studies, *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return stop.value.code, out, err

    return run


def edit(name, old, new):
    path = Path("paper", name)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def stored():
    return {path.name: path.read_bytes() for path in Path("paper/snapshots").glob("*")}


def unwrapped(text):
    return " ".join(text.split())


def test_it_writes_three_reports_and_prints_json_alone(verify):
    status, out, err = verify(OWN, "--json")
    folder = Path("shadowcheck-report")
    assert status == 0
    assert sorted(path.name for path in folder.iterdir()) == ["report.html", "report.json", "report.md"]
    assert out == (folder / "report.json").read_text()
    assert "working\nstudy: Exact" in err
    expected = {"id": "study/root-two-root", "study": "study", "published": 1.41, "computed": 1.4142}
    assert json.loads(out)["claims"][0].items() >= (expected | {"verdict": "reproduced"}).items()
    for name in ("report.md", "report.html"):
        assert "projection" not in (folder / name).read_text(encoding="utf-8")


def test_a_failure_names_the_file_table_and_cell_and_leads_every_report(verify):
    edit("values.py", "1.7321", "float('nan')")
    status, out, _ = verify(OWN, "--out", "here")
    assert status == 1
    place, rest = unwrapped(out).split(", table 1 ")
    assert re.search(r" paper/paper\.md:\d$", place)
    assert "Roots, row three, column Root Printed: 1.73. Computed: nan." in rest
    assert json.loads(Path("here/report.json").read_text())["claims"][1]["computed"] == "nan"
    for name in ("report.md", "report.html"):
        text = Path("here", name).read_text(encoding="utf-8")
        assert text.index("row three") < text.index("A summary.")


@pytest.mark.parametrize("crash", ["1 / 0", "raise SystemExit(0)"])
def test_a_crash_fails_its_study_at_its_line_and_the_others_finish(verify, crash):
    edit("study.py", "    seeded =", f"    {crash}\n    seeded =")
    status, out, _ = verify(OWN, "--json", mahalanobis=lambda options: [GOOD])
    claims = json.loads(out)["claims"]
    assert status == 1
    assert [claim["verdict"] for claim in claims] == ["reproduced"] * 3 + ["failed"]
    assert claims[-1]["where"] == "paper/study.py:10"


def test_an_error_in_a_worker_fails_only_its_own_study(verify):
    def dividing(by):
        return lambda options: [Section("", "", [holds("x", "", in_workers(divmod, [1], [by] * 4), "")])]

    def steady(options):
        return [Section("", "", [holds("x", "", in_workers(pow, [2], [2] * 400), "")])]

    _, out, _ = verify("--json", tesseract=dividing(0), mahalanobis=steady)
    assert [(claim["verdict"], claim["computed"][:17]) for claim in json.loads(out)["claims"]] == [
        ("failed", "ZeroDivisionError"),
        ("reproduced", ""),
    ]


def test_thorough_reaches_the_study(verify):
    def sections(options):
        return [Section("Options", "", [holds("thorough", "", options.thorough, "")])]

    assert [verify(*flag, tesseract=sections)[0] for flag in (["--thorough"], [])] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["swiss_roll"], "Did you mean 'swiss-roll'?"),
        (["absent.py"], "absent.py does not exist"),
        (["paper/paper.md"], "is not a study"),
        ([OWN, "paper/../paper/study.py"], "Two studies are called 'study'"),
        (["--out", "taken"], "Cannot write"),
        (["--update"], "--snapshots DIR"),
        (["--snapshots", "taken", "--update"], "Cannot write"),
        (["linear-reduction", "--faces", "absent"], "absent"),
        (["--faces", "."], "--faces is for the linear-reduction study"),
    ],
)
def test_bad_input_is_refused_before_any_work(verify, arguments, message):
    Path("taken").touch()
    started = []
    status, out, err = verify(*arguments, tesseract=started.append)
    assert (status, out, started, err.count("\n")) == (2, "", [], 1)
    assert message in err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("paper.md", "1.73", "about 2"), "study.py:9: The table 'Roots' (paper.md:"),
        (("paper.md", "Roots", "Powers"), "paper.md has no table that matches 'roots'"),
        (("study.py", "ARTICLE =", "TITLE ="), "must define ARTICLE"),
        (("study.py", '"small"', '"seeded"'), "two claims with the id 'seeded'"),
        (("study.py", 'print("working")', "return"), "makes no claim"),
        (("study.py", 'print("working")', "yield 1"), "must yield each Section"),
        (("study.py", "[seeded, small,", "[[seeded, small],"), "but one is a list"),
    ],
)
def test_a_mistake_in_a_study_is_bad_input(verify, change, message):
    edit(*change)
    status, _, err = verify(OWN)
    assert status == 2
    assert message in err


def test_text_stays_text_in_every_report(verify):
    text = "<img src=x> [red]a|b\x1b"
    _, out, _ = verify(
        "--out", ".", tesseract=lambda options: [Section("", "", [holds("x", text, False, text)])]
    )
    assert out.count(text[:-1] + r"\x1b") == 2
    assert "<img src=x>" not in Path("report.html").read_text(encoding="utf-8")
    assert r"\<img src=x\> \[red\]a\|b" in Path("report.md").read_text(encoding="utf-8")


def test_the_markdown_links_each_figure_to_its_place_in_the_page(verify):
    places = ["section", "key", "opening", "section"]
    figures = [Figure(f"No. {n}", [{"data": []}], place=place) for n, place in enumerate(places)]
    verify("--out", ".", tesseract=lambda options: [Section("", "", [*GOOD.items, *figures])])
    links = re.findall(r"\[Figure: (.*)\]\(report\.html#(.*)\)", Path("report.md").read_text("utf-8"))
    page = Path("report.html").read_text("utf-8")
    drawn = re.findall(r'<figure id="(.*?)".*?<figcaption>(.*?)<', page, re.DOTALL)
    assert [caption for caption, _ in links] == ["No. 2", "No. 1", "No. 0", "No. 3"]
    assert links == [(caption, id) for id, caption in drawn]
    assert len(dict(drawn)) == 4


def test_a_study_written_for_the_first_release_still_runs(verify):
    Path("square.py").write_text(FIRST_RELEASE)
    status, out, _ = verify("square.py", "--json")
    assert (status, [claim["verdict"] for claim in json.loads(out)["claims"]]) == (0, ["reproduced"] * 2)


def test_additions_are_counted_apart_unless_they_fail():
    claims = [corrects("a", "", "", True, ""), across_seeds("b", "", [True, False])]
    added = Section("", "", [holds("c", "", True, ""), holds("d", "", False, "")], beyond=True)
    studies = [Study("study", ARTICLE, [GOOD, Section("", "", [Table("", ["", ""], [claims])]), added])]
    assert coverage(studies).columns[1:3] == ["reproduced", "consistent"]
    assert coverage(studies).rows == [["study", 1, 0, 1, 1, 1, 1, 1]]
    assert "1 of 4 claims hold as printed; 1 needed correcting, 1 rested on the seed, 1 failed." in markdown(
        studies
    )


class TestSnapshots:
    @pytest.fixture(autouse=True)
    def first_release(self, verify):
        """The file that the first release with snapshots wrote for this study. Never update it."""
        Path("paper/snapshots").mkdir()
        shutil.copy(Path(__file__).with_name("snapshot_version_1.json"), "paper/snapshots/study.json")

    def test_a_stored_snapshot_of_version_1_still_holds(self, verify):
        assert verify(OWN, *SNAPSHOTS)[0] == 0

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            (
                ("values.py", "1.7321", "1.7322"),
                "row three, column Root Found: computed was 1.7321 and is now 1.7322",
            ),
            (("values.py", "1.4142", "1.4143"), "row 1, column x was 1.4142 and is now 1.4143"),
            (("paper.md", "1.73", "1.7"), "printed was '1.73' and is now '1.7'"),
            (("study.py", "1e-16, 1", "1e-16, 2"), "tolerance was '≤ 1' and is now '≤ 2'"),
            (("study.py", '"small"', '"little"'), "new, and not in the snapshot"),
            (("study.py", "seeded, small,", "seeded,"), "in the snapshot, but no longer computed"),
            (
                (
                    "values.py",
                    "0.51\nDRAWS = [0.48, 0.49, 0.50, 0.51, 0.52]",
                    "0.7\nDRAWS = [0.55, 0.6, 0.65] * 2",
                ),
                "outside its band of 0.345",
            ),
        ],
    )
    def test_a_drift_fails_and_writes_nothing_until_an_update(self, verify, change, message):
        before = stored()
        edit(*change)
        status, out, err = verify(OWN, *SNAPSHOTS)
        assert (status, stored()) == (1, before)
        assert message in unwrapped(out)
        assert "--update" in err
        assert not json.loads(Path("shadowcheck-report/report.json").read_text())["passed"]
        assert [verify(OWN, *SNAPSHOTS, *flag)[0] for flag in (["--update"], [])] == [0, 0]

    def test_what_moves_between_machines_neither_fails_nor_is_rewritten(self, verify):
        before = stored()
        edit("values.py", "SEEDED = 0.51", "SEEDED = 0.5")
        edit("values.py", "1.7321", "1.7321001")
        edit("study.py", "1e-16", "3e-16")
        assert [verify(OWN, *SNAPSHOTS, *flag)[0] for flag in ([], ["--update"])] == [0, 0]
        assert stored() == before

    def test_an_update_cannot_approve_a_failed_claim(self, verify):
        before = stored()
        edit("values.py", "1.7321", "1.8")
        status, _, err = verify(OWN, *SNAPSHOTS, "--update")
        assert (status, stored()) == (1, before)
        assert "No snapshot was updated" in err

    def test_a_missing_and_an_orphaned_snapshot_fail_and_an_update_deletes_only_the_orphan(self, verify):
        Path("paper/snapshots/notes.json").write_text("{}")
        assert verify(*SNAPSHOTS, "--update", tesseract=lambda options: [GOOD])[0] == 0
        Path(OWN).rename("paper/renamed.py")
        status, out, _ = verify("paper/renamed.py", *SNAPSHOTS, "--json")
        failed = [claim["id"] for claim in json.loads(out)["claims"] if claim["verdict"] == "failed"]
        assert (status, failed) == (1, ["renamed/snapshot/missing", "renamed/snapshot/orphan/study"])
        assert verify("paper/renamed.py", *SNAPSHOTS, "--update")[0] == 0
        assert sorted(stored()) == ["notes.json", "renamed.json", "tesseract.json"]

    @pytest.mark.parametrize(
        ("old", "new", "message"),
        [
            ('"version": 1', '"version": 2', "Upgrade shadowcheck"),
            ('"claims"', '<<<<<<< HEAD\n"claims"', "is damaged"),
            ('"verdict"', '"other"', "is damaged"),
            ("shadowcheck snapshot", "my own data", "is not a snapshot"),
            ("../study.py", "../values.py", "another study of that name"),
        ],
    )
    def test_a_file_that_is_not_this_studys_snapshot_is_never_overwritten(self, verify, old, new, message):
        edit("snapshots/study.json", old, new)
        before = stored()
        status, _, err = verify(OWN, *SNAPSHOTS, "--update")
        assert (status, stored()) == (2, before)
        assert message in err


def test_a_claims_text_makes_no_mention_or_link_in_markdown():
    claim = matches("recall", "Recall@10, as in a.md:4, #12, :100: and https://x.org", "0.9", 0.5)
    text = markdown([Study("own", ARTICLE, [Section("Scores", "", [claim])])])
    assert [live for live in ("@10", "#12", ":100:", "https://") if live in text] == []
    assert "a.md:4," in text
    assert claim.statement in text.replace("<!-- -->", "")


INTERRUPTED_AT_START = """
import os, signal, sys, time
if "LokyProcess-1" in sys.orig_argv:
    time.sleep(0.5)  # until its fellows have been started
    os.killpg(0, signal.SIGINT)
"""
SLEEPY_STUDY = """
import signal, sys, time, types
from shadowcheck.claims import Article
from shadowcheck.cli import main
from shadowcheck.studies.workers import in_workers

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.modules["shadowcheck.studies.tesseract"] = types.SimpleNamespace(
    ARTICLE=Article(title="Sleep"), sections=lambda options: in_workers(time.sleep, [600] * 50)
)
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="process groups are POSIX's")
def test_ctrl_c_while_the_workers_start_gives_one_line(tmp_path):
    """The first worker signals the command's own process group as it starts, as a terminal would."""
    (tmp_path / "sitecustomize.py").write_text(INTERRUPTED_AT_START)
    run = subprocess.run(
        [sys.executable, "-c", SLEEPY_STUDY, "verify", "tesseract"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])},
        start_new_session=True,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (run.returncode, run.stderr) == (2, "error: Interrupted. No file was left half-written.\n")
