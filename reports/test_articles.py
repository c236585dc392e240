"""The articles' tables against their snapshots. `pytest reports --regen-all` updates those."""

import csv
from collections import Counter
from pathlib import Path

import pytest

from shadowcheck.report.verify_reports import markdown, portable
from shadowcheck.studies import STUDIES
from shadowcheck.studies.study import Table
from tests.studies import computed

HERE = Path(__file__).parent
# Under xdist, one worker takes all these tests, so that each study is still computed once.
pytestmark = pytest.mark.xdist_group("studies")
each_study = pytest.mark.parametrize("name", STUDIES)


def numbers(study):
    """The claims' values, and the tables' other cells that are fractions."""
    yield from (
        (claim.id, float(claim.computed)) for claim in study.claims if not isinstance(claim.computed, str)
    )
    for table in (item for section in study.sections for item in section.items if isinstance(item, Table)):
        for i, row in enumerate(table.rows, 1):
            for j, cell in enumerate(row, 1):
                if isinstance(cell, float):
                    yield f"{table.caption.replace(',', '')}: row {i} column {j}", cell


def same_numbers(obtained, expected):
    ours, recorded = (
        {id: float(value) for id, value in csv.reader(path.read_text().splitlines())}
        for path in (obtained, expected)
    )
    assert ours.keys() == recorded.keys()
    # Another BLAS moves a converged solver's result by far less than this.
    assert ours == pytest.approx(recorded, rel=1e-6, abs=1e-9)


def test_no_snapshot_is_orphaned():
    known = {
        "README.md",
        "conformance.md",
        *(f"{name}.md" for name in STUDIES),
        *(f"snapshots/{name}.csv" for name in STUDIES),
    }
    found = {path.relative_to(HERE).as_posix() for path in [*HERE.glob("*.md"), *HERE.glob("snapshots/*")]}
    assert found - known == set(), "no study writes these files; delete them"


@each_study
def test_no_claim_fails(name):
    """Apart from the snapshots, so that updating them cannot approve a failure."""
    claims = computed(name).claims
    assert [claim for claim in claims if claim.verdict == "failed"] == []
    assert [id for id, uses in Counter(claim.id for claim in claims).items() if uses > 1] == []


@each_study
def test_numbers_match_the_snapshot(name, snapshot, file_regression):
    path = snapshot(f"snapshots/{name}.csv")
    text = "".join(f"{id},{round(value, 10) + 0.0:.8g}\n" for id, value in numbers(portable(computed(name))))
    assert text
    file_regression.check(text, fullpath=path, extension=".csv", newline="\n", check_fn=same_numbers)


@each_study
def test_markdown_is_current(name, snapshot, file_regression):
    path = snapshot(f"{name}.md")
    text = markdown([portable(computed(name))], overview=False)
    file_regression.check(text, fullpath=path, extension=".md", encoding="utf-8", newline="\n")


def test_overview_is_current(snapshot, file_regression):
    path = snapshot("README.md")
    text = markdown([portable(computed(name)) for name in STUDIES], details=False)
    text += "\nBeside them: [which reducers obey which laws](conformance.md).\n"
    file_regression.check(text, fullpath=path, extension=".md", encoding="utf-8", newline="\n")
