"""What loading the package costs, and how it writes files."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

import shadowcheck
from shadowcheck.report.output import check_outputs, write_files

HEAVY = {"numpy", "scipy", "sklearn", "numba", "plotly", "hypothesis", "jinja2"}


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)


def loaded(*arguments):
    lines = python("-X", "importtime", *arguments).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", "import shadowcheck"],
        ["-c", "import shadowcheck.pytest_plugin"],
        *(["-m", "shadowcheck", *command, "--help"] for command in [[], ["audit"], ["verify"], ["laws"]]),
    ],
    ids=" ".join,
)
def test_starting_up_loads_nothing_heavy(arguments):
    modules = loaded(*arguments)
    assert "shadowcheck" in modules
    assert not modules & HEAVY


def test_the_command_tells_its_version():
    assert python("-m", "shadowcheck", "--version").stdout == f"shadowcheck {version('shadowcheck')}\n"


def test_a_small_audit_needs_no_compiler():
    program = "import numpy, shadowcheck; X = numpy.random.rand(300, 9); shadowcheck.audit(X, X[:, :2])"
    assert loaded("-c", program) & {"numba", "sklearn", "scipy"} == {"scipy"}


def test_the_benchmarks_still_import():
    benchmarks = Path(__file__).with_name("benchmarks")
    assert "::test_spearman" in python("-m", "pytest", benchmarks, "--collect-only", "-q").stdout


def test_every_public_name_resolves():
    assert [getattr(shadowcheck, name).__name__ for name in dir(shadowcheck)] == sorted(shadowcheck.__all__)
    assert not hasattr(shadowcheck, "nothing")


def test_kernels_work_where_no_cache_can_be_kept():
    # Numba finds no cache folder for a function with no source file, as for one in a read-only place.
    program = "from shadowcheck.measures.deferred import kernel; print(kernel(eval('lambda x: x + 1'))(2))"
    assert python("-c", program).stdout == "3\n"


def test_an_id_need_not_fit_the_terminals_encoding(tmp_path):
    path = tmp_path / "影.npy"
    np.save(path, np.random.default_rng(0).normal(size=(9, 2)))
    assert "\\u5f71" in python("-m", "shadowcheck", "audit", path, path, PYTHONIOENCODING="ascii").stdout


def test_a_bad_output_path_leaves_every_file_as_it_was(tmp_path):
    earlier, loop = tmp_path / "earlier.txt", tmp_path / "loop"
    earlier.write_text("old")
    loop.symlink_to(loop)
    for bad in [tmp_path, earlier / "inside", loop, loop / "inside", Path(os.devnull)]:
        with pytest.raises(shadowcheck.InputError, match="Cannot write"):
            write_files({earlier: "new", bad: "new"})
    with pytest.raises(shadowcheck.InputError, match="Cannot write"):
        check_outputs([tmp_path / ("x" * 300)])
    assert earlier.read_text() == "old"
    assert set(tmp_path.iterdir()) == {earlier, loop}
