"""Races against the peers, side by side in one process. Targets are printed, never asserted."""

import re
import sys
from pathlib import Path
from time import perf_counter, sleep

import faiss
import numba
import numpy as np
import pytest
from threadpoolctl import threadpool_info

LINES = pytest.StashKey[list]()
PATIENCE = 3.0  # a peer that takes longer is timed once

collect_ignore = ["docstring_vectors.py"]  # it needs libraries that no extra installs


def resident_gb(field):
    """This process's memory now (VmRSS) or at its peak (VmHWM). Only Linux says."""
    if sys.platform != "linux":
        return float("nan")
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e9


def timed(call):
    """The result, the seconds, and how far memory rose."""
    if sys.platform == "linux":
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = resident_gb("VmRSS"), perf_counter()
    return call(), perf_counter() - start, max(resident_gb("VmHWM") - before, 0)


def rounds(seconds):
    """At least three, and a second's worth: the best of a few quick calls is mostly noise."""
    return max(3, round(1 / seconds))


@pytest.fixture
def note(request):
    """Add a line to the summary."""
    return lambda text: request.config.stash.setdefault(LINES, []).append(f"{request.node.name}: {text}")


@pytest.fixture
def race(benchmark, note):
    """Time `ours` and each of `peers` (name -> call), warm and at their best. Returns all their results."""

    def run(ours, peers=None, target=""):
        sleep(0.3)  # the last peer's threads spin for a while
        timed(ours)
        result, seconds, memory = timed(ours)
        benchmark.pedantic(ours, rounds=rounds(seconds))
        seconds = benchmark.stats["min"]
        line, results, times = f"{seconds:.3f} s, +{memory:.2f} GB", {}, {}
        for name, peer in (peers or {}).items():
            results[name], times[name], memory = timed(peer)
            if times[name] < PATIENCE:
                times[name] = min(timed(peer)[1] for _ in range(rounds(times[name])))
            line += f" | {name} {times[name]:.3f} s, +{memory:.2f} GB"
        if times:
            line += f" | {min(times.values()) / seconds:.1f}x the fastest"
        note(line + (target and f" (target {target})"))
        return result, results

    return run


def instruction_sets():
    """What each library chose, which the environment or an old BLAS can make less than the processor has."""
    for pool in threadpool_info():
        if pool["user_api"] == "blas":
            yield f"BLAS in {Path(pool['filepath']).parent.name}: {pool.get('architecture')}"
    yield f"NumPy: {' '.join(np.show_config('dicts')['SIMD Extensions'].get('found', []))}"
    yield f"Numba: {numba.config.CPU_NAME or 'this processor'}"
    yield f"faiss: {faiss.get_compile_options()}"


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("seconds, added memory and ratios")
    for line in [*instruction_sets(), *config.stash.get(LINES, [])]:
        terminalreporter.write_line(line)
