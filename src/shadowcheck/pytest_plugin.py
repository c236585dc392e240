"""`pytest --shadowcheck-report DIR`, and a test for each claim of a study.

This loads in every pytest run, so it imports nothing heavy unasked.
"""

import json
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from shadowcheck import recording
from shadowcheck.errors import InputError
from shadowcheck.report.output import check_outputs, to_json

MARKER = "shadowcheck_study"
STUDY_TESTS = pytest.StashKey[dict[tuple[str, Path | None], Any]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("shadowcheck")
    group.addoption(
        "--shadowcheck-update",
        action="store_true",
        help="rewrite the studies' snapshots, unless a claim fails",
    )
    group.addoption(
        "--shadowcheck-report",
        metavar="DIR",
        help="gather this run's claims, audits and law outcomes into DIR/report.html and DIR/report.json",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"{MARKER}(*studies, snapshots=None): run the test for each claim, as the fixture `claim`"
    )
    if (folder := config.getoption("--shadowcheck-report")) is not None:
        gatherer = Gatherer(config.invocation_params.dir / folder)
        config.pluginmanager.register(gatherer)
        recording.listeners.append(listener := gatherer.pending.append)
        config.add_cleanup(lambda: recording.listeners.remove(listener))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if (marker := metafunc.definition.get_closest_marker(MARKER)) is None:
        return
    if not marker.args or marker.kwargs.keys() - {"snapshots"} or "claim" not in metafunc.fixturenames:
        pytest.fail(f'Write @pytest.mark.{MARKER}("FILE.py", snapshots="DIR") over def test(claim).', False)
    from shadowcheck.report.verify_pytest import StudyTests

    known = metafunc.config.stash.setdefault(STUDY_TESTS, {})
    update = metafunc.config.getoption("--shadowcheck-update")
    cases = []
    for target in marker.args:
        new = StudyTests.beside(
            metafunc.definition.path.parent, target, marker.kwargs.get("snapshots"), update
        )
        tests = known.setdefault((new.target, new.snapshots), new)
        try:
            cases += [pytest.param((tests, id), id=f"{Path(target).stem}/{id}") for id in tests.ids]
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
    metafunc.parametrize("claim", cases, indirect=True)


@pytest.fixture
def claim(request: pytest.FixtureRequest) -> Any:
    """Each claim in turn of the studies that the marker `shadowcheck_study` names."""
    if not hasattr(request, "param"):
        pytest.fail(f"The fixture `claim` needs the marker {MARKER}.", pytrace=False)
    tests, id = request.param
    try:
        return tests.claim(id)
    except InputError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


class Gatherer:
    """Results ride on each test's report, which pytest-xdist carries from a worker to the main process."""

    def __init__(self, folder: Path) -> None:
        self.paths = folder / "report.html", folder / "report.json"
        self.pending: list[Any] = []
        self.entries: list[dict[str, Any]] = []
        try:
            check_outputs(self.paths)
        except InputError as error:
            raise pytest.UsageError(f"--shadowcheck-report: {error}") from None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if self.pending:
            from shadowcheck.report.gathered import as_entries

            report.shadowcheck = to_json(as_entries(self.pending, test=report.nodeid, outcome=report.outcome))
            self.pending.clear()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.entries += json.loads(getattr(report, "shadowcheck", "[]"))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workerinput") or session.config.option.collectonly:
            return
        from shadowcheck.report.gathered import write_report

        try:
            write_report(self.entries, *self.paths)
        except InputError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.write_sep("-", f"shadowcheck report: {self.paths[0]}")
