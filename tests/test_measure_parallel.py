"""Threads, forks, Dask, progress and Ctrl-C."""

import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

from shadowcheck import measure, progress
from shadowcheck.measures import engine

X = np.random.default_rng(0).normal(size=(3000, 8))
NAMES = ["stress", "trustworthiness", "density_l1"]


def scores(_=None, **options):
    return dict(measure(X, X[:, :2], NAMES, **options))


def test_calls_from_several_threads_agree():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scores, range(4))) == [scores(n_jobs=1)] * 4


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_agrees():
    expected = scores()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(scores).get(timeout=120) == expected


@pytest.mark.parametrize(("setting", "n_jobs", "inline"), [(1, None, True), (2, None, False), (2, 1, True)])
def test_the_users_joblib_setting_is_the_default(monkeypatch, setting, n_jobs, inline):
    seen, gather = set(), engine._gather
    monkeypatch.setattr(
        engine, "_gather", lambda *task: seen.add(threading.current_thread()) or gather(*task)
    )
    with joblib.parallel_config(n_jobs=setting):
        scores(n_jobs=n_jobs)
    assert (seen == {threading.current_thread()}) == inline


def test_dask_workers_give_the_same_values_and_get_the_data_once(monkeypatch):
    from distributed import Client, LocalCluster, get_task_stream

    names, copies, describe = ["stress", "trustworthiness", "spearman"], [], engine._Job.__reduce_ex__
    expected = measure(X, X[:, :2], names)
    monkeypatch.setattr(engine._Job, "__reduce_ex__", lambda *job: copies.append(1) or describe(*job))
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with (
        LocalCluster(processes=True, **options) as cluster,
        Client(cluster),
        get_task_stream() as stream,
        joblib.parallel_config(backend="dask"),
    ):
        assert measure(X, X[:, :2], names) == expected
    assert len(stream.data) > 2 >= len(copies) >= 1


def test_long_work_shows_a_bar_only_to_a_watcher(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    for watched in ("1", "0"):
        monkeypatch.setenv("TTY_COMPATIBLE", watched)
        assert list(progress.track(range(4), 4, "Counting")) == [0, 1, 2, 3]
        shown = capsys.readouterr()
        assert ("Counting" in shown.err, shown.out) == (watched == "1", "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_hours_of_work():
    program = """
import signal, numpy as np, shadowcheck as sc
from shadowcheck.measures import engine
signal.signal(signal.SIGINT, signal.default_int_handler)
gather = engine._gather
engine._gather = lambda *task: print("working", flush=True) or gather(*task)
X = np.random.default_rng(0).normal(size=(2_000_000, 2))
sc.measure(X, X, "trustworthiness")
"""
    with subprocess.Popen(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=120)[1]
        finally:
            child.kill()
