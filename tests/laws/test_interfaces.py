"""The pytest decorator and the command, each in a process and folder of its own."""

import json
import subprocess
import sys

import pytest

from shadowcheck import InputError
from shadowcheck.cli import main
from shadowcheck.cli.laws_worker import messages
from shadowcheck.laws import FAMILIES, LAWS
from shadowcheck.laws.pytest_support import parametrize_with_laws

MODULE = """
import os
import signal
print("importing")

class Columns:
    def __init__(self, n_components=2, note=""):
        self.n_components, self.note = n_components, note

    def fit_transform(self, X):
        print("fitting")
        os.write(1, b"from compiled code")
        if self.note and len(X) > 8:
            raise RuntimeError(self.note)
        return X[:, : self.n_components]

def quits(X):
    os._exit(0)

def crashes_on_integers(X):
    if X.dtype == "uint8":
        signal.raise_signal(signal.SIGSEGV)
    return X[:, :2]
"""
TESTS = """
from shadowcheck.laws.pytest_support import parametrize_with_laws

def columns(X):
    return X[:, :2]

expected = {"rotation_changes_nothing": "picks columns", "row_order_changes_nothing": "out of date"}

@parametrize_with_laws([columns], family="distance", expected_failures=expected, examples=10)
def test_laws(reducer, law):
    law(reducer)

@parametrize_with_laws([lambda X: 1 / 0], laws=["input_is_left_unchanged", "integers_agree_with_floats"])
def test_refused(reducer, law):
    law(reducer)

@parametrize_with_laws([columns], laws=["pickling_changes_nothing", "rotation_changes_nothing"])
def test_nothing(reducer, law):
    law(reducer)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "mine.py").write_text(MODULE)

    def python(*arguments):
        # -P keeps the folder off the path, as the installed command does.
        command = [sys.executable, "-P", "-m", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return python


@pytest.fixture
def command(monkeypatch, capfd):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["shadowcheck", "laws", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capfd.readouterr()

    return call


def test_the_decorator_passes_skips_fails_and_is_strict(run, tmp_path):
    (tmp_path / "test_mine.py").write_text(TESTS)
    output = run("pytest", "-q", "-rfx").stdout
    assert f"4 failed, 11 passed, {len(LAWS) - 12} skipped, 1 xfailed" in output
    assert output.count("FAILED test_mine.py::test_refused") == 1
    assert "cannot be run as given" in output
    assert "nothing was judged" in output
    assert "[XPASS(strict)] out of date" in output
    assert "XFAIL test_mine.py::test_laws[columns-rotation_changes_nothing] - picks columns" in output
    assert "LAWS['constant_column_changes_nothing'].replay(reducer" in output


def test_expected_failures_may_depend_on_the_reducer():
    law = "input_is_left_unchanged"
    mark = parametrize_with_laws(
        [abs, round], laws=[law], expected_failures=lambda f: {law: "why"} if f is abs else {}
    )
    assert [len(test.marks) for test in mark.args[1]] == [1, 0]


@pytest.mark.parametrize(
    ("reducers", "options", "message"),
    [
        ([abs], {"expected_failures": {"row_order": "why"}}, "Unknown law 'row_order'"),
        ([abs], {"expected_failures": {"input_is_left_unchanged": ""}}, "to a reason"),
        ([abs], {"expected_failures": ["input_is_left_unchanged"]}, "to a reason"),
        ([abs], {"family": "pcaa"}, "Did you mean 'pca'"),
        (abs, {}, "non-empty list"),
        ([], {}, "non-empty list"),
    ],
)
def test_the_decorator_refuses_bad_input_at_collection(reducers, options, message):
    with pytest.raises(InputError, match=message):
        parametrize_with_laws(reducers, **options)


def test_json_stands_alone_and_the_folder_stays_clean(run, tmp_path):
    result = run(
        "shadowcheck", "laws", "mine:Columns", "--family=distance", "--param=n_components=1", "--json"
    )
    document = json.loads(result.stdout)
    assert result.returncode == 1
    assert (document["schema"], document["reducer"]) == (1, "Columns(n_components=1)")
    assert [entry["law"] for entry in document["laws"]] == list(LAWS)
    [failure] = [entry for entry in document["laws"] if entry["status"] == "failed"]
    assert failure["law"] == "rotation_changes_nothing"
    assert failure["counterexample"]["observed"] > failure["counterexample"]["allowed"]
    assert len(failure["counterexample"]["inputs"]["X"]) == 7
    with pytest.raises(AssertionError):
        LAWS[failure["law"]].replay(lambda X: X[:, :1], **failure["counterexample"]["inputs"])
    assert all(text in result.stderr for text in ["importing", "fitting", "from compiled code"])
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]


def test_a_reducers_message_stays_text_in_the_terminal(run):
    result = run(
        "shadowcheck", "laws", "mine:Columns", "--param", "note=[/red]\x1b[2J", "--law", next(iter(LAWS))
    )
    assert result.returncode == 1
    assert r"RuntimeError: [/red]\x1b[2J" in result.stdout
    assert "\x1b" not in result.stdout


def test_a_correct_function_exits_0(command):
    code, output, _ = command("tests.laws.correct:pca", "--param", "n_components=3")
    assert code == 0
    assert f"7 passed, 0 failed, {len(LAWS) - 7} skipped" in output
    assert "Name a --family" in output


def test_tolerance_and_max_rows_reach_the_laws(command):
    law = ["tests.laws.correct:randomised_pca", "--family=pca", "--law=axes_keep_the_most_variance"]
    code, output, _ = command(*law, "--tolerance=1e-3", "--max-rows=300")
    assert code == 0
    assert "to 300 rows" in output


def test_a_run_that_judged_nothing_exits_2(command):
    code, output, errors = command("tests.laws.correct:pca", "--law", "pickling_changes_nothing")
    assert code == 2
    assert "is a function" in output
    assert "nothing was judged" in errors


def test_a_reducer_cannot_end_the_run_as_a_success(run):
    result = run("shadowcheck", "laws", "mine:quits")
    assert result.returncode == 2
    assert "os._exit(0)" in result.stderr


def test_a_crash_fails_the_law_that_was_under_way(run):
    result = run("shadowcheck", "laws", "mine:crashes_on_integers", "--json")
    entries = json.loads(result.stdout)["laws"]
    [failure] = [entry for entry in entries if entry["status"] == "failed"]
    assert (result.returncode, failure["law"]) == (1, "integers_agree_with_floats")
    assert "crashed" in failure["reason"]
    assert (entries[0]["status"], entries[-1]["reason"]) == ("passed", "Not tried, after the crash.")


def test_help_names_every_family(command):
    output = command("--help")[1]
    assert all(family in output for family in FAMILIES)


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ("sklearn.decomposition.PCA", [], "must be MODULE:CLASS"),
        ("mine.py:Columns", [], "must be MODULE:CLASS"),
        ("no_such_module:PCA", [], "No module named 'no_such_module'"),
        ("sklearn.decomposition:PCB", [], "has no attribute 'PCB'"),
        ("math:pi", [], "must be an instance"),
        ("sklearn.decomposition:PCA", ["n_components"], "must be NAME=VALUE"),
        ("sklearn.decomposition:PCA", ["components=2"], "unexpected keyword argument"),
        ("sklearn.decomposition:PCA", ["n_components=two"], "'n_components' parameter of PCA"),
        ("tests.laws.correct:pca", ["k=2"], "unexpected keyword argument"),
    ],
)
def test_the_worker_refuses_a_bad_reducer_in_one_line(monkeypatch, target, settings, message):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with pytest.raises(InputError, match=message) as refusal:
        list(messages(target, settings, None, "quick"))
    assert "\n" not in str(refusal.value)


def test_bad_usage_gets_one_line_and_exit_2(command):
    code, output, errors = command("tests.laws.correct:pca", "--family", "pac")
    assert (code, output, errors.count("\n")) == (2, "", 1)
    assert "Unknown family" in errors
