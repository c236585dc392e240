"""Threads, forks, Dask, progress and Ctrl-C."""

import multiprocessing
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from shadowcheck import measure, progress
from shadowcheck.measures import sweep

X = np.random.default_rng(0).normal(size=(3000, 8))
NAMES = ["stress", "trustworthiness", "density_l1"]


def scores(_=None, **options):
    return dict(measure(X, X[:, :2], NAMES, **options))


def test_calls_from_several_threads_agree():
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        assert list(pool.map(scores, range(4))) == [scores(n_jobs=1)] * 4
        assert threadpool_info() == before  # BLAS has its threads back


def test_a_back_end_that_cannot_stream_results_works():
    with joblib.parallel_config(backend="multiprocessing", n_jobs=2):
        assert scores() == scores(n_jobs=1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_agrees():
    expected = scores()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(scores).get(timeout=120) == expected


@pytest.mark.parametrize(("setting", "n_jobs", "inline"), [(1, None, True), (2, None, False), (2, 1, True)])
def test_the_users_joblib_setting_is_the_default(monkeypatch, setting, n_jobs, inline):
    seen, gather = set(), sweep._gather
    monkeypatch.setattr(sweep, "_gather", lambda *task: seen.add(threading.current_thread()) or gather(*task))
    with joblib.parallel_config(n_jobs=setting):
        scores(n_jobs=n_jobs)
    assert (seen == {threading.current_thread()}) == inline


def test_dask_workers_give_the_same_values_and_get_the_data_once(monkeypatch):
    from distributed import Client, LocalCluster, get_task_stream

    names, copies, describe = (
        ["stress", "trustworthiness", "spearman", "kendall"],
        [],
        sweep._Job.__reduce_ex__,
    )
    expected = measure(X, X[:, :2], names)
    monkeypatch.setattr(sweep._Job, "__reduce_ex__", lambda *job: copies.append(1) or describe(*job))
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


@pytest.mark.parametrize(
    ("sample", "advice"),
    [
        (None, "For an estimate in seconds, pass sample=1000 (--sample 1000), and leave out exact."),
        (100, "A smaller sample takes less."),
    ],
)
def test_minutes_of_work_are_announced_even_to_a_log(monkeypatch, capsys, sample, advice):
    clock = count(step=600)  # ten minutes a task
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    measure(X, X[:, :2], "continuity", sample=sample, n_jobs=1)
    said = capsys.readouterr().err
    assert re.match(rf"Measuring will take about \d+0 more minute.* {re.escape(advice)}", said)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits")
def test_a_damaged_or_full_compile_cache_costs_only_time(tmp_path):
    (tmp_path / "loop.py").write_text(
        "from shadowcheck.measures.deferred import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
    )

    def run(before=""):
        report = "print(loop.twice(21), bool(loop.twice.compiled.stats.cache_hits))"
        program = f"import resource, loop; {before}{report}"
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()

    assert run("resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); ") == ["42", "False"]
    assert run() == ["42", "False"]
    for path in tmp_path.rglob("*.nb?"):
        path.write_bytes(b"")
    assert [run(), run(), run()] == [["42", "False"], ["42", "False"], ["42", "True"]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_hours_of_work():
    program = """
import signal, numpy as np, shadowcheck as sc
from shadowcheck.measures import sweep
signal.signal(signal.SIGINT, signal.default_int_handler)
gather = sweep._gather
sweep._gather = lambda *task: print("working", flush=True) or gather(*task)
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
