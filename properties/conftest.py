"""`pytest properties --properties-report FILE` lists each statement, its examples and its outcome."""

from functools import wraps
from pathlib import Path

import pytest

from shadowcheck.errors import InputError
from shadowcheck.report.output import check_outputs, write_files
from shadowcheck.report.page import markdown_text, versions


def pytest_addoption(parser):
    parser.addoption(
        "--properties-report", type=Path, metavar="FILE", help="write the properties' outcomes as Markdown"
    )


def pytest_configure(config):
    path = config.getoption("properties_report", None)
    if path and not hasattr(config, "workerinput"):
        try:
            check_outputs([path])
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        config.pluginmanager.register(PropertiesReport(path))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Count the examples that reach a property. The count travels with the report, also under xdist."""
    handle = getattr(item.obj, "hypothesis", None)
    if handle is None:
        return (yield)
    body, examples = handle.inner_test, 0

    @wraps(body)
    def counted(*args, **kwargs):
        nonlocal examples
        examples += 1
        return body(*args, **kwargs)

    handle.inner_test = counted
    try:
        return (yield)
    finally:
        handle.inner_test = body
        item.user_properties.append(("examples", examples))


class PropertiesReport:
    def __init__(self, path):
        self.path, self.rows = path, {}

    def pytest_runtest_logreport(self, report):
        file, _, name = report.nodeid.partition("::")
        if file.startswith("properties/") and (report.when == "call" or not report.passed):
            statement = name.removeprefix("test_").replace("_", " ")
            examples = dict(report.user_properties).get("examples", int(report.when == "call"))
            self.rows[file, name] = [
                Path(file).stem.removeprefix("test_"),
                statement,
                examples,
                report.outcome,
            ]

    def pytest_sessionfinish(self):
        table = [["Subject", "Statement", "Examples tried", "Outcome"], ["---"] * 4]
        table += [self.rows[key] for key in sorted(self.rows)]
        lines = [f"| {' | '.join(map(markdown_text, row))} |" for row in table]
        used = ", ".join(f"{name} {version}" for name, version in versions().items())
        write_files({self.path: "\n".join(["# Properties", "", f"Run with {used}.", "", *lines, ""])})
