import json
from pathlib import Path

import numpy as np
import pytest

from shadowcheck.geometry import hypercube

STORED = Path(__file__).with_name("baseline_schema_1.json")


@pytest.fixture
def shadow():
    """The tesseract and its parallel shadow: at k = 3, stress is .216553 and trustworthiness .856061."""
    np.save("cube.npy", hypercube(4))
    np.save("shadow.npy", hypercube(4)[:, :3])
    return "cube.npy", "shadow.npy", "-k", 3


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("trustworthiness>=0.856", 0),
        ("trustworthiness>=0.857", 1),
        (" stress <= 2.17e-1", 0),
        ("stress<.216", 1),
        ("stress<1e999", 0),
        ("kendall>0.776", 0),
        ("kendall>0.777", 1),
        (f"neighbor_recall>={7 / 12}", 0),
        (f"neighbor_recall>{7 / 12}", 1),
    ],
)
def test_requirements(run, shadow, rule, status):
    result = run(*shadow, "--require", rule, "--json")
    assert (result.status, result.document["passed"]) == (status, not status)
    assert ("FAIL" in result.err) == bool(status)


def test_a_finding_fails_the_run_only_when_forbidden(run, sheet):
    assert run("x.npy", "heaped.npy").status == 0
    assert run("x.npy", "good.npy", "--forbid", "collapsed").status == 0
    result = run("x.npy", "good.npy", "heaped.npy", "--forbid", "collapsed")
    assert result.status == 1
    assert "FAIL heaped: no collapsed" in result.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--require", "trustworthyness>=0.9"], "Did you mean 'trustworthiness'"),
        (["--require", "stress"], "with quotes in a shell"),
        (["--require", "stress=0.1"], "one of >= <= > <"),
        (["--require", "stress<=nan"], "a number"),
        (["--require", "silhouette>0"], "labels"),
        (["--forbid", "colapsed"], "Did you mean 'collapsed'"),
        (["--forbid", "arbitrary_axes"], "does not apply to 'shuffled'"),
        (["--tolerance", "0.1"], "--baseline"),
        (["--baseline", STORED, "--tolerance", "nan"], "tolerance must be"),
        (["--baseline", STORED, "--tolerance", "stress=much"], "MEASURE=NUMBER"),
        (["--baseline", STORED, "--tolerance", "stres=1"], "Did you mean 'stress'"),
        (["--baseline", STORED, "--tolerance", "lcmc=1"], "a tolerance for lcmc"),
        (["--require", "misplaced<=2"], "misplaced<=0.02"),
        (["--require", "misplaced>=0.02"], "upper bound"),
        (["--require", "merged<=0.1"], "there are no labels"),
        (["--baseline", "absent.json"], "absent.json"),
    ],
)
def test_a_rule_that_cannot_be_judged_is_refused(run, sheet, options, message):
    run("x.npy", "shuffled.npy", *options).assert_refused(message)


def test_an_undefined_score_is_neither_a_pass_nor_a_failure(run, sheet):
    np.save("point.npy", np.ones((120, 2)))
    run("x.npy", "point.npy", "--require", "stress<=1").assert_refused("stress is undefined", "one point")
    assert run("x.npy", "point.npy", "--forbid", "collapsed").status == 1


def test_an_estimate_is_judged_by_its_interval(run, sheet):
    arguments = "x.npy", "heaped.npy", "--sample", 40, "--json"
    entry = run(*arguments).document["embeddings"][0]
    value, (low, high) = entry["scores"]["continuity"], entry["intervals"]["continuity"]
    rules = [f">={low}", f">={(low + value) / 2}", f"<={(value + high) / 2}", f"<{low}"]
    gate = run(*arguments, *(f"--require=continuity{rule}" for rule in rules)).document["gate"]
    assert [ruling["passed"] for ruling in gate] == [True, False, False, False]
    assert ["undecided" in ruling["detail"] for ruling in gate] == [False, True, True, False]


def test_a_baseline_of_the_first_release_still_opens(run, shadow):
    """Never regenerate the stored file: users keep theirs."""
    result = run(*shadow, "--baseline", STORED, "--tolerance", 1e-9, "--json")
    assert result.status == 0
    # Its other checks did not apply, have changed their meaning, or already took in every row.
    subjects = [*json.loads(STORED.read_text())["better"], "zero_variance"]
    assert [ruling["subject"] for ruling in result.document["gate"]] == subjects
    assert "kendall" in result.document["embeddings"][0]["scores"]


def edited(**changes):
    stored = json.loads(STORED.read_text())
    for name, change in changes.items():
        stored["embeddings"][0]["scores"][name] += change
    Path("b.json").write_text(json.dumps(stored))
    return "--baseline", "b.json"


@pytest.mark.parametrize(
    ("changes", "options", "status"),
    [
        ({"stress": -0.011}, [], 1),
        ({"stress": -0.009}, [], 0),
        ({"continuity": 0.011}, [], 1),
        ({"continuity": 0.011}, ["--tolerance", 0.02], 0),
        ({"continuity": 0.011}, ["--tolerance", "continuity=0.02"], 0),
        ({"continuity": 0.011}, ["--tolerance", 0.02, "--tolerance", "continuity=0.01"], 1),
        ({"stress": 0.5, "continuity": -0.5}, [], 0),
    ],
)
def test_a_baseline_knows_which_way_is_worse(run, shadow, changes, options, status):
    assert run(*shadow, *edited(**changes), *options).status == status


def test_the_data_may_change_but_not_k_or_the_metric(run, sheet):
    arguments = "x.npy", "good.npy", "--baseline", STORED
    assert "FAIL good: extent of zero_variance" in run(*arguments, "-k", 3).out  # the sheet is flat
    assert run(*arguments, "-k", 3, "--tolerance", "zero_variance=1").status == 0
    run(*arguments).assert_refused("k = 3", "k = 20")
    run(*arguments, "-k", 3, "--metric", "cosine").assert_refused("euclidean", "cosine")


def test_several_embeddings_meet_their_baselines_by_name(run, sheet):
    Path("b.json").write_text(run("x.npy", "good.npy", "shuffled.npy", "--json").out)
    assert run("x.npy", "shuffled.npy", "good.npy", "--baseline", "b.json").status == 0
    run("x.npy", "heaped.npy", "--baseline", "b.json").assert_refused("'heaped'", "good, shuffled")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "[" * 10_000,
        '{"schema": 2}',
        '{"schema": 1, "claims": []}',
        '{"schema": 1, "k": 3, "metric": "euclidean", "embeddings": []}',
        '{"schema": 1, "k": 3, "metric": "euclidean", "embeddings": [{"name": 0, "scores": {"a": NaN}}]}',
    ],
    ids=range(7),
)
def test_a_file_that_is_no_baseline_is_refused(run, shadow, text):
    Path("b.json").write_text(text)
    run(*shadow, "--baseline", "b.json").assert_refused("b.json as a baseline")


def test_every_baseline_counts(run, shadow):
    _, better = edited(stress=-0.1)
    for files in ([better, STORED], [STORED, better]):
        gate = run(*shadow, *(f"--baseline={file}" for file in files), "--json").document["gate"]
        stress = next(ruling for ruling in gate if ruling["subject"] == "stress")
        assert stress["before"] == pytest.approx(stress["now"] - 0.05)


def test_an_embedding_that_only_the_baseline_has_is_refused(run, sheet):
    Path("b.json").write_text(run("x.npy", "good.npy", "shuffled.npy", "--json").out)
    run("x.npy", "good.npy", "--baseline", "b.json").assert_refused("'shuffled', which this run lacks")


def test_chosen_measures_are_the_only_ones_compared(run, shadow):
    arguments = *shadow, *edited(stress=-0.5), "--measure"
    document = run(*arguments, "trustworthiness", "--json").document
    subjects = [ruling["subject"] for ruling in document["gate"]]
    assert (subjects, document["passed"]) == (["trustworthiness", "zero_variance"], True)
    run(*arguments, "lcmc").assert_refused("has none of lcmc")


def test_a_finding_may_be_bounded(run, sheet):
    rules = "--require", "collapsed<=0.09", "--require", "collapsed<=0.08"  # 10 of 120 rows
    gate = run("x.npy", "good.npy", "heaped.npy", *rules, "--json").document["gate"]
    assert [ruling["passed"] for ruling in gate] == [True, True, True, False]
    assert sorted(gate[3]["causes"][0]["rows"]) == list(range(10))


def test_no_output_replaces_a_baseline(run, shadow):
    run(*shadow, *edited(), "--markdown", "b.json").assert_refused("also an input")
    run(*shadow, "--baseline", ".", "--markdown", "b.json").assert_refused("also an input")


def test_markdown_without_rules_gives_the_scores(run, shadow):
    assert run(*shadow, "--markdown", "audit.md").status == 0
    assert "\n| `stress` | 0.217 |\n" in Path("audit.md").read_text()


def test_zero_vectors_under_cosine_are_counted(run, sheet):
    np.save("x.npy", np.where(np.arange(120)[:, None] < 56, sheet[0], 0))
    run("x.npy", "good.npy", "--metric", "cosine").assert_refused("row 56", "64 in all")
