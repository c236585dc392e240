import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser import open_page

SUITE = """
import numpy as np
import pytest
import shadowcheck as sc
from shadowcheck.testing import assert_faithful, check_laws

X = np.random.default_rng(0).normal(size=(40, 2))

def test_good():
    assert_faithful(X, -X, require="stress<0.01")

@pytest.mark.parametrize("name", ["<i>name</i>"])
def test_bad(name):
    assert_faithful(X, X[::-1], require="stress<0.01")

def test_plain():
    sc.compare(X, {"a": X, "b": X[:, :1]})

def test_laws():
    def broken(X):
        return X[:, :2] * np.nan
    check_laws(broken, laws=["LAW"])
"""


def run_pytest(*options):
    plugins = ["-p", "no:cacheprovider", "-p", "no:hypothesispytest", "-p", "no:benchmark"]
    command = [sys.executable, "-m", "pytest", "-q", *plugins, *options]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("options", [[], ["-n", "1"]], ids=["plain", "xdist"])
def test_a_run_is_gathered_into_one_report(options):
    from shadowcheck.laws import LAWS

    law = next(name for name in LAWS if "finite" in name)
    Path("test_maps.py").write_text(SUITE.replace("LAW", law))
    result = run_pytest("--shadowcheck-report", "out", *options)
    assert "1 failed, 3 passed" in result.stdout, result.stdout
    report = json.loads(Path("out/report.json").read_text())
    assert [(a["test"].split("::")[1], a["passed"], len(a["gate"])) for a in report["audits"]] == [
        ("test_bad[<i>name</i>]", False, 1),
        ("test_good", True, 1),
        ("test_plain", True, 0),
        ("test_plain", True, 0),
    ]
    assert [(entry["law"], entry["status"]) for entry in report["laws"]] == [(law, "failed")]
    if options:
        with open_page(Path("out/report.html")) as page:
            assert "test_bad[<i>name</i>]" in page.inner_text("table.audits")
            assert law in page.inner_text("table.laws")
            assert page.locator("article .maps .js-plotly-plot").count() == 4


def test_the_plugin_loads_nothing_heavy():
    check = "import sys, shadowcheck.pytest_plugin; sys.exit(bool({'numpy', 'rich'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_an_unwritable_folder_is_refused_before_the_tests_run():
    Path("taken").touch()
    result = run_pytest("--shadowcheck-report", "taken")
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert "Cannot write" in result.stderr
