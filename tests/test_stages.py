"""The reports stage and the properties report, each run by pytest on a small copy of the repository."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
STAND_IN = """
from shadowcheck.studies.claims import matches
from shadowcheck.studies.study import Article, Section, Study

def computed(name):
    claim = matches("pi", "Pi", "3.14", 3.1416)
    return Study(name, Article(title=name, summary=""), [Section("", "", [claim])])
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
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "-rf", *arguments]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, env=os.environ | {"COLUMNS": "200"}
    )


def copy(folder, path, beside, text):
    for name in (path, beside):
        (folder / name).parent.mkdir(exist_ok=True)
    shutil.copy(ROOT / path, folder / path)
    (folder / beside).write_text(text)
    (folder / "pytest.ini").touch()


def test_the_reports_stage_names_each_stale_missing_or_orphaned_file_and_writes_nothing(tmp_path):
    copy(tmp_path, "reports/test_articles.py", "tests/studies.py", STAND_IN)
    reports = tmp_path / "reports"
    shutil.copy(ROOT / "reports/conftest.py", reports)
    assert run_pytest(tmp_path, "reports", "--regen-all").returncode == 0
    (reports / "snapshots/tesseract.csv").write_text("pi,3.1415\n")
    (reports / "snapshots/mahalanobis.csv").rename(reports / "snapshots/orphan.csv")
    (reports / "swiss-roll.md").write_text("An old table\n")
    before = {path: path.read_bytes() for path in reports.rglob("*.*")}

    out = run_pytest(tmp_path, "reports").stdout

    assert {line.split("::")[1].split()[0] for line in out.splitlines() if line.startswith("FAILED")} == {
        "test_no_snapshot_is_orphaned",
        "test_numbers_match_the_snapshot[tesseract]",
        "test_numbers_match_the_snapshot[mahalanobis]",
        "test_markdown_is_current[swiss-roll]",
    }
    assert any(all(part in line for part in ("pi ", "3.1416", "3.1415")) for line in out.splitlines())
    assert "-An old table" in out
    assert {path: path.read_bytes() for path in reports.rglob("*.*")} == before


def test_the_properties_report_gives_examples_outcomes_and_versions(tmp_path):
    copy(tmp_path, "properties/conftest.py", "properties/test_numbers.py", PROPERTIES)
    assert run_pytest(tmp_path, "properties", "--properties-report", "out.md").returncode == 1
    *_, first, second = lines = (tmp_path / "out.md").read_text().splitlines()
    assert first == "| numbers | squares are not negative | 7 | passed |"
    assert second.startswith("| numbers | zero is positive |")
    assert second.endswith("| failed |")
    assert any("hypothesis 6." in line for line in lines)
