"""An author's study and the properties report, each run by pytest in a folder of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.test_verify import PAPER, STUDY, VALUES

ROOT = Path(__file__).parents[1]
TESTS = """
import pytest

from shadowcheck.claims import matches

@pytest.mark.shadowcheck_study("study.py", snapshots="snapshots")
def test_paper(claim):
    assert claim, str(claim)

def test_plain():
    assert matches("x", "<i>By hand</i>", "0.500", 0.91)
"""
PROPERTIES = """
from hypothesis import given, settings, strategies as st

@settings(max_examples=7)
@given(st.integers())
def test_squares_are_not_negative(n):
    assert n * n >= 0

@given(st.just(0))
def test_zero_is_positive(n):
    assert n > 0
"""


def run_pytest(folder, *arguments):
    (folder / "pytest.ini").touch()
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "-rf", *arguments]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, env=os.environ | {"COLUMNS": "200"}
    )


def failures(run):
    return {
        line.split("::")[1].split(" - ")[0] for line in run.stdout.splitlines() if line.startswith("FAILED")
    }


def test_an_authors_study_has_a_test_for_each_claim_and_shows_in_the_report(tmp_path):
    paper = tmp_path / "paper"
    paper.mkdir()
    for name, text in {
        "paper.md": PAPER,
        "study.py": STUDY,
        "values.py": VALUES,
        "test_paper.py": TESTS,
    }.items():
        (paper / name).write_text(text)
    whole = "test_paper[study/(the whole study)]"
    assert failures(run_pytest(tmp_path)) == {"test_plain", whole}
    assert failures(run_pytest(tmp_path, "--shadowcheck-update")) == {"test_plain"}
    snapshot = (paper / "snapshots/study.json").read_bytes()

    (paper / "values.py").write_text(VALUES.replace("1.7321", "1.7322").replace("0.51\n", "9\n"))
    run = run_pytest(tmp_path, "--shadowcheck-report", "out")
    assert failures(run) == {"test_plain", "test_paper[study/root-three-root]", "test_paper[study/seeded]"}
    assert "computed was 1.7321 and is now 1.7322" in run.stdout
    assert "printed 0.500, computed 0.9100" in run.stdout
    claims = json.loads((tmp_path / "out/report.json").read_text())["claims"]
    assert [claim["verdict"] for claim in claims] == ["failed"] * 3 + ["reproduced"] * 3
    assert "&lt;i&gt;By hand" in (tmp_path / "out/report.html").read_text(encoding="utf-8")

    assert whole in failures(run_pytest(tmp_path, "--shadowcheck-update"))
    assert (paper / "snapshots/study.json").read_bytes() == snapshot


def test_the_properties_report_gives_examples_outcomes_and_versions(tmp_path):
    (tmp_path / "properties").mkdir()
    shutil.copy(ROOT / "properties/conftest.py", tmp_path / "properties")
    (tmp_path / "properties/test_numbers.py").write_text(PROPERTIES)
    assert run_pytest(tmp_path, "properties", "--properties-report", "out.md").returncode == 1
    *_, first, second = lines = (tmp_path / "out.md").read_text().splitlines()
    assert first == "| numbers | squares are not negative | 7 | passed |"
    assert second.startswith("| numbers | zero is positive |")
    assert second.endswith("| failed |")
    assert any("hypothesis 6." in line for line in lines)
