"""Races against the peers, side by side in one process. Targets are printed, never asserted."""

import re
import sys
from pathlib import Path
from time import perf_counter, sleep

import pytest

LINES = pytest.StashKey[list]()
ROUNDS = 3
PATIENCE = 3.0  # a peer that takes longer is timed once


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


@pytest.fixture
def note(request):
    """Add a line to the summary."""
    return lambda text: request.config.stash.setdefault(LINES, []).append(f"{request.node.name}: {text}")


@pytest.fixture
def race(benchmark, note):
    """Time `ours` and each of `peers` (name -> call), warm and best of three. Returns all their results."""

    def run(ours, peers=None, target=""):
        sleep(0.3)  # the last peer's threads spin for a while
        timed(ours)
        result, _, memory = timed(ours)
        benchmark.pedantic(ours, rounds=ROUNDS)
        seconds = benchmark.stats["min"]
        line, results, times = f"{seconds:.3f} s, +{memory:.2f} GB", {}, {}
        for name, peer in (peers or {}).items():
            results[name], times[name], memory = timed(peer)
            if times[name] < PATIENCE:
                times[name] = min(timed(peer)[1] for _ in range(ROUNDS))
            line += f" | {name} {times[name]:.3f} s, +{memory:.2f} GB"
        if times:
            line += f" | {min(times.values()) / seconds:.1f}x the fastest"
        note(line + (target and f" (target {target})"))
        return result, results

    return run


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("seconds, added memory and ratios")
    for line in config.stash.get(LINES, []):
        terminalreporter.write_line(line)
