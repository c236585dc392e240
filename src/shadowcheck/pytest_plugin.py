"""`pytest --shadowcheck-report DIR`. This loads in every pytest run, so it imports nothing heavy unasked."""

import json
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from shadowcheck import recording
from shadowcheck.errors import InputError
from shadowcheck.report.output import check_outputs, to_json


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("shadowcheck").addoption(
        "--shadowcheck-report",
        metavar="DIR",
        help="gather this run's audits and law outcomes into DIR/report.html and DIR/report.json",
    )


def pytest_configure(config: pytest.Config) -> None:
    if (folder := config.getoption("--shadowcheck-report")) is not None:
        gatherer = Gatherer(config.invocation_params.dir / folder)
        config.pluginmanager.register(gatherer)
        recording.listeners.append(listener := gatherer.pending.append)
        config.add_cleanup(lambda: recording.listeners.remove(listener))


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
