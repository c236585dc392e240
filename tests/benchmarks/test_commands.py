"""Each command as a whole process, at a usual size and at multiples of it."""

import contextlib
import subprocess
import sys
from time import perf_counter

import numpy as np
import psutil
import pytest

from tests.benchmarks.data import clusters


@pytest.fixture
def command(note, tmp_path):
    """Run `shadowcheck`, and note its seconds and the most memory that it and its workers held."""

    def run(*arguments):
        start, peak = perf_counter(), 0
        line = [sys.executable, "-m", "shadowcheck", *arguments]
        process = psutil.Popen(line, cwd=tmp_path, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )
                process.wait(0.1)
        assert process.returncode == 0
        note(f"{perf_counter() - start:.1f} s, {peak / 1e9:.2f} GB in all")

    return run


@pytest.mark.parametrize(
    ("n", "kind"), [(200, "csv"), (2000, "csv"), (20_000, "csv"), (100_000, "csv"), (1_000_000, "npy")]
)
def test_audit(command, tmp_path, n, kind):
    for name, table in zip("xy", clusters(n), strict=False):
        path = tmp_path / f"{name}.{kind}"
        np.savetxt(path, table, "%.8g", ",") if kind == "csv" else np.save(path, table)
    command("audit", f"x.{kind}", f"y.{kind}", "--html", "audit.html")


def test_verify(command):
    command("verify")


@pytest.mark.parametrize("profile", ["quick", "long"])
def test_laws(command, profile):
    parameters = ["--param", "n_components=2", "--param", "svd_solver=full"]
    command("laws", "sklearn.decomposition:PCA", *parameters, "--profile", profile)
