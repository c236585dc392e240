"""The whole default audit, findings included."""

import os
import subprocess
import sys

import numpy as np
import pytest

from shadowcheck import audit
from shadowcheck.geometry import swiss_roll
from tests.benchmarks.conftest import timed
from tests.benchmarks.data import clusters
from tests.benchmarks.test_measures import assert_agree, scikit_learn


def roll(n):
    """A sheet in 50 columns, on which every detector has work to do."""
    shape = swiss_roll(n)
    return shape.points @ np.linalg.qr(np.random.default_rng(0).normal(size=(50, 3)))[0].T, shape.sheet


@pytest.mark.parametrize("make", [clusters, roll])
def test_audit_against_two_scores_of_scikit_learn(race, make):
    X, Y, *_ = make(10_000)
    peers = {"scikit-learn": lambda: scikit_learn(X, Y)}
    assert_agree(*race(lambda: audit(X, Y).scores, peers, "3x"))


def test_wide_audit_under_cosine(race):
    X, Y, _ = clusters(20_000, 768)
    X = X.astype(np.float32)
    race(lambda: audit(X, Y, metric="cosine"))


@pytest.mark.parametrize("n", [20_000, 200_000])
def test_audit_with_500_labels(note, n):
    rng = np.random.default_rng(0)
    labels = rng.integers(500, size=n)
    X = rng.normal(size=(n, 50)) + rng.normal(0, 3, (500, 50))[labels]
    Y = X[:, :2] / 10 + rng.normal(0, 10, (500, 2))[labels]
    result, seconds, memory = timed(lambda: audit(X, Y, labels=labels))
    assert len(result.groups) > 490
    note(f"{seconds:.1f} s, +{memory:.2f} GB")


@pytest.mark.parametrize(("n", "target"), [(100_000, ""), (1_000_000, " (target about 60 s, 4 GB in all)")])
def test_large_audit(note, n, target):
    X, Y, _ = clusters(n)
    result, seconds, memory = timed(lambda: audit(X, Y))
    assert result.scores.estimated == set(result.scores)
    note(f"{seconds:.1f} s, +{memory:.2f} GB beside {X.nbytes / 1e9:.2f} GB of input{target}")


def test_small_audit_in_a_new_process_with_an_empty_compile_cache(note, tmp_path):
    script = "import numpy, shadowcheck; X = numpy.random.rand(200, 10); shadowcheck.audit(X, X[:, :2])"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    _, seconds, _ = timed(lambda: subprocess.run([sys.executable, "-c", script], env=environment, check=True))
    assert not any(tmp_path.iterdir())
    note(f"{seconds:.2f} s")
