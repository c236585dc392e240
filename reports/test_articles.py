"""The articles against their snapshots and Markdown. `pytest reports --regen-all` updates both."""

from dataclasses import replace
from pathlib import Path

import pytest

from shadowcheck.claims import Claim, Table
from shadowcheck.claims.snapshots import read_snapshot
from shadowcheck.pytest_plugin import STUDY_TESTS
from shadowcheck.report.verify_reports import figure_name, figures, html, markdown
from shadowcheck.studies import STUDIES
from tests.browser import open_page

HERE = Path(__file__).parent
# Under xdist, one worker takes all these tests, so that each study is still computed once.
pytestmark = pytest.mark.xdist_group("studies")


@pytest.mark.shadowcheck_study(*STUDIES, snapshots="snapshots")
def test_claim(claim):
    assert claim, str(claim)


@pytest.fixture
def recorded(request):
    """A study with the snapshot's own values for what moves between machines, as the Markdown has it."""

    def find(name):
        study = request.config.stash[STUDY_TESTS][name, HERE / "snapshots"].study
        stored = read_snapshot(HERE / "snapshots" / f"{name}.json")

        def steady(item):
            if isinstance(item, Table) and item.varying:
                return replace(item, rows=stored["tables"][item.caption]["rows"])
            if isinstance(item, Table):
                return item.revised(*map(steady, item.claims))
            if isinstance(item, Claim) and item.may_be and not item.failed:
                entry = stored["claims"][item.id]
                return replace(
                    item, **{key: entry[key] for key in ("computed", "verdict", "tolerance", "note")}
                )
            return item

        return replace(
            study, sections=[replace(part, items=list(map(steady, part.items))) for part in study.sections]
        )

    return find


@pytest.mark.parametrize("name", STUDIES)
def test_markdown_is_current(name, recorded, snapshot, file_regression):
    text = markdown([recorded(name)], overview=False, pictures="pictures")
    file_regression.check(
        text, fullpath=snapshot(f"{name}.md"), extension=".md", encoding="utf-8", newline="\n"
    )


def test_overview_is_current(recorded, snapshot, file_regression):
    text = markdown(list(map(recorded, STUDIES)), details=False, pictures="pictures")
    text += "\nBeside them: [which reducers obey which laws](conformance.md).\n"
    file_regression.check(
        text, fullpath=snapshot("README.md"), extension=".md", encoding="utf-8", newline="\n"
    )


def test_each_key_figure_has_its_picture(recorded, request, tmp_path):
    """Their pixels differ between machines, so an update takes them afresh and a test only counts them."""
    studies = list(map(recorded, STUDIES))
    names = {figure_name(study, figure) for study in studies for figure in figures(study, "opening", "key")}
    if request.config.option.shadowcheck_update:
        (tmp_path / "report.html").write_text(html(studies), encoding="utf-8")
        with open_page(tmp_path / "report.html") as page:
            for name in names:
                page.locator(f"#{name} .panels").screenshot(path=HERE / "pictures" / f"{name}.png")
    assert {path.stem for path in HERE.glob("pictures/*")} == names


def test_no_markdown_is_orphaned():
    assert {path.stem for path in HERE.glob("*.md")} == {"README", "conformance", *STUDIES}
